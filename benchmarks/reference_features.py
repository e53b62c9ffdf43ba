"""The papers' features written plainly with other libraries: the tests' oracles and the benchmarks' peers."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from skimage.feature import graycomatrix

from texsom.core.arrays import Array, Floats, Ints

MASKS = np.array(
    [[1, 4, 6, 4, 1], [-1, -2, 0, 2, 1], [-1, 0, 2, 0, -1], [1, -4, 6, -4, 1], [-1, 2, 0, -2, 1]], np.float32
)


def remove_local_mean(grey: Floats) -> Floats:
    return grey - ndimage.uniform_filter(grey, 15, mode="reflect")


def window_means(normalised: Floats) -> Iterator[Floats]:
    columns = (ndimage.correlate1d(normalised, mask, axis=0, mode="reflect") for mask in MASKS)
    responses = (ndimage.correlate1d(column, mask, axis=1, mode="reflect") for column in columns for mask in MASKS)
    return (ndimage.uniform_filter(np.abs(response), 15, mode="reflect") for response in responses)


def laws(normalised: Floats) -> Floats:
    return 225**2 * np.array([np.mean(mean * mean) for mean in window_means(normalised)])


def quantise(normalised: Floats, levels: int = 8) -> Ints:
    low, high = normalised.min(), normalised.max()
    # The small term keeps a value that lies exactly on an edge from being rounded to the level below.
    scaled = (normalised - low) * (levels / (high - low) if high > low else 0) + 1e-9
    return np.minimum(scaled.astype(np.uint8), levels - 1)


def cooccurrence(image: Ints, distance: int, levels: int) -> Ints:
    """(4, levels, levels) at 0, 45, 90 and 135 degrees. scikit-image's angles run clockwise, its distances slant."""
    straight = graycomatrix(image, [distance], [0, -np.pi / 2], levels)
    slanted = graycomatrix(image, [distance * np.sqrt(2)], [-np.pi / 4, -3 * np.pi / 4], levels)
    return np.array([straight[..., 0, 0], slanted[..., 0, 0], straight[..., 0, 1], slanted[..., 0, 1]])


def glcm(normalised: Floats, distances: tuple[int, ...] = (1, 5)) -> Floats:
    image = quantise(normalised)
    counts = np.array([cooccurrence(image, distance, 8) for distance in distances])
    p = counts / counts.sum((2, 3), keepdims=True)
    i, j = np.ogrid[:8, :8]
    from_i, from_j = (index - (p * index).sum((2, 3), keepdims=True) for index in (i, j))
    spread = np.sqrt((p * from_i**2).sum((2, 3), keepdims=True) * (p * from_j**2).sum((2, 3), keepdims=True))
    weights = ((i - j) ** 2, from_i * from_j / spread, p, 1 / (1 + abs(i - j)))
    return np.array([(p * weight).sum((2, 3)).mean(1) for weight in weights]).T.ravel()


def entropy(normalised: Floats) -> float:
    counts = np.bincount(np.clip(np.rint(normalised) + 128, 0, 255).astype(np.uint8).ravel())
    p = counts[counts > 0] / normalised.size
    return float(-p @ np.log2(p))


def paper34(grey: Floats) -> Floats:
    """SciPy and scikit-image, in the precision of `grey`."""
    normalised = remove_local_mean(grey)
    return np.r_[glcm(normalised), laws(normalised), entropy(normalised)]


def paper34_opencv(grey: Floats) -> Floats:
    """The same with OpenCV's float32 filters, writing into buffers that are used again."""
    import cv2

    normalised = grey - cv2.blur(grey, (15, 15), borderType=cv2.BORDER_REFLECT)
    response, energy = np.empty_like(normalised), np.empty_like(normalised)
    energies = []
    for down in MASKS:
        for across in MASKS:
            cv2.sepFilter2D(normalised, -1, across, down, response, borderType=cv2.BORDER_REFLECT)
            np.abs(response, out=response)
            cv2.boxFilter(response, -1, (15, 15), energy, normalize=False, borderType=cv2.BORDER_REFLECT)
            energies.append(np.vdot(energy, energy) / energy.size)
    return np.r_[glcm(normalised), energies, entropy(normalised)]


def sgld_statistics(counts: Array) -> Floats:
    """The ten statistics of one symmetric matrix, from its occupied cells."""
    cells = np.flatnonzero(counts != 0)
    i, j = np.divmod(cells, len(counts))
    p = counts.ravel()[cells] / counts.sum()
    differences = np.bincount(abs(i - j), p)
    k = np.flatnonzero(differences)
    pd = differences[k]
    mean = p @ i
    variance = p @ (i - mean) ** 2
    correlation = p @ ((i - mean) * (j - mean)) / variance
    pairs = (-p @ np.log(p), pd @ k**2, p @ p, correlation, pd @ (1 / (1 + k**2)))
    return np.array([*pairs, mean, np.sqrt(variance), -pd @ np.log(pd), pd @ pd, pd @ k])


def sgld_skimage(image: Ints, levels: int = 256) -> Floats:
    both = graycomatrix(image, [5], [0, np.pi / 2], levels)
    counts = both[..., 0, 0] + both[..., 0, 1]
    return sgld_statistics(counts + counts.T)


def sgld_mahotas(image: Ints, levels: int = 256) -> Floats:
    from mahotas.features.texture import cooccurence

    across, down = (
        cooccurence(image, direction, np.empty((levels, levels), np.int32), symmetric=False, distance=5)
        for direction in (0, 2)
    )
    counts = across + down
    return sgld_statistics(counts + counts.T)


def cumulants(grey: Array, lags: int, segment: int, batch: int | None = None) -> Floats:
    """The float64 product (A x) A', where row k of A is the segments shifted by k; whole, or in batches."""
    segments = grey.ravel()[: grey.size // segment * segment].reshape(-1, segment).astype(np.float64)
    segments -= segments.mean(1, keepdims=True)
    windows = sliding_window_view(np.pad(segments, ((0, 0), (lags, lags))), 2 * lags + 1, axis=1)
    total = np.zeros((2 * lags + 1, 2 * lags + 1))
    batch = batch or len(segments)
    for start in range(0, len(segments), batch):
        shifted = np.ascontiguousarray(windows[start : start + batch]).reshape(-1, 2 * lags + 1)
        total += (shifted * segments[start : start + batch].reshape(-1, 1)).T @ shifted
    return total / segments.size
