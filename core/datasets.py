"""Looking at datasets, and deleting them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ..store import datasets, labels
from ..store.database import Database
from ..store.records import DatasetRecord, ImageRecord, Label
from .arrays import Ints
from .images.picture import Picture
from .images.recipe import Recipe
from .packing import digest
from .workspace import Session

UNLABELLED = Label(None)


@dataclass(frozen=True, eq=False)
class Sample:
    """The images that a study or model uses, in hash order: those with a label that are not left out."""

    images: Sequence[ImageRecord]
    y: Ints
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset at its newest label version."""

    record: DatasetRecord
    images: dict[str, ImageRecord]
    """By hash, in hash order."""
    labels: dict[str, Label]

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.model_validate_json(self.record.recipe)

    def label(self, image: str) -> Label:
        return self.labels.get(image, UNLABELLED)

    @cached_property
    def usable(self) -> list[ImageRecord]:
        """Labelled or not, but neither excluded nor in conflict."""
        return [image for image in self.images.values() if self.label(image.hash).status in ("given", "confirmed")]

    @cached_property
    def sample(self) -> Sample:
        named = [(image, name) for image in self.usable if (name := self.label(image.hash).name) is not None]
        classes = tuple(sorted({name for _, name in named}))
        code = {name: i for i, name in enumerate(classes)}
        return Sample([image for image, _ in named], np.array([code[name] for _, name in named], np.int64), classes)

    @cached_property
    def class_sizes(self) -> dict[str, int]:
        return dict(zip(self.sample.classes, np.bincount(self.sample.y).tolist(), strict=True))

    @cached_property
    def left_out(self) -> Counter[str]:
        """How many images are `unlabelled`, `excluded` and in `conflict`."""
        counts: Counter[str] = Counter(label.status for label in self.labels.values())
        unlabelled = len(self.usable) - len(self.sample.images)
        return +Counter(unlabelled=unlabelled, excluded=counts["excluded"], conflict=counts["conflict"])

    @cached_property
    def fingerprint(self) -> str:
        """The same wherever the same pixels have the same grey scale, labels and specimens."""
        sample = self.sample
        scales = sorted({(image.depth, *self.recipe.scale(image.depth)) for image in sample.images})
        first: dict[object, int] = {}
        links = [
            (
                image.hash,
                first.setdefault(("copy", image.copy_group), i),
                image.specimen and first.setdefault(image.specimen, i),
            )
            for i, image in enumerate(sample.images)
        ]
        return digest(links, sample.y.tolist(), sample.classes, scales)


def list_datasets(ws: Session) -> list[DatasetRecord]:
    return datasets.all_datasets(ws.db)


def open_dataset(ws: Session, name: str) -> Dataset:
    """By name or id."""
    return _open(ws.db, datasets.find_dataset(ws.db, name))


@lru_cache(maxsize=8)
def _open(db: Database, record: DatasetRecord) -> Dataset:
    return Dataset(record, datasets.images(db, record.id), labels.labels(db, record.id, record.version))


def class_colours(ws: Session, dataset: str) -> dict[str, int]:
    """The place in the palette of every class that the dataset with this id has ever had."""
    return {record.name: record.colour for record in labels.classes(ws.db, dataset)}


def read_thumbnail(ws: Session, image: ImageRecord) -> bytes:
    """A small JPEG; empty if its file has been lost."""
    try:
        return ws.files.thumbnail(image.hash).read_bytes()
    except FileNotFoundError:
        return b""


def read_picture(ws: Session, image: ImageRecord, recipe: Recipe) -> Picture:
    from .images.cutting import stored_pictures

    return next(stored_pictures(ws.files.read_original(image.original, image.file), [image], recipe))


def delete_dataset(ws: Session, name: str) -> None:
    """Refused while a study uses it. Its files stay until space is reclaimed."""
    ws.require_owner()
    with ws.files.lock("images"), ws.files.lock("labels"):
        datasets.delete_dataset(ws.db, datasets.find_dataset(ws.db, name))
