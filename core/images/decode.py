"""From the bytes of a file to pixels at their own depth. The content decides the format, never the name."""

import io
import logging
import re
import struct
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import partial

import imagecodecs
import numpy as np
import tifffile
from PIL import Image, ImageFile, UnidentifiedImageError

from ..arrays import Array
from ..errors import InputError
from ..limits import MAX_PAGES, MAX_PIXELS
from .grey import depth_of, plain_pixels

FORMATS = "PNG, JPEG, TIFF, BMP, GIF, WebP or PNM"
SIGNATURE_BYTES = 16
_TIFF = rb"II[*+]\x00|MM\x00[*+]"
_SIGNATURE = re.compile(_TIFF + rb"|\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM.{12}..|P[1-6f]\s+[#\d]", re.DOTALL)
_ORIENTATION_TAG = 274

# Pillow's own limit is below a large micrograph.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

# Their remarks on harmless quirks would otherwise go to standard error.
for _library in ("imagecodecs", "tifffile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

# Reads one page: its pixels, and the bits per sample where the file declares them.
_Reader = Callable[[], tuple[Array, int | None]]


@dataclass(frozen=True, eq=False)
class Page:
    """One upright image of a file: number `index`, from 0, of `count`."""

    pixels: Array
    depth: str
    index: int
    count: int


def looks_like_image(head: bytes) -> bool:
    """Whether a file's first SIGNATURE_BYTES bytes are those of a format that can be read."""
    return _SIGNATURE.match(head) is not None


def check_signature(head: bytes) -> None:
    """Refuse a file whose first bytes are not an image's."""
    if not looks_like_image(head):
        raise InputError(f"it is not a {FORMATS} image" if head else "it is empty")


def decode(data: bytes, wanted: Container[int] | None = None) -> Iterator[Page]:
    """The pages of a file, one at a time. An InputError gives the reason, without the file's name."""
    check_signature(data[:SIGNATURE_BYTES])
    try:
        readers = _readers(data)
        for index, read in enumerate(readers):
            if wanted is None or index in wanted:
                pixels, bits = read()
                pixels = plain_pixels(pixels)
                yield Page(pixels, depth_of(pixels, bits), index, len(readers))
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"it has more pixels than the limit of {MAX_PIXELS:,}") from None
    except UnidentifiedImageError:
        raise InputError("its header is damaged or of a kind that cannot be read") from None
    except MemoryError:
        raise InputError("there is not enough memory to decode it") from None
    except Exception as error:  # Decoders raise nearly every type on a damaged file.
        raise InputError(f"it is damaged or of a kind that cannot be read ({error})") from None


def _check_size(columns: int, rows: int) -> None:
    if rows * columns > MAX_PIXELS:
        raise InputError(f"it is {columns}x{rows} pixels, more than the limit of {MAX_PIXELS:,}")


def _check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"it has more pages than the limit of {MAX_PAGES:,}")


