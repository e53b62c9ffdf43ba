"""Small images and folders of them, for the tests of importing."""

import io

import numpy as np
import tifffile
from PIL import Image
from scipy import ndimage

from texsom.core.images.cutting import new_pictures
from texsom.core.images.grey import depth_of, own_scale, plain_pixels
from texsom.core.images.picture import Picture
from texsom.core.images.recipe import Recipe


def read_picture(path):
    ((_, picture),) = new_pictures(path.name, path.read_bytes(), Recipe())
    return picture


def array_picture(array):
    pixels = plain_pixels(array)
    return Picture(pixels, *own_scale(pixels, depth_of(pixels)))


def texture(seed, rows=40, columns=56):
    """An 8-bit grey picture with detail at several scales."""
    noise = np.random.default_rng(seed).standard_normal((2, rows, columns))
    field = ndimage.gaussian_filter(noise[0], 3) * 4 + ndimage.gaussian_filter(noise[1], 1)
    return (128 + 35 * field / field.std()).clip(0, 255).astype(np.uint8)


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(buffer, kind, **options)
    return buffer.getvalue()


def tiff(pixels, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def write_tree(folder, files):
    """Write a mapping of paths to bytes, text, arrays or seeds. Plain paths each get a picture of their own."""
    for file, content in (files if isinstance(files, dict) else {f: i for i, f in enumerate(files)}).items():
        if isinstance(content, int):
            content = texture(content)
        if isinstance(content, np.ndarray):
            content = encoded(content)
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
