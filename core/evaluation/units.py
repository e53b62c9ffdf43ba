"""Which images must stay on one side of every split."""

from collections.abc import Sequence

import numpy as np

from ...store.records import ImageRecord
from ..arrays import Ints
from ..linking import Links


def find_units(images: Sequence[ImageRecord], y: Ints, regions: int) -> tuple[Ints, list[int]]:
    """A unit number for each image, and the classes whose only specimen had to be divided.

    A unit is a specimen together with every copy of its images. A class that is one specimen could never be both
    trained on and tested, so it is divided: by picture if it has several, else into `regions` bands of tiles.
    """
    units = _linked(images)
    divided = []
    for label in np.unique(y):
        members = np.flatnonzero(y == label)
        if not np.array_equal(members, np.flatnonzero(units == units[members[0]])):
            continue
        pieces = _pieces([images[i] for i in members.tolist()], regions)
        if pieces.max() > 0:
            units[members] = units.max() + 1 + pieces
            divided.append(int(label))
    # Numbered by first image, so that the specimens' names have no say in the splits.
    _, first, inverse = np.unique(units, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse], divided


def _linked(images: Sequence[ImageRecord]) -> Ints:
    links = Links(len(images))
    first: dict[tuple[str, str], int] = {}
    for i, image in enumerate(images):
        for kind, name in (("copies", image.copy_group), ("specimen", image.specimen)):
            if name is not None:
                links.join(i, first.setdefault((kind, name), i))
    return np.array(links.lowest())


def _pieces(images: Sequence[ImageRecord], regions: int) -> Ints:
    _, picture = np.unique([image.copy_group for image in images], return_inverse=True)
    if picture.max() > 0 or len({image.source for image in images}) > 1:
        return picture  # Bands of a turned copy would overlap the original's, so copies alone are never divided.
    top, left = np.array([(image.top, image.left) for image in images]).T
    order = np.lexsort((top, left) if left.max() >= top.max() else (left, top))
    return np.argsort(order) * min(regions, len(images)) // len(images)
