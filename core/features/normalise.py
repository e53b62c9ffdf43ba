"""Removing uneven lighting before Petrov's features are measured."""

import numpy as np
from numba import njit

from ..arrays import Floats
from .lanes import LANES, filled, load, store, store_up_to, to_cache_line
from .window import REACH, TILE_COLUMNS, TILE_ROWS, WINDOW, copy_tile, slide

_PITCH = TILE_COLUMNS + LANES


def remove_local_mean(grey: Floats) -> Floats:
    """Each pixel less the mean of the 15x15 window around it, as float32. Edges are mirrored."""
    grey = np.ascontiguousarray(grey, np.float32)
    normalised = np.empty(grey.shape, np.float32)
    _remove_local_mean(grey, normalised, np.empty(LANES + (TILE_ROWS + WINDOW) * _PITCH, np.float32))
    return normalised


@njit(nogil=True, cache=True)
def _remove_local_mean(grey: Floats, normalised: Floats, scratch: Floats) -> None:
    height, width = grey.shape
    sums = scratch[to_cache_line(scratch) :]
    tile = sums[_PITCH:]
    zero = filled(np.float32(0), LANES)
    # Measured from one of its pixels, a flat image gives exact zeros and a faint texture keeps its digits.
    origin = grey[0, 0]
    for top in range(0, height, TILE_ROWS):
        for left in range(0, width, TILE_COLUMNS):
            rows, columns = min(TILE_ROWS, height - top) + 2 * REACH, min(TILE_COLUMNS, width - left)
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
                    window, carried = slide(carried, column)
                    if y >= 2 * REACH and x > 0:
                        centre = load(tile, (y - REACH) * pitch + x - REACH - 1, LANES) - origin
                        # For whole grey levels the bracket is exact, so equal windows give equal pixels.
                        pixels = (centre * WINDOW**2 - window) * (1 / WINDOW**2)
                        at = (top + y - 2 * REACH) * width + left + x - LANES
                        store_up_to(normalised, at, pixels, columns + LANES - x)
