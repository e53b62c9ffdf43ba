"""The manual's examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest
from typer.main import get_command

from texsom import Model, Workspace
from texsom.cli import app, command_first
from texsom.core.classifiers import registry as classifiers
from texsom.core.features import registry as features

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def desk(tmp_path, textures, monkeypatch):
    """The folders that the examples speak of."""
    shutil.copytree(textures, tmp_path / "images")
    shutil.copytree(textures / "fine", tmp_path / "new")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TEXSOM_WORKSPACE", str(tmp_path / "workspace"))
    return tmp_path


@pytest.mark.parametrize("name", ["python", "features", "classifiers"])
def test_python_examples_run(desk, name, capsys):
    for example in blocks(ROOT / "docs" / f"{name}.md", "python"):
        exec(example, {})
    assert capsys.readouterr().out


@pytest.mark.slow
def test_command_line_examples_run(desk):
    texsom = f'texsom() {{ {shlex.quote(sys.executable)} -m texsom "$@"; }}\n'
    subprocess.run(["bash", "-ec", texsom + "".join(blocks(ROOT / "docs/cli.md", "sh"))], check=True)
    assert (desk / "classes.csv").read_text().count("\n") == 13
    here, elsewhere = (Workspace(desk / name).predictions("six") for name in ("workspace", "elsewhere"))
    assert here.equals(elsewhere)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    commands = get_command(app).commands
    for line in "".join(blocks(page, "(?:sh|console)")).splitlines():
        if found := re.match(r"(?:uv run )?texsom\b([^>#]*)", line):
            name, *arguments = command_first(shlex.split(found[1]))
            commands[name].make_context(name, arguments)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_a_feature_family_and_a_classifier_are_one_file_and_one_line_each(desk, monkeypatch):
    page = ROOT / "docs/architecture.md"
    lines = re.findall(r'^    ("\w+": .*),$', page.read_text("utf-8"), re.MULTILINE)
    homes = ((features, features.FEATURE_SETS), (classifiers, classifiers.CLASSIFIERS))
    for code, line, (registry, table) in zip(blocks(page, "python"), lines, homes, strict=True):
        ((name, entry),) = eval(f"{{{line}}}", vars(registry)).items()
        module = ModuleType(f"{registry.__package__}.{name}")
        monkeypatch.setitem(sys.modules, module.__name__, module)
        monkeypatch.setitem(table, name, entry)
        exec(code, vars(module))
    workspace = Workspace()
    workspace.import_images("images", "steel")
    results = workspace.run("steel", "new", features="gradient", classifier="centroid", repeats=4)
    assert results["accuracy_mean"][0] > 70
    workspace.fit("new", "model")
    assert Model.load("model").predict("new")["predicted"].mode()[0] == "fine"
