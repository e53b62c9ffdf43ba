import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from image_files import read_picture

from benchmarks import reference_features as reference
from texsom.core.features import cumulants
from texsom.core.features.extraction import describe, feature_names
from texsom.core.images.picture import Picture
from texsom.core.setting import Setting


def matrix(pixels, lags=64, segment=128):
    return cumulants.matrix(Picture(pixels), lags, segment)


def test_a_series_small_enough_to_check_by_hand():
    expected = [[-1, -2.25, 1.5], [-2.25, 5.25, -1], [1.5, -1, -2.25]]
    assert matrix(np.array([[1, 2, 6, 3], [0, 0, 4, 0]]), 1, 4).tolist() == expected


@given(st.integers(1, 30), st.integers(1, 60), st.integers(1, 20), st.integers(2, 300))
@example(128, 128, 64, 128)
@example(40, 50, 128, 129)
@example(60, 70, 32, 1300)
@example(4, 4, 64, 128)
@example(9, 9, 12, 2)
def test_agrees_with_the_matrix_product_at_any_size(texture, height, width, lags, segment):
    grey = texture(height, width, whole=False)
    expected = reference.cumulants(grey, lags, min(segment, grey.size))
    np.testing.assert_allclose(matrix(grey, lags, segment), expected, rtol=1e-9, atol=1e-8)


@pytest.mark.parametrize("dataset", ["neu", "kth-tips", "uhcs"])
def test_signs_agree_on_real_images(real_data, dataset):
    for path in sorted((real_data / dataset).rglob("*.png"))[::200]:
        grey = read_picture(path).grey[:128, :128]
        ours, expected = matrix(grey), reference.cumulants(grey, 64, 128, batch=8)
        np.testing.assert_allclose(ours, expected, atol=1e-8)
        np.testing.assert_array_equal(np.sign(ours), np.sign(expected))


def test_each_distinct_value_is_kept_once(texture):
    values, columns = cumulants.compute(Picture(texture(20, 50)), 7, 40), cumulants.columns(7, 40)
    assert len(set(values)) == len(values) == 8**2
    assert set(columns) == set(range(len(values)))
    cells = dict(zip(cumulants.names(7, 40), values[columns], strict=True))
    for first, second in [(2, 5), (5, 2), (-2, 3), (3, -2), (-5, -3), (-3, -5)]:
        assert cells[f"Cumulant, lags {first} and {second}"] == matrix(texture(20, 50), 7, 40)[7 + 2, 7 + 5]
    assert cells["Cumulant, lags -2 and -5"] != cells["Cumulant, lags 2 and 5"]


def test_cells_that_span_more_than_a_segment_are_exactly_zero(texture):
    full = matrix(texture(128, 128, whole=False))
    assert np.argwhere(full == 0).tolist() == [[0, 128], [128, 0]]
    short = matrix(texture(8, 9, whole=False), lags=6, segment=4)
    np.testing.assert_array_equal(short, np.pad(matrix(texture(8, 9, whole=False), lags=3, segment=4), 3))


def test_a_half_turn_negates_the_lags(texture):
    grey = texture(24, 64)
    np.testing.assert_allclose(matrix(np.rot90(grey, 2), 9), matrix(grey, 9)[::-1, ::-1], atol=1e-9)


def test_the_order_of_rows_is_unseen_when_a_segment_is_a_row(texture):
    grey = texture(21, 50)
    np.testing.assert_allclose(
        matrix(np.random.default_rng(0).permutation(grey), 9, 50), matrix(grey, 9, 50), atol=1e-9
    )


def test_signs_ignore_brightness_and_gain_and_flip_in_a_negative(texture):
    grey = texture(21, 50)
    signs = np.sign(matrix(grey, 20))
    np.testing.assert_array_equal(np.sign(matrix(grey / 4 + 30, 20)), signs)
    np.testing.assert_array_equal(np.sign(matrix(255 - grey, 20)), -signs)


@pytest.mark.parametrize("segment", [7, 128, 300])
def test_a_flat_image_gives_exact_zeros(segment):
    assert not matrix(np.full((20, 33), 100.3), 5, segment).any()


def test_components_are_given_each_repeated_value_once_under_its_own_name():
    picture = Picture(np.random.default_rng(0).integers(256, size=(20, 30)))
    whole, once = (Setting(features="entropy+cumulants", lags=3, preprocess=name) for name in ("zscore", "lda"))
    named = dict(zip(feature_names(whole), describe(picture, whole), strict=True))
    assert (len(named), len(feature_names(once))) == (1 + 49, 1 + 16)
    assert describe(picture, once).tolist() == [named[name] for name in feature_names(once)]
