"""Working through an image of any size in pieces that stay in the processor's cache."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..kernels.lanes import LANES
from .window import copy_tile

_ROWS, _COLUMNS = 80, 174


class Tile(NamedTuple):
    """A piece of `rows` x `columns` pixels with a mirrored margin, flat, `pitch` values to a row."""

    pixels: Floats
    rows: int
    columns: int
    pitch: int


def tile_size(margin: int) -> int:
    """Room for any tile, and for a vector that starts at its last value."""
    return (_ROWS + 2 * margin) * _pitch(_COLUMNS, margin) + LANES


def aligned(rows: int, columns: int) -> Floats:
    """A float32 array, not cleared, that starts on a cache line."""
    spare = np.empty(rows * columns + LANES, np.float32)
    start = -spare.ctypes.data // 4 % LANES
    return spare[start : start + rows * columns].reshape(rows, columns)


def tiles(image: Floats, margin: int) -> Iterator[Tile]:
    """The tiles of a contiguous float32 image, of about equal size. Each overwrites the one before."""
    pixels = aligned(1, tile_size(margin))[0]
    for top, bottom in _spans(image.shape[0], _ROWS):
        for left, right in _spans(image.shape[1], _COLUMNS):
            pitch = _pitch(right - left, margin)
            copy_tile(image, top - margin, left - margin, bottom - top + 2 * margin, pitch, pixels)
            yield Tile(pixels, bottom - top, right - left, pitch)


def _pitch(columns: int, margin: int) -> int:
    return -(-(columns + 2 * margin) // LANES) * LANES


def _spans(length: int, most: int) -> Iterator[tuple[int, int]]:
    count = -(-length // most)
    return pairwise(length * piece // count for piece in range(count + 1))
