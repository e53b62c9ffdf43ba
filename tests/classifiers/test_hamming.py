import numpy as np
import pytest
from classifiers.samples import blobs
from hypothesis import given
from hypothesis import strategies as st

from texsom.core.classifiers.base import Training
from texsom.core.classifiers.hamming import HammingNet
from texsom.core.setting import Setting


def fit(X, y, n_classes=None):
    training = Training(np.array(X, float), np.array(y), n_classes or max(y) + 1)
    return HammingNet.fit(training, Setting(classifier="hamming"), 0)


def maxnet(activity, epsilon, limit=2000):
    """Every state of the competition, until one unit is left or the limit is reached."""
    states = [np.array(activity, float)]
    while np.count_nonzero(states[-1]) > 1 and len(states) < limit:
        states.append(np.maximum(0, states[-1] - epsilon * (states[-1].sum() - states[-1])))
    return states


def test_maxnet_by_hand():
    expected = [[0, 0.08, 0.32, 0.56], [0, 0, 0.192, 0.48], [0, 0, 0.096, 0.4416], [0, 0, 0.00768, 0.4224]]
    np.testing.assert_allclose(maxnet([0.2, 0.4, 0.6, 0.8], 0.2)[1:], [*expected, [0, 0, 0, 0.420864]], atol=1e-12)


def test_matching_bits_by_hand():
    net = fit([[1, -1, -1, -1], [-1, -1, -1, 1]], [0, 1])
    X = np.array([[1.0, 1, -1, -1], [1, -1, -1, -1], [-1, -1, 1, 1]])
    assert (4 - net.differing_bits(X)).tolist() == [[3, 1], [4, 2], [1, 3]]
    assert net.predict(X).label.tolist() == net.predict(X).node.tolist() == [0, 0, 1]


@given(st.integers(8, 200), st.integers(0, 999))
def test_maxnet_leaves_the_predicted_class_or_all_that_tie_with_it(bits, seed):
    templates, X = np.random.default_rng(seed).choice([-1.0, 1.0], (2, 5, bits))
    for row, label in zip(X, fit(templates, range(5)).predict(X).label, strict=True):
        matches = (templates @ row + bits) / 2
        left = np.flatnonzero(maxnet(matches, 0.15, limit=200)[-1])
        assert left.tolist() == np.flatnonzero(matches == matches.max()).tolist()
        assert label == left[0]


def test_templates_average_unit_rows_and_zero_gives_a_one():
    sketch = fit([[100, -100, 0], [-1, 1, 0], [-1, 1, 0], [1, -1, -1]], [1, 1, 1, 3], 5).sketch()
    bits = np.unpackbits(sketch["templates"], axis=1, count=int(sketch["bits"]))
    assert bits.tolist() == [[0, 0, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize("features", [5, 34])
def test_a_novelty_threshold_can_give_five_per_cent_false_alarms(features):
    training, first, second = (blobs(30_000, features, seed=seed) for seed in range(3))
    net = fit(training.X, training.y)
    threshold = np.quantile(net.predict(first.X).novelty, 0.95)
    prediction = net.predict(second.X)
    assert np.mean(prediction.novelty > threshold) == pytest.approx(0.05, abs=0.006)
    np.testing.assert_array_equal(np.floor(prediction.novelty), prediction.distance)
