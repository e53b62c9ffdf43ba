"""Linear discriminants with the covariance shrunk towards a sphere, for many features and few images."""

import numpy as np

from ..arrays import Floats, Ints
from .lda import Scatter
from .transform import Transform


def fit_shrinkage_lda(X: Floats, y: Ints) -> Transform:
    scatter = Scatter.of(X, y)
    variance = float(np.trace(scatter.gram)) / scatter.freedom / X.shape[1]
    return scatter.discriminants(0.8, 0.2 * variance if variance > 1e-8 else 1)
