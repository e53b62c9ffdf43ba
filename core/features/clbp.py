"""Completed local binary patterns of 8 points at radius 1, on three pyramid levels.

Each pixel gets a sign pattern (which points are at least as bright as it), a magnitude pattern (which points differ
from it by at least the image's mean difference) and a centre bit (whether it reaches the image's mean).
A pattern is known by its number of ones if they are adjacent, and is `mixed` otherwise, so turning it changes nothing.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ..arrays import Floats, Ints
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, at_least, filled, load, magnitude, multiply_add, store
from .pyramid import Pyramid
from .tiles import tiles

_LEVELS = 3
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_KINDS = np.where((np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2, _BITS.sum(axis=1), 9)
_IS_KIND = np.eye(10, dtype=np.int64)[_KINDS]
_SIDE = np.float32(0.5**0.5 - 0.5)
"""The bilinear weight of each of the two pixels beside a diagonal point. The corner's is a half."""


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    return [
        f"CLBP {part} {kind}, {centre} centre, level {level}"
        for level in range(_LEVELS)
        for part in ("sign", "magnitude")
        for kind in (*range(9), "mixed")
        for centre in ("dark", "bright")
    ]


def measure(pyramid: Pyramid) -> Floats:
    """Square roots of the patterns' shares, which gives rare and common patterns about the same sampling noise."""
    shares = [count_patterns(pyramid.levels[k], pyramid.means[k]) / pyramid.levels[k].size for k in range(_LEVELS)]
    return np.sqrt(shares).ravel()


def count_patterns(image: Floats, mean: float) -> Ints:
    """(sign or magnitude, 10 kinds, centre bit) counts for a contiguous float32 image. Its edges are repeated."""
    spare = np.empty(2 * LANES, np.float32)
    total = sum(_total_difference(*tile, spare) for tile in tiles(image, 1))
    counts = np.zeros((2, 512), np.int64)
    for tile in tiles(image, 1):
        _count(*tile, (np.float32(mean), np.float32(total / (8 * image.size))), spare, counts)
    kinds: Ints = (counts.reshape(2, 2, 256) @ _IS_KIND).transpose(0, 2, 1)
    return kinds


@register_jitable(forceinline=True)
def _ring(pixels: Floats, at: int, pitch: int) -> Any:
    """Each point less the centre, in order around it. Subtracting before interpolating keeps ties exact."""
    centre = load(pixels, at, LANES)
    east, north = load(pixels, at + 1, LANES) - centre, load(pixels, at - pitch, LANES) - centre
    west, south = load(pixels, at - 1, LANES) - centre, load(pixels, at + pitch, LANES) - centre
    return (
        east,
        (load(pixels, at - pitch + 1, LANES) - centre) * 0.5 + (east + north) * _SIDE,
        north,
        (load(pixels, at - pitch - 1, LANES) - centre) * 0.5 + (north + west) * _SIDE,
        west,
        (load(pixels, at + pitch - 1, LANES) - centre) * 0.5 + (west + south) * _SIDE,
        south,
        (load(pixels, at + pitch + 1, LANES) - centre) * 0.5 + (south + east) * _SIDE,
    )


@compiled
def _total_difference(pixels: Floats, rows: int, columns: int, pitch: int, spare: Floats) -> float:
    total = 0.0
    for x in range(0, columns, LANES):
        sums = filled(np.float32(0), LANES)
        for y in range(1, rows + 1):
            for difference in _ring(pixels, y * pitch + x + 1, pitch):
                sums = sums + magnitude(difference)
        store(spare, 0, sums)
        for lane in range(min(LANES, columns - x)):
            total += spare[lane]
    return total


@compiled
def _count(
    pixels: Floats,
    rows: int,
    columns: int,
    pitch: int,
    levels: tuple[np.float32, np.float32],
    spare: Floats,
    counts: Ints,
) -> None:
    mean, threshold = levels
    zero = filled(np.float32(0), LANES)
    for y in range(1, rows + 1):
        for x in range(0, columns, LANES):
            at = y * pitch + x + 1
            signs = sizes = at_least(load(pixels, at, LANES), zero + mean)
            for difference in _ring(pixels, at, pitch):
                signs = multiply_add(signs, 2, at_least(difference, zero))
                sizes = multiply_add(sizes, 2, at_least(magnitude(difference), zero + threshold))
            store(spare, 0, signs)
            store(spare, LANES, sizes)
            for lane in range(min(LANES, columns - x)):
                counts[0, np.uint32(spare[lane])] += 1
                counts[1, np.uint32(spare[LANES + lane])] += 1
