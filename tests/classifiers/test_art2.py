import numpy as np
import pytest
from classifiers.samples import blobs

from texsom.core.classifiers.art2 import Art2, learn_categories, suppress_noise
from texsom.core.classifiers.base import UNCLASSIFIED
from texsom.core.setting import Setting

A, B, C, D = 10, 10, 0.1, 0.9


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def full_input_layer(s, theta):
    """Full ART2's stable u, with no category active."""
    u = q = np.zeros(len(s))
    for _ in range(10):
        x = unit(s + A * u)
        u = q = unit(x * (x >= theta) + B * q * (q >= theta))
    return u


def full_match(u, category):
    """The length of r, which full ART2 compares with its vigilance, for a category learned fast."""
    p = u + D * category / (1 - D)
    return np.linalg.norm((u + C * p) / (np.linalg.norm(u) + C * np.linalg.norm(p)))


@pytest.mark.parametrize(
    ("s", "theta", "u"),
    [
        ([0.2, 0.7, 0.1, 0.5, 0.4], 0.2, [0.206284, 0.721995, 0, 0.515711, 0.412568]),
        ([0.8, 0.6], 0.7, [1, 0]),
        ([0.8, 0.6], 0.1, [0.8, 0.6]),
    ],
)
def test_the_first_category_is_full_art2s(s, theta, u):
    np.testing.assert_allclose(full_input_layer(np.array(s), theta), u, atol=1e-6)
    patterns = np.array([s])
    suppress_noise(patterns, theta)
    # Full ART2's weights are u / (1 - d): the same direction.
    np.testing.assert_allclose(learn_categories(patterns, 0.9, theta), [u], atol=1e-6)


@pytest.mark.parametrize(
    ("cosine", "length"), [(0, 0.7459), (0.5, 0.8879), (0.8, 0.9579), (0.9, 0.9794), (0.95, 0.9898), (0.99, 0.998)]
)
def test_a_cosine_vigilance_resets_where_full_art2s_compressed_one_does(cosine, length):
    first = np.array([1.0, 0])
    assert full_match(np.array([cosine, np.sqrt(1 - cosine**2)]), first) == pytest.approx(length, abs=1e-4)
    for angle in np.arccos([0.2, 0.7, 0.85, 0.93, 0.98, 0.995]):
        second = np.array([np.cos(angle), np.sin(angle)])
        resets = full_match(second, first) < length
        assert len(learn_categories(np.array([first, second]), cosine, 0.0)) == 1 + resets


def test_learning_follows_the_plain_rule():
    patterns = np.random.default_rng(0).uniform(size=(60, 5))
    suppress_noise(patterns, 0.2)
    categories, homes = [], []
    while len(homes) < 5 and not (len(homes) > 1 and homes[-1] == homes[-2]):
        homes.append([])
        for pattern in patterns:
            matches = [pattern @ category for category in categories]
            if max(matches, default=0) < 0.9:
                homes[-1].append(len(categories))
                categories.append(pattern)
            else:
                homes[-1].append(j := np.argmax(matches))
                categories[j] = unit(0.1 * unit(pattern * (categories[j] > 0.2)) + 0.9 * categories[j])
    np.testing.assert_allclose(learn_categories(patterns, 0.9, 0.2), categories, atol=1e-12)


def test_vigilance_makes_more_categories_and_leaves_strangers_unclassified():
    training = blobs()
    nets = [Art2.fit(training, Setting(classifier="art2", vigilance=rho), 0) for rho in (0.3, 0.95, 0.995)]
    counts = [len(net.sketch()["node_labels"]) for net in nets]
    assert 1 == counts[0] < counts[1] < counts[2]
    prediction = nets[1].predict(np.vstack([training.X[:1], -3 * training.X[:1]]))
    assert prediction.label.tolist() == [3, UNCLASSIFIED]
    assert (prediction.node >= 0).all()
