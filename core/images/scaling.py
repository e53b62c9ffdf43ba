"""Settling a dataset's recipe at each import."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from ..errors import InputError
from .find import Skipped
from .grey import EIGHT_BITS, Span, check_scale, fit_scale
from .recipe import Recipe
from .scanning import Scan


def check_same_cut(name: str, stored: Recipe, asked: Recipe) -> None:
    """Refuse to mix crops or tile sizes in one dataset."""
    if (stored.crop, stored.tile) != (asked.crop, asked.tile):
        raise InputError(
            f"The dataset {name!r} was made with {_in_words(stored)}, but this import has {_in_words(asked)}. "
            "Use the same --crop and --tile, or another name."
        )


def _in_words(recipe: Recipe) -> str:
    margins = [
        f"{side} {size}" for side, size in zip(("top", "bottom", "left", "right"), recipe.crop, strict=True) if size
    ]
    crop = f"a crop of {', '.join(margins)}" if margins else "no crop"
    return f"{crop} and {f'tiles of {recipe.tile}' if recipe.tile else 'no tiles'}"


def settle_scales(recipe: Recipe, scans: Sequence[Scan], full_scale: float | None) -> tuple[Recipe, list[str]]:
    """The recipe with a scale for every depth among the scans, and a note on each that is new or changed."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for source in (source for scan in scans for source in scan.sources if source.depth != EIGHT_BITS):
        spans[source.depth].append(source.span)
    notes = ["--full-scale is not used: all images have 8 bits."] if full_scale and not spans else []
    for depth, seen in sorted(spans.items()):
        black, white = fit_scale(depth, Span.joined(seen), full_scale)
        if recipe.knows(depth):
            old_black, old_white = recipe.scale(depth)
            if full_scale is None or (black >= old_black and white == old_white):
                continue
            if white < old_white:
                raise InputError(
                    f"The dataset's full scale for {depth} images is {old_white:g}, and --full-scale can only "
                    "raise it. Import under another name to lower it."
                )
            black = min(black, old_black)
        recipe = recipe.with_scale(depth, (black, white))
        notes.append(f"In {depth} images, {black:g} is black and {white:g} is white.")
        if (typical := median(span.high - span.low for span in seen)) < (white - black) / 32:
            notes.append(
                f"A typical {depth} image spans only {typical:g} of that. To give it more contrast, import under "
                "another name with a lower --full-scale, and --crop any bright data bar."
            )
    return recipe, notes


def within_scale(recipe: Recipe, scans: Sequence[Scan]) -> tuple[list[Scan], list[Skipped]]:
    """The files that fit the recipe's scales, and those that would be clipped."""
    kept, refused = [], []
    for scan in scans:
        try:
            for source in scan.sources:
                check_scale(source.span, recipe.scale(source.depth))
            kept.append(scan)
        except InputError as error:
            white = max(fit_scale(source.depth, source.span)[1], recipe.scale(source.depth)[1])
            refused.append(Skipped(scan.file, f"{error}; --full-scale {white:.10g} widens the scale"))
    return kept, refused
