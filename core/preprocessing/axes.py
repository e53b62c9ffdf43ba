"""Linear algebra that PCA and LDA share. NumPy's routines are used because they release the GIL."""

import numpy as np

from ..arrays import Floats


def is_wide(rows: Floats) -> bool:
    """Whether there are more features than images."""
    return bool(rows.shape[1] > rows.shape[0])


def smaller_gram(rows: Floats) -> Floats:
    """The smaller of `rows.T @ rows` and `rows @ rows.T`. The two have the same non-zero eigenvalues."""
    return rows @ rows.T if is_wide(rows) else rows.T @ rows


def leading_eigenpairs(matrix: Floats, most: int) -> tuple[Floats, Floats]:
    """Up to `most` eigenvalues of a symmetric matrix, largest first, without those that are zero within rounding."""
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1][:most], vectors[:, ::-1][:, :most]
    kept = values > 1e-10 * values.max(initial=0)
    return values[kept], vectors[:, kept]


def finished(axes: Floats, values: Floats, total: float) -> tuple[Floats, Floats]:
    """Axes with their largest loading positive, and each one's share of `total`, as float32.

    Where nothing varies, one axis of zeros stands in, so that a classifier always has a column.
    """
    if not len(values):
        return np.zeros((len(axes), 1), np.float32), np.zeros(1, np.float32)
    # The margin keeps rounding from choosing between loadings of equal size.
    largest = (np.abs(axes) >= 0.9999 * np.abs(axes).max(axis=0)).argmax(axis=0)
    signs = np.sign(axes[largest, np.arange(len(values))])
    return np.ascontiguousarray(axes * signs, np.float32), (values / total).astype(np.float32)
