"""Linear discriminants with a ridge on the covariance within classes, for many features and few images."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from .lda import Scatter
from .transform import Transform

_RIDGE = 0.6
_EMPHASIS = 1.5
_STEADIEST = 0.01


def fit_shrinkage_lda(X: Floats, y: Ints) -> Transform:
    """At most one fewer axes than there are classes, with unit variance under the regularised covariance.

    A ridge treats all features alike, so each z-score is first divided by `(share + 0.01) ** 1.5`, where `share` is
    the part of its variance that lies within classes. A few telling features are then not drowned by many idle ones.
    The ridge is the mean variance within classes times `0.6 * features / (features + images - classes)`.
    """
    scatter = Scatter.of(X, y)
    within = np.einsum("ij,ij->j", scatter.residuals, scatter.residuals)
    # Two imaginary images of unit variance keep a feature from looking steady by luck in a tiny sample.
    gains = ((within + 2) / (scatter.freedom + 2) + _STEADIEST) ** -_EMPHASIS
    scatter.residuals[:] *= gains
    scatter.means[:] *= gains
    scale = (scatter.zscore.scale / gains).astype(X.dtype)
    scatter = replace(scatter, zscore=replace(scatter.zscore, scale=scale))

    varying = within > 1e-8 * scatter.freedom
    if not varying.any():
        return scatter.discriminants(ridge=1)
    variance, features = np.mean((within * gains**2)[varying]) / scatter.freedom, varying.sum()
    transform = scatter.discriminants(ridge=_RIDGE * variance * features / (features + scatter.freedom))

    span = np.linalg.qr((scatter.means[1:] - scatter.means[0]).T).Q
    total = within @ gains**2
    outside = total - np.sum((scatter.residuals @ span) ** 2)
    if outside < 1e-6 * total:
        return transform
    return replace(transform, span=span.astype(X.dtype), spread=np.sqrt([outside / scatter.freedom]))
