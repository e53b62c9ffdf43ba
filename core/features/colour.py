"""Colour and its texture, from the opponent planes R - G and (R + G) / 2 - B. All zero for a grey image."""

from itertools import combinations

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, load, magnitude, store
from .pyramid import Pyramid, halve
from .responses import differences, length
from .tally import FLOOR, STRIDE, Summary, add_chunk, bank, start_tally
from .tiles import tiles

_PLANES = ("grey", "red-green", "yellow-blue")
_KINDS = ("value", "slope", "curvature", "size of curvature")
_MAPS = tuple(f"{plane} {kind}" for plane in _PLANES for kind in _KINDS)
_COLOURED = slice(len(_KINDS), None)
_LEVELS = 3
# Pairs that involve colour: maps of one kind, and the two signed kinds with each other.
_PAIRS = [(i, j) for i, j in combinations(range(12), 2) if j >= 4 and (i % 4 == j % 4 or i % 2 == j % 2 == 0)]
_DARK = 10
"""Added to the grey level that a colour is divided by, since a nearly black image has no reliable hue."""


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    listed = [f"{statistic} {plane}" for statistic in ("Mean", "Relative") for plane in _PLANES[1:]]
    for level in range(_LEVELS):
        listed += [f"{what} of {name}, level {level}" for what in ("Spread", "Skew") for name in _MAPS[_COLOURED]]
        listed += [f"Correlation of {_MAPS[i]} and {_MAPS[j]}, level {level}" for i, j in _PAIRS]
    return listed


def measure(pyramid: Pyramid) -> Floats:
    if not pyramid.has_colour:
        return np.zeros(_COUNT)
    red, green, blue = np.moveaxis(pyramid.picture.levels, -1, 0)
    planes = [red - green, (red + green) / 2 - blue]
    means = np.array([plane.mean(dtype=np.float64) for plane in planes])
    values = [means, means / (abs(pyramid.means[0]) + _DARK)]
    for level in range(_LEVELS):
        summary = summarise([pyramid.levels[level], *planes], np.array([pyramid.means[0], *means], np.float32))
        values += [np.log(summary.deviation[_COLOURED] / FLOOR), np.arcsinh(summary.skewness[_COLOURED])]
        values.append(np.array([summary.correlation[pair] for pair in _PAIRS]))
        planes = [halve(plane) for plane in planes]
    return np.concatenate(values)


def summarise(planes: list[Floats], origins: Floats) -> Summary:
    """The statistics of each plane's four maps, with its values measured from its origin."""
    chunk, totals = start_tally(len(_MAPS))
    sums = np.zeros(totals.shape[:2])
    for first, second, third in zip(*(tiles(plane, 1) for plane in planes), strict=True):
        pixels = first.pixels, second.pixels, third.pixels
        _gather(pixels, origins, first.rows, first.columns, first.pitch, chunk, totals)
        bank(totals, sums)
    return Summary.of(sums, planes[0].size)


@compiled
def _gather(
    planes: tuple[Floats, ...], origins: Floats, rows: int, columns: int, pitch: int, chunk: Floats, totals: Floats
) -> None:
    for row in range(1, rows + 1):
        for k in range(3):
            for column in range(0, columns, LANES):
                at, to = row * pitch + 1 + column, 4 * k * STRIDE + column
                x, y, laplacian, _, _ = differences(planes[k], at, pitch)
                store(chunk, to, load(planes[k], at, LANES) - origins[k])
                store(chunk, to + STRIDE, length(x, y))
                store(chunk, to + 2 * STRIDE, laplacian)
                store(chunk, to + 3 * STRIDE, magnitude(laplacian))
        add_chunk(chunk, columns, totals)


_COUNT = len(names())
