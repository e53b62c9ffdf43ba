"""Classify texture images with self-organizing maps. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import Model, Workspace
    from .core.classifiers.som.estimators import SOM, SOMClassifier
    from .core.errors import TexsomError
    from .core.features.estimator import TextureFeatures

__all__ = ["SOM", "Model", "SOMClassifier", "TexsomError", "TextureFeatures", "Workspace"]

# Each is imported on first use, which keeps scikit-learn and Numba off the path of `texsom --help`.
_HOMES = {
    "Model": ".api",
    "Workspace": ".api",
    "SOM": ".core.classifiers.som.estimators",
    "SOMClassifier": ".core.classifiers.som.estimators",
    "TexsomError": ".core.errors",
    "TextureFeatures": ".core.features.estimator",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'texsom' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
