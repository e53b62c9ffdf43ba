import numpy as np
from classifiers.samples import distances, link_distances
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path

from texsom.core.classifiers.som.lattice import edges, positions


def test_matlabs_hexagonal_grid():
    expected = [[0, 1, 0.5, 1.5, 0, 1], [0, 0, 0.866, 0.866, 1.7321, 1.7321]]
    np.testing.assert_allclose(positions((2, 3), "hex").T, expected, atol=1e-4)
    assert link_distances((2, 3), "hex").tolist() == [
        [0, 1, 1, 2, 2, 2],
        [1, 0, 1, 1, 2, 2],
        [1, 1, 0, 1, 1, 1],
        [2, 1, 1, 0, 2, 1],
        [2, 2, 1, 2, 0, 1],
        [2, 2, 1, 1, 1, 0],
    ]
    assert link_distances((15, 8), "hex").max() == 18


@given(st.tuples(st.integers(1, 9), st.integers(1, 9)), st.sampled_from(["hex", "rect"]))
def test_links_are_hops_between_nodes_one_apart(shape, lattice):
    places = positions(shape, lattice)
    adjacent = distances(places, places) <= 1.00001
    np.testing.assert_array_equal(edges(shape, lattice), np.argwhere(np.triu(adjacent, 1)))
    np.testing.assert_array_equal(link_distances(shape, lattice), shortest_path(adjacent, unweighted=True))


def test_the_largest_map_has_its_edges():
    assert edges((100, 100), "rect").shape == (2 * 99 * 100, 2)
