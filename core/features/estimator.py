"""The feature sets as a scikit-learn transformer."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed
from PIL.Image import Image
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..arrays import Array, Floats
from ..errors import InputError
from ..images.decode import decode
from ..images.grey import EIGHT_BITS, Scale, Span, check_scale, depth_of, fit_scale, plain_pixels
from ..images.picture import Picture
from ..setting import Setting, make_setting
from .extraction import check_size, describe, feature_names

Source = Array | Image | str | PathLike[str]
_Result = TypeVar("_Result")
_BATCHES = 256
# Pillow's modes whose numbers are not grey, red, green and blue.
_CODED_MODES = ("P", "PA", "CMYK", "YCbCr", "LAB", "HSV")


@dataclass(frozen=True, eq=False)
class _Image:
    name: str
    pixels: Array
    depth: str
    span: Span


class TextureFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """One row of float32 texture features for each image.

    Images come as a list, of any sizes, or as a stack. Each is a grey, RGB or RGBA array, a Pillow image or a path.
    `features` names a set, or several joined by `+`. `lags` and `segment` apply to "cumulants", `levels` to "sgld".

    Fitting learns only `scales_`: black and white for each pixel depth, by the rule of an import. `full_scale` sets
    white for depths above 8 bits. A later image beyond its depth's scale is refused; one of a depth that the fit did
    not see is scaled by its own values. `n_jobs` is the number of threads.

    >>> TextureFeatures("entropy").fit_transform([np.zeros((20, 30), np.uint8)]).tolist()
    [[0.0]]
    """

    def __init__(
        self,
        features: str = "paper34",
        *,
        lags: int = Setting().lags,
        segment: int = Setting().segment,
        levels: int = Setting().levels,
        full_scale: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.features = features
        self.lags = lags
        self.segment = segment
        self.levels = levels
        self.full_scale = full_scale
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[Source], y: object = None) -> Self:
        setting = self._setting()
        self._learn(self._each(lambda image: (image.depth, image.span), _numbered(X), setting))
        return self

    def transform(self, X: Iterable[Source]) -> Floats:
        check_is_fitted(self)
        setting = self._setting()
        return np.array(self._each(lambda image: self._describe(image, setting, self.scales_), _numbered(X), setting))

    def fit_transform(self, X: Iterable[Source], y: object = None) -> Floats:
        """The same as `fit` and then `transform`, but 8-bit images, whose scale is known, are read only once."""
        setting, sources = self._setting(), _numbered(X)

        def survey(image: _Image) -> tuple[str, Span, Floats | None]:
            return image.depth, image.span, self._describe(image, setting, {}) if image.depth == EIGHT_BITS else None

        found = self._each(survey, sources, setting)
        self._learn((depth, span) for depth, span, _ in found)
        deeper = [source for source, (_, _, row) in zip(sources, found, strict=True) if row is None]
        late = iter(self._each(lambda image: self._describe(image, setting, self.scales_), deeper, setting))
        return np.array([next(late) if row is None else row for _, _, row in found])

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array(feature_names(self._setting()), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _setting(self) -> Setting:
        white = self.full_scale
        if white is not None and not (isinstance(white, Real) and 0 < white < math.inf):
            raise InputError(f"full_scale must be a positive number or None, not {white!r}.")
        return make_setting(features=self.features, lags=self.lags, segment=self.segment, levels=self.levels)

    def _learn(self, seen: Iterable[tuple[str, Span]]) -> None:
        spans: dict[str, list[Span]] = {}
        for depth, span in seen:
            spans.setdefault(depth, []).append(span)
        self.scales_ = {depth: fit_scale(depth, Span.joined(spans[depth]), self.full_scale) for depth in spans}

    def _describe(self, image: _Image, setting: Setting, scales: dict[str, Scale]) -> Floats:
        scale = scales.get(image.depth) or fit_scale(image.depth, image.span, self.full_scale)
        with _blaming(image.name):
            check_scale(image.span, scale)
        return describe(Picture(image.pixels, *scale), setting, image.name)

    def _each(
        self, work: Callable[[_Image], _Result], sources: list[tuple[int, Source]], setting: Setting
    ) -> list[_Result]:
        """`work` on every image in order. A thread holds one decoded image at a time."""
        # Handing joblib one small image costs more than describing it.
        size = len(sources) // _BATCHES + 1

        def batch(start: int) -> list[_Result]:
            return [work(_open(index, source, setting)) for index, source in sources[start : start + size]]

        batches = Parallel(self.n_jobs, prefer="threads")(map(delayed(batch), range(0, len(sources), size)))
        return [result for results in batches for result in results]


def _numbered(images: Iterable[Source]) -> list[tuple[int, Source]]:
    single = isinstance(images, np.ndarray) and (images.ndim == 2 or (images.ndim == 3 and images.shape[2] in (3, 4)))
    if single or isinstance(images, str | PathLike) or not isinstance(images, Iterable):
        raise InputError("Give a list or stack of images. For one image, write [image].")
    if not (numbered := list(enumerate(images))):
        raise InputError("There are no images: give at least one.")
    return numbered


def _open(index: int, source: Source, setting: Setting) -> _Image:
    name = str(source) if isinstance(source, str | PathLike) else f"Image {index}"
    with _blaming(name):
        if isinstance(source, str | PathLike):
            page = next(decode(Path(source).read_bytes()))
            if page.count > 1:
                raise InputError(f"it is a stack of {page.count} pages, not one image")
            pixels, depth = page.pixels, page.depth
        else:
            if isinstance(source, Image) and source.mode in _CODED_MODES:
                source = source.convert("RGB")
            pixels = plain_pixels(np.asarray(source))
            depth = depth_of(pixels)
    check_size(setting.features, pixels.shape[0], pixels.shape[1], name)
    return _Image(name, pixels, depth, Span.of(pixels))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{name} cannot be used: {error}.") from None
