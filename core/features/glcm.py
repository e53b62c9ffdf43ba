"""Co-occurrence statistics of eight grey levels (Petrov, section 2.1.1).

Pairs are counted 64 at a time. Each level has a plane of bits that marks its pixels, and a cell of the matrix is the
number of bits that one plane shares with another, shifted by the offset.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import (
    LANES,
    filled,
    greater,
    lesser,
    load,
    load_up_to,
    picker,
    reaching,
    set_bits,
    store,
    to_cache_line,
)
from .normalise import remove_local_mean

LEVELS = 8
DISTANCES = (1, 5)
DIRECTIONS = ((0, 1), (-1, 1), (-1, 0), (-1, -1))
"""0, 45, 90 and 135 degrees as steps in (row, column)."""
STATISTICS = ("Contrast", "Correlation", "Energy", "Homogeneity")

_CELLS = LEVELS**2
_by_row = picker(cell // LEVELS for cell in range(_CELLS))
# In levels: more than float32 rounding, and less than any 8-bit image can miss a level's edge by.
_SLACK = 4e-6


def compute(picture: Picture) -> Floats:
    return statistics(remove_local_mean(picture.grey))


def names() -> list[str]:
    return [f"{statistic}, distance {distance}" for distance in DISTANCES for statistic in STATISTICS]


def statistics(normalised: Floats, distances: Sequence[int] = DISTANCES) -> Floats:
    """Contrast, correlation, energy and homogeneity for each distance in turn, averaged over the four directions."""
    return summarise(matrices(normalised, distances))


def matrices(normalised: Floats, distances: Sequence[int] = DISTANCES) -> Ints:
    """(distances, 4 directions, 8, 8): how often a pixel of the row's level has a neighbour of the column's level.

    The levels divide the image's own range equally. Pairs that leave the image are dropped.
    """
    if min(distances) < 1:
        raise InputError(f"A distance must be at least 1 pixel, not {min(distances)}.")
    normalised = np.ascontiguousarray(normalised, np.float32)
    height, width = normalised.shape
    # Blank bits after each row and below the last make every offset one shift of the whole plane.
    farthest = max(distances)
    pitch = (width + farthest + LANES - 1) // LANES * LANES
    planes = np.zeros((((height + farthest + 1) * pitch) // 64 + 4) * LEVELS, np.int64)
    _mark_levels(normalised, pitch, planes.view(np.uint16), np.empty(2 * LANES, np.float32))
    counts = np.empty((len(distances), len(DIRECTIONS), LEVELS, LEVELS), np.int64)
    _count_pairs(planes, height, pitch, np.array(distances, np.int64), counts)
    return counts


def summarise(counts: Ints) -> Floats:
    """The four statistics of (distances, directions, levels, levels) counts, averaged over the directions.

    Correlation is 1 where either pixel of the pairs never varies. A matrix with no pairs counts as a flat image.
    """
    values = np.zeros(len(counts) * len(STATISTICS))
    _summarise(counts, values)
    return values


@compiled
def _mark_levels(image: Floats, pitch: int, planes: Ints, scratch: Floats) -> None:
    """Set each pixel's bit in its level's plane. The planes are interleaved, a 64-bit word of each in turn."""
    height, width = image.shape
    lows = highs = first = filled(image[0, 0], LANES)
    for at in range(0, image.size, LANES):
        pixels = load_up_to(image, at, first, image.size - at)
        lows, highs = lesser(lows, pixels), greater(highs, pixels)
    store(scratch, 0, lows)
    store(scratch, LANES, highs)
    low = high = np.float64(image[0, 0])
    for lane in range(2 * LANES):
        low = scratch[lane] if scratch[lane] < low else low
        high = scratch[lane] if scratch[lane] > high else high
    edges = scratch
    for level in range(LEVELS):
        edges[level] = low + (level - _SLACK) * (high - low) / LEVELS if high > low or level == 0 else np.inf

    outside = filled(np.float32(-np.inf), LANES)
    start = to_cache_line(planes)
    for y in range(height):
        for x in range(0, width, LANES):
            pixels = load_up_to(image, y * width + x, outside, width - x)
            bit = y * pitch + x
            at = start + bit // 64 * 4 * LEVELS + bit // LANES % 4
            above = 0
            for level in range(LEVELS - 1, -1, -1):
                reached = reaching(pixels, edges[level])
                planes[np.uintp(at + 4 * level)] = reached ^ above
                above = reached


@compiled
def _count_pairs(planes: Ints, height: int, pitch: int, distances: Ints, counts: Ints) -> None:
    start = to_cache_line(planes)
    for index in range(len(distances)):
        for direction in range(len(DIRECTIONS)):
            down, right = DIRECTIONS[direction]
            shift = distances[index] * (down * pitch + right)
            ahead, bits = abs(shift) // 64 * LEVELS, abs(shift) % 64
            cells = filled(np.int64(0), _CELLS)
            for at in range(start, start + (height * pitch + 63) // 64 * LEVELS, LEVELS):
                # Two steps, because a shift by all 64 bits is undefined.
                spill = load(planes, at + ahead + LEVELS, LEVELS) << 1 << (63 - bits)
                earlier, later = load(planes, at, LEVELS), load(planes, at + ahead, LEVELS) >> bits | spill
                pixels, neighbours = (earlier, later) if shift > 0 else (later, earlier)
                cells = cells + set_bits(_by_row(pixels) & neighbours)
            store(counts, (index * len(DIRECTIONS) + direction) * _CELLS, cells)


@compiled
def _summarise(counts: Ints, values: Floats) -> None:
    distances, directions, levels, _ = counts.shape
    for index in range(distances):
        for direction in range(directions):
            pairs = sum_i = sum_j = 0.0
            for i in range(levels):
                for j in range(levels):
                    count = counts[index, direction, i, j]
                    pairs, sum_i, sum_j = pairs + count, sum_i + i * count, sum_j + j * count
            contrast = covariance = variance_i = variance_j = 0.0
            energy = homogeneity = 0.0 if pairs else 1.0
            for i in range(levels):
                for j in range(levels):
                    count = counts[index, direction, i, j]
                    if count:
                        p, from_i, from_j = count / pairs, i - sum_i / pairs, j - sum_j / pairs
                        contrast += p * (i - j) * (i - j)
                        covariance += p * from_i * from_j
                        variance_i += p * from_i * from_i
                        variance_j += p * from_j * from_j
                        energy += p * p
                        homogeneity += p / (1 + abs(i - j))
            spread = np.sqrt(variance_i * variance_j)
            values[4 * index] += contrast / directions
            values[4 * index + 1] += (covariance / spread if spread else 1.0) / directions
            values[4 * index + 2] += energy / directions
            values[4 * index + 3] += homogeneity / directions
