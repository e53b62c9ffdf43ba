import numpy as np
import pytest
from scipy import ndimage


@pytest.fixture(scope="session")
def texture():
    """Makes a seeded float32 texture on 0..255, with streaks so that its directions differ."""

    def make(height, width, seed=0, whole=True):
        noise = np.random.default_rng(seed).normal(size=(height, width))
        grey = np.clip(120 + 110 * ndimage.gaussian_filter(noise, (0.6, 1.4)), 0, 255)
        return (np.rint(grey) if whole else grey).astype(np.float32)

    return make


@pytest.fixture(scope="session")
def haralick():
    """Haralick's 4x4 image, and its symmetric counts at distance 1 and 0, 45, 90 and 135 degrees."""
    image = [[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]
    counts = [
        [[4, 2, 1, 0], [2, 4, 0, 0], [1, 0, 6, 1], [0, 0, 1, 2]],
        [[4, 1, 0, 0], [1, 2, 2, 0], [0, 2, 4, 1], [0, 0, 1, 0]],
        [[6, 0, 2, 0], [0, 4, 2, 0], [2, 2, 2, 2], [0, 0, 2, 0]],
        [[2, 1, 3, 0], [1, 2, 1, 0], [3, 1, 0, 2], [0, 0, 2, 0]],
    ]
    return np.array(image, np.float32), np.array(counts)
