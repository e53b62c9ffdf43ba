"""Files written by other programs, against the answers published with them."""

import json

import numpy as np
import pytest
from image_files import read_picture

from texsom.core.images.decode import decode


@pytest.fixture(scope="module")
def formats(real_data):
    return real_data / "formats"


def pixels(path):
    return next(decode(path.read_bytes())).pixels


def rgb(array):
    return (array if array.ndim == 3 else np.dstack([array] * 3)).astype(float)


def test_pngsuite(formats):
    files = sorted((formats / "pngsuite/png").glob("*.png"))
    assert len(files) > 150
    for file in files:
        found = rgb(pixels(file))
        expected = np.reshape(json.loads((formats / f"pngsuite/json/{file.stem}.json").read_text()), (-1, 4))
        visible = expected[:, 3] > 0
        if expected.max() > 255 >= found.max():
            found *= 257
        assert np.array_equal(found.reshape(-1, 3)[visible], expected[visible, :3]), file.name


def test_bmpsuite(formats):
    twins = {"pal1wb": "pal1", "pal4rle": "pal4", "rgb16-565pal": "rgb16-565", "rgb24pal": "rgb24", "rgb32": "rgb24"}
    twins |= {"rgb32bf": "rgb24", "pal8nonsquare": "pal8nonsquare-e"}
    twins |= dict.fromkeys(["pal8-0", "pal8os2", "pal8rle", "pal8topdown", "pal8v4", "pal8v5"], "pal8")
    files = sorted((formats / "bmp/g").glob("*.bmp"))
    assert len(files) > 20
    for file in files:
        expected = rgb(pixels(formats / f"bmp/html/{twins.get(file.stem, file.stem)}.png"))
        # The suite rounds some colours one way in the BMP and the other way in the PNG.
        assert np.abs(rgb(pixels(file)) - expected).max() <= 1, file.name


@pytest.mark.parametrize(
    ("upright", "others"), [("exif/Landscape_1.jpg", "exif/*.jpg"), ("jpeg/hopper.jpg", "jpeg/*_ori*")]
)
def test_exif_orientation(formats, upright, others):
    errors = [np.abs(rgb(pixels(file)) - rgb(pixels(formats / upright))).mean() for file in formats.glob(others)]
    assert len(errors) >= 7
    assert max(errors) < 8


@pytest.mark.parametrize(
    "names",
    [
        "tiff/16bit.cropped.tif tiff/16bit.MM.cropped.tif tiff/16bit.deflate.tif tiff/16bit.MM.deflate.tif",
        "tiff/12bit.cropped.tif tiff/12in16bit.tif",
        "tiff/hopper.png tiff/hopper.tif tiff/hopper_lzw.tif tiff/hopper_bigtiff.tif",
        "tiff/hopper_bw_500.png tiff/hopper_g4_500.tif",
        "tiff/hopper2.tif tiff/hopper2I.tif",
        "tiff/hopper4.tif tiff/hopper4I.tif",
        "tiff/tiff_adobe_deflate.png tiff/tiff_adobe_deflate.tif tiff/tiff_strip_planar_lzw.tiff",
        "tiff/tiff_adobe_deflate.png tiff/tiff_tiled_planar_lzw.tiff",
        "pnm/hopper_8bit.pgm pnm/hopper_8bit_plain.pgm",
        "pnm/hopper_16bit.pgm pnm/hopper_16bit_plain.pgm",
        "pnm/16_bit_binary.pgm pnm/16_bit_binary_pgm.tiff",
    ],
)
def test_twins_are_equal(formats, names):
    first, *others = [pixels(formats / name) for name in names.split()]
    assert first.std() > 0
    for other in others:
        assert np.array_equal(first, other)


def test_deep_tiffs_keep_their_values(formats):
    assert pixels(formats / "tiff/16bit.MM.deflate.tif")[0, 0] == 480
    colour = pixels(formats / "tiff/tiff_16bit_RGB.tiff")
    assert colour.dtype == np.uint16
    assert np.array_equal(colour >> 8, pixels(formats / "tiff/tiff_16bit_RGB_target.png"))
    floats = read_picture(formats / "tiff/10ct_32bit_128.tiff")
    assert (floats.pixels.min(), floats.pixels.max()) == pytest.approx((-3.14094, 3.14068), abs=1e-5)
    assert (floats.black, floats.white) == (-4, 4)


@pytest.mark.parametrize("name", ["jpeg/pil_sample_cmyk.jpg", "tiff/tiff_strip_cmyk_jpeg.tif"])
def test_cmyk_shows_the_same_picture_as_rgb(formats, name):
    found, expected = read_picture(formats / name), read_picture(formats / "jpeg/pil_sample_rgb.jpg")
    assert np.corrcoef(found.grey.ravel(), expected.grey.ravel())[0, 1] > 0.9


def test_the_pages_of_a_stack(formats):
    pages = list(decode((formats / "tiff/multipage.tiff").read_bytes()))
    assert [page.pixels[0, 0].tolist() for page in pages] == [[0, 128, 0], [255, 0, 0], [0, 0, 255]]
