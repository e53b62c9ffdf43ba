"""Computing a named feature set for one picture."""

import numpy as np

from ..arrays import Floats, Ints
from ..errors import InputError
from ..images.picture import Picture
from ..preprocessing.registry import PREPROCESSINGS
from ..setting import Setting
from .registry import FEATURE_SETS, parts


def factors_of(part: str, setting: Setting) -> dict[str, int]:
    """The factors of the setting that one feature set takes."""
    return {name: getattr(setting, name) for name in FEATURE_SETS[part].factors}


def check_size(features: str, rows: int, columns: int, file: str) -> None:
    """Refuse an image that is too small for one of the feature sets."""
    for part in parts(features):
        if min(rows, columns) < (side := FEATURE_SETS[part].min_side):
            raise InputError(f"{file} is {columns}x{rows} pixels, but {part} needs at least {side}x{side}.")


def distinct_values(picture: Picture, part: str, setting: Setting) -> Floats:
    """One feature set's values as they are cached."""
    return np.asarray(FEATURE_SETS[part].load().compute(picture, **factors_of(part, setting)), np.float32)


def columns_of(part: str, setting: Setting) -> Ints | slice:
    """The index that turns one set's cached values into its features.

    PCA and LDA get each repeated value once. The copies would tell them nothing, at many times the cost.
    """
    repeats = _repeats(part, setting)
    return slice(None) if repeats is None or PREPROCESSINGS[setting.preprocess].components else repeats


def _repeats(part: str, setting: Setting) -> Ints | None:
    module = FEATURE_SETS[part].load()
    return module.columns(**factors_of(part, setting)) if hasattr(module, "columns") else None


def describe(picture: Picture, setting: Setting, file: str = "The image") -> Floats:
    """The setting's feature vector for one picture, as float32."""
    check_size(setting.features, picture.pixels.shape[0], picture.pixels.shape[1], file)
    return np.concatenate(
        [distinct_values(picture, part, setting)[columns_of(part, setting)] for part in parts(setting.features)]
    )


def feature_names(setting: Setting) -> list[str]:
    """A name for each value that `describe` gives."""
    names: list[str] = []
    for part in parts(setting.features):
        own, repeats = FEATURE_SETS[part].load().names(**factors_of(part, setting)), _repeats(part, setting)
        if repeats is not None and isinstance(columns_of(part, setting), slice):
            own = [own[first] for first in np.unique(repeats, return_index=True)[1]]
        names += own
    return names
