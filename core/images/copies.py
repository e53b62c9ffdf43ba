"""Finding copies of a picture: saved in another format or depth, turned or mirrored.

A signature holds two small grids of mean grey levels: one over the whole picture and one over its middle. Copies agree
in the first to within what JPEG changes. Different pictures behind one vignette, or nearly flat ones, do so too, and
the fine detail of the second tells those apart.

Different pieces of a regular pattern, such as a grating, and tiny pictures of an edge can differ by less than JPEG
changes. Only their number gives them away: a picture has eight turns, but a pattern has any number of pieces.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..linking import Links
from .picture import Picture

_GRID, _MIDDLE, _MIN_SIDE, _DEGREE = 16, 24, 16, 6
_SIGNATURE = np.dtype([("sides", "<i4", 2), ("grid", "<f4", (_GRID, _GRID)), ("middle", "<f2", (_MIDDLE, _MIDDLE))])
_JPEG_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_ORDERINGS, _WINDOW, _BATCH = 24, 6, 2048
_FLAT = 0.01
_PEAKS, _REGULAR = 32, 0.9
_MAX_VERSIONS = 9  # An original, and each of its eight turns saved as JPEG.


def signature(picture: Picture) -> bytes:
    """What `copy_groups` needs to know about a picture."""
    pixels = picture.pixels
    rows, columns = pixels.shape[:2]
    record = np.zeros((), _SIGNATURE)
    record["sides"] = sorted((rows, columns))
    if (side := min(rows, columns)) >= _MIN_SIDE:
        gain = 255 / (picture.white - picture.black)
        record["grid"] = _means(pixels, _shares(rows, rows, _GRID), _shares(columns, columns, _GRID)) * gain
        reach = min(side, max(_MIDDLE, min(2 * _MIDDLE, side // 2)))
        top, left = (rows - reach) // 2, (columns - reach) // 2
        middle = pixels[top : rows - top, left : columns - left]
        means = _means(middle, _shares(middle.shape[0], reach, _MIDDLE), _shares(middle.shape[1], reach, _MIDDLE))
        record["middle"] = _detail(means * gain, _DEGREE)
    return record.tobytes()


@lru_cache(maxsize=64)
def _shares(length: int, reach: int, cells: int) -> Floats:
    """Each pixel's weight in equal cells that cover the middle `reach` pixels. It is the same from either end."""
    edges, pixel = np.linspace((length - reach) / 2, (length + reach) / 2, cells + 1)[:, None], np.arange(length)
    overlap = np.minimum(edges[1:], pixel + 1) - np.maximum(edges[:-1], pixel)
    return np.asarray(overlap.clip(0) * cells / reach, np.float32)


def _means(pixels: Array, down: Floats, across: Floats) -> Floats:
    bands = np.zeros((len(down), pixels[0].size), np.float32)
    for start in range(0, len(pixels), 256):
        strip = pixels[start : start + 256]
        bands += down[:, start : start + 256] @ strip.astype(np.float32).reshape(len(strip), -1)
    grey = bands if pixels.ndim == 2 else bands.reshape(len(down), -1, 3) @ _JPEG_LUMA
    return grey @ across.T


@lru_cache
def _smoother(cells: int, degree: int) -> Floats:
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, cells), degree + 1))[0]
    return np.asarray(basis @ basis.T, np.float32)


def _detail(grids: Floats, degree: int) -> Floats:
    """Square grids less the polynomial that fits them, which takes up uneven lighting."""
    smooth = _smoother(grids.shape[-1], degree)
    return grids - smooth @ grids @ smooth


def _turns(grids: Array) -> list[Array]:
    """The eight turns and mirror images of a stack of grids."""
    return [np.rot90(side, quarters, (1, 2)) for side in (grids, grids.swapaxes(1, 2)) for quarters in range(4)]


def _size(grids: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(grids).mean(axis=(1, 2))))


def _correlation(a: Floats, b: Floats) -> Floats:
    return np.asarray((a * b).mean(axis=(1, 2)) / np.maximum(_size(a) * _size(b), _FLAT**2))


def _is_simple(records: Array) -> Bools:
    """Whether a picture is tiny, or a few frequencies hold nearly all of its detail."""
    taper = np.hanning(_MIDDLE + 2)[1:-1]
    power = np.abs(np.fft.fft2(records["middle"] * np.outer(taper, taper))).reshape(-1, _MIDDLE**2) ** 2
    regular = np.sort(power)[:, -_PEAKS:].sum(axis=1) > _REGULAR * power.sum(axis=1)
    return np.asarray(regular | (records["sides"][:, 0] < 2 * _MIDDLE))


