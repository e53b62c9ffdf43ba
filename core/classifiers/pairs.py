"""Float64 distances and products between rows. Unlike BLAS, they round alike whatever else is in the batch."""

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.compiling import doubles, kernel, reduction


@reduction
def squared_distance(a: Floats, b: Floats) -> float:
    total = 0.0
    for f in range(len(a)):
        step = a[f] - b[f]
        total += step * step
    return total


@reduction
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for f in range(len(a)):
        total += a[f] * b[f]
    return total


@kernel
def _tabulate(A: Floats, B: Floats, subtract: bool, table: Floats) -> None:
    # A few rows of A stay in the cache while B streams past.
    for start in range(0, len(A), 16):
        for j in range(len(B)):
            for i in range(start, min(start + 16, len(A))):
                table[i, j] = squared_distance(A[i], B[j]) if subtract else dot(A[i], B[j])


def _table(A: Floats, B: Floats, subtract: bool) -> Floats:
    check_width(A, B.shape[1])
    table = np.empty((len(A), len(B)))
    _tabulate(doubles(A), doubles(B), subtract, table)
    return table


def check_width(rows: Floats, features: int) -> None:
    """Kernels check no bounds, so rows of the wrong length must stop here."""
    if rows.ndim != 2 or rows.shape[1] != features:
        raise ValueError(f"Expected rows of {features} features, not an array of shape {rows.shape}.")


def squared_distances(A: Floats, B: Floats) -> Floats:
    """(len(A), len(B))."""
    return _table(A, B, True)


def products(A: Floats, B: Floats) -> Floats:
    """`A @ B.T`."""
    return _table(A, B, False)


@kernel
def _measure(points: Floats, pairs: Ints, lengths: Floats) -> None:
    for n in range(len(pairs)):
        lengths[n] = np.sqrt(squared_distance(points[pairs[n, 0]], points[pairs[n, 1]]))


def pair_distances(points: Floats, pairs: Ints) -> Floats:
    """The distance between the two points of each pair of indices, as float32."""
    lengths = np.empty(len(pairs), np.float32)
    _measure(doubles(points), pairs, lengths)
    return lengths
