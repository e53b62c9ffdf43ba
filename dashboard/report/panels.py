"""The settings that the report shows side by side: their maps, their matrices, and the images behind both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.analysis.comparison import Board, Entry
from ...core.analysis.maps import Nodes
from ...core.analysis.predictions import Run, pooled_confusion, runs_of
from ...core.datasets import read_thumbnail
from ...core.errors import InputError
from ...core.workspace import Session
from ..figures.confusion import CLOSE_UP, NAMED_CLASSES, confusion_matrix, most_confused
from ..figures.maps import mosaic
from ..figures.style import Classes
from ..pictures import MAP_CAPTIONS, Drawing, most_hits, nodes_of, run_caption, run_picture, sheet_of
from .catalogue import tally
from .plots import Plot

MAX_SETTINGS = 4
WIDTH = 508
"""Of a figure in one of the page's two columns, in pixels."""


@dataclass(frozen=True)
class Panel:
    entry: Entry
    maps: list[Plot]
    """Views of the median run, of which the reader sees one at a time. Empty for a classifier with no picture."""
    caption: str
    matrices: list[Plot]
    clicks: dict[str, Any]
    """For the page's script: which images lie on each node and in each cell."""


def chosen_entries(board: Board, settings: Sequence[int]) -> list[Entry]:
    """The settings asked for; else contrasting ones, with a baseline only if it is the best."""
    study, wanted = board.focus, list(dict.fromkeys(settings))
    board.results[0].best()  # Refuses a study that has no runs yet.
    if len(wanted) > MAX_SETTINGS:
        raise InputError(f"A report shows at most {MAX_SETTINGS} settings side by side, not {len(wanted)}.")
    if not wanted:
        others = [entry for entry in board.contrasting(MAX_SETTINGS) if not entry.is_baseline]
        return sorted(list(dict.fromkeys([board.best, *others]))[:MAX_SETTINGS], key=lambda entry: entry.is_baseline)
    entries = {entry.number: entry for entry in board.entries}
    if missing := [number for number in wanted if number not in entries]:
        raise InputError(f"The study {study.name!r} has no finished runs of setting {missing[0] + 1}.")
    return [entries[number] for number in wanted]


def panels_of(ws: Session, board: Board, entries: Sequence[Entry], classes: Classes) -> list[Panel]:
    runs = [runs_of(board.focus, entry.number) for entry in entries]
    shown = nodes_of([own[e.median_repeat] for e, own in zip(entries, runs, strict=True)])
    drawing = Drawing(WIDTH, partial(read_thumbnail, ws), most_hits(shown))
    return [
        Panel(
            entry,
            _maps(nodes, classes, drawing),
            run_caption(entry, nodes.run.repeat),
            _matrices(list(own.values()), classes),
            {"name": board.names[entry.id], "answers": tally(list(own.values())).tolist(), **_placed(nodes)},
        )
        for entry, own, nodes in zip(entries, runs, shown, strict=True)
    ]


def _maps(nodes: Nodes, classes: Classes, drawing: Drawing) -> list[Plot]:
    if not nodes.labelled:
        figure, note = run_picture(nodes, "test", classes, drawing)
        return [] if figure is None else [Plot.of("Templates", figure, note)]
    plots = [_examples(nodes, classes, drawing)]
    for kind in ("test", "training"):
        figure, note = run_picture(nodes, kind, classes, drawing)
        plots.append(Plot.of(f"{kind.capitalize()} images", figure, f"{note} {MAP_CAPTIONS[kind]}".strip()))
    return plots


def _examples(nodes: Nodes, classes: Classes, drawing: Drawing) -> Plot:
    """A mosaic from the stored run alone: finding each node's nearest image would mean training the map again."""
    run, cohort = nodes.run, nodes.run.study.cohort
    won, images = run.arrays["train_node"], run.split.trained
    agrees = (won >= 0) & (nodes.labels[won] == cohort.y[images])
    examples = dict(zip(won[agrees].tolist(), images[agrees].tolist(), strict=True))
    thumbnails = {node: drawing.thumbnail(cohort.images[image]) for node, image in examples.items()}
    figure = mosaic(sheet_of(nodes, classes, drawing.width), nodes.labels, classes.colours, thumbnails)
    caption = (
        "Each node shows one of its training images, framed in its class's colour. Grey nodes are empty."
        if run.setting.classifier == "som"
        else "No map: the categories that formed, by class, each with one of its training images."
    )
    return Plot.of("Examples", figure, caption)


def _matrices(runs: Sequence[Run], classes: Classes) -> list[Plot]:
    counts = pooled_confusion(runs)
    caption = "Per cent of each labelled class, in all repeats. Blue is right; orange is wrong."
    whole = Plot.of("All classes", confusion_matrix(counts, classes, shares=True, width=WIDTH), caption)
    if len(counts) <= NAMED_CLASSES:
        return [whole]
    close_up = confusion_matrix(counts, classes, shares=True, width=WIDTH, only=most_confused(counts, CLOSE_UP))
    return [Plot.of(f"The {CLOSE_UP} most confused classes", close_up, caption), whole]


def _placed(nodes: Nodes) -> dict[str, Any]:
    """Rows of [node, image] for training and of [node, image, answer] for the test. Turns of an image count once."""
    if not nodes.labelled:
        return {}
    run = nodes.run
    return {
        "word": nodes.word,
        "labels": nodes.labels.tolist(),
        "training": np.unique(np.column_stack([run.arrays["train_node"], run.split.trained]), axis=0).tolist(),
        "test": np.unique(np.column_stack([run.arrays["node"], run.images, run.predicted]), axis=0).tolist(),
    }
