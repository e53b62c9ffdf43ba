import base64
import io

import numpy as np
import pytest
from made_up import write_textures
from PIL import Image

import texsom
from texsom.core.datasets import open_dataset
from texsom.core.workspace import open_workspace
from texsom.dashboard.report.thumbnails import fit_thumbnails


@pytest.fixture
def fit(tmp_path):
    """Fits 20 tiles of 210 pixels, of which the first two are featured."""
    source = write_textures(tmp_path / "source", ["fine"], per_class=5, side=420)
    texsom.Workspace(tmp_path / "workspace").import_images(source, "tiles", tile=210)
    ws = open_workspace(tmp_path / "workspace")
    data = open_dataset(ws, "tiles")
    images = list(data.images.values())
    return lambda room: (images, fit_thumbnails(ws, images, data.recipe, [0, 1], range(2, 20), room))


def opened(encoded):
    return Image.open(io.BytesIO(base64.b64decode(encoded)))


def test_with_room_each_tile_is_its_own_pixels_at_full_size(fit, tmp_path):
    images, thumbnails = fit(10_000_000)
    assert thumbnails.side == 0
    for image, encoded in zip(images, thumbnails.encoded, strict=True):
        whole = np.asarray(Image.open(tmp_path / "source" / image.file.partition("#")[0]), float)
        tile = whole[image.top : image.top + 210, image.left : image.left + 210]
        assert np.abs(np.asarray(opened(encoded)) - tile).mean() < 5


def test_less_room_shrinks_the_featured_images_least(fit):
    _, thumbnails = fit(120_000)
    sides = [opened(encoded).width for encoded in thumbnails.encoded]
    assert 80_000 < sum(map(len, thumbnails.encoded)) <= 120_000
    assert min(sides[:2]) > max(sides[2:]) == thumbnails.side


def test_too_little_room_drops_the_last_images(fit):
    _, thumbnails = fit(25_000)
    kept = [bool(encoded) for encoded in thumbnails.encoded]
    assert sum(map(len, thumbnails.encoded)) <= 25_000
    assert 0 < thumbnails.missing < 18
    assert kept == sorted(kept, reverse=True)


def test_a_lost_original_falls_back_on_its_stored_thumbnail(fit, tmp_path):
    next((tmp_path / "workspace" / "originals").glob("*/*")).unlink()
    _, thumbnails = fit(10_000_000)
    assert sorted(opened(encoded).width for encoded in thumbnails.encoded) == [160] * 4 + [210] * 16
