import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from benchmarks import reference_features as reference
from texsom.core.features import laws


def test_only_the_level_mask_responds_to_a_constant():
    assert {name: sum(mask) for name, mask in laws.MASKS.items()} == {"L5": 16, "E5": 0, "S5": 0, "R5": 0, "W5": 0}
    np.testing.assert_allclose(laws.energies(np.ones((9, 70), np.float32)), [(256 * 225) ** 2] + [0] * 24, rtol=1e-6)


@given(st.integers(1, 40), st.integers(1, 140))
@example(1, 1)
@example(4, 4)
@example(256, 66)
@example(257, 67)
def test_energies_and_maps_agree_with_scipy_at_any_size(texture, height, width):
    image = texture(height, width, whole=False) - 120
    maps = 225 * np.array(list(reference.window_means(image.astype(float))))
    np.testing.assert_allclose(laws.energy_maps(image), maps, rtol=1e-4, atol=0.1)
    np.testing.assert_allclose(laws.energies(image), (maps**2).mean((1, 2)), rtol=1e-4, atol=1e-2)


def test_a_name_gives_the_vertical_mask_first():
    stripes = np.tile(np.float32([9, 0, 0, -9]), (20, 6))
    responding = {name for name, energy in zip(laws.names(), laws.energies(stripes), strict=True) if energy}
    assert responding == {f"Laws L5{across}" for across in laws.MASKS}


def test_a_quarter_turn_swaps_the_masks(texture):
    image = texture(37, 90) - 120
    turned = laws.energies(np.rot90(image)).reshape(5, 5)
    np.testing.assert_allclose(turned.T.ravel(), laws.energies(image), rtol=1e-5)


def test_energies_grow_with_the_square_of_the_contrast(texture):
    image = texture(37, 90) - 120
    np.testing.assert_allclose(laws.energies(0.3 * image), 0.09 * laws.energies(image), rtol=1e-5)


def test_a_smooth_region_beside_a_rough_one_has_no_negative_energy(texture):
    image = np.zeros((80, 80), np.float32)
    image[:30, :30] = texture(30, 30, whole=False)
    maps = laws.energy_maps(image)
    assert maps.min() == 0
    assert not maps[:, 40:].any()
