"""Segmentation masks that lie among their images. The name raises the suspicion, and the content decides."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..errors import InputError
from .decode import decode
from .find import FoundFile
from .paths import stem_of, suffix_of

_WORD = r"masks?|labels?|gt|ground[_\- ]?truths?|seg|segmentations?|annotations?"
_IN_NAME = re.compile(rf"[_\-. ]({_WORD})$|^({_WORD})[_\- ]")
_AS_FOLDER = re.compile(rf"(^|[/_\- ])({_WORD})/")
_SAMPLE = 6


def find_masks(files: Sequence[FoundFile], *, quick: bool = False) -> dict[str, str]:
    """The image that each mask belongs to. `quick` lets a few files speak for all that are named alike."""
    plain = cache(_is_plain)

    def is_mask(mask: FoundFile, image: FoundFile) -> bool:
        # Two plain files of one name are copies, unless one is called a mask.
        return plain(mask) and (bool(_mark(mask.file)) or not plain(image))

    masks = {}
    for pairs in _suspects(files).values():
        sample = pairs[:: max(1, len(pairs) // _SAMPLE)] if quick else pairs
        verdicts = {is_mask(*pair) for pair in sample}
        for mask, image in pairs:
            if verdicts == {True} or (True in verdicts and is_mask(mask, image)):
                masks[mask.file] = image.file
    return masks


def _mark(file: str) -> re.Match[str] | None:
    return _IN_NAME.search(stem_of(file).lower()) or _AS_FOLDER.search(file.lower())


def _suspects(files: Sequence[FoundFile]) -> dict[str, list[tuple[FoundFile, FoundFile]]]:
    """Pairs of a possible mask and its image, by the way in which the mask is named."""
    beside: dict[tuple[str, str], list[FoundFile]] = defaultdict(list)
    anywhere: dict[str, list[FoundFile]] = defaultdict(list)
    marked = []
    for found in files:
        path = found.file.lower()
        stem = stem_of(path)
        if mark := _mark(path):
            marked.append((mark[0], _IN_NAME.sub("", stem), found))
        else:
            beside[path.rpartition("/")[0], stem].append(found)
            anywhere[stem].append(found)
    suspects = defaultdict(list)
    for word, stem, found in marked:
        if stem in anywhere:
            folders = set(found.file.split("/")[:-1])
            image = max(anywhere[stem], key=lambda other: len(folders.intersection(other.file.split("/"))))
            suspects[word].append((found, image))
    for twins in beside.values():
        for found in twins if len(twins) > 1 else ():
            image = max((other for other in twins if other is not found), key=lambda other: other.size)
            suspects[suffix_of(found.file)].append((found, image))
    return suspects


def _is_plain(found: FoundFile) -> bool:
    """Whether the picture is areas of a few values, with some allowance for soft edges."""
    try:
        pixels = next(decode(found.read())).pixels
    except InputError:
        return False
    step = max(1, max(pixels.shape[:2]) // 256)
    values = pixels[::step, ::step] if pixels.ndim == 2 else pixels[::step, ::step].sum(axis=2)
    counts = np.sort(np.unique(values, return_counts=True)[1])
    in_areas = np.count_nonzero(values[:, 1:] == values[:, :-1]) >= 0.9 * values.size
    return bool(in_areas or counts[-4:].sum() >= 0.9 * values.size)
