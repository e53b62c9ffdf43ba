"""An image at halving sizes, with the work that the families of `multiscale` share."""

from functools import cached_property

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from ..kernels.compiling import compiled
from .responses import summarise
from .tally import Summary

LEVELS = 5


class Pyramid:
    """Level 0 is the picture; each further level is half as wide and tall, rounded up."""

    def __init__(self, picture: Picture) -> None:
        pixels = picture.pixels
        self.has_colour = pixels.ndim == 3 and any((pixels[..., 0] != pixels[..., k]).any() for k in (1, 2))
        # Luminance of three equal channels differs from them by rounding, which would break ties between pixels.
        stored_as_rgb = pixels.ndim == 3 and not self.has_colour
        self.picture = Picture(pixels[..., 0], picture.black, picture.white) if stored_as_rgb else picture

    @cached_property
    def levels(self) -> list[Floats]:
        levels = [self.picture.grey]
        while len(levels) < LEVELS:
            levels.append(halve(levels[-1]))
        return levels

    @cached_property
    def means(self) -> list[float]:
        return [float(level.mean(dtype=np.float64)) for level in self.levels]

    @cached_property
    def responses(self) -> list[Summary]:
        return [summarise(level, mean) for level, mean in zip(self.levels, self.means, strict=True)]


def halve(image: Floats) -> Floats:
    """Blur by (1, 3, 3, 1) / 8 along both axes and keep every second pixel. Edges are repeated."""
    height, width = image.shape
    half = np.empty(((height + 1) // 2, (width + 1) // 2), np.float32)
    _halve(image, np.empty(width + 3, np.float32), half)
    return half


@compiled
def _halve(image: Floats, line: Floats, half: Floats) -> None:
    height, width = image.shape
    near, far = np.float32(3 / 8), np.float32(1 / 8)
    for y in range(len(half)):
        a, b, c, d = max(2 * y - 1, 0), 2 * y, min(2 * y + 1, height - 1), min(2 * y + 2, height - 1)
        for x in range(width):
            line[x + 1] = near * (image[b, x] + image[c, x]) + far * (image[a, x] + image[d, x])
        line[0] = line[1]
        line[width + 1] = line[width + 2] = line[width]
        for x in range(half.shape[1]):
            half[y, x] = near * (line[2 * x + 1] + line[2 * x + 2]) + far * (line[2 * x] + line[2 * x + 3])
