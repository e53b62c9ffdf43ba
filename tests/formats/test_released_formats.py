"""Files saved by each release must open, whole, in every later one.

`format-N.zip` is never changed. It holds a workspace of synthetic textures, a model of each classifier, a review file,
and the answers that the release gave for them.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from texsom import Model, Workspace
from texsom.core.models.fitting import list_models, model_file
from texsom.core.workspace import open_workspace


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda path: path.stem)
def saved(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path


def assert_same(table, path):
    expected = pd.read_parquet(path)
    pd.testing.assert_frame_equal(table[expected.columns], expected, check_dtype=False, rtol=1e-3)


def test_a_workspace_opens_with_its_labels_runs_and_models(saved):
    workspace = Workspace(saved / "workspace")
    assert_same(workspace.images("grains"), saved / "images.parquet")
    assert_same(workspace.predictions("study"), saved / "predictions.parquet")
    assert_same(workspace.results("study"), saved / "results.parquet")
    ws = open_workspace(workspace.path)
    assert [model_file(ws, record) for record in list_models(ws)] == [(saved / "models/1.texsom").read_bytes()]
    assert (workspace.resume("study", add_repeats=1)["n"] == 5).all()


def test_models_give_their_old_answers(saved):
    models = sorted((saved / "models").glob("*.texsom"))
    assert models
    for path in models:
        assert_same(Model.load(path).predict(saved / "new"), path.with_suffix(".parquet"))


def test_a_review_file_is_imported(saved):
    proposals = Workspace(saved / "workspace").import_review("grains", saved / "review.json")
    assert proposals[["action", "proposed", "who"]].to_numpy().tolist() == [["relabel", "coarse", "a reviewer"]]
