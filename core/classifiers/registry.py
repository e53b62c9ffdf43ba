"""The classifiers by name. Importing this module loads none of them."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .base import Classifier


@dataclass(frozen=True)
class Entry:
    target: str
    """`module:class` in this package."""
    title: str
    factors: tuple[str, ...] = ()
    baseline: bool = False

    def load(self) -> "type[Classifier]":
        kind: type[Classifier] = resolve_name(f"{__package__}.{self.target}")
        return kind


_SOM_FACTORS = ("trainer", "topology", "lattice", "epochs", "empty_nodes", "labelling")

CLASSIFIERS = {
    "som": Entry("som.classifier:LabelledMap", "Self-organizing map", _SOM_FACTORS),
    "hamming": Entry("hamming:HammingNet", "Hamming net", ("turns",)),
    "art2": Entry("art2:Art2", "ART2 net", ("vigilance",)),
    "majority": Entry("baselines:Majority", "Majority class", baseline=True),
    "nearest": Entry("baselines:NearestNeighbour", "Nearest neighbour", baseline=True),
    "lda": Entry("baselines:LinearDiscriminant", "Linear discriminant classifier", baseline=True),
    "svm": Entry("baselines:SupportVectors", "Support vector machine", baseline=True),
}
