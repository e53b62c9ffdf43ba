"""The intermediate results of the papers' features for one image, by name."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..features import cumulants, glcm, laws
from ..features.normalise import remove_local_mean
from ..images.picture import Picture
from ..setting import Setting

SIDE = 1024


def middle(picture: Picture) -> Picture:
    """At most SIDE pixels a side: 25 energy maps of a whole micrograph would not fit in memory."""
    top, left = (max(0, (side - SIDE) // 2) for side in picture.pixels.shape[:2])
    return replace(picture, pixels=picture.pixels[top : top + SIDE, left : left + SIDE])


def normalised(picture: Picture) -> Floats:
    return remove_local_mean(picture.grey)


def energy_maps(picture: Picture) -> dict[str, Floats]:
    return dict(zip(laws.names(), laws.energy_maps(normalised(picture)), strict=True))


def cooccurrences(picture: Picture) -> dict[str, Floats]:
    """The square roots of the counts."""
    names = [f"Distance {distance}, {angle}°" for distance in (1, 5) for angle in (0, 45, 90, 135)]
    return dict(zip(names, np.sqrt(glcm.matrices(normalised(picture))).reshape(len(names), 8, 8), strict=True))


def turned_cumulants(picture: Picture) -> dict[str, Floats]:
    paper = Setting(features="cumulants")
    return {f"{90 * turn}°": cumulants.matrix(picture.turned(turn), paper.lags, paper.segment) for turn in range(4)}
