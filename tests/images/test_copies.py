import io

import numpy as np
import pytest
from image_files import array_picture, encoded, read_picture, texture
from PIL import Image

from texsom.core.images.copies import copy_groups, signature


def groups(arrays):
    found = copy_groups({f"{i:04}": signature(array_picture(a)) for i, a in enumerate(arrays)}, {})
    return [int(found[source]) for source in sorted(found)]


def jpeg(pixels, quality=75):
    return np.asarray(Image.open(io.BytesIO(encoded(pixels, "JPEG", quality=quality))))


def test_turned_mirrored_and_resaved_copies_share_a_group():
    originals = [texture(seed, 101, 150) for seed in range(30)]
    turns = [np.rot90(side, quarters) for side in (originals[3], originals[3].T) for quarters in range(4)]
    copies = [*turns, *map(jpeg, turns), originals[3].astype(np.uint16) * 16 + 3, originals[3] / 255]
    assert groups(originals + copies) == [*range(30), *[3] * len(copies)]


def test_a_colour_picture_and_its_grey_jpeg_share_a_group():
    colour = np.dstack([texture(seed, 90, 120) for seed in range(3)])
    assert groups([colour, texture(9, 90, 120), jpeg(np.asarray(Image.fromarray(colour).convert("L")))]) == [0, 1, 0]


ROWS, COLUMNS = np.mgrid[-1:1:120j, -1:1:160j]
RADIUS = ROWS**2 + COLUMNS**2


def specks_above_a_data_bar(rng):
    pixels = 255.0 * ((ROWS > 0.8) & (COLUMNS * 20 % 2 > 1))
    for row, column in rng.integers(0, 100, (3, 2)):
        pixels[row : row + 3, column : column + 3] = 200
    return pixels


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(128, 0.4, RADIUS.shape),
        lambda rng: rng.normal(230 * np.exp(-2 * RADIUS), 1),
        lambda rng: rng.normal(200, 2, RADIUS.shape) * (RADIUS < 0.5),
        specks_above_a_data_bar,
    ],
    ids=["nearly flat", "vignette", "round aperture", "data bar"],
)
def test_pictures_that_share_only_their_frame_stay_apart(make):
    rng = np.random.default_rng(0)
    pictures = [make(rng).round().clip(0, 255).astype(np.uint8) for _ in range(60)]
    assert groups([*pictures, np.rot90(pictures[7])]) == [*range(60), 7]


def test_flat_and_tiny_pictures_have_no_copies():
    assert groups([np.full((40, 40), 9), np.full((40, 40), 200), texture(0, 3, 3), texture(1, 3, 3)]) == [0, 1, 2, 3]


@pytest.mark.slow
def test_among_the_public_sets_only_one_scene_and_one_duplicate_are_joined(real_data):
    paths = [path for name in ("neu", "kth-tips", "uhcs") for path in (real_data / name).glob("*/*.png")]
    found = copy_groups({path.stem: signature(read_picture(path)) for path in paths}, {})
    # Sc_247 shows the scratches of Sc_232 after a quarter turn.
    assert {copy: first for copy, first in found.items() if copy != first} == {"Pa_105": "Pa_101", "Sc_247": "Sc_232"}


@pytest.mark.parametrize("side", [16, 32, 128])
def test_pieces_of_one_grating_stay_apart_but_keep_their_copies(side):
    rng = np.random.default_rng(0)
    grating = 128 + 60 * np.sin(np.arange(side) * 2 * np.pi / 9)
    pieces = [rng.normal(grating, 2, (side, side)).round().astype(np.uint8) for _ in range(30)]
    assert groups([*pieces, np.rot90(pieces[7])]) == [*range(30), 7]
    assert groups([pieces[0], jpeg(pieces[0], 90)]) == [0, 0]


def test_many_versions_of_an_irregular_picture_share_a_group():
    picture = texture(0, 101, 150)
    assert set(groups([jpeg(np.rot90(picture, quality), quality) for quality in range(70, 95)])) == {0}
