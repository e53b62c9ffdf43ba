"""What the user can say about an import."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from ..errors import InputError
from .recipe import Recipe

LabelsFrom = Literal["auto", "folders", "names", "none"]
MIN_TILE = 16


@dataclass(frozen=True, kw_only=True)
class ImportOptions:
    """Each field is the command-line option of the same name."""

    labels: str | Path | None = None
    """The label sheet. Without one, a lone sheet among the images is used."""
    labels_from: LabelsFrom = "auto"
    label_pattern: str | None = None
    specimen_pattern: str | None = None
    include: str | None = None
    tile: int | None = None
    crop: tuple[int, int, int, int] = (0, 0, 0, 0)
    """The top, bottom, left and right margins, in pixels."""
    full_scale: float | None = None
    """The value that means white in images of more than 8 bits."""
    file_column: str | None = None
    label_column: str | None = None
    specimen_column: str | None = None
    """`none` takes no specimens from the sheet."""
    worksheet: str | None = None
    sheet_encoding: str | None = None
    keep_masks: bool = False

    def __post_init__(self) -> None:
        if self.labels_from not in get_args(LabelsFrom):
            raise InputError(f"--labels-from takes {', '.join(get_args(LabelsFrom))}, not {self.labels_from!r}.")
        if self.label_pattern and self.labels_from != "auto":
            raise InputError("Give --label-pattern or --labels-from, not both.")
        if self.tile is not None and self.tile < MIN_TILE:
            raise InputError(f"--tile must be at least {MIN_TILE} pixels, not {self.tile}.")
        if len(self.crop) != 4 or min(self.crop) < 0:
            raise InputError("--crop takes four margins of 0 or more pixels: top, bottom, left and right.")
        if self.full_scale is not None and not 0 < self.full_scale < math.inf:
            raise InputError(f"--full-scale must be above 0, not {self.full_scale:g}.")
        _check_pattern("--label-pattern", self.label_pattern)
        _check_pattern("--specimen-pattern", self.specimen_pattern)

    @property
    def sheet_may_label(self) -> bool:
        """Whether no option takes the labels from somewhere else."""
        return self.labels_from == "auto" and not self.label_pattern

    @property
    def recipe(self) -> Recipe:
        """The crop and the tiles, with no grey scales yet."""
        top, bottom, left, right = self.crop
        return Recipe(top=top, bottom=bottom, left=left, right=right, tile=self.tile)


def _check_pattern(option: str, pattern: str | None) -> None:
    try:
        if pattern and not re.compile(pattern).groups:
            raise InputError(f"{option} needs a group in round brackets around the value, as in '([a-z]+)_\\d+'.")
    except re.error as error:
        raise InputError(f"{option} is not a regular expression: {error}.") from None
