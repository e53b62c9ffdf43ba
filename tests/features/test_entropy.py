import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import reference_features as reference
from texsom.core.features import entropy


@pytest.mark.parametrize(
    ("values", "bits"),
    [
        ([7, 7, 7], 0),
        (range(-128, 128), 8),
        ([-3, -2, -1, 0], 2),
        ([-0.4, 0.4, 0.6, 1.4], 1),
        ([-255, -128, 127, 255], 1),
    ],
)
def test_values_are_rounded_and_clipped_to_256_levels_around_zero(values, bits):
    assert entropy.bits(np.float32([values])) == pytest.approx(bits)


@given(st.integers(1, 70), st.integers(1, 70))
def test_agrees_with_numpy(texture, height, width):
    image = 2 * (texture(height, width, whole=False) - 120)
    assert entropy.bits(image) == pytest.approx(reference.entropy(image))
