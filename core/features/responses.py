"""24 maps of local structure that do not depend on its direction, summarised over an image.

The image is taken as it is (fine), blurred by (1, 4, 6, 4, 1) / 16 along both axes (medium), and blurred again with
those taps two pixels apart (coarse). From central differences x, y, xx, yy and xy of each:

    slope = |(x, y)|        dark = max(xx + yy, 0)        bright = max(-xx - yy, 0)        ridge = |(xx - yy, 2 xy)|

A pooled map is blurred as the coarse image is. `MAPS` gives the rest.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from ..arrays import Floats
from ..kernels.compiling import compiled
from ..kernels.lanes import LANES, filled, greater, load, magnitude, multiply_add, root, store
from .tally import CHUNK, FLOOR, STRIDE, Summary, add_chunk, bank, start_tally
from .tiles import aligned, tile_size, tiles

MAPS = (
    "grey",  # The medium image less the mean grey level.
    *(f"{scale} {kind}" for scale in ("fine", "medium", "coarse") for kind in ("slope", "dark", "bright", "ridge")),
    "dark spot",  # Medium: max(dark - ridge, 0), positive where the image curves the same way in all directions.
    "bright spot",
    "fine energy",  # The root of the pooled x^2 + y^2.
    "fine alignment",  # The root of |(pooled x^2 - y^2, pooled 2 x y)|, large where slopes are parallel.
    "medium energy",
    "medium alignment",
    "pooled fine ridge",
    "ridge agreement",  # The signed root of the dot product of the medium and coarse (xx - yy, 2 xy).
    "edge bending",  # Medium: the second derivative along the slope less that across it.
    "root fine ridge",
    "root medium slope",
)

_MARGIN = 9  # 2 for the medium blur, 1 for a difference and 6 for pooling.
_PLANE = tile_size(_MARGIN)
_FINE, _MEDIUM, _COARSE, _SPARE = (k * _PLANE for k in range(4))
_TENSORS, _RIDGE = 4 * _PLANE, 10 * _PLANE  # Three planes for each of the fine and medium tensors, then one more.


def summarise(image: Floats, mean: float) -> Summary:
    """The statistics of `MAPS` for a contiguous float32 image with that mean. Its edges are mirrored."""
    planes = aligned(11, _PLANE)
    chunk, totals = start_tally(len(MAPS))
    sums = np.zeros(totals.shape[:2])
    for tile in tiles(image, _MARGIN):
        _prepare(tile.pixels, np.float32(mean), tile.rows, tile.pitch, planes)
        _gather(planes, tile.rows, tile.columns, tile.pitch, chunk, totals)
        bank(totals, sums)
    return Summary.of(sums, image.size)


@compiled
def smooth(planes: Floats, source: int, target: int, step: int, start: int, end: int) -> None:
    for at in range(start, end, LANES):
        middle = source + at
        outer = load(planes, middle - 2 * step, LANES) + load(planes, middle + 2 * step, LANES)
        inner = load(planes, middle - step, LANES) + load(planes, middle + step, LANES)
        total = multiply_add(load(planes, middle, LANES), 6, multiply_add(inner, 4, outer))
        store(planes, target + at, total * (1 / 16))


@register_jitable(forceinline=True)
def differences(planes: Floats, at: int, pitch: int) -> Any:
    """x, y, xx + yy, xx - yy and 2 xy."""
    left, right = load(planes, at - 1, LANES), load(planes, at + 1, LANES)
    up, down = load(planes, at - pitch, LANES), load(planes, at + pitch, LANES)
    falling = load(planes, at - pitch - 1, LANES) + load(planes, at + pitch + 1, LANES)
    rising = load(planes, at - pitch + 1, LANES) + load(planes, at + pitch - 1, LANES)
    across, along = left + right, up + down
    laplacian = multiply_add(load(planes, at, LANES), -4, across + along)
    return (right - left) * 0.5, (down - up) * 0.5, laplacian, across - along, (falling - rising) * 0.5


@register_jitable(forceinline=True)
def length(a: Any, b: Any) -> Any:
    return root(multiply_add(a, a, b * b))


@compiled
def _prepare(pixels: Floats, mean: np.float32, rows: int, pitch: int, planes: Floats) -> None:
    """Fill the planes. Each step runs along the flat tile; what wraps around a row's end stays in the margin."""
    size = (rows + 2 * _MARGIN) * pitch
    for at in range(0, size, LANES):
        store(planes, _FINE + at, load(pixels, at, LANES) - mean)
    for source, target, gap, skipped in ((_FINE, _MEDIUM, 1, 2), (_MEDIUM, _COARSE, 2, _MARGIN - 1)):
        smooth(planes, source, _SPARE, gap * pitch, skipped * pitch, size - skipped * pitch)
        smooth(planes, _SPARE, target, gap, skipped * pitch, size - skipped * pitch)
    for scale in range(2):
        tensor = _TENSORS + 3 * scale * _PLANE
        for at in range(3 * pitch, size - 3 * pitch, LANES):
            x, y, _, plus, cross = differences(planes, scale * _PLANE + at, pitch)
            store(planes, tensor + at, x * x + y * y)
            store(planes, tensor + _PLANE + at, x * x - y * y)
            store(planes, tensor + 2 * _PLANE + at, x * y * 2)
            if scale == 0:
                store(planes, _RIDGE + at, length(plus, cross))
    for plane in range(_TENSORS, _RIDGE + 1, _PLANE):
        for gap, skipped in ((1, _MARGIN - 4), (2, _MARGIN)):
            smooth(planes, plane, _SPARE, gap * pitch, skipped * pitch, size - skipped * pitch)
            smooth(planes, _SPARE, plane, gap, skipped * pitch, size - skipped * pitch)


