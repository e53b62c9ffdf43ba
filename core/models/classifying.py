"""Classifying new images with a model. It needs no workspace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..classifiers.som.lattice import positions
from ..errors import InputError
from ..features.extraction import describe
from ..images.cutting import new_pictures
from ..images.find import FoundFile, Skipped, find_files, save_uploads
from ..images.picture import Picture
from ..images.thumbnails import thumbnail
from ..pipeline import own_support
from ..workers import Workers
from ..workspace import Session
from .model import Model

TASK_FILES = 16


class Answer(NamedTuple):
    file: str
    predicted: str | None
    """None for unclassified."""
    confidence: float
    """How often held-out training images with this much support were right."""
    distance: float
    novelty: float
    unlike_training: bool
    node: int | None
    map_x: float | None
    map_y: float | None


@dataclass(frozen=True, eq=False)
class Classified:
    answers: list[Answer]
    rejected: list[Skipped]
    thumbnails: dict[str, bytes]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.answers, columns=Answer._fields).astype({"predicted": "str", "node": "Int64"})


def classify_picture(model: Model, file: str, picture: Picture) -> Answer:
    """Images go through the classifier one at a time, so that no answer depends on the others, even by rounding."""
    pipeline, card, setting = model.pipeline, model.card, model.pipeline.setting
    found = pipeline.predict(describe(picture, setting, "it")[None])
    label, node, novelty = int(found.label[0]), int(found.node[0]), float(found.novelty[0])
    x, y = (
        positions(setting.shape, setting.lattice)[node].round(3).tolist()
        if setting.classifier == "som"
        else (None, None)
    )
    return Answer(
        file,
        card.classes[label] if label >= 0 else None,
        round(float(np.interp(own_support(found)[0], card.support, card.confidence)), 4) if label >= 0 else 0.0,
        float(f"{found.distance[0]:.6g}"),
        float(f"{novelty:.6g}"),
        novelty > pipeline.threshold,
        node if node >= 0 else None,
        x,
        y,
    )


def classify_path(
    model: Model,
    path: str | Path,
    *,
    workers: int | None = None,
    thumbnails: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Classified:
    """Classify a folder, a ZIP or one file. A file that cannot be used is listed with its reason."""
    whole = Classified([], [], {})
    with find_files(path) as found:
        if not found.images:
            raise InputError(f"There are no images in {Path(path).name}.")
        starts = range(0, len(found.images), TASK_FILES)
        tasks = ((model, start, found.images[start : start + TASK_FILES], thumbnails) for start in starts)
        parts: dict[int, Classified] = {}
        for results in Workers(workers).map(_classify_files, tasks):
            parts.update(results)
            if progress:
                progress(min(len(parts) * TASK_FILES, len(found.images)), len(found.images))
    for part in (parts[start] for start in starts):
        whole.answers.extend(part.answers)
        whole.rejected.extend(part.rejected)
        whole.thumbnails.update(part.thumbnails)
    return whole


def classify_server_path(ws: Session, model: Model, path: str, progress: Callable[[int, int], None]) -> Classified:
    """For the dashboard, where only the owner may reach the server's folders."""
    ws.require_owner()
    return classify_path(model, path, thumbnails=True, progress=progress)


def classify_uploads(
    model: Model, files: Iterable[tuple[str, bytes]], progress: Callable[[int, int], None]
) -> Classified:
    with TemporaryDirectory() as scratch:
        return classify_path(
            model, save_uploads(files, Path(scratch) / "the upload"), thumbnails=True, progress=progress
        )


def _classify_files(model: Model, start: int, files: Sequence[FoundFile], thumbnails: bool) -> tuple[int, Classified]:
    part = Classified([], [], {})

    def answers(found: FoundFile) -> Iterator[Answer]:
        for name, picture in new_pictures(found.file, found.read(), model.card.recipe):
            yield classify_picture(model, name, picture)
            if thumbnails:
                part.thumbnails[name] = thumbnail(picture)

    for found in files:
        try:
            part.answers.extend(list(answers(found)))
        except InputError as error:
            part.rejected.append(Skipped(found.file, str(error)))
    return start, part
