"""The work on one file: decoding, hashing, and all else that needs its pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xxhash

from ...store.records import ImageRecord
from ..arrays import Array
from .copies import signature
from .cutting import cropped, cuts, window
from .decode import decode
from .grey import EIGHT_BITS, Span, fit_scale
from .picture import Picture
from .recipe import Recipe


@dataclass(frozen=True, slots=True)
class Source:
    """One cropped page. Its images have as yet no specimen, copies or extras."""

    hash: str
    depth: str
    span: Span
    signature: bytes
    images: tuple[ImageRecord, ...]


@dataclass(frozen=True, slots=True)
class Scan:
    """All that an import keeps of a file once its pixels are gone."""

    file: str
    original: str
    sources: tuple[Source, ...]


def pixel_hash(pixels: Array) -> str:
    """The identity of an image: its shape, number type and values."""
    digest = xxhash.xxh3_128(f"{pixels.shape}{pixels.dtype.str}".encode())
    for start in range(0, len(pixels), 256):
        digest.update(np.ascontiguousarray(pixels[start : start + 256]).data)
    return digest.hexdigest()


def scan_file(file: str, data: bytes, recipe: Recipe, show: Callable[[str, Picture], None]) -> Scan:
    """`show` gets each image's hash and picture, on its page's own scale: the dataset's is not settled yet."""
    original, sources = xxhash.xxh3_128_hexdigest(data), []
    for page in decode(data):
        pixels = cropped(page, recipe)
        span = Span(0, 255) if page.depth == EIGHT_BITS else Span.of(pixels)
        scale, source, images = fit_scale(page.depth, span), pixel_hash(pixels), []
        for cut in cuts(file, page, pixels, recipe.tile):
            part = window(pixels, cut)
            image_hash = pixel_hash(part) if recipe.tile else source
            show(image_hash, Picture(part, *scale))
            place = (page.index, cut.top, cut.left, cut.rows, cut.columns)
            images.append(
                ImageRecord(
                    image_hash, cut.name, original, *place, page.depth, part.ndim == 3, source, None, source, "{}"
                )
            )
        # The uncropped page, since the crop takes another part from a turned copy.
        whole = Picture(page.pixels, *(fit_scale(page.depth, Span.of(page.pixels)) if any(recipe.crop) else scale))
        sources.append(Source(source, page.depth, span, signature(whole), tuple(images)))
    return Scan(file, original, tuple(sources))
