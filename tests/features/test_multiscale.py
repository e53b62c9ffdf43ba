import numpy as np
import pytest
from scipy import linalg
from skimage import data

from texsom.core.features import clbp, colour, covariance, lines, moments, multiscale, peaks
from texsom.core.features.extraction import describe, feature_names
from texsom.core.features.pyramid import Pyramid
from texsom.core.images.picture import Picture
from texsom.core.setting import Setting

EVERYTHING = Setting(features="multiscale+clbp")
GRAVEL, CAT = data.gravel()[:96, :144], data.chelsea()[100:196, 100:244]
NOISE = np.random.default_rng(0).integers(0, 256, (16, 700, 3), np.uint8)
AWKWARD = {
    "smallest": NOISE[:, :16, 0],
    "long colour strip": NOISE,
    "black": np.zeros((16, 17), np.uint8),
    "white": np.full((33, 20), 255, np.uint8),
    "one colour": np.full((21, 40, 3), (200, 10, 90), np.uint8),
    "chessboard": (np.indices((64, 50)).sum(axis=0) % 2 * 255).astype(np.uint8),
    "ramp": np.indices((30, 255), np.uint8)[1],
}


def value(family, pixels, name):
    return family.compute(Picture(pixels))[family.names().index(name)]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", AWKWARD)
def test_every_name_gets_a_finite_value(case):
    values, names = describe(Picture(AWKWARD[case]), EVERYTHING), feature_names(EVERYTHING)
    assert len(values) == len(names) == len(set(names))
    assert np.isfinite(values).all()


def test_the_families_alone_make_up_the_whole():
    joined = Setting(features="+".join(multiscale.FAMILIES))
    np.testing.assert_array_equal(
        describe(Picture(CAT), joined), describe(Picture(CAT), Setting(features="multiscale"))
    )


def test_how_a_grey_picture_is_stored_does_not_matter():
    expected = describe(Picture(GRAVEL), EVERYTHING)
    as_rgb = np.dstack([GRAVEL] * 3)
    for picture in (Picture(as_rgb), Picture(as_rgb.astype(np.uint16) * 257, 0, 65535), Picture(GRAVEL.T.copy().T)):
        np.testing.assert_array_equal(describe(picture, EVERYTHING), expected)
    assert not colour.compute(Picture(as_rgb)).any()


@pytest.mark.parametrize("family", [covariance, moments, peaks, colour, clbp])
def test_a_quarter_turn_changes_nothing(family):
    picture = Picture(CAT if family is colour else GRAVEL)
    np.testing.assert_allclose(family.compute(picture.turned(1)), family.compute(picture), atol=2e-3)


def test_covariance_is_the_matrix_logarithm_and_ignores_exposure():
    correlation = Pyramid(Picture(GRAVEL)).responses[0].correlation
    values = covariance.compute(Picture(GRAVEL))
    np.testing.assert_allclose(
        values[:300], linalg.logm(correlation + 0.01 * np.eye(24))[np.triu_indices(24)], atol=1e-6
    )
    np.testing.assert_allclose(covariance.compute(Picture(GRAVEL / 2 + 60)), values, atol=0.02)


def test_mean_colours():
    orange = np.full((16, 16, 3), (200, 120, 40), np.uint8)
    assert [value(colour, orange, f"Mean {plane}") for plane in ("red-green", "yellow-blue")] == [80, 120]


@pytest.mark.parametrize("degrees", [0, 27, 90, 140])
def test_a_faint_scratch_stands_out_in_any_direction(degrees):
    clean = np.random.default_rng(1).normal(128, 10, (120, 150))
    rows, columns = np.indices(clean.shape) - 60
    angle = np.radians(degrees)
    scratched = clean + 25 * (abs(rows * np.cos(angle) - columns * np.sin(angle)) < 0.8)
    name = "Strongest bright line of 32 pixels, level 0"
    assert value(lines, scratched, name) > value(lines, clean, name) + 0.5


def test_one_small_pit_raises_the_dark_peak_only():
    clean = np.random.default_rng(1).normal(128, 10, (200, 300))
    pitted = clean.copy()
    pitted[150:154, 200:204] -= 60
    dark, bright = (
        value(peaks, pitted, name) - value(peaks, clean, name)
        for name in ("Peak of dark spot, level 1", "Peak of bright spot, level 1")
    )
    assert dark > 1 > 5 * abs(bright)
