"""Taking results away: the report, tables, data, a methods paragraph and the study file."""

import io
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal

import pandas as pd
import streamlit as st

from ...core import tables
from ...core.analysis.comparison import Board
from ...core.analysis.exploring import feature_frame
from ...core.analysis.methods_text import methods_paragraph
from ...core.analysis.predictions import prediction_tables
from ...core.analysis.results import study_results
from ...core.datasets import open_dataset
from ...core.studies.study_file import write_study_file
from ...core.workspace import Session
from ..parts import choices, text
from ..report.build import build_report
from ..report.panels import MAX_SETTINGS

BOM = "\ufeff"
"""Without it Excel reads a CSV file's accents wrongly."""


def download(label: str, make: Callable[[], str | bytes], name: str, *, primary: bool = False) -> None:
    """The file is made only when the button is clicked."""
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    safe = re.sub(r"[^\w.-]+", "-", name).strip("-.")
    st.download_button(
        label, make, safe, key=f"download.{safe}", on_click="ignore", type=kind, icon=":material/download:"
    )


def table_downloads(
    make: Callable[[], pd.DataFrame], name: str, brief: Callable[[pd.DataFrame], pd.DataFrame] = pd.DataFrame
) -> None:
    with st.container(horizontal=True):
        download("CSV", lambda: BOM + tables.to_csv(make()), f"{name}.csv")
        download("Markdown", lambda: tables.to_markdown(brief(make())), f"{name}.md")
        download("LaTeX", lambda: tables.to_latex(brief(make())), f"{name}.tex")


def data_downloads(make: Callable[[], Iterable[pd.DataFrame]], name: str) -> None:
    def content(format: Literal["csv", "parquet"]) -> bytes:
        stream = io.BytesIO()
        stream.write(BOM.encode() if format == "csv" else b"")
        tables.write_tables(make(), format, stream)
        return stream.getvalue()

    with st.container(horizontal=True):
        download("CSV", partial(content, "csv"), f"{name}.csv")
        download("Parquet", partial(content, "parquet"), f"{name}.parquet")


def show_export(ws: Session, board: Board) -> None:
    study = board.focus
    dataset, results = open_dataset(ws, study.record.dataset), study_results(study)
    own = {number: study.setting_names[number] for number in results.ranking}
    if not own:
        text.notice("This study has no finished runs of its own to export yet.")
        return
    beside = [board.find(one) for one in (choices.wanted("settings") or "").split(",")]
    settings = [entry.setting for entry in beside if entry] or [entry.setting for entry in board.contrasting(2)]
    default = [study.settings.index(setting) for setting in settings if setting in study.settings]

    report, files = st.columns(2, border=True)
    with report:
        text.heading("Report for an expert")
        text.caption(
            "One HTML file that opens offline, with the finding, maps, matrices and images. The reader can mark labels "
            "in it and send back a review file, which you import on the Review page."
        )
        numbers = st.multiselect(
            "Settings side by side",
            list(own),
            [n for n in default if n in own],
            format_func=own.__getitem__,
            max_selections=MAX_SETTINGS,
            key=f"reported.{study.record.id}",
        )
        notes = st.text_area("Your notes for the reader", study.record.note)
        download(
            "Report",
            lambda: build_report(ws, study, numbers, notes),
            f"{study.name}.html",
            primary=True,
        )
    with files:
        text.heading("Table of all settings", "min, max, mean and SD")
        table_downloads(lambda: results.table, f"{study.name}-results", tables.brief)
        number = st.selectbox(
            "Setting, for the files and the paragraph below",
            list(own),
            format_func=own.__getitem__,
            key=f"exported.{study.record.id}",
        )
        predictions, features = st.columns(2)
        with predictions:
            text.heading("Predictions")
            data_downloads(lambda: prediction_tables(study, [number]), f"{study.name}-predictions")
        with features:
            text.heading("Features")
            data_downloads(
                lambda: [feature_frame(ws.files, dataset, study.settings[number])], f"{dataset.record.name}-features"
            )
        text.heading("Study file", "repeats it with texsom run --from")
        download("JSON", lambda: write_study_file(study), f"{study.name}-study.json")
    text.heading("Methods paragraph")
    st.code(methods_paragraph(study, number, dataset.record.name), language=None, wrap_lines=True)
    text.caption(
        "To save a figure as SVG, point at it and click the camera. To share this view, copy the page's address."
    )
