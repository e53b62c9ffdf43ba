"""Fisher's linear discriminants of the z-scores, scaled to unit covariance within classes."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from .axes import finished, is_wide, leading_eigenpairs, smaller_gram
from .scaling import fit_zscore
from .transform import Transform

_GUARD = 1e-8


@dataclass(frozen=True, eq=False)
class Scatter:
    """Z-scores split into class means and what is left of each row. Absent classes are left out."""

    zscore: Transform
    means: Floats
    sizes: Ints
    residuals: Floats

    @classmethod
    def of(cls, X: Floats, y: Ints) -> "Scatter":
        zscore = fit_zscore(X, y)
        residuals = zscore.apply(X).astype(np.float64)
        classes, sizes = np.unique(y, return_counts=True)
        means = np.empty((len(classes), X.shape[1]))
        for mean, label in zip(means, classes, strict=True):
            members = y == label
            mean[:] = residuals[members].mean(axis=0)
            residuals[members] -= mean
        return cls(zscore, means, sizes, residuals)

    @property
    def freedom(self) -> int:
        """The degrees of freedom within classes, or 1 where each class has one image."""
        return max(1, len(self.residuals) - len(self.means))

    def discriminants(self, ridge: float) -> Transform:
        """The discriminants when the covariance within classes has `ridge` added to its diagonal."""
        weight = 1 / self.freedom
        between = (self.means - self.sizes @ self.means / self.sizes.sum()).T * np.sqrt(self.sizes)
        system = weight * smaller_gram(self.residuals)
        system[np.diag_indices_from(system)] += ridge
        if is_wide(self.residuals):
            # Woodbury's identity: the system has a row for each image, not for each feature.
            solved = (between - weight * (self.residuals.T @ np.linalg.solve(system, self.residuals @ between))) / ridge
        else:
            solved = np.linalg.solve(system, between)
        values, vectors = leading_eigenpairs(between.T @ solved, len(self.means) - 1)
        axes, shares = finished(solved @ (vectors / np.sqrt(values)), values, values.sum())
        return replace(self.zscore, axes=axes, shares=shares)


def fit_lda(X: Floats, y: Ints) -> Transform:
    """At most one fewer axes than there are classes. A tiny ridge keeps a singular scatter solvable."""
    return Scatter.of(X, y).discriminants(_GUARD)
