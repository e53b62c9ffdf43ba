"""The command line's public interface, through the same entry point as the `texsom` script."""

import csv
import io
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from typing import NamedTuple

import pandas as pd
import pytest
from made_up import write_textures
from studies.quick import finished

from texsom.cli import COMMANDS, command_first, main
from texsom.core.setting import FACTORS

SMALL = "--preset petrov --topology 4x3 --epochs 20"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture(scope="module")
def studied(stocked):
    ws = stocked()
    finished(ws, "done", classifier="majority,som")
    return ws.files.root


@pytest.fixture
def texsom(studied, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of its own, on a workspace with the dataset `grains` and the study `done`."""
    monkeypatch.setenv("TEXSOM_WORKSPACE", str(shutil.copytree(studied, tmp_path / "ws")))
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)

    def run(line, succeeds=True):
        monkeypatch.setattr(sys, "argv", ["texsom", *shlex.split(line)])
        with pytest.raises(SystemExit) as end:
            main()
        ran = Ran(end.value.code, *capsys.readouterr())
        assert (ran.code == 0) == succeeds, ran
        return ran

    return run


def test_import_accounts_for_every_file(texsom, tmp_path):
    folder = write_textures(tmp_path / "images", ["a", "b"], per_class=3)
    shutil.copy(folder / "a" / "0_000.png", folder / "a" / "copy.png")
    (folder / "a" / "broken.png").write_bytes(b"not an image")
    (folder / "notes.pdf").write_bytes(b"%PDF")
    ran = texsom("import images --name new --json")
    report = json.loads(ran.out)
    assert [report[name] for name in ("found", "imported", "duplicates", "ignored")] == [9, 6, 1, 1]
    assert [(entry["file"], bool(entry["reason"])) for entry in report["rejected"]] == [("a/broken.png", True)]
    assert report["classes"] == {"a": 3, "b": 3} and "a/broken.png" in ran.err


def test_patterns_and_tiles_reach_the_predictions(texsom, tmp_path):
    write_textures(tmp_path / "images", ["a", "b"], per_class=6, side=32)
    patterns = r"--label-pattern '/(\d)_' --specimen-pattern '(\d_\d+)' --include '*_00[0-3].png' --tile 16"
    assert json.loads(texsom(f"import images --name new --json {patterns}").out)["classes"] == {"0": 16, "1": 16}
    texsom(f"run new --name tiles {SMALL} --repeats 4")
    rows = texsom("predictions tiles").rows
    assert len(rows) == 32 and len({(row["specimen"], row["repeat"]) for row in rows}) == 8


def test_awkward_class_names_go_from_a_sheet_to_the_predictions(texsom, tmp_path):
    names = ["α+β <5%_x", "__init__", "=1+1", "![a](b)", "</script>", "Unclassified"]
    files = sorted(write_textures(tmp_path / "images", "abcdef", per_class=4, side=24).glob("*/*"))
    pd.DataFrame({"file": [f.name for f in files], "label": [n for n in names for _ in range(4)]}).to_csv(
        "l.csv", index=False
    )
    assert set(json.loads(texsom("import images --name new --labels l.csv --json").out)["classes"]) == set(names)
    texsom("run new --name odd --preset petrov --topology 9x9 --epochs 20 --repeats 4")
    rows = texsom("predictions odd").rows
    written = {name.replace("=", "'=") for name in names}
    assert {row["label"] for row in rows} == written
    assert "" in {row["predicted"] for row in rows} <= written | {""}


def test_every_option_of_run_reaches_the_results(texsom):
    factors = "--features glcm+entropy --preprocess pca --components 2,3 --classifier som --trainer kohonen"
    design = "--repeats 3 --folds 5 --protocol one-split --seed 4 --jobs 2"
    ran = texsom(f"run grains --name s --preset petrov {factors} --topology 3x4,4x3 --lattice rect --epochs 9 {design}")
    assert len(ran.out.splitlines()) == 5 and "4 settings x 3 repeats" in ran.err
    results = json.loads(texsom("results s --format json").out)
    assert [(r["components"], r["topology"]) for r in results] == [(2, "3x4"), (2, "4x3"), (3, "3x4"), (3, "4x3")]
    alike = {"features": "glcm+entropy", "preprocess": "pca", "classifier": "som", "trainer": "kohonen"}
    alike |= {"lattice": "rect", "epochs": 9, "n": 3, "n_test": 8, "protocol": "one-split"}
    assert all(alike.items() <= result.items() for result in results)
    assert json.loads(texsom("export s").out)["seed"] == 4


def test_results_follow_from_the_predictions(texsom):
    printed = texsom("predictions done").out
    assert printed.startswith("setting,repeat,file,specimen,label,predicted\n")
    table = pd.read_csv(io.StringIO(printed), keep_default_na=False)
    results = json.loads(texsom("results done --format json").out)
    for result in results:
        own = table[table.setting == result["setting"]]
        accuracy = 100 * (own.label == own.predicted).groupby(own["repeat"]).mean()
        assert own.file.nunique() == len(own) == 40
        shown = [result[f"accuracy_{name}"] for name in ("mean", "sd", "min", "max")]
        assert shown == pytest.approx(accuracy.agg(["mean", "std", "min", "max"]).tolist())
        assert result["unclassified_mean"] == pytest.approx(100 * (own.predicted == "").mean())
    assert (results[0]["accuracy_mean"], results[0]["macro_f1"]) == pytest.approx((40, 2 * 16 / (16 + 40) / 3))


@pytest.mark.parametrize(
    ("format", "sign"), [("table", " 40.0 "), ("csv", ",40.0,"), ("markdown", "| 40.0 |"), ("latex", "& 40.0 &")]
)
def test_results_go_to_standard_output_and_notes_to_standard_error(texsom, format, sign):
    ran = texsom(f"results done --format {format}")
    assert sign in ran.out and "Note" not in ran.out and "Note: No specimens" in ran.err


def test_resume_extends_and_an_exported_study_runs_again(texsom, tmp_path):
    texsom("resume done --add-repeats 1 --baselines")
    assert "done: finished, 25 of 25 runs" in texsom("list").out
    (tmp_path / "study.json").write_text(texsom("export done").out, "utf-8")
    texsom("run grains --name again --from study.json")
    assert texsom("predictions again").out == texsom("predictions done").out


def test_fit_and_predict(texsom, tmp_path, monkeypatch):
    write_textures(tmp_path / "new", ["fine"], per_class=3, seed=1)
    (tmp_path / "new" / "broken.png").write_bytes(b"?")
    texsom("fit done --output best.texsom")
    texsom("fit done --output models/first.texsom --setting 1")
    monkeypatch.setenv("TEXSOM_WORKSPACE", str(tmp_path / "unused"))
    ran = texsom("predict best.texsom new")
    assert ran.out.startswith("file,predicted,") and "broken.png" in ran.err
    assert all(row["map_x"] for row in ran.rows)
    assert [row["predicted"] for row in texsom("predict models/first.texsom new").rows] == ["coarse"] * 3
    texsom("predict best.texsom new/broken.png", succeeds=False)
    assert not (tmp_path / "unused").exists()


def test_report(texsom, tmp_path):
    texsom("report done --output report.html")
    assert "coarse" in (tmp_path / "report.html").read_text("utf-8")


def test_housekeeping(texsom):
    assert len(texsom("features grains --features glcm").rows) == 40
    assert "not running" in texsom("cancel done").err
    assert texsom("tokens").out == texsom("tokens").out != texsom("tokens --replace").out
    for line in "backup copy", "delete study done", "delete dataset grains", "reclaim":
        texsom(line)
    assert texsom("list").out == ""
    for line in "list --workspace copy", "--workspace copy list", "--workspace=copy list":
        assert "done: finished" in texsom(line).out


def test_help_covers_every_command_and_factor(texsom):
    listing = texsom("--workspace somewhere --help").out
    for command in COMMANDS:
        assert command in listing and "--workspace" in texsom(f"{command} --help").out
    options = texsom("run -h").out
    assert all(f"--{factor.replace('_', '-')} " in options for factor in FACTORS)


@pytest.mark.parametrize("arguments", [[], ["--port", "9", "--no-browser"], ["--workspace", "w"], ["--workspace=w"]])
def test_no_command_means_serve(arguments):
    assert command_first(arguments) == ["serve", *arguments]


MISTAKES = {
    "frobnicate": "No such command",
    "import nowhere --name x": "nowhere",
    "import . --name x --crop 1,2": "four margins",
    "import . --name x --label-pattern '('": "regular expression",
    "run grains": "--name",
    f"run grain --name s {SMALL}": "'grains'",
    f"run grains --name done {SMALL}": "exists already",
    f"run grains --name '' {SMALL}": "needs a name",
    f"run grains --name s {SMALL} --preprocess lda --components 6": "the limit is 2",
    f"run grains --name s {SMALL} --repeats many": "--repeats",
    f"run grains --name s {SMALL} --jobs 0": "at least 1",
    f"run grains --name s {SMALL} --features x": "Choose from",
    "run grains --name s --from nowhere.json": "nowhere.json cannot be read",
    "resume nothing": "'done'",
    "resume done --add-repeats 99999": "the limit is 10,000",
    "results done --format pdf": "pdf",
    "predictions done --setting 3": "from 1 to 2",
    "fit done --output .": "not an ordinary file",
    "fit done --output ws/texsom.duckdb/model": "cannot be written",
    "fit done --output m --jobs -3": "at least 1",
    "predict nowhere .": "nowhere cannot be read",
    "predict ws/texsom.duckdb .": "not a texsom model",
    "review grains nowhere.json": "nowhere.json cannot be read",
    "delete dataset grains": "used by 'done'",
    "backup ws/inside": "inside the workspace",
    "backup .": "not empty",
    "list --workspace ws/texsom.duckdb": "is a file",
}


def test_a_mistake_gives_a_message_and_changes_nothing(texsom):
    before = texsom("list").out
    for line, cause in MISTAKES.items():
        ran = texsom(line, succeeds=False)
        assert cause in ran.err and "Traceback" not in ran.err and not ran.out, line
    assert texsom("list").out == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.parametrize("command", ["list", "predictions done"])
def test_a_closed_pipe_is_quiet(studied, command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [sys.executable, "-m", "texsom", *command.split(), "--workspace", studied]
    done = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
