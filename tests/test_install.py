"""Installing texsom outside the checkout, in each way that the manual gives, and doing the main job with it."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from serving import free_port, serving

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX paths and users")]
ROOT = Path(__file__).parents[1]
NOBODY = 65534


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def place():
    """A folder that any user may enter, with the files that Docker would be given as a git repository."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)
        (folder / "source").mkdir()
        for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / "source" / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder / "source")
        run("uv", "venv", "--python", sys.executable, folder / "env")
        yield folder


def install(place, *what):
    run("uv", "pip", "install", "--link-mode=copy", "--python", place / "env", *what, cwd=place)
    return place / "env/bin/texsom"


def do_the_main_job(command, textures, folder):
    shutil.copytree(textures, folder / "images").chmod(0o755)

    def texsom(line):
        return run(*command, *line.split(), "--workspace", "ws", cwd=folder)

    texsom("import images --name grains")
    texsom("run grains --name study --features paper34 --repeats 4")
    assert json.loads(texsom("results study --format json"))[0]["accuracy_mean"] > 70
    texsom("report study --output report.html")
    assert "coarse" in (folder / "report.html").read_text()
    texsom("fit study --output model")
    assert len(list(csv.DictReader(texsom("predict model images").splitlines()))) == 40


def test_a_wheel(place, textures):
    run("uv", "build", "--wheel", "--out-dir", place / "dist", place / "source")
    texsom = install(place, *(place / "dist").glob("*.whl"))
    assert not list((place / "env").glob("lib/*/site-packages/core"))
    do_the_main_job([texsom], textures, place)
    draw = (
        "import pathlib, texsom.dashboard as d; from streamlit.testing.v1 import AppTest;"
        "app = AppTest.from_file(str(pathlib.Path(d.__file__).with_name('app.py')), default_timeout=200).run();"
        "app.switch_page('views/compare.py').run(); print(len(app.exception), app.title[0].value)"
    )
    assert (
        run(place / "env/bin/python", "-c", draw, cwd=place, env=os.environ | {"TEXSOM_WORKSPACE": "ws"})
        == "0 Compare\n"
    )
    with serving(place / "ws", command=[texsom], cwd=place) as server:
        assert server.get("/").status == 200


def test_a_git_url(place, textures):
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.org commit -m source"):
        run("git", *step.split(), cwd=place / "source")
    do_the_main_job([install(place, f"git+{(place / 'source').as_uri()}")], textures, place)


def test_the_dockerfiles_steps(place, textures, monkeypatch):
    steps = (ROOT / "Dockerfile").read_text()
    for arguments in re.findall(r"^RUN pip install --no-cache-dir (.*)", steps, re.MULTILINE):
        run(
            "uv",
            "pip",
            "install",
            "--link-mode=copy",
            "--python",
            place / "env",
            *arguments.split(),
            cwd=place / "source",
        )
    volume = place / "volume"
    volume.mkdir()
    volume.chmod(0o777)
    for name, value in re.findall(r"(\w+)=(\S+)", re.search(r"^ENV (.*)", steps, re.MULTILINE)[1]):
        monkeypatch.setenv(name, value.replace("/workspace", str(volume / "ws")))
    monkeypatch.setenv("HOME", str(volume))
    assert re.search(r"^USER (?!root)", steps, re.MULTILINE)
    # The interpreter may lie in root's own folder, so the ordinary user keeps the right to read, and only that.
    user = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups"
    user += " --inh-caps=+dac_read_search --ambient-caps=+dac_read_search"
    texsom = [*(user.split() if os.geteuid() == 0 else ()), place / "env/bin/texsom"]

    health, command = (json.loads(text) for text in re.findall(r"CMD (\[.*\])", steps))
    port = free_port()
    check = [place / "env/bin/python", *(part.replace("8501", str(port)) for part in health[1:])]
    assert subprocess.run(check, capture_output=True).returncode
    on_loopback = [part.replace("0.0.0.0", "127.0.0.1") for part in command[1:]]
    with serving(volume / "ws", "--token", port=port, command=[*texsom, *on_loopback], cwd=volume) as server:
        run(*check)
        assert (server.get("/").status, server.get(f"/?token={server.tokens[0]}").status) == (401, 303)
        do_the_main_job(texsom, textures, volume)
    assert list((volume / "ws").rglob("*.nbi"))