def _compare(a: Array, b: Array) -> tuple[Bools, Bools]:
    """For pairs of signatures, whether some turn of the second is the first: nearly, and without any loss."""
    first, second = (side["grid"] - side["grid"].mean(axis=(1, 2), keepdims=True) for side in (a, b))
    sizes = np.maximum(_size(first), _FLAT), np.maximum(_size(second), _FLAT)
    # Another depth may bring another contrast, so both are compared at the higher one.
    contrast = np.maximum(*sizes)
    first, second = first * (contrast / sizes[0])[:, None, None], second * (contrast / sizes[1])[:, None, None]
    # JPEG's errors average out over a cell, so small cells get more room.
    tolerance = 2.0 + 20 * _GRID / a["sides"][:, 0]
    copies, exact = np.zeros((2, len(a)), bool)
    for grids, middles in zip(_turns(second), _turns(b["middle"]), strict=True):
        error = first - grids
        near = np.flatnonzero((np.abs(error).max(axis=(1, 2)) <= tolerance) & (_size(error) <= tolerance / 4))
        coarse = _correlation(_detail(first[near], _DEGREE), _detail(grids[near], _DEGREE))
        one, other = a["middle"][near].astype(np.float32), middles[near].astype(np.float32)
        fine, blank = _correlation(one, other), np.maximum(_size(one), _size(other)) < _FLAT
        # JPEG wipes out much of a faint texture, but then leaves the coarse grid nearly as it was.
        copies[near] |= np.where(blank, coarse > 0.999, (fine > 0.35) & (coarse + fine > 1.35))
        exact[near] |= np.where(blank, coarse, fine) > 0.99999
    return copies, exact


def _neighbours(records: Array, group: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Likely pairs: in each of several random orders that put like pictures together, the best of the next few."""
    # The sum of the eight turns is the same for every turn, and one triangle of one quarter holds all of it.
    rows, columns = np.triu_indices(_GRID // 2)
    points = np.sum([turn[:, rows, columns] for turn in _turns(_detail(records["grid"], 2))], axis=0)
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), _FLAT)
    centred, rng, count = points - points.mean(axis=0), np.random.default_rng(0), len(points)
    shape = np.unique(records["sides"], axis=0, return_inverse=True)[1].ravel()
    for _ in range(_ORDERINGS):
        key = (centred @ rng.standard_normal((points.shape[1], 48), np.float32) > 0) @ (1 << np.arange(48))
        order = np.lexsort((key, shape))
        ordered, groups, shapes = points[order], group[order], shape[order]
        likeness = np.zeros((_WINDOW, count))
        for step in range(1, min(_WINDOW + 1, count)):
            open_pair = (groups[step:] != groups[:-step]) & (shapes[step:] == shapes[:-step])
            likeness[step - 1, :-step] = np.einsum("ij,ij->i", ordered[step:], ordered[:-step]) * open_pair
        likely = np.flatnonzero(likeness.max(axis=0) > 0.7)
        yield order[likely], order[likely + likeness.argmax(axis=0)[likely] + 1]


def copy_groups(
    signatures: Mapping[str, bytes], known: Mapping[str, str], versions: Iterable[tuple[str, str]] = ()
) -> dict[str, str]:
    """For each source, the lowest among its copies. `known` gives the groups of earlier imports, which may merge.

    The pairs in `versions` count as copies whatever they look like.
    """
    sources = sorted(signatures)
    index = {source: i for i, source in enumerate(sources)}
    records = np.frombuffer(b"".join(signatures[source] for source in sources), _SIGNATURE)
    sets, tried, doubtful = Links(len(sources)), set[tuple[int, int]](), []
    for source, lowest in (*known.items(), *versions):
        sets.join(index[source], index[lowest])
    group = np.array(sets.lowest())
    fresh = np.array([source not in known for source in sources])
    for one, other in _neighbours(records, group) if fresh.any() else ():
        new = fresh[one] | fresh[other]
        untried = (
            set(zip(np.minimum(one, other)[new].tolist(), np.maximum(one, other)[new].tolist(), strict=True)) - tried
        )
        tried |= untried
        pairs = np.array(sorted(untried), int).reshape(-1, 2)
        for start in range(0, len(pairs), _BATCH):
            batch = pairs[start : start + _BATCH]
            alike, exact = _compare(records[batch[:, 0]], records[batch[:, 1]])
            sure = exact[alike] | ~_is_simple(records[batch[alike, 0]])
            for a, b in batch[alike][sure].tolist():
                sets.join(a, b)
            doubtful += batch[alike][~sure].tolist()
        group[:] = sets.lowest()
    for a, b in _uncrowded(group[np.array(doubtful, int)].tolist(), len(sources)):
        sets.join(a, b)
    return {source: sources[lowest] for source, lowest in zip(sources, sets.lowest(), strict=True)}


def _uncrowded(pairs: list[list[int]], count: int) -> list[list[int]]:
    """The pairs that do not link more pictures than one picture has versions."""
    crowds = Links(count)
    for a, b in pairs:
        crowds.join(a, b)
    crowd = crowds.lowest()
    sizes = Counter(crowd)
    return [pair for pair in pairs if sizes[crowd[pair[0]]] <= _MAX_VERSIONS]
