import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest
from studies.quick import planned

ROOT = Path(__file__).parents[1]
LAYERS = ["store", "core", "dashboard", "texsom"]
LOADED = """
import sys
from texsom.cli import main
try:
    main()
except SystemExit as end:
    print("loaded:", end.code, *{"sklearn", "scipy.stats", "numba", "streamlit"} & sys.modules.keys())
"""


def imports(folder):
    """(file, dotted name) for everything that the folder's files import, inside functions too."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(["texsom", *path.relative_to(ROOT).parts[folder == "texsom" : -1]])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    found = list(imports(layer))
    assert found
    for path, name in found:
        top, second, *_ = f"{name}.".split(".")
        assert top not in LAYERS[:-1], f"{path} would load a second copy of {top}"
        if top == "texsom":
            target = second if second in LAYERS else "texsom"
            assert LAYERS.index(target) <= LAYERS.index(layer), f"{path} imports {name}"


@pytest.mark.parametrize(
    ("library", "folders"),
    [("duckdb", LAYERS[1:]), ("streamlit", ["store", "core", "dashboard/figures"]), ("plotly", LAYERS[:2])],
)
def test_a_library_stays_in_its_layer(library, folders):
    assert not [path for folder in folders for path, name in imports(folder) if name.split(".")[0] == library]


@pytest.mark.parametrize("command", ["--help", "list"])
def test_quick_commands_load_no_heavy_library(grains, command):
    planned(grains)
    arguments = [sys.executable, "-c", LOADED, command, "--workspace", grains.files.root]
    printed = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    assert "study" in printed and printed.splitlines()[-1] == "loaded: 0"
