import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks import reference_features as reference
from texsom.core.features.normalise import remove_local_mean


@given(st.integers(1, 40), st.integers(1, 40), st.booleans())
@example(1, 1, True)
@example(257, 385, False)
@example(513, 768, False)
@example(30_000, 3, False)
@example(3, 30_000, False)
def test_agrees_with_scipy_at_any_size(texture, height, width, whole):
    grey = texture(height, width, whole=whole)
    normalised = remove_local_mean(grey)
    assert normalised.dtype == np.float32
    np.testing.assert_allclose(normalised, reference.remove_local_mean(grey.astype(float)), atol=2e-4)


@pytest.mark.parametrize("level", [0, 100.3, 255])
def test_a_flat_image_gives_exact_zeros(level):
    assert not remove_local_mean(np.full((300, 21), level, np.float32)).any()


def test_a_faint_texture_on_a_bright_ground_keeps_its_digits(texture):
    grey = 250 + texture(300, 50) / 1000
    np.testing.assert_allclose(remove_local_mean(grey), reference.remove_local_mean(grey.astype(float)), atol=1e-6)


def test_whole_grey_levels_turn_exactly(texture):
    grey = texture(270, 45)
    np.testing.assert_array_equal(remove_local_mean(np.rot90(grey)), np.rot90(remove_local_mean(grey)))
