"""The feature sets by name. Importing this module loads none of them.

A feature set is a module in this package with two functions, which take the set's factors as keywords:

    compute(picture, **factors) -> one finite value for each feature
    names(**factors) -> a readable name for each feature

A set with many repeated values may return only the distinct ones from `compute`, and add
`columns(**factors)`, which gives each feature's position among them. The cache then keeps only those.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from ..errors import InputError


@dataclass(frozen=True)
class FeatureSet:
    module: str
    title: str
    min_side: int
    """The shortest side, in pixels, of an image that it can describe."""
    factors: tuple[str, ...] = ()
    version: int = 1
    """Raised whenever the formula changes, so that cached values and saved models are not mixed with new ones."""

    def load(self) -> ModuleType:
        return import_module(f".{self.module}", __package__)


FEATURE_SETS = {
    "paper34": FeatureSet("paper34", "Petrov's 34: co-occurrence, Laws' energies and entropy", 16),
    "glcm": FeatureSet("glcm", "8 co-occurrence statistics", 16),
    "laws": FeatureSet("laws", "25 Laws' texture energies", 16),
    "entropy": FeatureSet("entropy", "Grey-level entropy", 16),
    "sgld": FeatureSet("sgld", "Akhmetshin's 10 grey-level dependence statistics", 6, ("levels",)),
    "cumulants": FeatureSet("cumulants", "Third-order cumulants", 4, ("lags", "segment")),
    "multiscale": FeatureSet("multiscale", "Local structure, energies, defects and colour at several scales", 16),
    "covariance": FeatureSet("covariance", "Correlations between edges, spots and ridges", 16),
    "moments": FeatureSet("moments", "Strength and evenness of edges, spots and ridges", 16),
    "peaks": FeatureSet("peaks", "The strongest edge, spot and ridge", 16),
    "lines": FeatureSet("lines", "The strongest straight lines", 16),
    "log-laws": FeatureSet("log_laws", "Logarithms of Laws' energies at four scales", 16),
    "colour": FeatureSet("colour", "Colour and its texture", 16),
    "clbp": FeatureSet("clbp", "Completed local binary patterns at three scales", 16),
}


def parts(features: str) -> tuple[str, ...]:
    """The names in `a+b`, each once."""
    names = tuple(dict.fromkeys(name.strip() for name in features.split("+")))
    for name in names:
        if name not in FEATURE_SETS:
            raise InputError(f"There is no feature set {name!r}. Choose from {', '.join(FEATURE_SETS)}.")
    return names
