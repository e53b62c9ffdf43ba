import io
import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from made_up import texture, write_textures
from PIL import Image
from sklearn.isotonic import IsotonicRegression
from studies.quick import finished, planned

from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.errors import InputError, NotFoundError, TexsomError
from texsom.core.importing import ImportOptions, import_images
from texsom.core.models import fitting
from texsom.core.models.classifying import classify_path, classify_uploads
from texsom.core.models.fitting import confidence_curve, fit_model
from texsom.core.models.model import Model
from texsom.core.pipeline import CrossFit

PREDICT = """
import sys, texsom
for name in sys.argv[1:]:
    texsom.Model.load(name).predict("images").to_csv(name + ".csv")
"""


@pytest.fixture(scope="module")
def new_images(tmp_path_factory):
    return write_textures(tmp_path_factory.mktemp("new"), ["fine", "medium", "coarse"], per_class=6, seed=1)


@pytest.fixture(scope="module")
def models(stocked, tmp_path_factory):
    """One of each classifier. Their workspace is gone, and they never saw their images' folder."""
    ws = stocked()
    study = planned(ws, classifier=list(CLASSIFIERS), preprocess="pca", vigilance=0.95)
    fitted = {setting.classifier: fit_model(ws, study, number) for number, setting in enumerate(study.settings)}
    shutil.rmtree(ws.files.root)
    return fitted


def test_every_classifier_answers_the_same_in_a_new_process_without_a_workspace(
    models, new_images, tmp_path, monkeypatch
):
    shutil.copytree(new_images, tmp_path / "images")
    for name, model in models.items():
        (tmp_path / name).write_bytes(model.to_bytes())
    monkeypatch.setenv("TEXSOM_WORKSPACE", str(tmp_path / "unused"))
    subprocess.run([sys.executable, "-c", PREDICT, *models], cwd=tmp_path, check=True)
    for name, model in models.items():
        table = classify_path(model, new_images).table
        assert (tmp_path / f"{name}.csv").read_text() == table.to_csv(lineterminator="\n")
        assert name == "majority" or table.predicted.nunique() > 1
    assert not (tmp_path / "unused").exists()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_an_image_gets_the_same_answer_alone_as_in_a_batch(models, new_images, name):
    batch = classify_path(models[name], new_images, workers=2).answers
    for answer in batch[::5]:
        (alone,) = classify_path(models[name], new_images / answer.file).answers
        assert alone[1:] == answer[1:]


def test_a_strange_image_is_flagged_and_a_bad_file_is_named(models, new_images):
    def png(pixels):
        Image.fromarray(pixels).save(stream := io.BytesIO(), "png")
        return stream.getvalue()

    stripes = np.tile(np.array([0, 0, 255, 255], np.uint8), (48, 12))
    files = [("stripes.png", png(stripes)), ("tiny.png", png(stripes[:9])), ("broken.png", png(stripes)[:60])]
    found = classify_uploads(models["som"], files, lambda *_: None)
    assert [(answer.file, answer.unlike_training) for answer in found.answers] == [("stripes.png", True)]
    assert [skipped.file for skipped in found.rejected] == ["broken.png", "tiny.png"]
    assert "at least 16x16" in found.rejected[1].reason and list(found.thumbnails) == ["stripes.png"]
    assert classify_path(models["som"], new_images).table.unlike_training.mean() < 0.3


