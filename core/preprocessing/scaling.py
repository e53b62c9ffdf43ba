"""No preprocessing, and z-scores."""

import numpy as np

from ..arrays import Floats, Ints
from .transform import Transform

_ROUNDING = 4 * float(np.finfo(np.float32).eps)
_BLOCK = 1 << 20


def fit_identity(X: Floats, y: Ints) -> Transform:
    return Transform()


def fit_zscore(X: Floats, y: Ints) -> Transform:
    """Zero mean and unit population deviation. A column that varies only by rounding is centred but not scaled."""
    mean = X.mean(axis=0, dtype=np.float64)
    squares = np.zeros_like(mean)
    # In float64, since the square of a raw Laws' energy can overflow float32; in blocks, to spare a copy of X.
    rows = max(1, _BLOCK // X.shape[1])
    for start in range(0, len(X), rows):
        centred = X[start : start + rows] - mean
        squares += np.einsum("ij,ij->j", centred, centred)
    deviation = np.sqrt(squares / len(X))
    varies = deviation > _ROUNDING * np.abs(mean) + np.finfo(np.float32).tiny
    return Transform(mean.astype(X.dtype), np.where(varies, deviation, 1).astype(X.dtype))
