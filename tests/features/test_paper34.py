import tracemalloc

import numpy as np
import pytest
from image_files import read_picture

from benchmarks import reference_features as reference
from texsom.core.features import entropy, glcm, laws, paper34
from texsom.core.images.picture import Picture


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("shape", [(16, 16), (64, 64), (230, 340), (401, 17)])
def test_agrees_with_scipy_and_scikit_image(texture, shape, whole):
    grey = texture(*shape, whole=whole)
    np.testing.assert_allclose(paper34.compute(Picture(grey)), reference.paper34(grey.astype(float)), rtol=1e-3)


@pytest.mark.parametrize("dataset", ["neu", "kth-tips", "uhcs"])
def test_agrees_on_real_images(real_data, dataset):
    paths = sorted((real_data / dataset).rglob("*.png"))
    for path in paths[:: len(paths) // 25]:
        picture = read_picture(path)
        expected = reference.paper34(picture.grey.astype(float))
        np.testing.assert_allclose(paper34.compute(picture), expected, rtol=1e-3, err_msg=path.name)


def test_it_is_the_three_families_in_order(texture):
    picture = Picture(texture(30, 41))
    apart = {
        name: value
        for family in (glcm, laws, entropy)
        for name, value in zip(family.names(), family.compute(picture), strict=True)
    }
    assert len(apart) == 34
    assert list(zip(paper34.names(), paper34.compute(picture), strict=True)) == list(apart.items())


@pytest.mark.parametrize("level", [0, 77.7, 255])
def test_a_flat_image(level):
    assert paper34.compute(Picture(np.full((16, 23), level))).tolist() == [0, 1, 1, 1] * 2 + [0] * 26


@pytest.mark.parametrize("side", [2000, pytest.param(10_000, marks=pytest.mark.slow)])
def test_a_large_image_neither_drifts_nor_is_copied_many_times(texture, side):
    # Mirrored copies of a block have exactly the block's energies and histogram.
    block = texture(100, 125, whole=False)
    picture = Picture(np.pad(block, ((0, side - 100), (0, side - 125)), "symmetric"))
    expected, allowed = paper34.compute(Picture(block)), 1.4 * picture.grey.nbytes
    tracemalloc.start()
    try:
        values = paper34.compute(picture)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(values[8:], expected[8:], rtol=1e-5)
    assert peak < allowed
