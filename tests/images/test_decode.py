import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from image_files import encoded, texture, tiff
from PIL import Image, ImageOps

from texsom import TextureFeatures
from texsom.core.errors import InputError
from texsom.core.images.decode import decode

GREY = texture(0)
COLOUR = np.dstack([texture(1), texture(2), texture(3)])
DEEP = COLOUR.astype(np.uint16) * 16 + 5
ALPHA = texture(4)


def only(data):
    (page,) = decode(data)
    return page


def with_reversed_palette():
    image = Image.fromarray(255 - GREY)
    image.putpalette(np.repeat(np.arange(255, -1, -1, dtype=np.uint8), 3).tobytes())
    return image


def bmp_with_masks():
    rows = np.dstack([COLOUR[::-1, :, ::-1], ALPHA]).tobytes()
    header = struct.pack("<IiiHHI20x3I", 40, 56, 40, 1, 32, 3, 0xFF0000, 0xFF00, 0xFF)
    return b"BM" + struct.pack("<I4xI", 66 + len(rows), 66) + header + rows


FILES = {
    **{f"grey {kind}": (encoded(GREY, kind), GREY) for kind in ("PNG", "BMP", "GIF", "PPM", "TIFF")},
    **{f"colour {kind}": (encoded(COLOUR, kind), COLOUR) for kind in ("PNG", "BMP", "PPM", "TIFF")},
    **{f"palette {kind}": (encoded(with_reversed_palette(), kind), GREY) for kind in ("PNG", "BMP", "GIF", "TIFF")},
    "grey WebP": (encoded(GREY, "WEBP", lossless=True), GREY),
    "BMP with masks": (bmp_with_masks(), COLOUR),
    "equal channels": (encoded(np.dstack([GREY] * 3)), GREY),
    "grey and alpha": (encoded(np.dstack([GREY, ALPHA])), GREY),
    "colour and alpha": (encoded(np.dstack([COLOUR, ALPHA]), "TIFF"), COLOUR),
    "CMYK": (encoded(Image.fromarray(COLOUR).convert("CMYK"), "TIFF"), COLOUR),
    "one bit": (encoded(GREY > 128), np.where(GREY > 128, 255, 0).astype(np.uint8)),
    "min-is-white": (tiff(255 - GREY, photometric="miniswhite"), GREY),
    "16-bit min-is-white": (tiff(65535 - DEEP[..., 0], photometric="miniswhite"), DEEP[..., 0]),
    "big-endian LZW BigTIFF": (tiff(DEEP[..., 0], bigtiff=True, byteorder=">", compression="lzw"), DEEP[..., 0]),
    "16-bit grey PNG": (encoded(DEEP[..., 0]), DEEP[..., 0]),
    "16-bit colour PNG": (imagecodecs.png_encode(DEEP), DEEP),
    "16-bit planar TIFF": (tiff(np.moveaxis(DEEP, 2, 0), photometric="rgb", planarconfig="separate"), DEEP),
    "16-bit PPM": (b"P6\n# a comment\n56 40\n65535\n" + DEEP.astype(">u2").tobytes(), DEEP),
    "12-bit PGM": (b"P5 56 40 4095\n" + DEEP[..., 0].astype(">u2").tobytes(), DEEP[..., 0]),
    "signed": (tiff(GREY.astype(np.int16) - 200), GREY.astype(np.int16) - 200),
    "float": (tiff(GREY / np.float32(255)), GREY / np.float32(255)),
}


@pytest.mark.parametrize("kind", FILES)
def test_pixels_are_those_that_were_saved(kind):
    data, expected = FILES[kind]
    np.testing.assert_array_equal(only(data).pixels, expected, strict=True)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("kind", "mode"), [("PNG", "RGB"), ("JPEG", "L"), ("TIFF", "RGB"), ("TIFF", "CMYK")])
def test_orientation_is_applied_once(kind, mode, orientation):
    image = Image.fromarray(COLOUR).convert(mode)
    stored = Image.fromarray(only(encoded(image, kind)).pixels)
    stored.getexif()[274] = orientation
    data = encoded(image, kind, exif=stored.getexif())
    assert np.array_equal(only(data).pixels, ImageOps.exif_transpose(stored))


def test_a_declared_depth_is_kept():
    assert only(FILES["12-bit PGM"][0]).depth == "uint12"
    assert only(FILES["16-bit PPM"][0]).depth == "uint16"


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "PNG"])
def test_every_page_of_a_stack_is_read(kind):
    data = encoded(GREY, kind, save_all=True, append_images=[Image.fromarray(texture(s)) for s in (1, 2)])
    assert np.array_equal([page.pixels for page in decode(data)], [texture(s) for s in range(3)])
    assert [(page.index, page.count) for page in decode(data, {2})] == [(2, 3)]


def test_previews_inside_a_file_are_not_pages():
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as writer:
        writer.write(GREY[::4, ::4], subfiletype=1)
        writer.write(GREY)
    assert np.array_equal(only(buffer.getvalue()).pixels, GREY)
    assert only(encoded(COLOUR, "MPO", save_all=True, append_images=[Image.fromarray(COLOUR[::2, ::2])])).count == 1


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"])
def test_a_file_cut_short_is_refused(kind):
    data = encoded(COLOUR, kind)
    with pytest.raises(InputError, match=r"damaged|cut short"):
        list(decode(data[: len(data) * 2 // 3]))


STACK = np.stack([texture(s) for s in range(5)])


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a PNG"),
        (tiff(np.where(GREY.max() == GREY, np.nan, 1.0)), "NaN"),
        (tiff(np.where(GREY.max() == GREY, np.finfo(np.float32).min, np.float32(1))), "beyond 1e"),
        (tiff(GREY.astype(np.complex64)), "not real numbers"),
        (tiff(STACK)[: STACK.size + 300], "cut short"),
        (tiff(STACK, imagej=True, truncate=True), "ImageJ stack"),
        (tiff(STACK, photometric="minisblack", planarconfig="separate"), "neither grey nor RGB"),
        (b"P5 20000 20000 255\n", "limit of 250,000,000"),
        (encoded(GREY)[:16] + struct.pack(">II", 10**5, 10**5) + encoded(GREY)[24:], "limit of 250,000,000"),
    ],
    ids=range(10),
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_refusals_give_the_reason(data, reason):
    with pytest.raises(InputError, match=reason):
        list(decode(data))


def test_reading_a_path_names_it_when_refused(tmp_path):
    (tmp_path / "stack.tif").write_bytes(tiff(STACK))
    with pytest.raises(InputError, match=r"stack\.tif .* 5 pages"):
        TextureFeatures().fit([tmp_path / "stack.tif"])
    with pytest.raises(InputError, match=r"lost\.png cannot be read"):
        TextureFeatures().fit([tmp_path / "lost.png"])