@register_jitable(forceinline=True)
def _basic_maps(derivatives: Any) -> Any:
    x, y, laplacian, plus, cross = derivatives
    dark = greater(laplacian, filled(np.float32(0), LANES))
    return length(x, y), dark, dark - laplacian, length(plus, cross)


@register_jitable(forceinline=True)
def _tensor_maps(planes: Floats, at: int) -> Any:
    parallel = length(load(planes, at + _PLANE, LANES), load(planes, at + 2 * _PLANE, LANES))
    return root(load(planes, at, LANES)), root(parallel)


@compiled
def _gather(planes: Floats, rows: int, columns: int, pitch: int, chunk: Floats, totals: Floats) -> None:
    zero = filled(np.float32(0), LANES)
    count = 0
    for row in range(_MARGIN, _MARGIN + rows):
        for column in range(0, columns, LANES):
            at = row * pitch + _MARGIN + column
            middle, wide = differences(planes, _MEDIUM + at, pitch), differences(planes, _COARSE + at, pitch)
            fine, medium = _basic_maps(differences(planes, _FINE + at, pitch)), _basic_maps(middle)
            x, y, _, plus, cross = middle
            slope, dark, bright, ridge = medium
            agreement = plus * wide[3] + cross * wide[4]
            maps = (
                load(planes, _MEDIUM + at, LANES),
                *fine,
                *medium,
                *_basic_maps(wide),
                greater(dark - ridge, zero),
                greater(bright - ridge, zero),
                *_tensor_maps(planes, _TENSORS + at),
                *_tensor_maps(planes, _TENSORS + 3 * _PLANE + at),
                load(planes, _RIDGE + at, LANES),
                agreement / root(magnitude(agreement) + FLOOR**2),
                ((x * x - y * y) * plus + x * y * cross * 2) / (slope * slope + FLOOR),
                root(fine[3]),
                root(slope),
            )
            for k in range(len(maps)):
                store(chunk, k * STRIDE + count, maps[k])
            # Lanes past the row's end are overwritten by the next vector.
            count += min(LANES, columns - column)
            if count >= CHUNK:
                add_chunk(chunk, count, totals)
                count = 0
    add_chunk(chunk, count, totals)
