"""Moments and covariances of several maps of an image, gathered without ever holding a whole map.

A kernel writes the maps' values side by side into a small chunk, and calls `add_chunk` whenever that is full.
Numba copies that into the kernel.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, filled, greater, load, multiply_add, store
from .tiles import aligned

CHUNK = 16 * LANES
"""A chunk is full with this many pixels, more than a row of a tile. There is room for one more vector and padding."""
STRIDE = CHUNK + 3 * LANES
FLOOR = 0.01
"""In grey levels: a response this faint counts as none, which keeps ratios and logarithms finite."""

_SUM, _CUBES, _PEAK = range(-3, 0)


def start_tally(maps: int) -> tuple[Floats, Floats]:
    """A chunk and the running totals, lane by lane, for a number of maps that 4 divides."""
    totals = aligned(maps * (maps + 3), LANES)
    totals.fill(0)
    return aligned(maps, STRIDE), totals.reshape(maps, maps + 3, LANES)


@compiled
def add_chunk(chunk: Floats, count: int, totals: Floats) -> None:
    """Add the first `count` pixels.

    Row i of the totals holds map i's products with the maps up to it, and ends with its sum, cubes and peak.
    """
    maps = len(chunk)
    zero = filled(np.float32(0), LANES)
    for i in range(maps):
        store(chunk, i * STRIDE + count, zero)
    for i in range(maps):
        row = i * (maps + 3) * LANES
        for j in range(0, i + 1, 4):
            a = b = c = d = zero
            for x in range(0, count, LANES):
                value, at = load(chunk, i * STRIDE + x, LANES), j * STRIDE + x
                a = multiply_add(value, load(chunk, at, LANES), a)
                b = multiply_add(value, load(chunk, at + STRIDE, LANES), b)
                c = multiply_add(value, load(chunk, at + 2 * STRIDE, LANES), c)
                d = multiply_add(value, load(chunk, at + 3 * STRIDE, LANES), d)
            for k, total in enumerate((a, b, c, d)):
                store(totals, row + (j + k) * LANES, load(totals, row + (j + k) * LANES, LANES) + total)
        a = b = zero
        peak = load(totals, row + (maps + 2) * LANES, LANES)
        for x in range(0, count, LANES):
            value = load(chunk, i * STRIDE + x, LANES)
            a, b, peak = a + value, multiply_add(value * value, value, b), greater(value, peak)
        for k, total in enumerate((a, b)):
            store(totals, row + (maps + k) * LANES, load(totals, row + (maps + k) * LANES, LANES) + total)
        store(totals, row + (maps + 2) * LANES, peak)


@compiled
def bank(totals: Floats, sums: Floats) -> None:
    """Move the lanes' totals to the float64 `sums`. Doing so after every tile keeps float32 from losing digits."""
    maps, columns = sums.shape
    for i in range(maps):
        for j in range(columns - 1):
            total = 0.0
            for lane in range(LANES):
                total += totals[i, j, lane]
                totals[i, j, lane] = 0
            sums[i, j] += total
        for lane in range(LANES):
            sums[i, _PEAK] = max(sums[i, _PEAK], totals[i, columns - 1, lane])


@dataclass(frozen=True, eq=False)
class Summary:
    """Statistics over the pixels, one for each map. Each variance is raised by FLOOR squared."""

    mean: Floats
    deviation: Floats
    correlation: Floats
    skewness: Floats
    peak: Floats
    """The largest value, or 0 if all are negative."""

    @classmethod
    def of(cls, sums: Floats, pixels: int) -> Self:
        moments = sums / pixels
        products, mean = moments[:, :_SUM], moments[:, _SUM]
        covariance = np.where(np.tri(len(mean), dtype=bool), products, products.T) - mean[:, None] * mean
        variance = np.maximum(covariance.diagonal(), 0)
        third = moments[:, _CUBES] - mean * (3 * variance + mean * mean)
        deviation = np.sqrt(variance + FLOOR**2)
        correlation = covariance / (deviation[:, None] * deviation)
        np.fill_diagonal(correlation, 1)
        return cls(mean, deviation, correlation, third / deviation**3, sums[:, _PEAK])
