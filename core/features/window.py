"""The 15x15 sliding window that the local mean and Laws' energies share.

An image is worked through in tiles with mirrored margins. A tile stays in the cache whatever the image's size, and
float32 running sums start afresh in each, so they cannot drift.
"""

import numpy as np
from numba.extending import register_jitable

from ..arrays import Floats
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, load, store

WINDOW = 15
REACH = WINDOW // 2
TILE_ROWS = 256


@register_jitable(forceinline=True)
def _mirror(index: int, size: int) -> int:
    while index < 0 or index >= size:
        index = -1 - index if index < 0 else 2 * size - 1 - index
    return index


@compiled
def copy_tile(image: Floats, top: int, left: int, rows: int, columns: int, tile: Floats) -> None:
    """Copy a block to the flat array `tile`. Past its edges the image is mirrored, however far: b a | a b c | c b."""
    height, width = image.shape
    first, last = max(0, -left), min(columns, width - left)
    if last - first < LANES:
        first = last = 0
    for y in range(rows):
        row = _mirror(top + y, height)
        for x in range(first, last, LANES):
            at = min(x, last - LANES)
            store(tile, y * columns + at, load(image, row * width + left + at, LANES))
    for x in range(columns):
        if x < first or x >= last:
            column = np.uintp(_mirror(left + x, width))
            for y in range(rows):
                tile[np.uintp(y * columns + x)] = image[np.uintp(_mirror(top + y, height)), column]
