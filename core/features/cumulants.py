"""Third-order cumulants of an image read row by row (Akhmetshin and Mikhalev, algorithm 1).

    C(k, l) = mean over t of x[t] x[t + k] x[t + l],   for k and l from -lags to lags

where x is a segment less its own mean, and zero outside it. A cell depends only on the two gaps between its three
pixels, so (lags + 1)^2 values give the whole matrix. Sums are float64, because the Hamming net reads only their signs.
"""

from functools import lru_cache

import numpy as np

from ..arrays import Floats, Ints
from ..images.picture import Picture
from ..kernels.compiling import compiled
from ..kernels.lanes import DOUBLES, LANES, filled, load, multiply_add, store, to_cache_line

_PIECE = 128  # Longer segments are cut into pieces of this length, to stay in the cache.
_BEFORE, _AFTER = 3, 4  # A block of gaps whose sums fit in the registers.
_BLOCK = _AFTER * DOUBLES


def compute(picture: Picture, lags: int = 64, segment: int = 128) -> Floats:
    """The distinct values: the mean of x[t - a] x[t] x[t + b], for a and then b from 0 to `lags`.

    Pixels after the last whole segment are dropped. An image shorter than `segment` is one segment.
    """
    pixels = picture.grey.ravel()
    segment = min(segment, len(pixels))
    segments = pixels[: len(pixels) // segment * segment].reshape(-1, segment)
    befores, afters = (lags // _BEFORE + 1) * _BEFORE, (lags // _AFTER + 1) * _AFTER
    scratch = np.zeros(LANES + (befores * afters + befores + afters + (1 + _BEFORE) * _PIECE) * DOUBLES)
    values = np.empty((lags + 1, lags + 1))
    _triple_means(segments, befores, afters, scratch, values)
    return values.ravel()


def names(lags: int = 64, segment: int = 128) -> list[str]:
    steps = range(-lags, lags + 1)
    return [f"Cumulant, lags {first} and {second}" for first in steps for second in steps]


@lru_cache(maxsize=8)
def columns(lags: int = 64, segment: int = 128) -> Ints:
    """For each cell of the matrix, row by row, its position among the values of `compute`."""
    first, second = np.mgrid[-lags : lags + 1, -lags : lags + 1]
    left, middle, right = np.sort([first, second, np.zeros_like(first)], axis=0)
    positions: Ints = ((middle - left) * (lags + 1) + right - middle).ravel()
    positions.flags.writeable = False
    return positions


def matrix(picture: Picture, lags: int = 64, segment: int = 128) -> Floats:
    """(2 lags + 1, 2 lags + 1), with C(k, l) at [lags + k, lags + l]."""
    return compute(picture, lags, segment)[columns(lags, segment)].reshape(2 * lags + 1, -1)


@compiled
def _triple_means(segments: Floats, befores: int, afters: int, scratch: Floats, values: Floats) -> None:
    """Each lane works on a piece of its own, so that every neighbour in time is a whole, aligned vector."""
    length = segments.shape[1]
    piece, pieces = min(length, _PIECE), (length + _PIECE - 1) // _PIECE
    sums = scratch[to_cache_line(scratch) :]
    products = sums[befores * afters * DOUBLES :]
    series = products[_BEFORE * _PIECE * DOUBLES :]
    mean = 0.0
    for group in range(0, len(segments) * pieces, DOUBLES):
        for lane in range(DOUBLES):
            index, start = (group + lane) // pieces, (group + lane) % pieces * piece
            stop = length if index < len(segments) else 0
            if stop and start == 0:
                mean = 0.0
                for t in range(length):
                    mean += segments[index, t]
                mean /= length
            for step in range(befores + piece + afters):
                t = start - befores + step
                series[step * DOUBLES + lane] = segments[index, np.uintp(t)] - mean if 0 <= t < stop else 0.0

        for a in range(0, befores, _BEFORE):
            # With a whole segment in each lane, products that reach outside it are zero in all of them.
            first = a if pieces == 1 else 0
            for t in range(first, piece):
                centre = load(series, (befores + t) * DOUBLES, DOUBLES)
                for row in range(_BEFORE):
                    before = load(series, (befores + t - a - row) * DOUBLES, DOUBLES)
                    store(products, (t * _BEFORE + row) * DOUBLES, centre * before)
            for b in range(0, afters, _AFTER):
                sum0 = sum1 = sum2 = filled(0.0, _BLOCK)
                for t in range(first, piece - b if pieces == 1 else piece):
                    after, at = load(series, (befores + t + b) * DOUBLES, _BLOCK), t * _BEFORE * DOUBLES
                    sum0 = multiply_add(after, load(products, at, DOUBLES), sum0)
                    sum1 = multiply_add(after, load(products, at + DOUBLES, DOUBLES), sum1)
                    sum2 = multiply_add(after, load(products, at + 2 * DOUBLES, DOUBLES), sum2)
                at, below = (a * afters + b) * DOUBLES, afters * DOUBLES
                store(sums, at, load(sums, at, _BLOCK) + sum0)
                store(sums, at + below, load(sums, at + below, _BLOCK) + sum1)
                store(sums, at + 2 * below, load(sums, at + 2 * below, _BLOCK) + sum2)

    for a in range(len(values)):
        for b in range(len(values)):
            total = 0.0
            for lane in range(DOUBLES):
                total += sums[(a * afters + b) * DOUBLES + lane]
            values[a, b] = total / segments.size
