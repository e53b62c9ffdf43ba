import numpy as np
import pytest
from classifiers.samples import distances, raw_energies
from hypothesis import given
from hypothesis import strategies as st

from texsom.core.classifiers.search import nearest


def assert_agrees_with_float64(rows, nodes):
    found, table = nearest(rows, nodes, runner_up=True), distances(rows, nodes)
    ranked, everyone = np.sort(table, axis=1), np.arange(len(rows))
    np.testing.assert_allclose(found.distance, ranked[:, 0], rtol=1e-12)
    np.testing.assert_allclose(table[everyone, found.node], ranked[:, 0], rtol=1e-12)
    if len(nodes) > 1:
        np.testing.assert_allclose(table[everyone, found.runner_up], ranked[:, 1], rtol=1e-12)
    assert (found.runner_up != found.node).all()


@given(st.integers(1, 150), st.integers(1, 70), st.integers(1, 40), st.integers(-30, 30), st.sampled_from([0, 1e7]))
def test_any_size_scale_and_offset(rows, nodes, features, exponent, offset):
    points = (np.random.default_rng(rows).normal(size=(rows + nodes, features)) + offset) * 10.0**exponent
    assert_agrees_with_float64(points[:rows], points[rows:])


def test_raw_energies():
    assert_agrees_with_float64(raw_energies(500), raw_energies(120, seed=1).astype(float))


@pytest.mark.parametrize("features", [2, 34, 3000])
def test_tight_clusters_far_apart_where_float32_sees_no_difference(features):
    random = np.random.default_rng(0)
    points = random.normal(size=(3, features))[np.arange(90) % 3] + 1e-5 * random.normal(size=(90, features))
    assert_agrees_with_float64(points[:60], points[60:])


def test_rows_too_large_for_float32():
    nodes = np.random.default_rng(0).normal(size=(9, 3))
    assert_agrees_with_float64(np.vstack([nodes * 1e45, nodes + 0.1]), nodes)


def test_wide_rows_are_searched_in_parts():
    rows = np.random.default_rng(0).normal(size=(300, 16_641)).astype(np.float32)
    found = nearest(rows, rows[[299, 0, 260]])
    assert found.node[[299, 0, 260]].tolist() == [0, 1, 2]


def test_ties_go_to_the_lowest_node():
    found = nearest(np.array([[1.0], [2.0]]), np.array([[9.0], [2.0], [0.0], [2.0]]), runner_up=True)
    assert (found.node.tolist(), found.runner_up.tolist()) == ([1, 1], [2, 3])
