"""Filling a feature table from the cache, and computing what the cache lacks."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..store import feature_cache
from ..store.files import Files
from ..store.records import ImageRecord
from .arrays import Floats
from .feature_table import Column, FeatureTable, Original, compute_columns
from .images.recipe import Recipe
from .workers import Workers

TASK_PIXELS = 2_000_000
TASK_IMAGES = 64
SHARD_IMAGES = 1024


def load_features(
    files: Files,
    images: Sequence[ImageRecord],
    recipe: Recipe,
    wanted: Sequence[Column],
    workers: Workers,
    progress: Callable[[int, int], None] | None = None,
) -> FeatureTable:
    """The wanted columns for these images. `progress` is called a few times a second, and may raise to stop."""
    keys = ["{}:{}:{}".format(image.hash, *recipe.scale(image.depth)) for image in images]
    place_of = {key: place for place, key in enumerate(keys)}
    values: dict[Column, Floats] = {}
    seconds = {column: np.full(len(images), np.nan) for column in wanted}

    def fill(column: Column, places: Any, rows: Floats, times: Floats) -> None:
        if column not in values:
            values[column] = np.empty((len(images), rows.shape[1]), np.float32)
        values[column][places], seconds[column][places] = rows, times

    for column in wanted:
        for found in feature_cache.find(files, column.folder, place_of):
            fill(column, *found)

    lacking = {column: np.isnan(seconds[column]) for column in wanted}
    unsaved: list[int] = []

    def save() -> None:
        for column in wanted:
            if new := [place for place in unsaved if lacking[column][place]]:
                feature_cache.add(
                    files, column.folder, [keys[place] for place in new], values[column][new], seconds[column][new]
                )
        unsaved.clear()

    missing = np.flatnonzero(np.any(list(lacking.values()), axis=0)).tolist()
    tasks = (
        (batch, [column for column in wanted if any(lacking[column][o.places].any() for o in batch)], recipe)
        for batch in _batches(files, images, missing)
    )
    done = len(images) - len(missing)
    try:
        for results in workers.map(compute_columns, tasks) if missing else ():
            for places, computed in results:
                for column, (rows, times) in computed.items():
                    fill(column, places, rows, times)
                unsaved.extend(places)
                done += len(places)
            if len(unsaved) >= SHARD_IMAGES:
                save()
            if progress:
                progress(done, len(images))
    finally:
        save()
    return FeatureTable(values, {column: float(times.mean()) for column, times in seconds.items()})


def _batches(files: Files, images: Sequence[ImageRecord], missing: Sequence[int]) -> Iterator[list[Original]]:
    """A few files at a time, read only as the workers come to need them."""
    by_original = defaultdict(list)
    for place in sorted(missing, key=lambda place: images[place].page):
        by_original[images[place].original].append(place)
    batch: list[Original] = []
    pixels = 0
    for name, places in by_original.items():
        inside = [images[place] for place in places]
        batch.append(Original(files.read_original(name, inside[0].file), inside, places))
        pixels += sum(image.rows * image.columns for image in inside)
        if pixels >= TASK_PIXELS or len(batch) >= TASK_IMAGES:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch
