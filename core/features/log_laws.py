"""Logarithms of Laws' 25 energies on four pyramid levels. Of the families in `multiscale`, only this sees direction."""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from . import laws
from .normalise import remove_local_mean
from .pyramid import Pyramid

_LEVELS = 4


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    return [f"Log {name}, level {level}" for level in range(_LEVELS) for name in laws.names()]


def measure(pyramid: Pyramid) -> Floats:
    return np.log1p([laws.energies(remove_local_mean(level)) for level in pyramid.levels[:_LEVELS]]).ravel()