def test_a_model_carries_the_crop_the_tiles_and_the_grey_rule(grains, tmp_path):
    rng = np.random.default_rng(0)

    def micrograph(path, pixels, bar):
        """12-bit data in a 16-bit file, over a data bar."""
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.vstack([16 * pixels.astype(np.uint16), np.full((10, 64), bar, np.uint16)])).save(path)

    for i in range(8):
        micrograph(tmp_path / "train" / "ab"[i % 2] / f"{i}.png", texture(2 * (i % 2), rng, 64), 4095)
    import_images(grains, tmp_path / "train", "deep", ImportOptions(crop=(0, 10, 0, 0), tile=32))
    model = Model.from_bytes(fit_model(grains, planned(grains, dataset="deep", classifier="nearest"), 0).to_bytes())

    own = classify_path(model, tmp_path / "train" / "b").table
    assert own.file[:4].tolist() == ["1.png#r1c1", "1.png#r1c2", "1.png#r2c1", "1.png#r2c2"]
    assert set(own.predicted) == {"b"} and own.distance.max() < 0.01

    # Scaled by its own range, the dim one would look just like the bright one.
    pixels = texture(0, rng, 64) // 4
    for name, gain, bar in ("bright", 4, 0), ("bright, other bar", 4, 4000), ("dim", 1, 0):
        micrograph(tmp_path / "new" / f"{name}.png", gain * pixels, bar)
    micrograph(tmp_path / "new" / "beyond.png", 40 * pixels.astype(np.uint16), 0)
    found = classify_path(model, tmp_path / "new")
    distances = found.table.groupby(found.table.file.str.split(".").str[0]).distance.sum()
    assert distances["bright"] == distances["bright, other bar"] != distances["dim"]
    assert [skipped.file for skipped in found.rejected] == ["beyond.png"]


def test_the_best_setting_is_fitted_unless_one_is_named(grains):
    with pytest.raises(InputError, match="no finished runs"):
        fit_model(grains, planned(grains, "empty"))
    assert fit_model(grains, finished(grains, classifier="majority,nearest")).pipeline.setting.classifier == "nearest"


def test_confidence_follows_isotonic_regression_and_never_claims_certainty():
    rng = np.random.default_rng(0)
    support = rng.random(4000)
    right = rng.random(4000) < 1.3 * support
    levels, shares = confidence_curve(CrossFit(support, support, right))
    probes = np.linspace(0.1, 0.9, 9)
    assert np.interp(probes, levels, shares) == pytest.approx(
        IsotonicRegression().fit(support, right).predict(probes), abs=0.05
    )
    assert (np.diff(shares) >= 0).all() and shares[0] > 0 and shares[-1] < 1


def test_a_truncated_file_is_refused(models):
    content = models["som"].to_bytes()
    for length in range(0, len(content), 97):
        with pytest.raises(InputError, match=r"^m\.texsom is damaged"):
            Model.from_bytes(content[:length], "m.texsom")


def test_a_flipped_byte_is_refused_or_changes_nothing(models):
    content = models["som"].to_bytes()
    directory = content.index(b"PK\x01\x02")
    for place in [*range(0, directory, 41), *range(directory, len(content))]:
        try:
            read = Model.from_bytes(content[:place] + bytes([content[place] ^ 0x0C]) + content[place + 1 :])
        except InputError as error:
            assert "is damaged" in str(error)
        else:
            assert read.to_bytes() == content


def with_header(model, **changes):
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as old, zipfile.ZipFile(content := io.BytesIO(), "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(json.loads(data) | changes) if name == "model.json" else data)
    return content.getvalue()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "format 2, from a newer texsom; this one reads up to format 1"),
        ({"setting": {"classifier": "forest"}}, "Upgrade texsom.*forest"),
        ({"formulas": {"paper34": 99}}, "version 99 of paper34.*Upgrade"),
        ({"formulas": {"paper34": 0}}, "Make it anew"),
        ({"format": "other"}, "not a texsom model"),
    ],
)
def test_a_file_from_another_version_says_what_to_do(models, changes, message):
    with pytest.raises(InputError, match=message):
        Model.from_bytes(with_header(models["som"], **changes))


def test_foreign_files_are_refused(new_images):
    np.savez(arrays := io.BytesIO(), weights=np.zeros(3))
    pd.DataFrame({"a": [1]}).to_pickle(pickled := io.BytesIO())
    for content in arrays.getvalue(), pickled.getvalue(), next(new_images.glob("*/*")).read_bytes():
        with pytest.raises(InputError, match="not a texsom model"):
            Model.from_bytes(content)


def test_models_are_kept_in_the_workspace_by_name(grains, models):
    record = fitting.keep_model(grains, models["svm"], "mine")
    with pytest.raises(TexsomError, match="exists already"):
        fitting.keep_model(grains, models["som"], "mine")
    assert [fitting.model_file(grains, kept) for kept in fitting.list_models(grains)] == [models["svm"].to_bytes()]
    fitting.delete_model(grains, record)
    assert fitting.list_models(grains) == []
    with pytest.raises(NotFoundError, match="'mine'"):
        fitting.model_file(grains, record)
