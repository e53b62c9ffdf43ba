import json

import pandas as pd
import pytest
from made_up import write_textures
from studies.quick import SMALL

import texsom

QUICK = {"preset": "petrov", "repeats": 4, **SMALL}


@pytest.fixture(scope="module")
def ws(tmp_path_factory, textures):
    ws = texsom.Workspace(tmp_path_factory.mktemp("api"))
    assert ws.import_images(str(textures), "grains").summary()["imported"] == 40
    ws.run("grains", "first", classifier=["majority", "som"], **QUICK)
    return ws


def test_every_public_name_resolves():
    assert [getattr(texsom, name).__name__ for name in dir(texsom)] == sorted(texsom.__all__)
    assert not hasattr(texsom, "Nothing")


def test_the_workspace_is_the_given_one_else_the_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXSOM_WORKSPACE", str(tmp_path / "variable"))
    assert (texsom.Workspace().path.name, texsom.Workspace(tmp_path / "given").path.name) == ("variable", "given")
    assert texsom.Workspace().datasets().empty and texsom.Workspace().studies().empty


def test_tables_describe_the_dataset(ws):
    assert ws.datasets()[["name", "images"]].to_numpy().tolist() == [["grains", 40]]
    assert ws.images("grains").label.value_counts().to_dict() == {"coarse": 16, "fine": 12, "medium": 12}
    assert ws.features("grains", "glcm").select_dtypes("floating").shape == (40, 8)


def test_tables_describe_the_study(ws):
    assert ws.studies().set_index("name").loc["first"].tolist() == ["grains", "finished", 8, 0, 8]
    assert ws.compare("first").setting.tolist() == ["som", "majority"]
    assert ws.class_scores("first", "majority").recall.tolist() == [1, 0, 0]
    predictions = ws.predictions("first", "som")
    assert 100 * (predictions.label == predictions.predicted).mean() == pytest.approx(
        ws.results("first").accuracy_mean[1]
    )
    assert set(ws.suspects("first").file) <= set(predictions.file[predictions.label != predictions.predicted])
    assert "4x3" in ws.methods("first").replace("×", "x").replace(" x ", "x")
    assert json.loads(ws.study_file("first"))["repeats"] == 4
    assert any("No specimens" in caution for caution in ws.cautions("first"))


def test_changing_a_returned_table_changes_no_later_one(ws):
    for read in ws.results, ws.compare, ws.predictions:
        before, spoiled = read("first").copy(), read("first")
        spoiled["setting"] = "spoiled"
        pd.testing.assert_frame_equal(read("first"), before)


def test_run_resume_and_delete(ws):
    assert ws.run("grains", "second", **QUICK | {"topology": (3, 4), "epochs": range(5, 7)}).epochs.tolist() == [5, 6]
    assert ws.resume("second", add_repeats=1).n.tolist() == [5, 5]
    assert ws.cancel("second") is False
    ws.delete_study("second")
    assert "second" not in ws.studies().name.tolist()


def test_the_default_preset_tells_the_textures_apart_and_can_be_saved(ws, textures, tmp_path):
    assert ws.run("grains", "default", repeats=4).accuracy_mean.item() > 70
    fitted = ws.fit("default", tmp_path / "model")
    pd.testing.assert_frame_equal(texsom.Model.load(tmp_path / "model").predict(textures), fitted.predict(textures))


def test_a_saved_model_predicts_and_warns_of_bad_files(ws, tmp_path):
    folder = write_textures(tmp_path / "new", ["fine"], per_class=3, seed=1)
    fitted = ws.fit("first", tmp_path / "model")
    expected = fitted.predict(folder)
    (folder / "broken.png").write_bytes(b"?")
    with pytest.warns(UserWarning, match=r"broken\.png"):
        pd.testing.assert_frame_equal(texsom.Model.load(tmp_path / "model").predict(folder), expected)
    assert fitted.classes == ("coarse", "fine", "medium") and len(expected) == 3


def test_mistakes_raise_texsom_error_and_use_up_no_name(ws, tmp_path):
    for mistake in (
        lambda: ws.run("grains", "unused", jobs=0, **QUICK),
        lambda: ws.run("grains", "unused", epoch=5),
        lambda: ws.results("nothing"),
        lambda: ws.fit("first", tmp_path),
        lambda: ws.import_review("grains", tmp_path / "nothing"),
        lambda: ws.delete_dataset("grains"),
        lambda: texsom.Model.load(tmp_path / "nothing"),
    ):
        with pytest.raises(texsom.TexsomError):
            mistake()
    assert "unused" not in ws.studies().name.tolist()


def test_what_a_study_does_not_use_is_said(tmp_path):
    folder = write_textures(tmp_path / "images", "ab", per_class=4, side=16)
    next(folder.glob("a/*")).rename(folder / "loose.png")
    ws = texsom.Workspace(tmp_path / "ws")
    ws.import_images(folder, "d")
    with pytest.warns(UserWarning) as caught:
        ws.run("d", "s", vigilance=0.9, **QUICK)
    assert {
        "vigilance applies to none of the settings.",
        "Images left out as unlabelled, excluded or in conflict: 1.",
    } <= {str(warning.message) for warning in caught}


def test_a_workspace_among_new_images_is_not_classified(ws, tmp_path):
    folder = write_textures(tmp_path / "new", "a", per_class=2, side=32)
    texsom.Workspace(folder / "workspace").import_images(folder / "a", "d")
    assert len(ws.fit("first").predict(folder)) == 2


def test_an_unknown_proposal_is_refused(ws):
    with pytest.raises(texsom.TexsomError, match="no open proposal 'nothing'"):
        ws.accept("grains", "nothing")


def test_a_report_takes_one_setting_without_a_list(ws, tmp_path):
    ws.report("first", tmp_path / "report.html", settings="som")
    assert "som" in (tmp_path / "report.html").read_text("utf-8")
