"""Akhmetshin and Mikhalev's ten statistics of the spatial grey-level dependence (SGLD) matrix.

The matrix sums 0, 90, 180 and 270 degrees and so is symmetric: a pair is counted once, under its difference and its
lower level. A quarter turn gives the same counts, and hence the same bits in every statistic.
"""

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import InputError
from ..images.picture import Picture
from ..kernels.compiling import compiled

DISTANCE = 5
STATISTICS = (
    "entropy",
    "contrast",
    "angular second moment",
    "correlation",
    "inverse difference moment",
    "mean",
    "deviation",
    "difference entropy",
    "difference angular second moment",
    "difference mean",
)

_SMALL_COUNTS = np.arange(4096.0)
_N_LOG_N = _SMALL_COUNTS * np.log(np.maximum(_SMALL_COUNTS, 1))


def compute(picture: Picture, levels: int = 256) -> Floats:
    pixels = picture.pixels
    ready = pixels.dtype == np.uint8 and pixels.ndim == 2 and (picture.black, picture.white) == (0, 255)
    return summarise(pair_counts(pixels if ready else picture.grey, levels))


def names(levels: int = 256) -> list[str]:
    return [f"SGLD {statistic}" for statistic in STATISTICS]


def pair_counts(grey: Array, levels: int, distance: int = DISTANCE) -> Ints:
    """(levels, 256): cell (k, i) counts the pairs of levels i and i + k, along rows and down columns.

    A pixel's level is round(grey) * levels // 256.
    """
    if not 2 <= levels <= 256:
        raise InputError(f"levels must be from 2 to 256, not {levels}.")
    if grey.dtype == np.uint8 and levels == 256:
        image = np.ascontiguousarray(grey).view()
    else:
        image = np.empty(grey.shape, np.uint8)
        _quantise(np.ascontiguousarray(grey, np.float32).ravel(), levels, image.ravel())
    image.flags.writeable = False  # Some decoded images are read-only; Numba would compile once for each kind.
    counts = np.zeros((levels, 256), np.uint32)
    _count_pairs(image, distance, np.empty(grey.shape[1], np.uint16), counts.ravel())
    return counts


def summarise(counts: Ints) -> Floats:
    """The ten statistics of `pair_counts`. Correlation is 1 on a flat image; no pairs at all count as a black one."""
    values = np.empty(len(STATISTICS))
    _summarise(counts, _N_LOG_N, values)
    return values


@compiled
def _quantise(grey: Floats, levels: int, image: Ints) -> None:
    black, white, step = np.float32(0), np.float32(255), np.float32(levels / 256)
    for i in range(len(grey)):
        value = np.rint(grey[i])
        value = value if value > black else black
        image[i] = np.int32((value if value < white else white) * step)


@compiled
def _count_pairs(image: Ints, distance: int, cells: Ints, counts: Ints) -> None:
    for y in range(len(image)):
        row = image[y]
        for vertical in range(2 if y >= distance else 1):
            neighbours = image[y - distance] if vertical else row[distance:]
            # Finding the cells vectorises only if it is kept apart from counting them.
            for x in range(len(neighbours)):
                low, high = min(row[x], neighbours[x]), max(row[x], neighbours[x])
                cells[x] = np.uint8(high - low) << 8 | low
            for x in range(len(neighbours)):
                counts[cells[x]] += 1


@compiled
def _summarise(counts: Ints, n_log_n: Floats, values: Floats) -> None:
    levels = len(counts)
    pairs = level_sum = square_sum = contrast = gaps = 0
    cell_logs = cell_squares = inverse = gap_logs = gap_squares = 0.0
    for k in range(levels):
        count = lows = low_squares = squares = 0
        for i in range(levels - k):
            n = counts[k, i] + 0  # Widens to int64, where Numba's int() would not.
            count, lows, low_squares, squares = count + n, lows + n * i, low_squares + n * i * i, squares + n * n
        if count == 0:
            continue
        for i in range(levels - k):
            cell = counts[k, i]
            if cell > 1:
                cell_logs += n_log_n[cell] if cell < len(n_log_n) else cell * np.log(np.float64(cell))
        # Off the diagonal, a pair is shared between two cells of the symmetric matrix.
        cell_logs -= count * np.log(2.0) if k else 0.0
        cell_squares += squares / 2 if k else squares
        pairs += count
        level_sum += 2 * lows + k * count
        square_sum += 2 * low_squares + 2 * k * lows + k * k * count
        contrast += k * k * count
        gaps += k * count
        inverse += count / (1 + k * k)
        gap_logs += count * np.log(np.float64(count))
        gap_squares += count * count
    if pairs == 0:
        pairs, cell_squares, inverse, gap_squares = 1, 1.0, 1.0, 1.0

    # Moving the sums to a whole level near the mean is exact, and saves a faint texture's variance from cancelling.
    centre = (level_sum + pairs) // (2 * pairs)
    excess = (level_sum - 2 * pairs * centre) / (2 * pairs)
    variance = (square_sum - 2 * centre * (level_sum - pairs * centre)) / (2 * pairs) - excess * excess
    most = pairs * np.log(np.float64(pairs))
    values[0] = (most - cell_logs) / pairs if variance else 0.0
    values[1] = contrast / pairs
    values[2] = cell_squares / (pairs * pairs)
    values[3] = 1 - contrast / (2 * pairs * variance) if variance else 1.0
    values[4] = inverse / pairs
    values[5] = centre + excess
    values[6] = np.sqrt(variance)
    values[7] = (most - gap_logs) / pairs
    values[8] = gap_squares / (pairs * pairs)
    values[9] = gaps / pairs
