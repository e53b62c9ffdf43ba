import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from image_files import read_picture

from benchmarks import reference_features as reference
from texsom.core.errors import InputError
from texsom.core.features import sgld
from texsom.core.images.picture import Picture


def folded(symmetric):
    """A symmetric matrix in the form of `pair_counts`."""
    counts = np.array(
        [np.pad(np.diagonal(symmetric, k), (0, 256 - len(symmetric) + k)) for k in range(len(symmetric))], np.uint32
    )
    counts[0] //= 2
    return counts


def test_haralicks_example(haralick):
    image, counts = haralick
    np.testing.assert_array_equal(sgld.pair_counts(64 * image, 4, distance=1), folded(counts[0] + counts[2]))
    assert dict(zip(sgld.names(), sgld.summarise(folded(counts[0])), strict=True)) == pytest.approx(
        {
            "SGLD entropy": 2.094729,
            "SGLD contrast": 0.583333,
            "SGLD angular second moment": 0.145833,
            "SGLD correlation": 0.719533,
            "SGLD inverse difference moment": 0.808333,
            "SGLD mean": 1.291667,
            "SGLD deviation": 1.019770,
            "SGLD difference entropy": 0.823959,
            "SGLD difference angular second moment": 0.513889,
            "SGLD difference mean": 0.416667,
        },
        abs=1e-6,
    )
    assert [sgld.summarise(folded(matrix))[4] for matrix in counts[1:]] == pytest.approx([7 / 9, 0.7, 23 / 45])


def test_a_pixel_pairs_with_the_four_that_are_five_steps_along_its_row_and_column():
    grey = np.zeros((11, 11), np.float32)
    grey[5, 5], grey[5, 10], grey[0, 5], grey[5, 0], grey[10, 5], grey[0, 0], grey[0, 10] = 100, 1, 2, 3, 4, 5, 6
    assert np.argwhere(sgld.pair_counts(grey, 256)[90:]).tolist() == [[6, 4], [7, 3], [8, 2], [9, 1]]


@given(st.integers(6, 60), st.integers(6, 90), st.integers(2, 256))
@example(6, 6, 256)
@example(200, 150, 2)
def test_agrees_with_scikit_image(texture, height, width, levels):
    grey = texture(height, width, whole=False)
    expected = reference.sgld_skimage(np.rint(grey).astype(int) * levels // 256, levels)
    np.testing.assert_allclose(sgld.compute(Picture(grey), levels), expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("dataset", ["neu", "kth-tips", "uhcs"])
def test_agrees_on_real_images(real_data, dataset):
    for path in sorted((real_data / dataset).rglob("*.png"))[::50]:
        picture = read_picture(path)
        expected = reference.sgld_skimage(np.rint(picture.grey).astype(np.uint8))
        np.testing.assert_allclose(sgld.compute(picture), expected, rtol=1e-6, err_msg=path.name)


@given(st.integers(6, 60), st.integers(6, 90), st.integers(2, 256), st.booleans())
def test_quarter_turns_change_no_bit(texture, height, width, levels, colour):
    channels = [texture(height, width, seed, whole=False) for seed in range(3)]
    picture = Picture(np.dstack(channels) if colour else channels[0])
    assert len({sgld.compute(picture.turned(quarters), levels).tobytes() for quarters in range(4)}) == 1


@pytest.mark.parametrize(("white", "levels"), [(255, 256), (255, 100), (510, 256)])
def test_eight_bit_pixels_give_what_their_grey_values_give(texture, white, levels):
    picture = Picture(texture(20, 33).astype(np.uint8), 0, white)
    np.testing.assert_array_equal(sgld.compute(picture, levels), sgld.compute(Picture(picture.grey), levels))
    assert picture.pixels.flags.writeable


def test_one_speck_on_a_bright_ground_keeps_its_variance():
    pixels = np.full((1000, 1000), 255, np.uint8)
    pixels[500, 500] = 254
    np.testing.assert_allclose(sgld.compute(Picture(pixels))[6], reference.sgld_skimage(pixels)[6], rtol=1e-10)


@pytest.mark.parametrize(("shape", "mean"), [((6, 9), 200), ((300, 77), 200), ((5, 5), 0)])
def test_a_flat_image_or_one_with_no_pairs(shape, mean):
    assert sgld.compute(Picture(np.full(shape, 199.9))).tolist() == [0, 0, 1, 1, 1, mean, 0, 0, 1, 0]


@pytest.mark.parametrize("levels", [1, 257])
def test_impossible_levels_are_refused(texture, levels):
    with pytest.raises(InputError, match=f"from 2 to 256, not {levels}"):
        sgld.compute(Picture(texture(8, 8)), levels)
