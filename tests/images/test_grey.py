import io

import numpy as np
import pytest
from image_files import array_picture, texture, tiff
from PIL import Image

from texsom import TextureFeatures
from texsom.core.errors import InputError
from texsom.core.images.cutting import new_pictures
from texsom.core.images.grey import Span, fit_scale
from texsom.core.images.recipe import Recipe
from texsom.core.images.thumbnails import thumbnail


@pytest.mark.parametrize("factor", [1, 256, 257])
@pytest.mark.parametrize("darkness", [1, 20])
def test_8_and_16_bits_give_the_same_levels(factor, darkness):
    eight = texture(0) // darkness
    assert np.array_equal(array_picture(eight.astype(np.uint16) * factor).grey, eight)


@pytest.mark.parametrize("convert", [lambda a: a / 255, lambda a: a.astype(float), lambda a: a.astype(np.int64)])
def test_other_number_types_give_the_same_levels(convert):
    dark = texture(0) // 20
    assert np.allclose(array_picture(convert(dark)).grey, dark, atol=1e-4)


@pytest.mark.parametrize(
    ("depth", "span", "scale"),
    [
        ("uint16", Span(3, 4095), (0, 4095)),
        ("uint16", Span(3, 1500), (0, 4095)),
        ("uint16", Span(3, 4096), (0, 16383)),
        ("uint16", Span(0, 0), (0, 255)),
        ("uint12", Span(0, 30), (0, 4095)),
        ("int16", Span(-1000, 3000), (-1024, 4095)),
        ("float", Span(0.1, 1.02, False), (0, 2)),
        ("float", Span(0, 0), (0, 1)),
        ("float", Span(-3, -1, False), (-4, 0)),
        ("float", Span(0, 1e-9, False), (0, 2**-29)),
    ],
)
def test_scales(depth, span, scale):
    assert fit_scale(depth, span) == scale


def test_a_flat_12_bit_image_stays_on_the_recipes_scale():
    recipe = Recipe.model_validate_json(Recipe().with_scale("uint16", (0, 4095)).model_dump_json())
    ((_, picture),) = new_pictures("a.tif", tiff(np.full((20, 30), 2048, np.uint16)), recipe)
    assert picture.grey == pytest.approx(127.53, abs=0.01)


def test_a_new_image_beyond_the_scale_is_refused_and_an_unseen_depth_gets_its_own():
    data = tiff(texture(0).astype(np.uint16) * 16 + 1)
    with pytest.raises(InputError, match="beyond the grey scale of 0 to 1023"):
        list(new_pictures("a.tif", data, Recipe().with_scale("uint16", (0, 1023))))
    ((_, picture),) = new_pictures("a.tif", data, Recipe())
    assert np.allclose(picture.grey, texture(0), atol=1)


@pytest.mark.parametrize("array", [np.zeros(5), np.zeros((0, 5)), np.zeros((9, 9, 7)), np.full((9, 9), np.inf)])
def test_unusable_arrays_are_refused_by_name(array):
    with pytest.raises(InputError, match="Image 3 cannot be used"):
        TextureFeatures().fit([*[texture(0)] * 3, array])


def test_a_thumbnail_keeps_the_shape_and_the_levels():
    picture = array_picture(np.full((900, 1800), 1025, np.uint16))
    small = np.asarray(Image.open(io.BytesIO(thumbnail(picture))))
    assert small.shape == (80, 160)
    assert np.abs(small - 64.0).max() <= 1
