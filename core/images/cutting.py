"""Applying a recipe: pages are cropped, cut into tiles and given their grey scale."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ...store.records import ImageRecord
from ..arrays import Array
from ..errors import InputError
from .decode import Page, decode
from .grey import Span, check_scale, own_scale, without_idle_channels
from .picture import Picture
from .recipe import Recipe

PART_MARK = "#"


@dataclass(frozen=True)
class Cut:
    """Where one image lies in its cropped page, and its name."""

    name: str
    top: int
    left: int
    rows: int
    columns: int


def cropped(page: Page, recipe: Recipe) -> Array:
    """The page without the recipe's margins."""
    if not any(recipe.crop):
        return page.pixels
    rows, columns = page.pixels.shape[:2]
    if recipe.top + recipe.bottom >= rows or recipe.left + recipe.right >= columns:
        raise InputError(f"it is {columns}x{rows} pixels, so the crop leaves nothing")
    # A coloured data bar is often all that made a micrograph RGB.
    return without_idle_channels(page.pixels[recipe.top : rows - recipe.bottom, recipe.left : columns - recipe.right])


def cuts(file: str, page: Page, pixels: Array, tile: int | None) -> list[Cut]:
    """The images that a cropped page gives, named like `a.png`, `a.tif#p2`, `a.png#r1c3` or `a.tif#p2r1c3`."""
    rows, columns = pixels.shape[:2]
    part = f"p{page.index + 1}" if page.count > 1 else ""
    if tile is None:
        return [Cut(f"{file}{PART_MARK}{part}" if part else file, 0, 0, rows, columns)]
    if min(rows, columns) < tile:
        raise InputError(f"it gives {columns}x{rows} pixels, less than one tile of {tile}x{tile}")
    return [
        Cut(f"{file}{PART_MARK}{part}r{row + 1}c{column + 1}", row * tile, column * tile, tile, tile)
        for row in range(rows // tile)
        for column in range(columns // tile)
    ]


def window(pixels: Array, place: Cut | ImageRecord) -> Array:
    """A view of one image's part of its cropped page."""
    return pixels[place.top : place.top + place.rows, place.left : place.left + place.columns]


def stored_pictures(data: bytes, images: Sequence[ImageRecord], recipe: Recipe) -> Iterator[Picture]:
    """A picture for each record, in their order. All must come from the original whose bytes are `data`."""
    runs = [(index, list(run)) for index, run in groupby(images, lambda image: image.page)]
    last_run = {index: position for position, (index, _) in enumerate(runs)}
    pages = decode(data, last_run)
    # Records in page order keep one page in memory; any other order keeps the pages that are still needed.
    held: dict[int, Array] = {}
    for position, (index, run) in enumerate(runs):
        while index not in held:
            page = next(pages)
            held[page.index] = cropped(page, recipe)
        for image in run:
            yield Picture(window(held[index], image), *recipe.scale(image.depth))
        if last_run[index] == position:
            del held[index]


def new_pictures(file: str, data: bytes, recipe: Recipe) -> Iterator[tuple[str, Picture]]:
    """The named pictures that importing this file would give. An InputError gives the reason, without the name."""
    for page in decode(data):
        pixels = cropped(page, recipe)
        if recipe.knows(page.depth):
            check_scale(Span.of(pixels), scale := recipe.scale(page.depth))
        else:
            scale = own_scale(pixels, page.depth)
        for cut in cuts(file, page, pixels, recipe.tile):
            yield cut.name, Picture(window(pixels, cut), *scale)
