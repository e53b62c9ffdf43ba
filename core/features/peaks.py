"""How far the strongest edge, spot or ridge stands out on each pyramid level. Averages hide a small defect."""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from .pyramid import LEVELS, Pyramid
from .responses import MAPS
from .tally import FLOOR

_CHOSEN = [index for index, name in enumerate(MAPS) if name.startswith("medium") or name.endswith("spot")]


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    return [f"Peak of {MAPS[index]}, level {level}" for level in range(LEVELS) for index in _CHOSEN]


def measure(pyramid: Pyramid) -> Floats:
    """The logarithm of each map's largest value over its mean."""
    return np.log(
        [(level.peak[_CHOSEN] + FLOOR) / (level.mean[_CHOSEN] + FLOOR) for level in pyramid.responses]
    ).ravel()
