"""The recommended features beside scikit-image's plain local binary patterns."""

from collections.abc import Iterator

import numpy as np
from skimage import data
from skimage.feature import local_binary_pattern

from texsom.core.features import multiscale
from texsom.core.images.picture import Picture

from .timing import HEADER, Row, best_time


def rows() -> Iterator[Row]:
    grey = np.ascontiguousarray(data.gravel()[:230, :340])
    colour = np.ascontiguousarray(data.coffee()[:230, :340])
    for kind, pixels, luminance in (("grey", grey, grey), ("colour", colour, Picture(colour).grey.astype(np.uint8))):
        yield Row(
            f"multiscale, 230x340 {kind}",
            "scikit-image's LBP at (8,1), (16,2), (24,3), on grey",
            best_time(lambda pixels=pixels: multiscale.compute(Picture(pixels))),
            best_time(lambda image=luminance: [local_binary_pattern(image, 8 * r, r) for r in (1, 2, 3)]),
            target=4,
        )


if __name__ == "__main__":
    print(HEADER, *rows(), sep="\n")
