"""Removing uneven lighting before Petrov's features are measured."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ..arrays import Floats
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, delayed, filled, load, store, store_up_to, to_cache_line
from .window import REACH, TILE_ROWS, WINDOW, copy_tile

_TILE_COLUMNS = 24 * LANES
_PITCH = _TILE_COLUMNS + LANES


def remove_local_mean(grey: Floats) -> Floats:
    """Each pixel less the mean of the 15x15 window around it, as float32. Edges are mirrored."""
    grey = np.ascontiguousarray(grey, np.float32)
    normalised = np.empty(grey.shape, np.float32)
    _remove_local_mean(grey, normalised, np.empty(LANES + (TILE_ROWS + WINDOW) * _PITCH, np.float32))
    return normalised


@register_jitable(forceinline=True)
def _slide(carried: Any, ones: Any) -> Any:
    """For each lane, the sum of the 15 values before it in a row, and what to carry to the row's next vector.

    The first vector of a row only fills `carried`. A row that starts 8 pixels left of a tile thus gives the window
    sums of the tile's pixels from its second vector on.
    """
    twos = ones + delayed(carried[0], ones, 1)
    fours = twos + delayed(carried[1], twos, 2)
    eights = fours + delayed(carried[2], fours, 4)
    return eights - ones + delayed(carried[3], eights, 8), (ones, twos, fours, eights)


@compiled
def _remove_local_mean(grey: Floats, normalised: Floats, scratch: Floats) -> None:
    height, width = grey.shape
    sums = scratch[to_cache_line(scratch) :]
    tile = sums[_PITCH:]
    zero = filled(np.float32(0), LANES)
    # Measured from one of its pixels, a flat image gives exact zeros and a faint texture keeps its digits.
    origin = grey[0, 0]
    for top in range(0, height, TILE_ROWS):
        for left in range(0, width, _TILE_COLUMNS):
            rows, columns = min(TILE_ROWS, height - top) + 2 * REACH, min(_TILE_COLUMNS, width - left)
            pitch = (columns + 2 * LANES - 1) // LANES * LANES
            copy_tile(grey, top - REACH, left - REACH - 1, rows, pitch, tile)
            for y in range(rows):
                carried = (zero, zero, zero, zero)
                for x in range(0, pitch, LANES):
                    column = load(tile, y * pitch + x, LANES) - origin
                    if y >= WINDOW:
                        column = column - (load(tile, (y - WINDOW) * pitch + x, LANES) - origin)
                    if y > 0:
                        column = column + load(sums, x, LANES)
                    store(sums, x, column)
                    window, carried = _slide(carried, column)
                    if y >= 2 * REACH and x > 0:
                        centre = load(tile, (y - REACH) * pitch + x - REACH - 1, LANES) - origin
                        # For whole grey levels the bracket is exact, so equal windows give equal pixels.
                        pixels = (centre * WINDOW**2 - window) * (1 / WINDOW**2)
                        at = (top + y - 2 * REACH) * width + left + x - LANES
                        store_up_to(normalised, at, pixels, columns + LANES - x)
