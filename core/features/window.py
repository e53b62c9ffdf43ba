"""The 15x15 sliding window that the local mean and Laws' energies share.

An image is worked through in tiles with mirrored margins. A tile stays in the cache whatever the image's size, and
float32 running sums start afresh in each, so they cannot drift.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from ..arrays import Floats
from .lanes import LANES, delayed, load, store

WINDOW = 15
REACH = WINDOW // 2
TILE_ROWS, TILE_COLUMNS = 256, 24 * LANES


@register_jitable(forceinline=True)
def _mirror(index: int, size: int) -> int:
    while index < 0 or index >= size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index


@njit(nogil=True, cache=True)
def copy_tile(image: Floats, top: int, left: int, rows: int, columns: int, tile: Floats) -> None:
    """Copy a block to the flat array `tile`. Past its edges the image is mirrored again and again: b a | a b c | c b."""
    height, width = image.shape
    for y in range(rows):
        row = _mirror(top + y, height)
        x = 0
        while x < columns:
            if left + x >= 0 and left + x + LANES <= width and x + LANES <= columns:
                store(tile, y * columns + x, load(image, row * width + left + x, LANES))
                x += LANES
            else:
                tile[np.uintp(y * columns + x)] = image[np.uintp(row), np.uintp(_mirror(left + x, width))]
                x += 1


@register_jitable(forceinline=True)
def slide(carried: Any, ones: Any) -> Any:
    """For each lane, the sum of the 15 values before it in a row, and what to carry to the row's next vector.

    The first vector of a row only fills `carried`. A row that starts 8 pixels left of a tile thus gives the window
    sums of the tile's pixels from its second vector on.
    """
    twos = ones + delayed(carried[0], ones, 1)
    fours = twos + delayed(carried[1], twos, 2)
    eights = fours + delayed(carried[2], fours, 4)
    return eights - ones + delayed(carried[3], eights, 8), (ones, twos, fours, eights)
