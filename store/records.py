"""The rows that cross from the store to the use cases. Field order is column order."""

from datetime import datetime
from typing import Literal, NamedTuple

Status = Literal["given", "confirmed", "excluded", "conflict"]
"""`excluded` and `conflict` images are left out of studies."""


class DatasetRecord(NamedTuple):
    id: str
    name: str
    created: datetime
    recipe: str
    """JSON: the crop, the tile size and the grey rule."""
    note: str
    images: int
    version: int
    """The newest label version."""


class ImageRecord(NamedTuple):
    hash: str
    """Of the pixels after cropping and tiling, in full colour and depth."""
    file: str
    """The path below the imported folder, with the page and tile where there are several."""
    original: str
    """The name under which the workspace keeps the file."""
    page: int
    top: int
    """The tile's corner within the cropped page; 0 and 0 for a whole page."""
    left: int
    rows: int
    columns: int
    depth: str
    """Which part of the grey rule applies."""
    colour: bool
    source: str
    """The hash of the whole cropped page. It equals `hash` unless this is a tile."""
    specimen: str | None
    copy_group: str
    """Shared by sources that are copies of one picture."""
    extras: str
    """JSON object: the label sheet's other columns, as text."""


class SourceRecord(NamedTuple):
    """One path at which a picture was found, and the label that it had there."""

    source: str
    file: str
    label: str | None


class Label(NamedTuple):
    name: str | None
    status: Status = "given"


class ClassRecord(NamedTuple):
    name: str
    colour: int
    """A place in the palette, which the class keeps for good."""
    declared: bool
    """Added by hand, so that it is offered even while it has no images."""


class VersionRecord(NamedTuple):
    version: int
    who: str
    at: datetime
    summary: str
    images: int


class CommentRecord(NamedTuple):
    hash: str
    who: str
    at: datetime
    text: str


class ProposalRecord(NamedTuple):
    id: str
    hash: str
    action: Literal["confirm", "relabel", "exclude", "comment"]
    label: str | None
    seen: str | None
    """The label that the image had when the reviewer looked at it."""
    comment: str
    who: str
    at: datetime


class StudyRecord(NamedTuple):
    id: str
    name: str
    dataset: str
    """The dataset's id."""
    created: datetime
    note: str
    label_version: int
    fingerprint: str
    """Of the images, labels and groups that it uses."""
    plan: str
    """JSON: protocol, repeats, folds, seed, recipe, classes and versions."""
    settings: int
    repeats: int


class Member(NamedTuple):
    """An image as a study froze it."""

    hash: str
    label: int
    specimen: str | None
    unit: int
    """Images of one unit stay on one side of every split."""


class RunRecord(NamedTuple):
    """A finished or failed run. A score that does not apply is None."""

    study: str
    setting: int
    repeat: int
    key: str
    error: str | None = None
    n_train: int | None = None
    n_test: int | None = None
    accuracy: float | None = None
    unclassified: float | None = None
    feature_seconds: float | None = None
    fit_seconds: float | None = None
    predict_seconds: float | None = None
    quantization_error: float | None = None
    topographic_error: float | None = None
    held_out_accuracy: float | None = None
    caught: float | None = None
    false_alarm_rate: float | None = None
    auroc: float | None = None
    class_counts: bytes | None = None
    arrays: bytes | None = None


class ModelRecord(NamedTuple):
    id: str
    name: str
    created: datetime
    summary: str
