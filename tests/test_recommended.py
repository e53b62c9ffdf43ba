import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from texsom.core.evaluation.folds import assign_folds
from texsom.core.features.extraction import describe
from texsom.core.images.picture import Picture
from texsom.core.limits import MAX_CLASSES
from texsom.core.pipeline import Examples, fit_settings
from texsom.core.preprocessing.registry import PREPROCESSINGS
from texsom.core.recommended import RECOMMENDED, auto_topology


def fit(X, y, setting=RECOMMENDED):
    setting = setting.but(topology=auto_topology(len(y), len(set(y))))
    return next(fit_settings(Examples(X, y, np.arange(len(y)), y.max() + 1), [setting], 0)).pipeline


def held_out(X, y, setting=RECOMMENDED):
    folds, predicted = assign_folds(y, np.arange(len(y)), 4, np.random.default_rng(0)), np.empty_like(y)
    for test in (folds == k for k in range(4)):
        predicted[test] = fit(X[~test], y[~test], setting).predict(X[test]).label
    return predicted


def clouds(sizes, features):
    rng = np.random.default_rng(0)
    y = np.repeat(np.arange(len(sizes)), sizes)
    return (rng.normal(size=(len(sizes), features))[y] + rng.normal(size=(len(y), features))).astype(np.float32), y


def test_the_setting_loads_no_heavy_library():
    code = "import sys, texsom.core.recommended; sys.exit(bool({'numba', 'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("images", "classes", "topology"), [(1, 1, "3x2"), (600, 10, "11x7"), (1800, 200, "43x28"), (15_000, 6, "23x16")]
)
def test_the_map_grows_with_images_and_classes(images, classes, topology):
    assert auto_topology(images, classes) == topology


def test_the_largest_map_is_allowed_and_has_room_for_every_class():
    assert np.prod(RECOMMENDED.but(topology=auto_topology(10**8, MAX_CLASSES)).shape) > 4 * MAX_CLASSES


@pytest.mark.parametrize("preprocess", PREPROCESSINGS)
def test_shuffled_labels_score_at_chance(preprocess):
    # With as many features as training rows, discriminants that had seen the test rows would separate any labels.
    X, y = clouds([60] * 4, 180)
    shuffled, setting = np.random.default_rng(1).permutation(y), RECOMMENDED.but(preprocess=preprocess)
    assert np.mean(held_out(X, shuffled, setting) == shuffled) == pytest.approx(0.25, abs=0.09)
    assert np.mean(held_out(X, y, setting) == y) > 0.5


@pytest.mark.parametrize("sizes", [[12, 12], [12] * 200, [600, 200, 12, 12, 12, 12]], ids=["2", "200", "uneven"])
def test_every_class_is_learned(sizes):
    X, y = clouds(sizes, 100)
    assert (np.bincount(y, held_out(X, y) == y) / sizes).min() > 0.9


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("sizes", [[1], [5], [1, 1, 1], [1, 30]])
@pytest.mark.parametrize("identical", [False, True])
def test_tiny_datasets_give_sound_predictions(sizes, identical):
    X, y = clouds(sizes, 20)
    found = fit(X * (not identical), y).predict(X)
    assert all(np.isfinite(values).all() for values in vars(found).values())
    np.testing.assert_array_equal(found.label, found.support.argmax(axis=1) if identical else y)


def test_wrong_labels_on_real_steel_are_not_learned(real_data):
    folders = sorted(path for path in (real_data / "neu").iterdir() if path.is_dir())
    files = [file for folder in folders for file in sorted(folder.glob("*.png"))[::3]]
    X = np.array([describe(Picture(np.array(Image.open(file))), RECOMMENDED) for file in files])
    y, rng = np.repeat(np.arange(6), 100), np.random.default_rng(0)
    given, changed = y.copy(), rng.choice(600, 30, replace=False)
    given[changed] = (y[changed] + rng.integers(1, 6, 30)) % 6
    predicted = held_out(X, given)
    assert np.mean(predicted == y) > 0.98
    assert np.mean(predicted[changed] == y[changed]) > 0.95