def _upright(pixels: Array, orientation: object) -> Array:
    """Apply an EXIF or TIFF orientation, 1 to 8."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    return pixels[::-1] if orientation in (3, 4, 7, 8) else pixels


def _readers(data: bytes) -> list[_Reader]:
    if re.match(_TIFF, data):
        return _tiff_readers(data)
    # A PNG with no EXIF and no animation needs nothing from Pillow, which is slower.
    if data[12:16] == b"IHDR" and b"eXIf" not in data and b"acTL" not in data:
        _check_size(*struct.unpack_from(">II", data, 16))
        return [lambda: (imagecodecs.png_decode(data), None)]
    # Pillow knows only the usual layouts of 32-bit colour masks.
    if data[:2] == b"BM" and data[14] == 40 and data[28:34] == struct.pack("<HI", 32, 3):
        _check_size(*map(abs, struct.unpack_from("<ii", data, 18)))
        return [lambda: (imagecodecs.bmp_decode(data), None)]
    return _pillow_readers(data)


def _pillow_readers(data: bytes) -> list[_Reader]:
    image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "BMP", "GIF", "WEBP", "PPM"))
    _check_size(*image.size)
    if image.format == "PNG" and data[24] == 16 and image.mode != "I;16":
        # Pillow would keep only 8 of the 16 bits.
        return [lambda: (_upright(imagecodecs.png_decode(data), image.getexif().get(_ORIENTATION_TAG)), None)]
    if image.format == "PPM" and isinstance(args := image.tile[0].args, tuple) and args[-1] > 255:
        return [partial(_deep_pnm, image, data, args[-1])]
    # The further frames of a camera's JPEG are previews and depth maps.
    count = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    _check_pages(count)
    return [partial(_pillow_page, image, index) for index in range(count)]


def _pillow_page(image: Image.Image, index: int) -> tuple[Array, None]:
    image.seek(index)
    _check_size(*image.size)
    if image.format == "PPM" and image.mode == "I":
        pixels = np.asarray(image).astype(np.uint16)
    elif image.mode in ("1", "L", "LA", "RGB", "RGBA", "I;16", "F"):
        pixels = np.asarray(image)
    else:
        pixels = np.asarray(image.convert("RGBA" if image.mode in ("P", "PA") else "RGB"))
    # Pillow turns a TIFF as it loads it, and then drops the tag.
    return _upright(pixels, image.getexif().get(_ORIENTATION_TAG)), None


def _deep_pnm(image: ImageFile.ImageFile, data: bytes, maximum: int) -> tuple[Array, int]:
    """Pillow rescales these and narrows their colour, but reads the same samples exactly under a 16-bit grey header."""
    (columns, rows), channels = image.size, len(image.getbands())
    kind = "P2" if data[:2] in (b"P2", b"P3") else "P5"
    header = f"{kind} {columns * channels} {rows} 65535\n".encode()
    samples = Image.open(io.BytesIO(header + data[image.tile[0].offset :]), formats=("PPM",))
    return np.asarray(samples).astype(np.uint16).reshape(rows, columns, channels), maximum.bit_length()


def _tiff_readers(data: bytes) -> list[_Reader]:
    tiff = tifffile.TiffFile(io.BytesIO(data))
    _check_pages(len(tiff.pages))
    # tifffile only logs a broken chain of pages, and goes on with those before the break.
    link = memoryview(data)[tiff.pages.next_page_offset :][: tiff.tiff.offsetsize]
    if len(link) < tiff.tiff.offsetsize or struct.unpack(tiff.tiff.offsetformat, link)[0] >= len(data):
        raise InputError("it is cut short: pages are missing")
    if (tiff.imagej_metadata or {}).get("images", 1) > len(tiff.pages):
        raise InputError("it is an ImageJ stack without a header for each page; save it as an image sequence")
    pages = [tiff.pages.get(index, aspage=True).aspage() for index in range(len(tiff.pages))]
    full = [page for page in pages if not (page.is_reduced or page.is_mask)]
    if not full:
        raise InputError("it holds only a preview")
    return [partial(_tiff_page, page, data) for page in full]


def _tiff_page(page: tifffile.TiffPage, data: bytes) -> tuple[Array, int | None]:
    _check_size(page.imagewidth, page.imagelength)
    if any(start + size > len(data) for start, size in zip(page.dataoffsets, page.databytecounts, strict=False)):
        raise InputError("it is cut short: pixels are missing")
    kinds, bits = tifffile.PHOTOMETRIC, page.bitspersample
    grey = page.photometric in (kinds.MINISBLACK, kinds.MINISWHITE) or "PhotometricInterpretation" not in page.tags
    if not (grey or page.photometric in (kinds.RGB, kinds.PALETTE)):
        if bits != 8:
            raise InputError(f"its colour model cannot be read at {bits} bits; save it as grey or RGB")
        return _pillow_page(Image.open(io.BytesIO(data), formats=("TIFF",)), page.index)
    alphas = sum(extra != tifffile.EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
    channels = page.samplesperpixel - alphas
    if page.imagedepth > 1 or page.samplesperpixel > 4 or (grey and channels not in (1, 3)):
        raise InputError("it is a volume or has channels that are neither grey nor RGB; save each as a page")

    pixels = page.asarray(maxworkers=1)
    if page.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.dtype.kind == "b":
        pixels = pixels.astype(np.uint8)
    if page.photometric == kinds.PALETTE and page.colormap is not None:
        # Some writers put 8-bit colours in the 16-bit table.
        colours = (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)
        pixels = colours[pixels if pixels.ndim == 2 else pixels[..., 0]]
    else:
        if page.tags.valueof("PhotometricInterpretation") == kinds.MINISWHITE:
            if pixels.dtype.kind != "u":
                raise InputError("it is min-is-white with signed or float values, so its black is undefined")
            pixels = 2**bits - 1 - pixels
        if bits < 8:
            pixels = np.rint(np.linspace(0, 255, 2**bits)).astype(np.uint8)[pixels]
    return _upright(pixels, page.tags.valueof(_ORIENTATION_TAG)), bits
