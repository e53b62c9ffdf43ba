"""The preprocessings by name. Importing this module loads none of them.

Each is a function `fit(X, y) -> Transform` that keeps every component it can; settings then take the first few.
"""

from dataclasses import dataclass
from typing import Literal

MAX_COMPONENTS = 256
"""The most principal components that a fit keeps."""


@dataclass(frozen=True)
class Preprocessing:
    target: str
    """`module:function` in this package."""
    title: str
    components: Literal["principal", "discriminant"] | None = None


PREPROCESSINGS = {
    "none": Preprocessing("scaling:fit_identity", "No preprocessing"),
    "zscore": Preprocessing("scaling:fit_zscore", "Z-scores"),
    "pca": Preprocessing("pca:fit_pca", "Principal components of the z-scores", "principal"),
    "lda": Preprocessing("lda:fit_lda", "Linear discriminants", "discriminant"),
    "shrinkage-lda": Preprocessing("shrinkage:fit_shrinkage_lda", "Regularised linear discriminants", "discriminant"),
}
