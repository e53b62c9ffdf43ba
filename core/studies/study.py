"""A stored study: what was planned, on which images, with which splits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from pydantic import BaseModel, ConfigDict

from ...store import datasets, studies
from ...store.database import Database
from ...store.records import ImageRecord, StudyRecord
from ..arrays import Ints
from ..errors import InputError
from ..evaluation.protocols import PROTOCOLS, Protocol, ProtocolName
from ..evaluation.splits import Split
from ..images.recipe import Recipe
from ..naming import setting_names
from ..packing import digest
from ..setting import Setting, Value
from ..workspace import Session


class Design(BaseModel):
    """All that a study fixes at its launch, besides its settings and images."""

    model_config = ConfigDict(frozen=True)

    preset: str
    sweep: dict[str, list[Value]]
    """The user's own values, which replaced the preset's sweeps."""
    protocol: ProtocolName
    folds: int
    seed: int
    recipe: Recipe
    classes: tuple[str, ...]
    images: int
    specimens: int
    """0 where none are known."""
    notes: tuple[str, ...]
    """What the reader of its scores should know."""
    environment: dict[str, str]


@dataclass(frozen=True, eq=False)
class Cohort:
    """A study's images in hash order, with the labels and specimens that they had at the launch."""

    images: Sequence[ImageRecord]
    y: Ints
    units: Ints
    packed_splits: Sequence[bytes]

    def split(self, repeat: int) -> Split:
        return Split.unpacked(self.packed_splits[repeat])


@dataclass(frozen=True)
class Study:
    db: Database
    record: StudyRecord
    stored_settings: Sequence[str] = field(compare=False)

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def total(self) -> int:
        return self.record.settings * self.record.repeats

    @cached_property
    def design(self) -> Design:
        return Design.model_validate_json(self.record.plan)

    @property
    def protocol(self) -> Protocol:
        return PROTOCOLS[self.design.protocol]

    @cached_property
    def settings(self) -> list[Setting]:
        return [_parsed(text) for text in self.stored_settings]

    @cached_property
    def setting_names(self) -> list[str]:
        return setting_names(self.settings)

    @cached_property
    def splits_key(self) -> str:
        """Studies that share it have the same split in every repeat, so that their runs can be paired."""
        return digest(self.record.fingerprint, self.design.protocol, self.design.folds, self.design.seed)

    @property
    def cohort(self) -> Cohort:
        return _cohort(self.db, self.record.id, self.record.dataset, self.record.repeats)

    def find_setting(self, name: str | int) -> int:
        """The place of the setting with that name, or that number counted from 1."""
        if name in self.setting_names:
            return self.setting_names.index(str(name))
        if str(name).isdecimal() and 1 <= int(name) <= len(self.settings):
            return int(name) - 1
        raise InputError(
            f"The study {self.name!r} has no setting {name!r}. Give a name or a number from 1 to {len(self.settings)}, "
            "as `texsom results` lists them."
        )


def list_studies(ws: Session, dataset: str | None = None) -> list[Study]:
    """Newest first; all, or those of the dataset with that id."""
    records = [record for record in studies.all_studies(ws.db) if dataset in (None, record.dataset)]
    return [_study(ws.db, record) for record in records]


def open_study(ws: Session, name: str) -> Study:
    """By name or id."""
    return _study(ws.db, studies.find_study(ws.db, name))


@lru_cache(maxsize=1024)
def _study(db: Database, record: StudyRecord) -> Study:
    return Study(db, record, studies.settings(db).get(record.id, [])[: record.settings])


@lru_cache(maxsize=16_384)
def _parsed(text: str) -> Setting:
    return Setting.model_validate_json(text)


@lru_cache(maxsize=8)
def _cohort(db: Database, study: str, dataset: str, repeats: int) -> Cohort:
    members, splits = studies.members_and_splits(db, study)
    records = datasets.images(db, dataset)
    images = [records[member.hash]._replace(specimen=member.specimen) for member in members]
    return Cohort(images, np.array([m.label for m in members]), np.array([m.unit for m in members]), splits[:repeats])
