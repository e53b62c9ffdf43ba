import doctest

import numpy as np
import pytest
from classifiers.samples import blobs, distances
from sklearn.utils.estimator_checks import parametrize_with_checks

from texsom.core.classifiers.som import estimators
from texsom.core.classifiers.som.estimators import SOM, SOMClassifier

X, Y = blobs().X, blobs().y


@parametrize_with_checks([SOM(), SOMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_docstring():
    assert doctest.testmod(estimators) == (0, 1)


def test_winners_distances_and_errors_agree():
    som = SOM(topology=(8, 15), epochs=60).fit(X)
    table = distances(X, som.weights_)
    assert som.weights_.shape == (120, 6)
    np.testing.assert_allclose(som.transform(X), table)
    np.testing.assert_array_equal(som.predict(X), som.transform(X).argmin(axis=1))
    assert som.quantization_error_ == pytest.approx(table.min(axis=1).mean())
    assert not np.array_equal(som.weights_, SOM((8, 15), 60, random_state=1).fit(X).weights_)


@pytest.mark.parametrize("names", [[-1, 0, 1], ["", "None", "unclassified"]])
def test_unclassified_is_never_a_class(names):
    y, test = np.array(names)[np.arange(90) % 3], blobs(seed=1).X
    strict = SOMClassifier(epochs=50, empty_nodes="unclassified").fit(X, y)
    missing = np.array([label is None for label in strict.predict(test)])
    assert 0 < missing.sum() < 60
    assert strict.score(test, y) == pytest.approx(1 - missing.mean())
    np.testing.assert_array_equal(SOMClassifier(epochs=50).fit(X, y).predict(test), y)


@pytest.mark.parametrize(
    "bad", [{"topology": (0, 3)}, {"topology": "auto"}, {"epochs": 0}, {"lattice": "tri"}, {"trainer": "fast"}]
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SOM(**bad).fit(X)
