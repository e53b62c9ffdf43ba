from dataclasses import replace

import numpy as np
import pytest

from texsom.core import pipeline
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.errors import InputError
from texsom.core.evaluation.splits import make_splits
from texsom.core.feature_table import FeatureTable, needed_columns
from texsom.core.packing import pack, unpack
from texsom.core.pipeline import Examples, fit_settings
from texsom.core.preprocessing.registry import PREPROCESSINGS
from texsom.core.setting import make_setting
from texsom.core.studies.runs import StudyData, Wanted, compute_runs

SMALL = {"topology": "4x3", "epochs": 20}


def blobs(count, seed):
    y = np.arange(count) % 3
    centres = 3 * np.random.default_rng(0).normal(size=(3, 8))
    return Examples(
        (centres[y] + np.random.default_rng(seed).normal(size=(count, 8))).astype("f"), y, np.arange(count), 3
    )


def fitted(examples, **factors):
    return next(fit_settings(examples, [make_setting(**SMALL, **factors)], 0)).pipeline


def run_on(X, y, split, setting):
    columns = needed_columns([setting])
    table = FeatureTable(dict.fromkeys(columns, X), dict.fromkeys(columns, 0.0))
    (run,) = compute_runs(StudyData("s", table, y, np.arange(len(y))), split, 0, 1, [Wanted(0, "key", setting)])
    assert run.error is None
    return run


@pytest.mark.parametrize("preprocess", PREPROCESSINGS)
def test_with_shuffled_labels_every_preprocessing_scores_at_chance(preprocess):
    """With 34 features and 48 images, discriminants fitted on all of them would score far above it."""
    setting, scores = make_setting(**SMALL, preprocess=preprocess, empty_nodes="nearest"), []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(48, 34)).astype("f"), rng.permutation(48) % 3
        scores += [run_on(X, y, s, setting).accuracy for s in make_splits("held-out", y, np.arange(48), 4, 0, range(4))]
    assert abs(np.mean(scores) - 100 / 3) < 9


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("preprocess", ["zscore", "pca", "lda"])
def test_other_test_images_and_test_labels_have_no_say_in_an_answer(classifier, preprocess):
    data = blobs(60, 1)
    (split,) = make_splits("held-out", data.y, data.units, 4, 0, range(1))
    X, y = data.X.copy(), data.y.copy()
    X[split.test[1:]] *= -50
    y[split.test] = (y[split.test] + 1) % 3
    setting = make_setting(**SMALL, features="glcm", classifier=classifier, preprocess=preprocess, novelty="flag")
    before, after = (unpack(run_on(*given, split, setting).arrays) for given in ((data.X, data.y), (X, y)))
    for name in before.keys() - {"margin"}:
        part = slice(1) if name in ("predicted", "node", "distance", "novelty", "flagged") else ...
        np.testing.assert_array_equal(before[name][part], after[name][part])


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("rate", [5, 20])
def test_the_threshold_gives_about_the_chosen_false_alarm_rate(classifier, rate):
    model = fitted(blobs(600, 1), classifier=classifier, novelty="flag", false_alarms=rate)
    flagged = model.predict(blobs(3000, 2).X).novelty > model.threshold
    assert 0.5 * rate < 100 * flagged.mean() < 1.5 * rate


def test_calibration_refits_the_preprocessing_without_whole_specimens(monkeypatch):
    data = replace(blobs(60, 1), units=np.arange(60) // 4)
    data.X[:, 0] = np.arange(60)
    seen, fit = [], pipeline.fit_transform
    monkeypatch.setattr(pipeline, "fit_transform", lambda name, X, y: seen.append(X[:, 0]) or fit(name, X, y))
    fitted(data, novelty="flag")
    held = [np.setdiff1d(np.arange(60), rows) for rows in seen]
    assert len(held) == 6 and sorted(np.concatenate(held)) == list(range(60))
    assert all(set(np.bincount(rows // 4)) <= {0, 4} for rows in held)


def test_only_rejecting_changes_a_prediction():
    data = blobs(90, 1)
    X = np.vstack([data.X[:9], data.X[:3] + 40])
    off, flag, reject = (fitted(data, empty_nodes="nearest", novelty=way) for way in ("off", "flag", "reject"))
    flagged = flag.predict(X).novelty > flag.threshold
    assert flagged[9:].all() and not flagged[:9].all()
    assert off.predict(X).label.tolist() == flag.predict(X).label.tolist()
    assert reject.predict(X).label.tolist() == np.where(flagged, -1, off.predict(X).label).tolist()


def test_one_specimen_cannot_calibrate():
    with pytest.raises(InputError, match="one specimen"):
        fitted(replace(blobs(12, 1), units=np.zeros(12, int)), novelty="flag")


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("preprocess", PREPROCESSINGS)
def test_one_specimen_a_class_still_calibrates(classifier, preprocess):
    """Each inner fold is then left with a single class."""
    data = blobs(18, 1)
    data = data.only(data.y < 2)
    assert np.isfinite(
        fitted(replace(data, units=data.y), classifier=classifier, preprocess=preprocess, novelty="flag").threshold
    )


def test_a_hamming_net_learns_from_the_mean_of_the_four_turns():
    setting = make_setting(features="entropy", classifier="hamming", preprocess="none")
    values = {c: np.array([[1.0], [-1.0]], "f") * (1 - 2 * c.turn) for c in needed_columns([setting])}
    examples = FeatureTable(values, {}).examples([setting], np.arange(2), np.arange(2), np.arange(2))
    assert examples.averaged.tolist() == [[-2], [2]]
    labels = {
        f.pipeline.setting.turns: f.pipeline.predict(examples.X).label.tolist()
        for f in fit_settings(examples, [setting, setting.but(turns=1)], 0)
    }
    assert labels == {1: [0, 1], 4: [1, 0]}


def test_packed_arrays_come_back_with_their_type_and_shape():
    arrays = {"a": np.arange(6, dtype="i2").reshape(2, 3).T, "b\n": np.array(10.0), "c": np.zeros((0, 4), bool)}
    for name, array in unpack(pack(arrays)).items():
        np.testing.assert_array_equal(array, arrays[name], strict=True)
