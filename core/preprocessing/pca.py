"""Principal components of the z-scores, not whitened."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from .axes import finished, is_wide, leading_eigenpairs, smaller_gram
from .registry import MAX_COMPONENTS
from .scaling import fit_zscore
from .transform import Transform


def fit_pca(X: Floats, y: Ints) -> Transform:
    """Unit axes in order of variance: as many as the data's rank, up to MAX_COMPONENTS."""
    zscore = fit_zscore(X, y)
    scores = zscore.apply(X).astype(np.float64)
    gram = smaller_gram(scores)
    values, axes = leading_eigenpairs(gram, min(MAX_COMPONENTS, len(X) - 1))
    if is_wide(scores):
        axes = scores.T @ (axes / np.sqrt(values))
    axes, shares = finished(axes, values, np.trace(gram))
    return replace(zscore, axes=axes, shares=shares)
