"""How the maps of `responses` vary together: which kinds of structure share a place, and across which scales.

Correlation matrices do not lie in a flat space, so their matrix logarithms are used, whose entries can be averaged
and compared as ordinary features.
"""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from .pyramid import Pyramid
from .responses import MAPS

_WEIGHTS = 0.5 ** (np.arange(4) / 2)
"""Each level's weight in the blend. A coarser level has fewer pixels, so its matrix is less certain."""
_RIDGE = 0.01
_UPPER = np.triu_indices(len(MAPS))


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    return [
        f"Log correlation of {MAPS[i]} and {MAPS[j]}, {where}"
        for where in ("level 0", "all levels")
        for i, j in zip(*_UPPER, strict=True)
    ]


def measure(pyramid: Pyramid) -> Floats:
    """The matrix of level 0, then a blend of four levels, which changes less with magnification."""
    values, vectors = np.linalg.eigh([level.correlation for level in pyramid.responses[: len(_WEIGHTS)]])
    logarithms = vectors * np.log(np.maximum(values, 0) + _RIDGE)[:, None] @ vectors.transpose(0, 2, 1)
    entries = logarithms[:, *_UPPER]
    return np.concatenate([entries[0], _WEIGHTS @ entries / _WEIGHTS.sum()])
