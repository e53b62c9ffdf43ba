import numpy as np
import pytest
from classifiers.samples import blobs, link_distances
from hypothesis import given
from hypothesis import strategies as st

from texsom.core.classifiers.base import UNCLASSIFIED, Training
from texsom.core.classifiers.som.classifier import LabelledMap
from texsom.core.classifiers.som.labelling import majority_labels
from texsom.core.classifiers.som.lattice import edges
from texsom.core.setting import Setting


@given(st.tuples(st.integers(1, 6), st.integers(1, 6)), st.sampled_from(["hex", "rect"]), st.integers(0, 999))
def test_ties_are_settled_by_ever_wider_neighbourhoods(shape, lattice, seed):
    links = link_distances(shape, lattice)
    hits = np.random.default_rng(seed).poisson(0.5, (len(links), 4))
    for node, label in enumerate(majority_labels(hits, shape, lattice)):
        tied = np.arange(4)
        for radius in range(links.max() + 1):
            votes = hits[links[node] <= radius].sum(axis=0)[tied]
            tied = tied[votes == votes.max()]
        assert label == (tied[0] if hits[node].any() else UNCLASSIFIED)


@pytest.mark.parametrize(("empty_nodes", "labels"), [("unclassified", [3, -1, -1]), ("nearest", [3, 3, 7])])
def test_rows_on_an_empty_node(empty_nodes, labels):
    training = Training(np.array([[0.0], [10.0]]), np.array([3, 7]), 8)
    setting = Setting(topology="3x1", empty_nodes=empty_nodes)
    prediction = LabelledMap.from_weights(np.array([[0.0], [5], [10]]), training, setting).predict(
        np.array([[1.0], [4], [7]])
    )
    assert prediction.label.tolist() == labels
    assert prediction.node.tolist() == [0, 1, 1]
    assert (prediction.distance.tolist(), prediction.novelty.tolist()) == ([1, 1, 2], [1, 4, 3])


def test_each_of_mixed_settings_equals_that_setting_alone():
    training = blobs(gap=1)
    settings = [Setting(epochs=250), Setting(trainer="kohonen"), Setting(epochs=50), Setting(topology="8x15")]
    settings.append(settings[0].but(empty_nodes="nearest"))
    for setting, (fitted, _) in zip(settings, LabelledMap.fit_each(training, settings, 1), strict=True):
        np.testing.assert_equal(vars(fitted), vars(LabelledMap.fit(training, setting, 1)))


def test_the_sketch_and_the_quality():
    training = blobs()
    fitted = LabelledMap.fit(training, Setting(topology="3x20"), 0)
    sketch, (first, second) = fitted.sketch(), fitted.weights[edges((3, 20), "hex").T]
    assert (sketch["node_labels"].dtype, sketch["edge_distances"].dtype) == (np.int16, np.float32)
    np.testing.assert_allclose(sketch["edge_distances"], np.linalg.norm(first - second, axis=1), rtol=1e-6)
    assert fitted.quality()["quantization_error"] == pytest.approx(fitted.predict(training.X).distance.mean())
