"""New images, and what a model says about them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import streamlit as st

from ...core.classifiers.som.lattice import positions
from ...core.models.classifying import Answer, Classified, classify_server_path, classify_uploads
from ...core.tables import to_csv
from ...core.workspace import Session
from ..figures.maps import Sheet, class_map
from ..parts import text
from ..parts.charts import chart, progress_bar, table
from ..parts.gallery import NO_CLASS, one_page, thumbnail_grid
from .export import BOM, download
from .models import Chosen

SOURCES = {"files": "Upload files or a ZIP", "folder": "Upload a folder", "path": "Folder on this computer"}


def ask_images(ws: Session, chosen: Chosen | None) -> Classified | None:
    """The answers for the images last classified with this model."""
    text.heading("2. New images")
    source = st.segmented_control(
        "From", list(SOURCES)[: 3 if ws.owner else 2], default="files", format_func=SOURCES.__getitem__, required=True
    )
    path, uploads = "", []
    if source == "path":
        path = st.text_input("Path of a folder, ZIP file or image").strip().strip('"')
    else:
        uploads = st.file_uploader(
            "Images", accept_multiple_files="directory" if source == "folder" else True, key=f"new.{source}"
        )
    if (
        st.button(
            "Classify", type="primary", disabled=not (chosen and (path or uploads)), icon=":material/image_search:"
        )
        and chosen
    ):
        st.session_state.pop("classified", None)
        st.session_state.pop("on-node", None)
        with text.errors_shown(), progress_bar("files") as progress:
            files = ((upload.name, upload.getvalue()) for upload in uploads)
            found = (
                classify_server_path(ws, chosen.model, path, progress)
                if path
                else classify_uploads(chosen.model, files, progress)
            )
            st.session_state["classified"] = chosen.id, found
    model, classified = st.session_state.get("classified", (None, None))
    return classified if chosen and model == chosen.id else None


def show_answers(chosen: Chosen, classified: Classified) -> None:
    answers, setting = classified.answers, chosen.model.pipeline.setting
    flagged = sum(answer.unlike_training for answer in answers)
    with st.container(horizontal=True, vertical_alignment="center"):
        common = Counter(answer.predicted or "no class" for answer in answers).most_common(6)
        text.heading(
            f"{text.count(len(answers), 'image')} classified", ", ".join(f"{n:,} {name}" for name, n in common)
        )
        download("CSV", lambda: BOM + to_csv(classified.table), "predictions.csv")
    text.notes([f"Not classified: {one.file}: {one.reason}" for one in classified.rejected[:20]], "error")
    if not answers:
        return
    if flagged:
        text.notice(
            f"{flagged:,} flagged as unlike the training images, so their class and confidence mean little. About "
            f"{setting.false_alarms:g} % of ordinary images are flagged too.",
            "warning",
        )
    pictures, place = st.columns([3, 2], gap="medium") if setting.classifier == "som" else (st.container(), None)
    if place:
        with place:
            _map(chosen, answers)
    with pictures:
        if (node := st.session_state.get("on-node")) is not None:
            answers = [answer for answer in answers if answer.node == node]
            st.button(
                f"Only node {node + 1}: show all",
                icon=":material/close:",
                on_click=st.session_state.pop,
                args=["on-node"],
            )
        colours: dict[str | None, str] = dict(zip(chosen.classes.names, chosen.classes.colours, strict=True))
        doubtful = sorted(answers, key=lambda answer: (not answer.unlike_training, answer.confidence, -answer.novelty))
        rows = [
            (a.file, a.file, classified.thumbnails[a.file], _lines(a), colours.get(a.predicted, NO_CLASS))
            for a in one_page(doubtful, "answers", 10 if place else 18)
        ]
        thumbnail_grid(rows, "answers", None, 130)
        text.caption(
            "The most doubtful come first. Confidence is how often held-out images with such support were right."
        )
    listed = classified.table.drop(columns=["node"] if place else ["node", "map_x", "map_y"])
    table(listed.rename(columns=lambda name: name.replace("_", " ").capitalize()), most=8)


def _lines(answer: Answer) -> list[str]:
    doubt = "unlike training" if answer.unlike_training else f"{100 * answer.confidence:.1f} % confident"
    return [answer.predicted or "no class", doubt, answer.file.rpartition("/")[2]]


def _map(chosen: Chosen, answers: Sequence[Answer]) -> None:
    setting, classes = chosen.model.pipeline.setting, chosen.classes
    labels = chosen.model.pipeline.classifier.sketch()["node_labels"]
    hits = np.bincount([answer.node or 0 for answer in answers], minlength=len(labels))
    hover = [
        f"Node {node + 1}: {classes.escaped[label]}<br>{hits[node]} new images" for node, label in enumerate(labels)
    ]
    sheet = Sheet(positions(setting.shape, setting.lattice), setting.lattice, hover, 490)
    chart(
        class_map(sheet, labels, classes.colours, hits, int(hits.max())),
        "placed",
        lambda node: st.session_state.update({"on-node": node}),
    )
    text.legend(classes)
    text.caption("Where the new images fall on the model's map. Click a node for its images.")
