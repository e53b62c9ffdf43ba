"""Laws' 25 texture energies (Petrov, section 2.1.2).

The image is cut into strips 80 pixels wide, and a strip's row is dealt into five vectors: phase k holds its pixels
k, k + 5, k + 10 and so on. Neighbours are then in the same lane of the next vector, and a 15-pixel window is three
lanes of each phase, which takes far fewer moves between lanes than a row in its natural order.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ..arrays import Floats
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, filled, load, load_up_to, magnitude, multiply_add, picker, store, to_cache_line
from .normalise import remove_local_mean
from .window import REACH, TILE_ROWS, WINDOW, copy_tile

MASKS = {
    "L5": (1, 4, 6, 4, 1),
    "E5": (-1, -2, 0, 2, 1),
    "S5": (-1, 0, 2, 0, -1),
    "R5": (1, -4, 6, -4, 1),
    "W5": (-1, 2, 0, -2, 1),
}

_TAPS = np.array(list(MASKS.values()), np.float32)
_NO_MAPS = np.empty((0, 0, 0), np.float32)
_MARGIN = REACH + 2
_STRIP = 5 * LANES
_COLUMNS = _STRIP - 2 * REACH  # Those whose whole window is inside the strip.
_COPIED, _LOADED = _STRIP + 4, _STRIP + LANES  # With the mask's margins, and that in whole vectors.
_DEALT = 9 * LANES  # The five phases, and four more for a mask's further taps.
_SCRATCH = 3 * LANES + (5 + 8 + 16 * 5) * _STRIP + (TILE_ROWS + 2 * _MARGIN) * (_DEALT + _COPIED)

_deal = picker(phase + 5 * lane for phase in range(9) for lane in range(LANES))
_one_on, _two_on, _three_on = (picker((lane + step) % LANES for lane in range(LANES)) for step in (1, 2, 3))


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
def _slot(y: int, down: int) -> int:
    return (y % 16 * 5 + down) * _STRIP


@register_jitable(forceinline=True)
def _add_row(dealt: Floats, y: int, taps: Any, ring: Floats, totals: Floats) -> None:
    """Filter row y across with `taps` and down with all five masks, and add the absolute responses to the totals."""
    for x in range(0, _STRIP, LANES):
        e = load(dealt, y * _DEALT + x, LANES) * taps[0]
        for tap in range(1, 5):
            e = multiply_add(load(dealt, y * _DEALT + x + tap * LANES, LANES), taps[tap], e)
        store(ring, y % 8 * _STRIP + x, e)
        if y < 4:
            continue
        a, b = load(ring, (y - 4) % 8 * _STRIP + x, LANES), load(ring, (y - 3) % 8 * _STRIP + x, LANES)
        c, d = load(ring, (y - 2) % 8 * _STRIP + x, LANES), load(ring, (y - 1) % 8 * _STRIP + x, LANES)
        outer, inner, far, near = a + e, b + d, e - a, d - b
        even = multiply_add(c, 6, outer)
        responses = (
            multiply_add(inner, 4, even),
            multiply_add(near, 2, far),
            multiply_add(c, -2, outer),
            multiply_add(inner, -4, even),
            multiply_add(near, -2, far),
        )
        for down in range(5):
            total = load(totals, _slot(y - 1, down) + x, LANES) + magnitude(responses[down])
            store(totals, _slot(y, down) + x, total)


@register_jitable(forceinline=True)
def _window_sums(totals: Floats, y: int, down: int) -> Any:
    """In five phases, the sums of the windows whose last row is y."""
    new, old = _slot(y, down), _slot(y - WINDOW, down)
    a = load(totals, new, LANES) - load(totals, old, LANES)
    b = load(totals, new + LANES, LANES) - load(totals, old + LANES, LANES)
    c = load(totals, new + 2 * LANES, LANES) - load(totals, old + 2 * LANES, LANES)
    d = load(totals, new + 3 * LANES, LANES) - load(totals, old + 3 * LANES, LANES)
    e = load(totals, new + 4 * LANES, LANES) - load(totals, old + 4 * LANES, LANES)
    fives = (a + b) + (c + d) + e
    first = fives + _one_on(fives) + _two_on(fives)
    second = first + (_three_on(a) - a)
    third = second + (_three_on(b) - b)
    fourth = third + (_three_on(c) - c)
    return first, second, third, fourth, fourth + (_three_on(d) - d)


@register_jitable
def _draw_row(totals: Floats, y: int, spare: Floats, maps: Floats, across: int, row: int, left: int, size: int) -> None:
    for down in range(5):
        for phase, sums in enumerate(_window_sums(totals, y, down)):
            # Rounding can leave a sum that should be zero slightly below it.
            store(spare, 0, magnitude(sums))
            for x in range(phase, size, 5):
                maps[5 * down + across, row, left + x] = spare[x // 5]


@compiled
def _energies(image: Floats, means: Floats, maps: Floats, scratch: Floats) -> None:
    height, width = image.shape
    spare = scratch[to_cache_line(scratch) :]
    squares = spare[LANES:]
    ring = squares[5 * _STRIP :]  # The last 8 rows, filtered across.
    totals = ring[8 * _STRIP :]  # For the last 16 rows, each mask's absolute responses summed from the tile's top.
    dealt = totals[16 * 5 * _STRIP :]
    zero = filled(np.float32(0), LANES)
    for top in range(0, height, TILE_ROWS):
        for left in range(0, width, _COLUMNS):
            rows, columns = min(TILE_ROWS, height - top) + 2 * _MARGIN, min(_COLUMNS, width - left)
            tile = dealt[rows * _DEALT :]
            # Each mask is even or odd, so mirroring the image once also mirrors its absolute response.
            copy_tile(image, top - _MARGIN, left - _MARGIN, rows, _COPIED, tile)
            for y in range(rows):
                store(dealt, y * _DEALT, _deal(load(tile, y * _COPIED, _LOADED)))
            for across in range(5):
                taps = _TAPS[across, 0], _TAPS[across, 1], _TAPS[across, 2], _TAPS[across, 3], _TAPS[across, 4]
                for at in range(0, 5 * _STRIP, LANES):
                    store(squares, at, zero)
                    store(totals, _slot(3, 0) + at, zero)  # Row 4 is the first with a response.
                for y in range(rows):
                    _add_row(dealt, y, taps, ring, totals)
                    if y < 2 * _MARGIN:
                        continue
                    for down in range(5):
                        sums = _window_sums(totals, y, down)
                        for phase in range(5):
                            at = down * _STRIP + phase * LANES
                            store(squares, at, multiply_add(sums[phase], sums[phase], load(squares, at, LANES)))
                    if maps.size:
                        _draw_row(totals, y, spare, maps, across, top + y - 2 * _MARGIN, left, columns)
                for down in range(5):
                    total = zero
                    for phase in range(5):
                        at = down * _STRIP + phase * LANES
                        total = total + load_up_to(squares, at, zero, (columns - phase + 4) // 5)
                    store(spare, 0, total)
                    for lane in range(LANES):
                        means[5 * down + across] += spare[lane] * (1 / image.size)
