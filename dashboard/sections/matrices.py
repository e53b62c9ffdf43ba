"""Confusion matrices, per-class scores and disagreements, for settings side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from ...core.analysis.comparison import Entry
from ...core.analysis.maps import Nodes
from ...core.analysis.predictions import Run, disagreements, images_in_cell, pooled_confusion
from ...core.workspace import Session
from ..figures.confusion import CLOSE_UP, NAMED_CLASSES, confusion_difference, confusion_matrix, most_confused
from ..figures.style import Classes
from ..parts import choices, text
from ..parts.charts import chart, table
from ..parts.gallery import Tile, file_name, gallery
from ..parts.viewer import Viewer, image_opener


@dataclass(frozen=True)
class Column:
    """One of the settings side by side."""

    name: str
    entry: Entry
    runs: Mapping[int, Run]
    run: Run
    """The one whose map is shown."""
    classes: Classes
    width: int

    def word(self, code: int) -> str:
        return self.classes.names[code] if code >= 0 else "no class"


def show_matrices(columns: Sequence[Column], traced: Mapping[str, Nodes]) -> None:
    alike = len({tuple(column.classes.names) for column in columns}) == 1
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Confusion matrices", anchor=False)
        many = len(columns[0].classes.names) > NAMED_CLASSES
        narrowed = many and alike and choices.switch("Most confused classes only", "confused", True)
        difference = len(columns) > 1 and alike and choices.switch("Difference from the first", "difference", False)
        pooled = (
            choices.segments("Runs", {"one": "This run", "all": "All repeats"}, "pool", label_visibility="collapsed")
            == "all"
        )
        shares = (
            choices.segments("Cells", {"counts": "Counts", "shares": "Shares"}, "cells", label_visibility="collapsed")
            == "shares"
        )
    chosen = [list(column.runs.values()) if pooled else [column.run] for column in columns]
    counts = [pooled_confusion(runs) for runs in chosen]
    only = most_confused(sum(counts[1:], counts[0]), CLOSE_UP) if narrowed else None
    for i, (column, place) in enumerate(zip(columns, st.columns(max(len(columns), 2)), strict=False)):
        groups = {column.name: (column, chosen[i])}
        if difference and i:
            figure = confusion_difference(counts[i], counts[0], column.classes, width=column.width, only=only)
            groups[columns[0].name] = columns[0], chosen[0]
        else:
            figure = confusion_matrix(counts[i], column.classes, shares=shares, width=column.width, only=only)
        with place:
            chart(figure, f"matrix-{i}", partial(_open_cell, groups, traced))
            which = f"{text.count(len(chosen[i]), 'repeat')} pooled" if pooled else f"repeat {column.run.repeat + 1}"
            text.caption(f"{column.name}, {which}")
    colours = (
        "Differences are in points of each row; blue is better than the first."
        if difference
        else "Blue is right and orange wrong, shaded by the share of the row."
    )
    text.caption(f"{colours} Click a cell for its images.")


def _open_cell(
    groups: Mapping[str, tuple[Column, Sequence[Run]]], traced: Mapping[str, Nodes], actual: int, predicted: int
) -> None:
    tiles = {}
    for name, (column, runs) in groups.items():
        images = column.entry.study.cohort.images
        tiles[name] = [
            Tile(
                images[i],
                [file_name(images[i]), *([f"{times} of {tested} times"] if tested > 1 else [])],
                column.classes.colours[actual],
            )
            for i, (times, tested) in images_in_cell(runs, actual, predicted).items()
        ]
    Viewer(
        column.entry.study.record.dataset,
        f"Labelled {column.word(actual)}, and given {column.word(predicted)}",
        tiles,
        traced,
    ).open()


def show_class_scores(columns: Sequence[Column]) -> None:
    with st.expander("Precision and recall of each class, over all repeats"):
        config = {
            name: st.column_config.NumberColumn(name.capitalize(), format="%.2f")
            for name in ("precision", "recall", "f1")
        }
        for column, place in zip(columns, st.columns(max(len(columns), 2)), strict=False):
            with place:
                text.caption(column.name)
                scores = column.entry.results.class_table(column.entry.number).drop(columns="tested")
                table(scores, column_config=config | {"class": "Class"})


def show_disagreements(ws: Session, columns: Sequence[Column], traced: Mapping[str, Nodes]) -> None:
    first = columns[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Where two settings disagree", anchor=False)
        others = {str(i): column.name for i, column in enumerate(columns) if i}
        second = columns[int(choices.pick("The first against", others, "against", width=380)) if len(others) > 1 else 1]
    study = first.entry.study
    if study.splits_key != second.entry.study.splits_key:
        text.notice("These two ran on different splits or labels, so their answers cannot be paired.")
        return
    found, cohort = disagreements(first.runs, second.runs), study.cohort
    if found.empty:
        text.notice("They gave every image the same class in every repeat.", "success")
        return
    text.caption(
        f"{text.count(len(found), 'image')} over all repeats, the steadiest first. 1 is {first.name}; 2 is "
        f"{second.name}."
    )
    tiles = [
        Tile(
            cohort.images[i],
            [
                first.classes.short[cohort.y[i]],
                f"1: {first.classes.short[one]}",
                f"2: {first.classes.short[other]}",
                f"{times} of {tested} times",
            ],
            first.classes.colours[cohort.y[i]],
        )
        for i, one, other, times, tested in found[["first", "second", "times", "tested"]].itertuples()
    ]
    gallery(ws, tiles, "disagree", image_opener(study.record.dataset, traced), side=140, size=8)
