"""Laws' 25 texture energies (Petrov, section 2.1.2)."""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from ..arrays import Floats
from ..images.picture import Picture
from .lanes import LANES, filled, load, load_up_to, magnitude, multiply_add, store, store_up_to, to_cache_line
from .normalise import remove_local_mean
from .window import REACH, TILE_COLUMNS, TILE_ROWS, WINDOW, copy_tile, slide

MASKS = {
    "L5": (1, 4, 6, 4, 1),
    "E5": (-1, -2, 0, 2, 1),
    "S5": (-1, 0, 2, 0, -1),
    "R5": (1, -4, 6, -4, 1),
    "W5": (-1, 2, 0, -2, 1),
}

_TAPS = np.array(list(MASKS.values()), np.float32)
_ONES = np.ones(LANES, np.float32)
_NO_MAPS = np.empty((0, 0, 0), np.float32)
_MARGIN = REACH + 2
_PITCH = TILE_COLUMNS + LANES
_RING = 32  # Filtered rows kept: a power of two that spans the window and the mask.
_SCRATCH = 6 * LANES + (5 + _RING) * _PITCH + (TILE_ROWS + 2 * _MARGIN) * (_PITCH + LANES)


def compute(picture: Picture) -> Floats:
    return energies(remove_local_mean(picture.grey))


def names() -> list[str]:
    """The vertical mask comes first in a name."""
    return [f"Laws {down}{across}" for down in MASKS for across in MASKS]


def energies(normalised: Floats) -> Floats:
    """The mean square of each energy map, in the order of `names`."""
    return _measure(normalised, _NO_MAPS)


def energy_maps(normalised: Floats) -> Floats:
    """(25, rows, columns): the 15x15 window sums of each mask's absolute response. Edges are mirrored."""
    maps = np.empty((25, *normalised.shape), np.float32)
    _measure(normalised, maps)
    return maps


def _measure(normalised: Floats, maps: Floats) -> Floats:
    means = np.zeros(25)
    _energies(np.ascontiguousarray(normalised, np.float32), means, maps, np.empty(_SCRATCH, np.float32))
    return means


@register_jitable(forceinline=True)
def _responses(ring: Floats, last: int, x: int) -> Any:
    """The five masks' absolute responses down the five rows that end at `last`, sharing their sums and differences."""
    a = load(ring, ((last - 4) & (_RING - 1)) * _PITCH + x, LANES)
    b = load(ring, ((last - 3) & (_RING - 1)) * _PITCH + x, LANES)
    c = load(ring, ((last - 2) & (_RING - 1)) * _PITCH + x, LANES)
    d = load(ring, ((last - 1) & (_RING - 1)) * _PITCH + x, LANES)
    e = load(ring, (last & (_RING - 1)) * _PITCH + x, LANES)
    outer, inner, far, near = a + e, b + d, e - a, d - b
    even = multiply_add(c, 6, outer)
    return (
        magnitude(multiply_add(inner, 4, even)),
        magnitude(multiply_add(near, 2, far)),
        magnitude(multiply_add(c, -2, outer)),
        magnitude(multiply_add(inner, -4, even)),
        magnitude(multiply_add(near, -2, far)),
    )


@njit(nogil=True, cache=True)
def _energies(image: Floats, means: Floats, maps: Floats, scratch: Floats) -> None:
    height, width = image.shape
    squares = scratch[to_cache_line(scratch) :]
    sums = squares[5 * LANES :]
    ring = sums[5 * _PITCH :]
    tile = ring[_RING * _PITCH :]
    zero = filled(np.float32(0), LANES)
    for top in range(0, height, TILE_ROWS):
        for left in range(0, width, TILE_COLUMNS):
            rows, columns = min(TILE_ROWS, height - top) + 2 * _MARGIN, min(TILE_COLUMNS, width - left)
            span = (columns + 2 * LANES - 1) // LANES * LANES
            inside = load_up_to(_ONES, 0, zero, columns + 2 * LANES - span)
            # Each mask is even or odd, so mirroring the image once also mirrors its absolute response.
            copy_tile(image, top - _MARGIN, left - _MARGIN - 1, rows, span + LANES, tile)
            for across in range(5):
                for down in range(5):
                    store(squares, down * LANES, zero)
                    for x in range(0, span, LANES):
                        store(sums, 5 * x + down * LANES, zero)
                for y in range(rows):
                    for x in range(0, span, LANES):
                        at = y * (span + LANES) + x
                        filtered = zero
                        for tap in range(5):
                            filtered = multiply_add(load(tile, at + tap, LANES), _TAPS[across, tap], filtered)
                        store(ring, (y & (_RING - 1)) * _PITCH + x, filtered)
                        if y < 4:
                            continue
                        entering = _responses(ring, y, x)
                        leaving = _responses(ring, y - WINDOW, x) if y >= WINDOW + 4 else (zero, zero, zero, zero, zero)
                        for down in range(5):
                            at = 5 * x + down * LANES
                            store(sums, at, load(sums, at, LANES) + (entering[down] - leaving[down]))
                    if y < 2 * _MARGIN:
                        continue
                    for down in range(5):
                        _, carried = slide((zero, zero, zero, zero), load(sums, down * LANES, LANES))
                        total = energy = zero
                        for x in range(LANES, span, LANES):
                            total = multiply_add(energy, energy, total)
                            energy, carried = slide(carried, load(sums, 5 * x + down * LANES, LANES))
                            if maps.size:
                                at = ((5 * down + across) * height + top + y - 2 * _MARGIN) * width + left + x - LANES
                                store_up_to(maps, at, energy, columns + LANES - x)
                        total = multiply_add(energy * inside, energy, total)
                        store(squares, down * LANES, load(squares, down * LANES, LANES) + total)
                for lane in range(5 * LANES):
                    means[lane // LANES * 5 + across] += squares[lane] * (1 / image.size)
