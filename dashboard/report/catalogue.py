"""What the report knows about each image. Images are places in the study's cohort, and classes are codes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from ...core.analysis.predictions import Run, outcomes
from ...core.arrays import Ints
from ...core.datasets import Dataset
from ...core.packing import digest
from ...core.review.edits import MAX_COMMENT, class_names
from ...core.review.review_file import VERSION
from ...core.review.suspects import find_suspects, steady_examples, unreviewed
from ...core.workspace import MAX_NAME, Session
from ..figures.style import Classes

TYPICAL = 6
TYPICAL_OF_MANY = 3
MANY_CLASSES = 12
FEATURED_SUSPECTS = 60


@dataclass(frozen=True)
class Catalogue:
    typical: list[list[int]]
    """For each of the study's classes."""
    compact: bool
    """Whether there are so many classes that each gets fewer typical images."""
    suspects: int
    featured: list[int]
    """The images that deserve the sharpest thumbnails."""
    others: list[int]
    """The rest, with those that would be missed least at the end."""
    script: dict[str, Any]
    """For the page's script."""


def tally(runs: Sequence[Run]) -> Ints:
    """Rows of [image, answer, times] over these runs' tests. The answer -1 is no class."""
    image, _, answer = outcomes(runs)
    width = len(runs[0].study.design.classes) + 1
    cells, times = np.unique(image.astype(np.int64) * width + answer + 1, return_counts=True)
    return np.column_stack([cells // width, cells % width - 1, times])


def catalogue_of(ws: Session, dataset: Dataset, best_runs: Sequence[Run], colours: Mapping[str, int]) -> Catalogue:
    study = best_runs[0].study
    cohort = study.cohort
    offered = class_names(ws, dataset)
    # The study's classes keep their codes; those made since come after them.
    names = list(dict.fromkeys([*study.design.classes, *offered]))
    code: dict[str | None, int] = {None: -1} | {name: i for i, name in enumerate(names)}
    labels = [dataset.label(image.hash) for image in cohort.images]
    current = np.array([code[label.name] for label in labels])
    left_out = np.array([label.status in ("excluded", "conflict") for label in labels])

    place = {image.hash: i for i, image in enumerate(cohort.images)}
    suspects = unreviewed(find_suspects(study, best_runs[0].number), dataset)
    queue = [place[suspect.image.hash] for suspect in suspects]
    steadiest = steady_examples(study, best_runs[0].number, len(place)).values()
    by_class = [[place[image.hash] for image in images] for images in steadiest]
    upheld = (current == cohort.y) & ~left_out
    count = TYPICAL if len(by_class) <= MANY_CLASSES else TYPICAL_OF_MANY
    # A class that has been renamed since has no upheld images, and keeps its examples all the same.
    typical = [_varied([i for i in images if upheld[i]] or images, cohort.units, count) for images in by_class]

    featured = list(dict.fromkeys([*_in_turn(typical), *queue[:FEATURED_SUSPECTS]]))
    # Suspects take turns with the classes, so that a report short of room keeps some of each.
    everything = dict.fromkeys([*featured, *_in_turn([queue, _in_turn(by_class)])])
    script = {
        "key": digest(study.record.id, dataset.record.version),
        "dataset": dataset.record.name,
        "version": VERSION,
        "limits": {"name": MAX_NAME, "comment": MAX_COMMENT},
        "classes": names,
        "colours": list(Classes.of(names, colours).colours),
        "offered": offered,
        "hashes": list(place),
        "files": [image.file for image in cohort.images],
        "specimens": [image.specimen or "" for image in cohort.images],
        "studied": cohort.y.tolist(),
        "labels": current.tolist(),
        "leftOut": np.flatnonzero(left_out).tolist(),
        "typical": typical,
        "answers": tally(best_runs).tolist(),
        "suspects": [[i, code[suspect.suggested], suspect.tally] for i, suspect in zip(queue, suspects, strict=True)],
    }
    return Catalogue(typical, count < TYPICAL, len(queue), featured, list(everything)[len(featured) :], script)


def _varied(images: Sequence[int], units: Ints, count: int) -> list[int]:
    """From the steadiest quarter, images of as many specimens as possible."""
    seen: Counter[int] = Counter()
    repeat = {}
    steady = images[: max(count, len(images) // 4)]
    # Neighbours in this order are often near copies, so the picks are spread along it.
    step = max(1, len(steady) // count)
    for image in (image for start in range(step) for image in steady[start::step]):
        repeat[image] = seen[units[image]]
        seen[units[image]] += 1
    return sorted(repeat, key=repeat.__getitem__)[:count]


def _in_turn(lists: Sequence[Sequence[int]]) -> list[int]:
    """The first of each list, then the second of each, and so on."""
    return [item for turn in zip_longest(*lists) for item in turn if item is not None]
