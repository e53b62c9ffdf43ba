"""A fitted preprocessing."""

from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from ..arrays import Floats, Ints
from .registry import PREPROCESSINGS


@dataclass(frozen=True, eq=False)
class Transform:
    """`((x - mean) / scale) @ axes`. A step that is None is left out. Every field is saved in a model file."""

    mean: Floats | None = None
    scale: Floats | None = None
    axes: Floats | None = None
    """(features, components), the most telling first."""
    shares: Floats | None = None
    """Each component's share of the variance (PCA) or of the separation between classes (LDA)."""
    span: Floats | None = None
    """(features, directions), orthonormal: the flat through the scaled class means. Only `novelty` uses it."""
    spread: Floats | None = None
    """One value: the training rows' root mean square distance from that flat."""

    def apply(self, X: Floats) -> Floats:
        """(images, features) to (images, components)."""
        X = self._scaled(X)
        return X if self.axes is None else X @ self.axes

    def _scaled(self, X: Floats) -> Floats:
        return X if self.mean is None or self.scale is None else (X - self.mean) / self.scale

    def first(self, components: int | None) -> "Transform":
        """The same transform with at most that many components."""
        if self.axes is None or components is None:
            return self
        return replace(self, axes=np.ascontiguousarray(self.axes[:, :components]))

    def novelty(self, X: Floats, score: Floats) -> Floats:
        """The novelty of untransformed rows, given the classifier's own score for them.

        With few classes there are few axes, and a strange image can fall on a known class along all of them. Its
        distance from the flat of the class means, about 1 for an ordinary image, counts as one more axis.
        """
        if self.span is None or self.spread is None:
            return score
        scaled = self._scaled(X).astype(np.float64)
        scaled -= scaled @ self.span @ self.span.T
        novelty: Floats = np.hypot(score, np.linalg.norm(scaled, axis=1) / self.spread)
        return novelty


def fit_transform(name: str, X: Floats, y: Ints) -> Transform:
    """Fit the named preprocessing on float32 features and class codes, some of which may be absent."""
    transform: Transform = resolve_name(f"{__package__}.{PREPROCESSINGS[name].target}")(X, y)
    return transform
