import numpy as np
import pytest
import tifffile
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from texsom import TextureFeatures
from texsom.core.errors import InputError
from texsom.core.features import paper34
from texsom.core.images.picture import Picture


@pytest.fixture
def images(texture):
    return [texture(20 + seed, 40 - seed, seed).astype(np.uint8) for seed in range(3)]


def test_a_list_of_mixed_sizes_gives_a_named_row_each(images):
    table = TextureFeatures().set_output(transform="pandas").fit_transform(images)
    assert list(table.columns) == paper34.names()
    np.testing.assert_array_equal(table, np.float32([paper34.compute(Picture(image)) for image in images]))


@pytest.mark.parametrize(
    "convert",
    [
        lambda grey: np.dstack([grey] * 3),
        lambda grey: np.dstack([grey, grey, grey, grey // 2]),
        lambda grey: grey * np.uint16(257),
        lambda grey: grey / 255,
        lambda grey: grey.astype(np.float32),
    ],
    ids=["rgb", "rgba", "uint16", "float 0..1", "float 0..255"],
)
def test_how_an_image_is_stored_does_not_matter(images, convert):
    stack = np.array([image[:20, :30] for image in images])
    converted = np.array([convert(image) for image in stack])
    features = TextureFeatures("laws+sgld")
    np.testing.assert_allclose(features.fit_transform(converted), features.fit_transform(stack), rtol=1e-5)


def test_colour_becomes_luminance_and_true_becomes_white():
    green = np.zeros((8, 9, 3), np.uint8)
    green[..., 1] = 200
    table = TextureFeatures("sgld").set_output(transform="pandas").fit_transform([green, np.ones((8, 9), bool)])
    assert table["SGLD mean"].tolist() == [143, 255]


def test_files_arrays_and_threads_give_the_same_rows(images, tmp_path):
    images[1] = images[1] * np.uint16(15)
    for index, image in enumerate(images):
        Image.fromarray(image).save(tmp_path / f"{index}.png")
    expected = TextureFeatures().fit(images).transform(images)
    sources = [str(tmp_path / "0.png"), tmp_path / "1.png", images[2]] * 100
    np.testing.assert_array_equal(TextureFeatures(n_jobs=2).fit_transform(iter(sources)), np.tile(expected, (100, 1)))


def test_the_scale_comes_from_all_fitted_images_and_then_holds(images):
    bright, dark = images[0] * np.uint16(15), images[1] * np.uint16(3)
    features = TextureFeatures("laws")
    rows = features.fit_transform([dark, bright])
    assert features.scales_ == {"uint16": (0, 4095)}
    np.testing.assert_array_equal(features.transform([dark]), rows[:1])
    np.testing.assert_allclose(features.transform([images[1]]) * (3 * 255 / 4095) ** 2, rows[:1], rtol=1e-4)
    with pytest.raises(InputError, match=r"Image 1 .* beyond the grey scale of 0 to 4095"):
        features.transform([dark, bright * 3])
    assert TextureFeatures(full_scale=65535).fit([dark]).scales_ == {"uint16": (0, 65535)}


def test_factors_reach_their_sets_through_clone(images):
    features = clone(TextureFeatures("cumulants+sgld", lags=2, segment=30, levels=4))
    rows = features.fit_transform(images)
    assert rows.shape == (3, 25 + 10) == (3, len(features.get_feature_names_out()))
    assert rows[:, 25 + 5].max() < 4
    assert (rows[:, :25] != features.set_params(segment=20).fit_transform(images)[:, :25]).all()


def test_a_pipeline_tells_streak_directions_apart(texture):
    images = [np.rot90(texture(30 + seed, 40, seed), seed % 2) for seed in range(12)]
    pipeline = make_pipeline(TextureFeatures("laws"), StandardScaler(), NearestCentroid())
    assert cross_val_score(pipeline, images, [3, 7] * 6, cv=3).min() == 1


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.full((20, 20), np.nan), "Image 3 .* NaN"),
        (np.zeros((15, 40)), "Image 3 is 40x15 pixels, but paper34 needs at least 16x16"),
        (np.zeros((20, 20, 5)), r"Image 3 .* shape is \(20, 20, 5\)"),
        (np.full((20, 20), 900.5), "Image 3 .* beyond the grey scale of 0 to 300"),
        (None, "Image 3 .* not real numbers"),
        ("missing.png", r"missing\.png cannot be read"),
    ],
)
def test_a_bad_image_is_refused_by_position_or_name(images, bad, message):
    with pytest.raises(InputError, match=message):
        TextureFeatures(full_scale=300).fit_transform([*images, bad])


def test_a_file_of_several_pages_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((2, 20, 20), np.uint8))
    with pytest.raises(InputError, match=r"stack\.tif .* 2 pages"):
        TextureFeatures().fit([tmp_path / "stack.tif"])


@pytest.mark.parametrize("given", [np.zeros((20, 20)), np.zeros((20, 20, 3)), "one.png", None])
def test_one_bare_image_is_refused(given):
    with pytest.raises(InputError, match=r"write \[image\]"):
        TextureFeatures().fit(given)


def test_bad_parameters_no_images_and_no_fit_are_refused(images):
    with pytest.raises(InputError, match="no feature set 'gabor'"):
        TextureFeatures("gabor").fit(images)
    with pytest.raises(InputError, match="full_scale must be a positive number"):
        TextureFeatures(full_scale=0).fit(images)
    with pytest.raises(InputError, match="no images"):
        TextureFeatures().fit([])
    with pytest.raises(NotFittedError):
        TextureFeatures().transform(images)


@pytest.mark.parametrize("mode", ["P", "CMYK", "YCbCr", "HSV"])
def test_a_pillow_image_is_described_by_its_colours(texture, mode):
    image = Image.fromarray(np.dstack([texture(30, 40, seed) for seed in range(3)]).astype(np.uint8)).convert(mode)
    coded, plain = TextureFeatures().fit_transform([image, np.asarray(image.convert("RGB"))])
    np.testing.assert_array_equal(coded, plain)
