import shutil

import numpy as np
import pytest

from texsom.core import feature_loading
from texsom.core.datasets import open_dataset, read_picture
from texsom.core.errors import WorkspaceError
from texsom.core.feature_table import needed_columns
from texsom.core.features.extraction import describe
from texsom.core.setting import Setting
from texsom.core.workers import Workers
from texsom.store import feature_cache

GLCM = Setting(features="glcm")


@pytest.fixture
def load(grains, monkeypatch):
    """Gives a setting's rows for the first images, and how many (image, column) pairs had to be computed."""
    dataset, compute, counts = open_dataset(grains, "grains"), feature_loading.compute_columns, []

    def counting(originals, wanted, recipe):
        counts.append(len(originals) * len(wanted))
        return compute(originals, wanted, recipe)

    def load(setting=GLCM, count=40, turn=0, recipe=dataset.recipe):
        counts.clear()
        images, wanted = dataset.sample.images[:count], needed_columns([setting], [turn])
        table = feature_loading.load_features(grains.files, images, recipe, wanted, Workers(2))
        direct = [describe(read_picture(grains, image, recipe).turned(turn), setting) for image in images]
        np.testing.assert_array_equal(table.rows(setting, np.arange(count), [turn]), direct)
        return sum(counts)

    monkeypatch.setattr(feature_loading, "compute_columns", counting)
    return load


def test_only_what_the_cache_lacks_is_computed(load):
    assert [load(count=15), load(), load(), load(Setting(features="entropy+glcm"))] == [15, 25, 0, 40]


def test_the_turn_the_factors_and_the_grey_rule_are_in_the_key(grains, load):
    narrow = Setting(features="cumulants", lags=3, segment=32)
    darker = open_dataset(grains, "grains").recipe.with_scale("uint8", (0.0, 510.0))
    assert [load(narrow), load(narrow, turn=1), load(narrow.but(lags=4)), load(narrow, recipe=darker)] == [40] * 4


def test_an_evicted_or_damaged_cache_is_filled_again(grains, load):
    load()
    shutil.rmtree(grains.files.cache)
    assert load() == 40
    (shard,) = grains.files.cache.rglob("*.npz")
    shard.write_bytes(shard.read_bytes()[:300])
    assert [load(), load()] == [40, 0]


def test_no_flipped_byte_gives_wrong_features(grains):
    values, seconds = np.random.default_rng(0).random((2, 900), np.float32), np.ones(2)
    feature_cache.add(grains.files, "column", ["a", "b"], values, seconds)
    (shard,) = grains.files.cache.rglob("*.npz")
    sound = shard.read_bytes()
    for place in [*range(500), *range(len(sound) - 500, len(sound))]:
        shard.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        for places, found, _ in feature_cache.find(grains.files, "column", {"a": 0, "b": 1}):
            assert places.tolist() == [0, 1] and np.array_equal(found, values)


def test_a_cache_that_cannot_be_written_stops_nothing(grains, load):
    grains.files.cache.touch()
    assert [load(), load()] == [40, 40]


def test_a_lost_original_is_named(grains, load):
    image = open_dataset(grains, "grains").sample.images[-1]
    grains.files.original(image.original).unlink()
    with pytest.raises(WorkspaceError, match=f"{image.file} is missing"):
        load()
