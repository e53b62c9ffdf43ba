"""The figure and caption for a stored run or a leaderboard. The pages and the report both draw through these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from ..core.analysis.comparison import Entry
from ..core.analysis.maps import Nodes
from ..core.analysis.predictions import Run
from ..core.analysis.refitting import refit
from ..core.analysis.results import on_training
from ..core.analysis.trends import Line, ordered
from ..core.classifiers.som.lattice import positions
from ..core.setting import Setting
from ..core.studies.study import Study
from ..store.records import ImageRecord
from .figures import accuracy, arrays, maps
from .figures.style import Classes

MAP_KINDS = {
    "training": "Training hits",
    "test": "Test hits",
    "distances": "Neighbour distances",
    "labels": "Class labels",
    "purity": "Purity",
    "plane": "Component plane",
    "mosaic": "Mosaic",
}
MAP_CAPTIONS = {
    "training": "Each node has its class's colour and shows how many training images it won. Grey nodes have no class.",
    "test": "Each node has its class's colour and shows how many test images it won. Grey nodes have no class.",
    "distances": "U-matrix: each node's distance to its neighbours, over the map's mean. Dark ridges part clusters.",
    "labels": "The class that each node gives to the images that it wins. Grey nodes have no class.",
    "purity": "The share of each node's training images that are of its commonest class.",
    "plane": "The weights of one input; for a feature behind the components, its mean over each node's images.",
    "mosaic": "The training image nearest to each node, framed in the node's class colour.",
}
TEMPLATES_SHOWN = 30


@dataclass(frozen=True)
class Drawing:
    """What all the maps of one comparison share."""

    width: int
    thumbnail: Callable[[ImageRecord], bytes]
    most_hits: Mapping[str, int]
    plane: str = ""
    plane_range: tuple[float, float] = (0, 1)


def nodes_of(runs: Sequence[Run], *, mirror: bool = True) -> list[Nodes]:
    """Maps are mirrored to face the same way as the first."""
    found = [Nodes(run) for run in runs]
    first = next((nodes for nodes in found if nodes.run.setting.classifier == "som"), None)
    return [
        n.facing(first) if mirror and first and n is not first and n.run.setting.classifier == "som" else n
        for n in found
    ]


def most_hits(some: Sequence[Nodes]) -> dict[str, int]:
    labelled = [nodes for nodes in some if nodes.labelled]
    return {
        "training": max((int(nodes.training_hits.sum(axis=1).max()) for nodes in labelled), default=1),
        "test": max((int(nodes.test_hits.sum(axis=1).max()) for nodes in labelled), default=1),
    }


def plane_range(runs: Sequence[Run], plane: str) -> tuple[float, float]:
    planes = [refit(run).plane(plane) for run in runs if plane and run.setting.classifier == "som"]
    if not (found := [values for values in planes if values is not None]):
        return 0, 1
    return float(np.nanmin(np.concatenate(found))), float(np.nanmax(np.concatenate(found)))


def sheet_of(nodes: Nodes, classes: Classes, width: int, marked: Sequence[int] = ()) -> maps.Sheet:
    """A map's own layout. Categories, which have no neighbours, are laid out in rows by class."""
    setting = nodes.run.setting
    hover = maps.node_hover(nodes.labels, nodes.training_hits, nodes.test_hits, classes, nodes.word)
    if setting.classifier == "som":
        return maps.Sheet(nodes.positions, setting.lattice, hover, width, marked, nodes.on_its_side)
    across = int(np.ceil(np.sqrt(1.8 * len(hover))))
    place = np.argsort(np.lexsort((-nodes.training_hits.sum(axis=1), nodes.labels)))
    return maps.Sheet(positions((across, across), "rect")[place] * np.array([1, -1]), "rect", hover, width, marked)


def run_picture(nodes: Nodes, kind: str, classes: Classes, drawing: Drawing) -> tuple[go.Figure | None, str]:
    """A map of the given kind, or the classifier's own picture in its place, with what to say below it."""
    run, setting = nodes.run, nodes.run.setting
    if "sketch.templates" in run.arrays:
        bits = np.unpackbits(run.sketch("templates"), axis=1)[:, : int(run.sketch("bits").item())]
        codes = np.unique(run.study.cohort.y[run.split.train]).tolist()
        more = f" These are the first {TEMPLATES_SHOWN}." if len(codes) > TEMPLATES_SHOWN else ""
        figure = arrays.templates(bits, codes[:TEMPLATES_SHOWN], classes, drawing.width)
        return figure, f"No map: each class's template of {bits.shape[1]:,} bits, white for 1.{more}"
    if not nodes.labelled:
        return None, "This classifier has no map."
    note = ""
    if setting.classifier != "som":
        note = f"No map: the {len(nodes.labels):,} categories formed at vigilance {setting.vigilance:g}, by class."
        if kind in ("distances", "plane"):
            return None, "Categories have no neighbours or planes."
    sheet = sheet_of(nodes, classes, drawing.width)
    if kind in ("training", "test"):
        hits = (nodes.training_hits if kind == "training" else nodes.test_hits).sum(axis=1)
        return maps.class_map(sheet, nodes.labels, classes.colours, hits, drawing.most_hits[kind]), note
    if kind == "labels":
        return maps.class_map(sheet, nodes.labels, classes.colours), note
    if kind == "purity":
        return maps.value_map(sheet, nodes.purity, 0, 1, "Blues"), note
    if kind == "distances":
        return maps.value_map(sheet, nodes.u_matrix, 0, 3, "YlOrBr"), note

    fitted = refit(run)
    if not fitted.exact:
        note += " Fitted again for this view, and slightly unlike the stored run: the processor or a library differs."
    if kind == "mosaic":
        images = run.study.cohort.images
        typical = {
            node: drawing.thumbnail(images[i])
            for node, i in fitted.typical_images().items()
            if 0 <= node < len(nodes.labels)
        }
        return maps.mosaic(sheet, nodes.labels, classes.colours, typical), note
    if (plane := fitted.plane(drawing.plane)) is None:
        return None, f"This setting has no {drawing.plane}."
    return maps.value_map(sheet, plane, *drawing.plane_range), note


def run_caption(entry: Entry, repeat: int, *, errors: bool = False) -> str:
    """Which run a picture shows, from its stored scores; with `errors`, also how well its map fits."""
    scores = {name: values[entry.number, repeat] for name, values in entry.results.scores.items()}
    median = ", the median run" if repeat == entry.median_repeat else ""
    caption = f"Repeat {repeat + 1}{median}: {scores['accuracy']:.1f} % of {scores['n_test']:,.0f} test images right"
    if scores["unclassified"] > 0:
        caption += f", {scores['unclassified']:.1f} % unclassified"
    if errors and np.isfinite(scores["topographic_error"]):
        caption += f". Quantization error {scores['quantization_error']:.3g}"
        caption += f", topographic error {scores['topographic_error']:.2f}"
    return f"{caption}."


def score_title(study: Study) -> str:
    return "Accuracy on training images" if on_training(study) else "Accuracy"


def factor_title(factor: str) -> str:
    return Setting.model_fields[factor].title or factor


def finished(entry: Entry) -> np.ndarray:
    return np.asarray(entry.accuracy[np.isfinite(entry.accuracy)])


def trend_picture(
    some: Sequence[Line], along: str, names: Mapping[str, str], *, runs: bool = True
) -> tuple[go.Figure, str]:
    """Accuracy against one factor, and a caption that says what is held fixed."""
    series = [
        accuracy.Series(
            line.name,
            {value: finished(entry) for value, entry in line.points.items()},
            {value: names[entry.id] for value, entry in line.points.items()},
            line.place,
        )
        for line in some
    ]
    values = ordered(along, [value for line in some for value in line.points])
    score = score_title(next(iter(some[0].points.values())).study)
    caption = f"Means with one standard deviation{', and the single runs behind them' if runs else ''}."
    return accuracy.accuracy_lines(
        series, factor_title(along), values, runs=runs, score=score
    ), f"{caption} {held_fixed(some)}"


def held_fixed(some: Sequence[Line]) -> str:
    """Each value once, with the lines to which it applies."""
    values: dict[tuple[str, ...], list[str]] = {}
    for value in dict.fromkeys(value for line in some for value in line.fixed):
        values.setdefault(tuple(line.name for line in some if value in line.fixed), []).append(value)
    clauses = [
        " · ".join(values[names]) + ("" if len(names) == len(some) else f" (for {', '.join(names)})")
        for names in sorted(values, key=len, reverse=True)
    ]
    return f"Held fixed: {'; '.join(clauses)}." if clauses else ""
