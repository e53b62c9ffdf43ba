"""Made-up tasks for what NEU, KTH-TIPS and UHCS lack: free rotation, colour, many small classes and small defects.

Each function yields (pixels, class).
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage
from skimage import data, draw

from texsom.core.arrays import Array, Floats, Ints

Labelled = Iterator[tuple[Array, int]]
_DEFECTS = {"none": 300, "pit": 60, "crack": 45, "scratch": 30, "stain": 40, "rough patch": 16}


def turned(images: Sequence[Array], y: Ints, rng: np.random.Generator) -> Labelled:
    """12 crops a class, each of another image, at any angle and of mixed sizes and magnifications."""
    for label in np.unique(y):
        for index in rng.choice(np.flatnonzero(y == label), 12, replace=False):
            shape, angle = rng.integers(100, 150, 2), rng.uniform(0, 2 * np.pi)
            turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) / rng.uniform(0.85, 1.3)
            offset = np.array(images[index].shape) / 2 - turn @ shape / 2
            yield ndimage.affine_transform(images[index], turn, offset, tuple(shape), mode="reflect"), label


def colour_tiles() -> Labelled:
    """Each 120x160 region of five photographs is a class of twelve 40x40 tiles."""
    photographs = [data.astronaut(), data.chelsea(), data.coffee(), data.immunohistochemistry(), data.rocket()]
    regions = [region for photograph in photographs for region in _cut(photograph, 120, 160)]
    return ((tile, label) for label, region in enumerate(regions) for tile in _cut(region, 40, 40))


def _cut(image: Array, rows: int, columns: int) -> Iterator[Array]:
    for down, across in np.ndindex(image.shape[0] // rows, image.shape[1] // columns):
        yield image[down * rows : (down + 1) * rows, across * columns : (across + 1) * columns]


def defects(backgrounds: Sequence[Array], rng: np.random.Generator) -> Labelled:
    """One small planted defect, or none, on a background of any material. The classes have 300 to 16 images."""
    whole = [image for image in backgrounds if min(image.shape) >= 200]
    for label, (kind, count) in enumerate(_DEFECTS.items()):
        for index in rng.choice(len(whole), count):
            crop = whole[index][: rng.integers(130, 200), : rng.integers(130, 200)]
            ground = (crop - crop.mean()) * rng.uniform(0.3, 0.6) + rng.uniform(70, 150)
            marked = ground * (1 + rng.uniform(0.3, 0.6) * _mark(kind, crop.shape, rng))
            yield marked.round().clip(0, 255).astype(np.uint8), label


def _mark(kind: str, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    mark, centre = np.zeros(shape), rng.integers(20, np.array(shape) - 20)
    if kind == "pit":
        mark[draw.disk(centre, rng.uniform(2, 5))] = -1
    elif kind in ("crack", "scratch"):
        headings = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.5 * (kind == "crack"), 8).repeat(rng.integers(4, 9))
        path = centre + np.cumsum(np.column_stack([np.sin(headings), np.cos(headings)]), axis=0)
        mark[tuple(path.round().astype(int).clip(0, np.array(shape) - 1).T)] = -1.3 if kind == "crack" else 1.3
    elif kind == "stain":
        mark[draw.ellipse(*centre, *rng.uniform(8, 19, 2))] = -0.7
    elif kind == "rough patch":
        patch = draw.disk(centre, rng.uniform(10, 18))
        mark[patch] = rng.normal(0, 0.7, len(patch[0]))
    return ndimage.gaussian_filter(mark, 3 if kind == "stain" else 0.6)
