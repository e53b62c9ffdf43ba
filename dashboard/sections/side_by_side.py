"""Up to four settings beside one another: their maps (Petrov's figure 7), matrices and disagreements."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from ...core.analysis.comparison import Board, Entry, compare
from ...core.analysis.maps import Nodes
from ...core.analysis.methods_text import describe_setting
from ...core.analysis.predictions import Run, runs_of
from ...core.analysis.refitting import input_names
from ...core.datasets import read_thumbnail
from ...core.features.extraction import feature_names
from ...core.workspace import Session
from ..figures.style import Classes
from ..parts import choices, text
from ..parts.charts import PAGE_WIDTH, chart
from ..parts.gallery import Tile, file_name
from ..parts.pickers import study_classes
from ..parts.viewer import Viewer
from ..pictures import MAP_CAPTIONS, MAP_KINDS, Drawing, most_hits, nodes_of, plane_range, run_caption, run_picture
from .matrices import Column, show_class_scores, show_disagreements, show_matrices

PLANES_OFFERED = 3000


def show_side_by_side(ws: Session, board: Board) -> None:
    names = dict(board.names)
    asked = [one for one in (choices.wanted("settings") or "").split(",") if one]
    if gone := [one for one in asked if board.find(one) is None]:
        text.notice(
            f"{text.count(len(gone), 'setting')} that this link shows cannot be found: deleted, or in a study that is "
            "not included.",
            "warning",
        )
    if asked:
        choices.remember(settings=",".join(found.id for one in asked if (found := board.find(one))))
        if len(gone) == len(asked):
            choices.forget("settings")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        ids = choices.pick_many(
            "Settings", names, "settings", [entry.id for entry in board.contrasting(2)], max_selections=4, wrap=True
        )
        entries = [board.by_id[one] for one in ids]
        shared = (
            sorted(set.intersection(*(set(e.results.finished_repeats(e.number)) for e in entries))) if entries else []
        )
        repeat = choices.pick(
            "Run", {"median": "Median run", **{str(r + 1): f"Repeat {r + 1}" for r in shared}}, "repeat", width=170
        )
    if not entries:
        text.notice("Choose two to four settings to see their maps and confusion matrices beside one another.")
        return
    every = [runs_of(entry.study, entry.number) for entry in entries]
    runs = [
        all_[e.median_repeat if repeat == "median" else int(repeat) - 1] for e, all_ in zip(entries, every, strict=True)
    ]

    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = choices.pick_many("Maps", MAP_KINDS, "maps", ["training"], widget=st.pills, selection_mode="multi")
        plane = _pick_plane(runs) if "plane" in kinds else ""
        mirror = len(runs) > 1 and choices.switch(
            "Face the same way", "mirror", True, help="Mirror the maps to match the first."
        )
    nodes = nodes_of(runs, mirror=mirror)
    traced = {names[entry.id]: one for entry, one in zip(entries, nodes, strict=True)}
    width = PAGE_WIDTH // max(len(entries), 2) - 16
    columns = [
        Column(names[entry.id], entry, all_, run, study_classes(ws, entry.study), width)
        for entry, all_, run in zip(entries, every, runs, strict=True)
    ]

    _headings(columns)
    drawing = Drawing(width, partial(read_thumbnail, ws), most_hits(nodes), plane, plane_range(runs, plane))
    for row, kind in enumerate(kind for kind in MAP_KINDS if kind in kinds):
        for i, (column, one, place) in enumerate(zip(columns, nodes, st.columns(max(len(columns), 2)), strict=False)):
            if row and not one.labelled:
                continue  # Its one picture stands in the first row.
            with place, text.errors_shown():
                figure, note = run_picture(one, kind, column.classes, drawing)
                if figure:
                    chart(figure, f"map-{kind}-{i}", partial(_open_node, one, column.classes, traced))
                text.caption(note)
        text.caption(f"{MAP_KINDS[kind]}. {MAP_CAPTIONS[kind]} Click a node for its images.")
    if kinds:
        for classes in {tuple(column.classes.names): column.classes for column in columns}.values():
            text.legend(classes)

    show_matrices(columns, traced)
    show_class_scores(columns)
    if len(columns) > 1:
        show_disagreements(ws, columns, traced)
    with st.expander("These settings in full"):
        for column in columns:
            text.heading(column.name, describe_setting(column.entry.setting))


def _headings(columns: Sequence[Column]) -> None:
    entries: list[Entry] = [column.entry for column in columns]
    for column, verdict, place in zip(
        columns, compare(entries, entries[0]), st.columns(max(len(columns), 2)), strict=False
    ):
        score, difference = column.entry.score, verdict.difference
        summary = f"Mean {score['accuracy_mean']:.1f} % over {text.count(score['n'], 'repeat')}."
        if difference:
            summary += (
                f" Against the first: {verdict.words} ({difference.low:+z.1f} to {difference.high:+z.1f} points)."
            )
        elif verdict.words:
            summary += f" Not compared with the first: {verdict.words}."
        with place, st.container(gap="xxsmall"):
            text.heading(column.name)
            text.caption(f"{summary}\n{run_caption(column.entry, column.run.repeat, errors=True)}")


def _pick_plane(runs: Sequence[Run]) -> str:
    settings = [run.setting for run in runs if run.setting.classifier == "som"]
    names = dict.fromkeys(
        name for source in (input_names, feature_names) for s in settings for name in source(s)[:PLANES_OFFERED]
    )
    shared = next((n for n in names if all(n in input_names(s) or n in feature_names(s) for s in settings)), None)
    return choices.pick("Plane", {name: name for name in names}, "plane", shared, width=260) if names else ""


def _open_node(nodes: Nodes, classes: Classes, traced: Mapping[str, Nodes], node: int) -> None:
    run = nodes.run
    cohort = run.study.cohort
    training, test = (
        [
            Tile(
                cohort.images[i],
                [classes.short[cohort.y[i]], file_name(cohort.images[i])],
                classes.colours[cohort.y[i]],
            )
            for i in side.tolist()
        ]
        for side in nodes.images_on(node)
    )
    if nodes.labelled:
        label = classes.names[nodes.labels[node]] if nodes.labels[node] >= 0 else "no class"
        title = f"{nodes.word} {node + 1} ({label})"
    else:
        title = f"The template of {classes.names[node]}"
    groups = {"Test images": test, "Training images": training}
    Viewer(run.study.record.dataset, f"{title} in repeat {run.repeat + 1}", groups, traced).open()
