"""Where a map's nodes lie and which adjoin. Node k of a map of shape (a, b) is in column k % a and row k // a."""

from functools import lru_cache

import numpy as np

from ...arrays import Array, Floats, Ints

Shape = tuple[int, int]


def row_geometry(lattice: str) -> tuple[float, float]:
    """How far odd rows are shifted to the right, and how far apart rows are."""
    return {"hex": (0.5, 3**0.5 / 2), "rect": (0.0, 1.0)}[lattice]


def hops(across: Array, down: Array, lattice: str) -> Array:
    """The link distance between nodes that are `across` apart horizontally and `down` rows apart."""
    shift, _ = row_geometry(lattice)
    distance: Array = np.abs(down) + np.maximum(np.abs(across) - shift * np.abs(down), 0)
    return distance


def _places(shape: Shape, lattice: str) -> tuple[Floats, Ints]:
    row, column = np.divmod(np.arange(shape[0] * shape[1]), shape[0])
    return column + row_geometry(lattice)[0] * (row % 2), row


def positions(shape: Shape, lattice: str) -> Floats:
    """(nodes, 2): each node's x and y. Adjacent nodes are 1 apart."""
    x, row = _places(shape, lattice)
    return np.column_stack([x, row * row_geometry(lattice)[1]])


@lru_cache(maxsize=64)
def neighbours(shape: Shape, lattice: str) -> Ints:
    """(nodes, 9), read-only: the nodes adjacent to each node in rising order, with -1 in the unused places."""
    x, row = _places(shape, lattice)
    nodes = np.arange(len(x))[:, None]
    down, across = np.divmod(np.arange(9), 3)
    rows, columns = row[:, None] + down - 1, nodes % shape[0] + across - 1
    inside = (rows >= 0) & (rows < shape[1]) & (columns >= 0) & (columns < shape[0])
    others = np.where(inside, rows * shape[0] + columns, nodes)
    table = np.where(hops(x[others] - x[nodes], row[others] - row[nodes], lattice) == 1, others, -1)
    table.flags.writeable = False
    return table


@lru_cache(maxsize=64)
def edges(shape: Shape, lattice: str) -> Ints:
    """(pairs, 2), read-only: every pair of adjacent nodes once, the lower node first, sorted."""
    table = neighbours(shape, lattice)
    nodes, slots = np.nonzero(table > np.arange(len(table))[:, None])
    pairs = np.column_stack([nodes, table[nodes, slots]])
    pairs.flags.writeable = False
    return pairs
