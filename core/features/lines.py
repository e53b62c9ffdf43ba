"""The strongest straight dark and bright lines, such as scratches, cracks and needles, on three pyramid levels.

For each of 16 directions, the second derivative across that direction is averaged along it over 8, 16 and 32 pixels.
Noise and round grains fade as the stretch grows, and a line does not.
"""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, filled, greater, lesser, load, load_up_to, multiply_add, store
from .pyramid import Pyramid
from .responses import differences, smooth
from .tally import FLOOR
from .tiles import aligned, tile_size, tiles

LENGTHS = (8, 16, 32)
ANGLES = np.pi * np.arange(16) / 16
STEPS = np.rint(np.multiply.outer(2 ** np.arange(5), [np.sin(ANGLES), np.cos(ANGLES)])).astype(np.int64)
"""(5 doublings, rows or columns, directions): how far apart the two stretches are that make one twice as long."""

_LEVELS = 3
_MARGIN = 20  # 2 for the blur, 1 for a difference and 17 for the longest stretch.
_PLANE = tile_size(_MARGIN)
_LAPLACIAN, _PLUS, _CROSS, _SHORT, _LONG = (k * _PLANE for k in range(5))
_WEIGHTS = -np.array([np.cos(2 * ANGLES), np.sin(2 * ANGLES)], np.float32)


def compute(picture: Picture) -> Floats:
    return measure(Pyramid(picture))


def names() -> list[str]:
    return [
        f"Strongest {shade} line of {length} pixels, level {level}"
        for level in range(_LEVELS)
        for length in LENGTHS
        for shade in ("dark", "bright")
    ]


def measure(pyramid: Pyramid) -> Floats:
    """The logarithm of each peak over the usual response, so that contrast does not matter."""
    values = []
    for level in pyramid.levels[:_LEVELS]:
        found = scan(level)
        usual = np.sqrt(found[..., 2:] / level.size).mean(axis=0)
        values.append(np.log((found[..., :2].max(axis=0) + FLOOR) / (usual + FLOOR)))
    return np.ravel(values)


def scan(image: Floats) -> Floats:
    """(directions, lengths, 3): the darkest line, the brightest and the sum of squares. Edges are mirrored."""
    planes, spare = aligned(5, _PLANE), np.empty(3 * LANES, np.float32)
    found = np.zeros((len(ANGLES), len(LENGTHS), 3))
    for tile in tiles(image, _MARGIN):
        _scan(*tile, planes, spare, found)
    return found


@compiled
def _scan(pixels: Floats, rows: int, columns: int, pitch: int, planes: Floats, spare: Floats, found: Floats) -> None:
    size = (rows + 2 * _MARGIN) * pitch
    for at in range(0, size, LANES):
        store(planes, _SHORT + at, load(pixels, at, LANES))
    smooth(planes, _SHORT, _LONG, pitch, 2 * pitch, size - 2 * pitch)
    smooth(planes, _LONG, _SHORT, 1, 2 * pitch, size - 2 * pitch)
    for at in range(3 * pitch, size - 3 * pitch, LANES):
        _, _, laplacian, plus, cross = differences(planes, _SHORT + at, pitch)
        store(planes, _LAPLACIAN + at, laplacian)
        store(planes, _PLUS + at, plus)
        store(planes, _CROSS + at, cross)
    zero = filled(np.float32(0), LANES)
    for direction in range(len(ANGLES)):
        for at in range(3 * pitch, size - 3 * pitch, LANES):
            across = load(planes, _LAPLACIAN + at, LANES)
            across = multiply_add(load(planes, _PLUS + at, LANES), _WEIGHTS[0, direction], across)
            across = multiply_add(load(planes, _CROSS + at, LANES), _WEIGHTS[1, direction], across)
            store(planes, _SHORT + at, across * 0.5)
        source, target, skipped = _SHORT, _LONG, 3
        for doubling in range(len(STEPS)):
            down, right = STEPS[doubling, 0, direction], STEPS[doubling, 1, direction]
            ahead = down // 2 * pitch + right // 2
            behind = ahead - down * pitch - right
            skipped += (2**doubling + 1) // 2
            for at in range(skipped * pitch, size - skipped * pitch, LANES):
                pair = load(planes, source + at + ahead, LANES) + load(planes, source + at + behind, LANES)
                store(planes, target + at, pair * 0.5)
            source, target = target, source
            if doubling < 2:
                continue
            high = low = squares = zero
            for y in range(_MARGIN, _MARGIN + rows):
                for x in range(0, columns, LANES):
                    value = load_up_to(planes, source + y * pitch + _MARGIN + x, zero, columns - x)
                    high, low, squares = greater(value, high), lesser(value, low), multiply_add(value, value, squares)
            store(spare, 0, high)
            store(spare, LANES, low)
            store(spare, 2 * LANES, squares)
            totals = found[direction, doubling - 2]
            for lane in range(LANES):
                totals[0] = max(totals[0], spare[lane])
                totals[1] = max(totals[1], -spare[LANES + lane])
                totals[2] += spare[2 * LANES + lane]
