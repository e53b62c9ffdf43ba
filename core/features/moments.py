"""The mean grey level, and how strong and how uneven each map of `responses` is on every pyramid level."""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from .pyramid import LEVELS, Pyramid
from .responses import MAPS


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    listed = ["Mean grey level"]
    for level in range(LEVELS):
        listed += [f"Spread of {name}, level {level}" for name in MAPS]
        listed += [f"Evenness of {name}, level {level}" for name in MAPS[1:]]
    return listed


def measure(pyramid: Pyramid) -> Floats:
    """Spread is the logarithm of the deviation; evenness is arsinh(mean / deviation), which ignores contrast."""
    values = [np.array(pyramid.means[:1])]
    for level in pyramid.responses:
        values += [np.log(level.deviation), np.arcsinh(level.mean / level.deviation)[1:]]
    return np.concatenate(values)
