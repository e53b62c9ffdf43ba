"""The pyramid's kernels against plain SciPy and scikit-image versions."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import local_binary_pattern

from texsom.core.features import clbp, colour, lines, responses
from texsom.core.features.pyramid import halve
from texsom.core.features.tally import FLOOR

# Smaller than a margin, within one tile, and across tiles in both directions.
SHAPES = pytest.mark.parametrize("shape", [(1, 1), (2, 5), (37, 16), (83, 181)])
PAD = 24


def texture(shape, seed=0):
    noise = np.random.default_rng(seed).gamma(2, 30, shape)
    return (ndimage.gaussian_filter(noise, (0.6, 0.9)) + np.arange(shape[1]) / 4).astype(np.float32)


def padded(image):
    return np.pad(image.astype(float), PAD, "symmetric")


def inside(maps):
    return np.asarray(maps)[..., PAD:-PAD, PAD:-PAD]


def at(image, down, right):
    return np.roll(image, (-down, -right), (0, 1))


def blur(image, gap):
    taps = np.zeros(4 * gap + 1)
    taps[::gap] = np.array([1, 4, 6, 4, 1]) / 16
    return ndimage.correlate(image, np.outer(taps, taps))


def derivatives(a):
    xy = (at(a, 1, 1) + at(a, -1, -1) - at(a, 1, -1) - at(a, -1, 1)) / 4
    xx, yy = at(a, 0, 1) + at(a, 0, -1) - 2 * a, at(a, 1, 0) + at(a, -1, 0) - 2 * a
    return (at(a, 0, 1) - at(a, 0, -1)) / 2, (at(a, 1, 0) - at(a, -1, 0)) / 2, xx, yy, xy


def reference_maps(image):
    def pooled(a):
        return blur(blur(a, 1), 2)

    fine = padded(image)
    scales = {"fine": fine, "medium": blur(fine, 1), "coarse": pooled(fine)}
    maps, shear = {"grey": scales["medium"] - image.mean()}, {}
    for name, scale in scales.items():
        x, y, xx, yy, xy = derivatives(scale)
        shear[name] = xx - yy + 2j * xy
        maps[f"{name} slope"], maps[f"{name} ridge"] = np.hypot(x, y), abs(shear[name])
        maps[f"{name} dark"], maps[f"{name} bright"] = np.maximum(xx + yy, 0), np.maximum(-xx - yy, 0)
        maps[f"{name} energy"] = np.sqrt(pooled(x * x + y * y))
        maps[f"{name} alignment"] = np.sqrt(np.hypot(pooled(x * x - y * y), pooled(2 * x * y)))
    for shade in ("dark", "bright"):
        maps[f"{shade} spot"] = np.maximum(maps[f"medium {shade}"] - maps["medium ridge"], 0)
    agreement = (shear["medium"] * shear["coarse"].conj()).real
    x, y, xx, yy, xy = derivatives(scales["medium"])
    along, across = x * x * xx + 2 * x * y * xy + y * y * yy, y * y * xx - 2 * x * y * xy + x * x * yy
    maps["edge bending"] = (along - across) / (x * x + y * y + FLOOR)
    maps["ridge agreement"] = agreement / np.sqrt(abs(agreement) + FLOOR**2)
    maps["pooled fine ridge"] = pooled(maps["fine ridge"])
    maps["root fine ridge"], maps["root medium slope"] = np.sqrt([maps["fine ridge"], maps["medium slope"]])
    return inside([maps[name] for name in responses.MAPS])


def assert_summarises(summary, maps):
    values = maps.reshape(len(maps), -1)
    deviation = np.sqrt(values.var(axis=1) + FLOOR**2)
    scores = (values - values.mean(axis=1, keepdims=True)) / deviation[:, None]
    correlation = scores @ scores.T / values.shape[1]
    np.fill_diagonal(correlation, 1)
    np.testing.assert_allclose(summary.mean, values.mean(axis=1), rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(summary.deviation, deviation, rtol=2e-3)
    np.testing.assert_allclose(summary.correlation, correlation, atol=3e-3)
    np.testing.assert_allclose(summary.peak, values.max(axis=1, initial=0), rtol=1e-4, atol=1e-3)
    return scores


@SHAPES
def test_responses_match_the_reference(shape):
    image = texture(shape)
    assert_summarises(responses.summarise(image, float(image.mean())), reference_maps(image))


@SHAPES
def test_colour_maps_match_the_reference(shape):
    planes = [texture(shape, seed) for seed in range(3)]
    origins = np.float32([plane.mean() for plane in planes])
    maps = []
    for plane, origin in zip(planes, origins, strict=True):
        x, y, xx, yy, _ = derivatives(padded(plane))
        maps += [padded(plane) - origin, np.hypot(x, y), xx + yy, abs(xx + yy)]
    summary = colour.summarise(planes, origins)
    scores = assert_summarises(summary, inside(maps))
    np.testing.assert_allclose(summary.skewness, (scores**3).mean(axis=1), atol=1e-3)


@SHAPES
def test_lines_match_the_reference(shape):
    image = texture(shape)
    _, _, xx, yy, xy = derivatives(blur(padded(image), 1))
    expected = []
    for angle in lines.ANGLES:
        sine, cosine = np.sin(angle), np.cos(angle)
        across = sine**2 * xx - 2 * sine * cosine * xy + cosine**2 * yy
        for length in (1, 2, 4, 8, 16):
            down, right = round(length * sine), round(length * cosine)
            across = at((across + at(across, -down, -right)) / 2, down // 2, right // 2)
            if 2 * length in lines.LENGTHS:
                values = inside(across)
                expected.append([values.max(initial=0), -values.min(initial=0), (values**2).sum()])
    np.testing.assert_allclose(lines.scan(image).reshape(-1, 3), expected, rtol=1e-3, atol=1e-4)


@SHAPES
def test_halving_matches_the_reference(shape):
    image, taps = texture(shape), np.array([1, 3, 3, 1]) / 8
    expected = ndimage.correlate(image, np.outer(taps, taps), mode="nearest", origin=-1)[::2, ::2]
    np.testing.assert_allclose(halve(image), expected, rtol=1e-6)


@SHAPES
def test_patterns_match_the_reference(shape):
    image = texture(shape).round()
    pixels, angles = np.indices(shape), np.pi * np.arange(8) / 4
    offsets = np.array([np.sin(angles), np.cos(angles)]).T.round(12)[..., None, None]
    points = [ndimage.map_coordinates(image, pixels + offset, float, order=1, mode="nearest") for offset in offsets]
    ring = (np.array(points) - image).round(8)
    expected = np.zeros((2, 10, 2), int)
    for part, bits in enumerate([ring >= 0, abs(ring) >= abs(ring).mean()]):
        kinds = np.where((bits != np.roll(bits, 1, axis=0)).sum(axis=0) <= 2, bits.sum(axis=0), 9)
        np.add.at(expected[part], (kinds, (image >= image.mean()).astype(int)), 1)
    np.testing.assert_array_equal(clbp.count_patterns(image, image.mean()), expected)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
def test_sign_patterns_match_scikit_image():
    image = texture((40, 53))
    kinds = inside(local_binary_pattern(padded(image), 8, 1, "uniform")).astype(int)
    np.testing.assert_array_equal(clbp.count_patterns(image, 0)[0, :, 1], np.bincount(kinds.ravel(), minlength=10))
