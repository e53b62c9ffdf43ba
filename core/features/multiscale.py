"""The recommended features: six families measured on one pyramid. docs/recommended.md gives the reason for each."""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from .pyramid import Pyramid
from .registry import FEATURE_SETS

FAMILIES = {
    name: FEATURE_SETS[name].load() for name in ("covariance", "moments", "peaks", "lines", "log-laws", "colour")
}


def compute(picture: Picture) -> Floats:
    pyramid = Pyramid(picture)
    return np.concatenate([family.measure(pyramid) for family in FAMILIES.values()])


def names() -> list[str]:
    return [name for family in FAMILIES.values() for name in family.names()]
