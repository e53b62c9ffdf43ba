"""What every registered classifier must do."""

import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest
from classifiers.samples import blobs, raw_energies

from texsom.core.classifiers.base import UNCLASSIFIED, Training
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.setting import Setting

SETTINGS = {name: Setting(classifier=name, topology="4x3", epochs=120, vigilance=0.98) for name in CLASSIFIERS} | {
    trainer: Setting(trainer=trainer, topology="3x4", epochs=4, lattice="rect", empty_nodes="nearest")
    for trainer in ("kohonen", "minisom")
}
PLAIN = blobs()
AWKWARD = {
    "one feature": blobs(features=1),
    "one class": blobs(codes=(2,)),
    "one row": blobs(rows=1),
    "one row a class": blobs(rows=3),
    "wide": blobs(rows=12, features=16_641),
    "constant columns": Training(np.hstack([PLAIN.X, np.full((90, 2), 7.0)]), PLAIN.y, 14),
    "identical rows": Training(np.ones((90, 4)), PLAIN.y, 14),
    "zeros": Training(np.zeros((90, 4)), PLAIN.y, 14),
    "raw": Training(raw_energies(90), PLAIN.y, 14),
    "200 classes": blobs(rows=600, features=24, codes=range(200), n_classes=200),
}


@pytest.fixture(params=SETTINGS)
def setting(request):
    return SETTINGS[request.param]


def fit(setting, training=PLAIN):
    return CLASSIFIERS[setting.classifier].load().fit(training, setting, 5)


def assert_same(first, second, rows=slice(None)):
    for name, values in vars(first).items():
        np.testing.assert_array_equal(values[rows], getattr(second, name), err_msg=name)


def test_separate_classes_are_learned(setting):
    test = blobs(seed=1)
    accuracy = np.mean(fit(setting).predict(test.X).label == test.y)
    assert accuracy == pytest.approx(1 / 3) if setting.classifier == "majority" else accuracy > 0.85


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", AWKWARD)
def test_predictions_are_sound_on_awkward_rows(setting, case):
    training = AWKWARD[case]
    X = np.vstack([training.X, 3 * training.X[:2] + 1, 0 * training.X[:1]])
    fitted = fit(setting, training)
    prediction = fitted.predict(X)
    for values in vars(prediction).values():
        assert len(values) == len(X) and np.isfinite(values).all()
    assert set(prediction.label) <= {UNCLASSIFIED, *training.y}
    assert prediction.support.shape == (len(X), training.n_classes)
    np.testing.assert_allclose(prediction.support.sum(axis=1), 1)
    assert not np.delete(prediction.support, training.y, axis=1).any()
    assert all(np.isfinite(value).all() for value in (fitted.sketch() | fitted.quality()).values())


@pytest.mark.parametrize("case", ["wide", "200 classes"])
def test_many_features_and_many_classes_are_learned(case):
    training = AWKWARD[case]
    test = blobs(len(training.y), training.X.shape[1], np.unique(training.y), seed=1)
    for name in ("hamming", "nearest", "lda", "svm"):
        assert np.mean(fit(SETTINGS[name], training).predict(test.X).label == test.y) > 0.95, name


def test_a_row_gets_the_same_answer_alone(setting):
    fitted, X = fit(setting, blobs(features=37, gap=0.5)), blobs(150, 37, seed=1, gap=0.5).X
    together = fitted.predict(np.asfortranarray(X))
    for row in (0, 70, 149):
        assert_same(together, fitted.predict(X[row : row + 1]), slice(row, row + 1))
    assert_same(together, fitted.predict(X[:0]), slice(0))


def test_fields_rebuild_the_classifier(setting):
    fitted, fields = fit(setting), {}
    for field in dataclasses.fields(fitted):
        value = getattr(fitted, field.name)
        if isinstance(value, np.ndarray):
            assert value.dtype.kind in "biuf"
            fields[field.name] = np.frombuffer(value.tobytes(), value.dtype).reshape(value.shape)
        else:
            fields[field.name] = json.loads(json.dumps(value, allow_nan=False))
    rebuilt = type(fitted)(**fields)
    assert_same(fitted.predict(PLAIN.X), rebuilt.predict(PLAIN.X))
    np.testing.assert_equal(fitted.sketch(), rebuilt.sketch())


def test_fitting_is_repeatable_and_leaves_its_input_alone(setting):
    training = Training(PLAIN.X.astype(np.float64), PLAIN.y.copy(), 14)
    assert_same(fit(setting, training).predict(training.X), fit(setting, training).predict(training.X))
    np.testing.assert_equal((training.X, training.y), (PLAIN.X, PLAIN.y))


def test_novelty_is_continuous_and_higher_for_a_stranger(setting):
    training = blobs(features=20)
    fitted, usual = fit(setting, training), blobs(200, 20, seed=1).X
    novelty = fitted.predict(usual).novelty
    strangers = 12 * np.random.default_rng(2).normal(size=(50, 20))
    assert len(set(novelty)) == len(usual)
    assert np.median(fitted.predict(strangers).novelty) > np.quantile(novelty, 0.95)


def test_the_label_has_the_most_support(setting):
    prediction = fit(setting, blobs(gap=0.5)).predict(blobs(seed=1, gap=0.5).X)
    given = prediction.label != UNCLASSIFIED
    assert given.any()
    np.testing.assert_array_equal(prediction.support.argmax(axis=1)[given], prediction.label[given])


def test_rows_of_another_width_are_refused(setting):
    with pytest.raises(ValueError, match="rows of 6 features"):
        fit(setting).predict(np.zeros((2, 5)))


def test_importing_the_classifiers_loads_no_heavy_library():
    # Numba imports the bare scipy package to read its version.
    script = (
        "import sys; from texsom.core.classifiers.registry import CLASSIFIERS;"
        "[entry.load() for entry in CLASSIFIERS.values()];"
        "print([name for name in ('sklearn', 'minisom', 'scipy.linalg', 'scipy.stats') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
