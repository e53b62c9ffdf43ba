"""An image as the features see it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels at their own depth, (rows, columns) or (rows, columns, 3), and the values that mean black and white."""

    pixels: Array
    black: float = 0.0
    white: float = 255.0

    @cached_property
    def levels(self) -> Floats:
        """The pixels as contiguous float32 on the scale 0..255."""
        levels = self.pixels.astype(np.float32, order="C")
        if (self.black, self.white) != (0, 255):
            levels -= self.black
            # Dividing keeps 16-bit multiples of 257 exact; multiplying by the reciprocal would not.
            levels /= (self.white - self.black) / 255
        return levels

    @cached_property
    def grey(self) -> Floats:
        """Luminance as contiguous float32 on the scale 0..255."""
        if self.pixels.ndim == 2:
            return self.levels
        from skimage.color import rgb2gray

        return np.ascontiguousarray(rgb2gray(self.levels))

    def turned(self, quarters: int) -> "Picture":
        """The picture after that many quarter turns anticlockwise."""
        return replace(self, pixels=np.rot90(self.pixels, quarters)) if quarters % 4 else self
