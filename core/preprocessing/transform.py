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

    def apply(self, X: Floats) -> Floats:
        """(images, features) to (images, components)."""
        if self.mean is not None:
            X = (X - self.mean) / self.scale
        return X if self.axes is None else X @ self.axes

    def first(self, components: int | None) -> "Transform":
        """The same transform with at most that many components."""
        if self.axes is None or components is None:
            return self
        return replace(self, axes=np.ascontiguousarray(self.axes[:, :components]))

    def novelty(self, X: Floats, score: Floats) -> Floats:
        """The novelty of untransformed rows, given the classifier's own score for them."""
        return score


def fit_transform(name: str, X: Floats, y: Ints) -> Transform:
    """Fit the named preprocessing on float32 features and class codes, some of which may be absent."""
    transform: Transform = resolve_name(f"{__package__}.{PREPROCESSINGS[name].target}")(X, y)
    return transform
