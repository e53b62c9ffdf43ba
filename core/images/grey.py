"""The grey rule: which pixel values mean black and white."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import InputError

EIGHT_BITS = "uint8"
_HUGE = 1e30
Scale = tuple[float, float]


@dataclass(frozen=True)
class Span:
    """The lowest and highest value in some pixels, and whether all of them are whole numbers."""

    low: float
    high: float
    whole: bool = True

    @classmethod
    def of(cls, pixels: Array) -> "Span":
        whole = pixels.dtype.kind != "f" or bool((pixels == np.rint(pixels)).all())
        return cls(float(pixels.min()), float(pixels.max()), whole)

    @classmethod
    def joined(cls, spans: Iterable["Span"]) -> "Span":
        every = list(spans)
        return cls(min(s.low for s in every), max(s.high for s in every), all(s.whole for s in every))


def plain_pixels(pixels: Array) -> Array:
    """The simplest array that shows the same picture, so that how it was saved leaves no trace.

    Alpha is dropped, equal channels become grey, and 8-bit data that was widened to 16 bits is narrowed again.
    """
    if pixels.dtype.kind not in "buif":
        raise InputError(f"its pixels are of type {pixels.dtype}, not real numbers")
    if not pixels.size or not (pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] <= 4)):
        raise InputError(f"its shape is {pixels.shape}, not (rows, columns) with up to 4 channels")
    pixels = without_idle_channels(pixels)
    if pixels.dtype.kind == "b":
        return np.where(pixels, np.uint8(255), np.uint8(0))
    pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    # Some programs mark missing data with the largest float, which would overflow on the way to grey levels.
    if pixels.dtype.kind == "f" and not -_HUGE < float(pixels.min()) <= float(pixels.max()) < _HUGE:
        raise InputError(f"some of its values are NaN, infinite or beyond {_HUGE:g}; fill them in")
    if pixels.dtype == np.uint16 and _widened(pixels):
        return (pixels >> 8).astype(np.uint8)
    return pixels


def without_idle_channels(pixels: Array) -> Array:
    """Grey or RGB pixels: no alpha, and one channel where red, green and blue are equal."""
    if pixels.ndim == 2:
        return pixels
    if pixels.shape[2] < 3:
        return pixels[..., 0]
    # One row settles most colour images.
    grey = all(np.array_equal(part[..., 0], part[..., c]) for part in (pixels[:1], pixels) for c in (1, 2))
    return pixels[..., 0] if grey else pixels[..., :3]


def _widened(pixels: Array) -> bool:
    """Whether 16-bit values are 8-bit ones times 257 or times 256."""
    parts = (pixels[:1], pixels)
    if all(not (part % 257).any() for part in parts):
        return True
    # A flat 2048 is more likely the middle of 12 bits than 8 times 256.
    return all(not (part & 255).any() for part in parts) and bool(pixels.min() != pixels.max())


def depth_of(pixels: Array, declared_bits: int | None = None) -> str:
    """The name under which images share a scale: `uint8`, `uint12` (declared so), `uint16`, `int32`, `float`..."""
    if pixels.dtype.kind == "f":
        return "float"
    if declared_bits and pixels.dtype == np.uint16:
        return f"uint{declared_bits}"
    return str(pixels.dtype.name)


def fit_scale(depth: str, span: Span, full_scale: float | None = None) -> Scale:
    """Black and white for images of one depth whose values lie in `span`. `full_scale` sets white above 8 bits."""
    if depth == EIGHT_BITS:
        return 0.0, 255.0
    black = -_power_of_two(-span.low) if span.low < 0 else 0.0
    if full_scale is not None:
        return black, full_scale
    if depth.startswith("uint") and (bits := int(depth[4:])) < 16:
        return 0.0, 2.0**bits - 1
    if depth == "float" and (span.high <= 1 or (span.high <= 16 and not span.whole)):
        if span.high <= 0:
            return black, 0.0 if black else 1.0
        return black, 1.0 if 1 / 256 < span.high <= 1 else _power_of_two(span.high)
    # Sensors have 8, 10, 12, 14 or 16 bits, so an odd count only means that the images are a little dark.
    bits = max(8, math.ceil(max(span.high, 0)).bit_length())
    return black, 2.0 ** (bits + bits % 2) - 1


def _power_of_two(value: float) -> float:
    return float(2.0 ** math.ceil(math.log2(max(value, 1 / _HUGE))))


def check_scale(span: Span, scale: Scale) -> None:
    """Refuse values that the scale would have to clip."""
    if span.low < scale[0] or span.high > scale[1]:
        raise InputError(
            f"its values run from {span.low:g} to {span.high:g}, beyond the grey scale of {scale[0]:g} to {scale[1]:g}"
        )


def own_scale(pixels: Array, depth: str) -> Scale:
    """The scale for one image that belongs to no dataset."""
    return (0.0, 255.0) if depth == EIGHT_BITS else fit_scale(depth, Span.of(pixels))
