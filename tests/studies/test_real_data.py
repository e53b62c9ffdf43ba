"""Published and promised figures on public images."""

import pandas as pd
import pytest

import texsom
from texsom.core.classifiers.registry import CLASSIFIERS

pytestmark = pytest.mark.slow

EVERY = {"classifier": list(CLASSIFIERS)}


@pytest.fixture(scope="module")
def ws(tmp_path_factory):
    return texsom.Workspace(tmp_path_factory.mktemp("real"))


@pytest.fixture(scope="module")
def neu(real_data, ws):
    return ws.import_images(real_data / "neu", "neu").dataset


@pytest.mark.parametrize(
    "wishes",
    [
        {"preset": "petrov", "preprocess": "zscore", **EVERY},
        {"preset": "petrov", "preprocess": "lda", **EVERY},
        {"preset": "recommended", **EVERY},
        {"preset": "akhmetshin"},
    ],
    ids=["zscore", "lda", "recommended", "cumulants"],
)
def test_about_five_per_cent_of_ordinary_images_are_flagged(neu, ws, wishes, request):
    results = ws.run(neu, request.node.name, novelty="flag", repeats=4, **wishes)
    print(results[["setting", "accuracy_mean", "false_alarm_rate"]])
    assert (results.n == 4).all() and results.false_alarm_rate.between(2, 8).all()


def test_akhmetshins_protocol_gives_the_papers_figures_and_says_little_about_new_images(real_data, ws, tmp_path):
    sheet = pd.read_csv(real_data / "uhcs" / "labels.csv", dtype=str)
    sheet[sheet.label != "pearlite+widmanstatten"].to_csv(tmp_path / "five.csv", index=False)
    report = ws.import_images(real_data / "uhcs" / "images", "uhcs", labels=tmp_path / "five.csv", tile=128)
    assert len(report.classes) == 5
    with pytest.warns(UserWarning, match="left out as unlabelled"):
        results = ws.run("uhcs", "turned", preset="akhmetshin", protocol="training-images", repeats=20)
    print(results[["setting", "accuracy_mean", "accuracy_sd", "held_out_accuracy"]].to_string())
    cumulants, _, sgld = results.accuracy_mean
    assert min(cumulants, sgld) >= 93 and (results.held_out_accuracy < 60).all()


@pytest.mark.parametrize(
    ("name", "independent", "tolerance", "default"),
    [
        ("neu", [72.1, 91.5, 90.4, 96.2], 2, 99.85),
        ("kth-tips", [52.5, 73.0, 66.6, 84.4], 2, 99.8),
        ("uhcs", [52.1, 62.0, 62.1, 67.9], 4, 84),
    ],
)
def test_petrovs_recipe_matches_an_independent_numpy_version_and_the_default_beats_it(
    real_data, tmp_path, name, independent, tolerance, default
):
    ws = texsom.Workspace(tmp_path)
    ws.import_images(real_data / name, name)
    results = ws.run(name, "paper", preset="petrov", preprocess="none,zscore,pca,lda", epochs=250, repeats=48)
    assert results.accuracy_mean.tolist() == pytest.approx(independent, abs=tolerance)
    assert ws.run(name, "default", repeats=48, seed=77).accuracy_mean[0] >= default
