"""The features of many images, from which any setting's rows are drawn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from operator import iadd
from time import thread_time
from typing import NamedTuple

import numpy as np

from ..store.records import ImageRecord
from .arrays import Floats, Ints
from .features.extraction import columns_of, distinct_values, factors_of
from .features.registry import FEATURE_SETS, parts
from .images.cutting import stored_pictures
from .images.picture import Picture
from .images.recipe import Recipe
from .pipeline import Examples, averages_turns
from .setting import Setting, make_setting

ALL_TURNS = (0, 1, 2, 3)


class Column(NamedTuple):
    """One feature set, with its factors, at one quarter turn."""

    part: str
    factors: tuple[tuple[str, int], ...]
    turn: int

    @property
    def setting(self) -> Setting:
        return make_setting(features=self.part, **dict(self.factors))

    @property
    def folder(self) -> str:
        factors = "".join(f"-{name}{value}" for name, value in self.factors)
        return f"{self.part}-v{FEATURE_SETS[self.part].version}{factors}-turn{self.turn}"


@lru_cache(maxsize=4096)
def columns(setting: Setting, turn: int = 0) -> tuple[Column, ...]:
    return tuple(Column(part, tuple(factors_of(part, setting).items()), turn) for part in parts(setting.features))


def needed_columns(settings: Iterable[Setting], turns: Iterable[int] = (0,)) -> list[Column]:
    """What must be computed to train these settings and to use them on images at these turns."""
    turns = tuple(turns)
    wanted = ((setting, turn) for setting in settings for turn in (ALL_TURNS if averages_turns(setting) else turns))
    return sorted({column for setting, turn in wanted for column in columns(setting, turn)})


@dataclass(frozen=True, eq=False)
class FeatureTable:
    values: dict[Column, Floats]
    """(images, distinct values), float32."""
    seconds: dict[Column, float]
    """The mean time for one image."""

    def rows(self, setting: Setting, images: Ints, turns: Iterable[int] = (0,), *, mean: bool = False) -> Floats:
        """A row for each image at each turn, or with `mean` one row for each image, averaged over the turns."""
        blocks = []
        for same_part in zip(*(columns(setting, int(turn)) for turn in turns), strict=True):
            turned = (self.values[column][images] for column in same_part)
            block = reduce(iadd, turned) / np.float32(len(same_part)) if mean else _joined(list(turned), axis=0)
            index = columns_of(same_part[0].part, setting)
            blocks.append(block if isinstance(index, slice) else block.take(index, axis=1))
        return _joined(blocks, axis=1)

    def examples(
        self, settings: Sequence[Setting], images: Ints, y: Ints, units: Ints, turns: Sequence[int] = (0,)
    ) -> Examples:
        """Training rows for settings that share features. `y` and `units` cover the whole table."""
        each = np.tile(images, len(turns))
        averaged = self.rows(settings[0], each, ALL_TURNS, mean=True) if any(map(averages_turns, settings)) else None
        return Examples(self.rows(settings[0], images, turns), y[each], units[each], int(y.max()) + 1, averaged)

    def image_seconds(self, setting: Setting) -> float:
        return sum(self.seconds[column] for column in columns(setting))


def _joined(blocks: list[Floats], axis: int) -> Floats:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=axis)


class Original(NamedTuple):
    """A file's bytes and the images in it, with their places in the table. Workers need no disk."""

    data: bytes
    images: list[ImageRecord]
    places: list[int]


def compute_columns(
    originals: Sequence[Original], wanted: Sequence[Column], recipe: Recipe
) -> tuple[list[int], dict[Column, tuple[Floats, Floats]]]:
    """A worker's task: the places of the images, and for each column their values and times."""
    settings = {column: _warmed_up(column) for column in wanted}
    values: dict[Column, list[Floats]] = {column: [] for column in wanted}
    seconds: dict[Column, list[float]] = {column: [] for column in wanted}
    for original in originals:
        for picture in stored_pictures(original.data, original.images, recipe):
            for column in wanted:
                start = thread_time()
                values[column].append(distinct_values(picture.turned(column.turn), column.part, settings[column]))
                seconds[column].append(thread_time() - start)
    places = [place for original in originals for place in original.places]
    return places, {column: (np.array(values[column]), np.array(seconds[column])) for column in wanted}


@cache
def _warmed_up(column: Column) -> Setting:
    """The column's setting, after a first call, so that compiling is not counted as the cost of an image."""
    setting = column.setting
    side = max(FEATURE_SETS[column.part].min_side, 32)
    distinct_values(Picture(np.random.default_rng(0).integers(256, size=(side, side))), column.part, setting)
    return setting
