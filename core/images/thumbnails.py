"""Small JPEGs for the screen."""

from dataclasses import replace

import imagecodecs
import numpy as np
from PIL import Image

from ..arrays import Array
from .picture import Picture


def screen_image(picture: Picture, side: int) -> Image.Image:
    """The picture in 8 bits, shrunk until neither side exceeds `side`."""
    return Image.fromarray(_shrunk(picture, side))


def _shrunk(picture: Picture, side: int) -> Array:
    # Skipping pixels bounds the memory; the four or more that remain across each output pixel are averaged.
    step = max(1, max(picture.pixels.shape[:2]) // (4 * side))
    pixels = picture.pixels[::step, ::step]
    if pixels.dtype != np.uint8 or (picture.black, picture.white) != (0, 255):
        pixels = (replace(picture, pixels=pixels).levels + 0.5).clip(0, 255).astype(np.uint8)
    if max(pixels.shape[:2]) <= side:
        return pixels
    image = Image.fromarray(pixels)
    image.thumbnail((side, side), Image.Resampling.HAMMING)
    return np.asarray(image)


def as_jpeg(image: Image.Image | Array) -> bytes:
    """An 8-bit image as the bytes of a JPEG file."""
    return bytes(imagecodecs.jpeg8_encode(np.ascontiguousarray(image), level=85))


def thumbnail(picture: Picture, side: int = 160) -> bytes:
    """A JPEG of the picture with neither side above `side`. It is never enlarged."""
    return as_jpeg(_shrunk(picture, side))
