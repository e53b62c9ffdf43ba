"""The import form, with a preview of what was understood, and the account of an import."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ...core.datasets import Dataset, list_datasets, open_dataset
from ...core.images.find import Skipped, save_uploads
from ...core.importing import ImportOptions, ImportReport, Preview, import_images, preview_import, preview_picture
from ...core.workspace import Session
from ..parts import choices, text
from ..parts.charts import progress_bar, table
from ..parts.pickers import OF_A_STUDY

SOURCES = {"path": "Folder on this computer", "folder": "Upload a folder", "files": "Upload files or a ZIP"}
_LABELS_FROM = {"auto": "Work it out", "folders": "Class folders", "names": "File names", "none": "No labels"}


def show_import_form(ws: Session) -> None:
    form, preview = st.columns([5, 6], gap="large")
    with form:
        source = st.segmented_control(
            "Images", list(SOURCES), default="path", format_func=SOURCES.__getitem__, required=True
        )
        if source == "path":
            typed = st.text_input(
                "Path of a folder or ZIP file", placeholder="One folder for each class, or a label sheet"
            )
            path = Path(cleaned).expanduser() if (cleaned := typed.strip().strip('"')) else None
        else:
            uploads = st.file_uploader(
                "Images and label sheet",
                accept_multiple_files="directory" if source == "folder" else True,
                key=f"upload.{source}",
            )
            path = _saved(ws, uploads, "images")
        own_name = path.stem if path and path.name != "upload" else ""
        name = st.text_input(
            "Dataset name", placeholder=own_name, help="Naming an existing dataset adds only what is new."
        )
        name = name.strip() or own_name
        values = _options(ws)
    with preview, text.errors_shown():
        if path is None:
            text.notice(
                "Choose some images to see how they are understood. They are copied; the originals are only read."
            )
            return
        options = ImportOptions(**values)
        found = preview_import(ws, path, options)
        if found.columns and (chosen := _columns(found)):
            found = preview_import(ws, path, options := replace(options, **chosen))
        if found.problem:
            text.notice(found.problem, "error")
            return
        with form:
            known = name in (dataset.name for dataset in list_datasets(ws))
            go = st.button(
                f"{'Add' if known else 'Import'} {text.count(found.files, 'file')}",
                type="primary",
                icon=":material/download:",
            )
            if go:
                with text.errors_shown():
                    _import(ws, path, name, options)
        _show_preview(ws, found, path, options)


def _options(ws: Session) -> dict[str, Any]:
    values: dict[str, Any] = {}
    with st.expander("Labels and specimens"):
        sheet = st.file_uploader(
            "Label sheet (CSV, TSV or Excel)", help="A lone sheet among the images is found by itself."
        )
        if sheet and (folder := _saved(ws, [sheet], "sheet")):
            values["labels"] = next(path for path in folder.rglob("*") if path.is_file())
        left, right = st.columns(2)
        values["labels_from"] = left.selectbox("Labels from", list(_LABELS_FROM), format_func=_LABELS_FROM.__getitem__)
        values["include"] = right.text_input("Only paths like", placeholder="*.png")
        first_group = "A regular expression, searched in the path. Its first group is the value."
        values["label_pattern"] = left.text_input("Label pattern", placeholder=r"([a-z]+)_\d+", help=first_group)
        values["specimen_pattern"] = right.text_input("Specimen pattern", placeholder=r"piece(\d+)", help=first_group)
        values["worksheet"] = left.text_input("Worksheet", help="In a workbook with several.")
        values["sheet_encoding"] = right.text_input(
            "Sheet encoding", placeholder="cp1252", help="Where it cannot be told."
        )
        values["keep_masks"] = st.checkbox("Keep files that look like masks")
    with st.expander("Crop, tiles and grey scale"):
        sides = zip(st.columns(4), ("Top", "Bottom", "Left", "Right"), strict=True)
        values["crop"] = tuple(column.number_input(f"{side} margin", 0, step=4) for column, side in sides)
        left, right = st.columns(2)
        values["tile"] = left.number_input("Tile side in pixels", 16, value=None, step=16, placeholder="Whole images")
        values["full_scale"] = right.number_input("White, above 8 bits", 0.0, value=None, placeholder="Work it out")
    return {name: value for name, value in values.items() if value}


def _columns(found: Preview) -> dict[str, Any]:
    chosen = {}
    for column, role in zip(st.columns(3), ("file", "label", "specimen"), strict=True):
        options = [*found.columns, *(["none"] if role == "specimen" else [])]
        chosen[f"{role}_column"] = column.selectbox(f"{role.title()} column", options, None, placeholder="Work it out")
    return {name: value for name, value in chosen.items() if value}


def _saved(ws: Session, uploads: Sequence[UploadedFile], kind: str) -> Path | None:
    """Uploads in a scratch folder, which lasts as long as the visit."""
    ws.require_owner()
    if not uploads:
        return None
    scratch = Path(st.session_state.setdefault("scratch", TemporaryDirectory(prefix="texsom-")).name) / kind
    ids = [upload.file_id for upload in uploads]
    if st.session_state.get(f"saved.{kind}", (None,))[0] != ids:
        shutil.rmtree(scratch, ignore_errors=True)
        with text.errors_shown():
            files = ((upload.name, upload.getvalue()) for upload in uploads)
            st.session_state[f"saved.{kind}"] = ids, save_uploads(files, scratch / "upload")
    saved_ids, path = st.session_state.get(f"saved.{kind}", (None, None))
    return path if saved_ids == ids else None


def _show_preview(ws: Session, found: Preview, path: Path, options: ImportOptions) -> None:
    facts = [text.count(len(found.classes), "class", "classes")]
    facts += [text.count(found.specimens, "specimen")] * bool(found.specimens)
    facts += [f"{found.unlabelled:,} unlabelled"] * bool(found.unlabelled)
    facts += [f"{text.count(len(found.ignored), 'other file')} ignored"] * bool(found.ignored)
    text.heading(text.count(found.files, "image file"), " · ".join(facts))
    text.caption(found.origin)
    text.notes(found.notes)
    picture, classes = st.columns(2)
    with picture, text.errors_shown():
        file, jpeg = preview_picture(ws, path, options)
        st.image(jpeg, width="stretch")
        text.caption(f"{file}, with its crop and tiles" if options.tile or any(options.crop) else file)
    with classes:
        if found.classes:
            table(pd.DataFrame(found.classes.items(), columns=["Class", "Files"]), most=7)
    table(
        pd.DataFrame([(r.file, r.label, r.specimen) for r in found.rows], columns=["File", "Label", "Specimen"]), most=5
    )


def _import(ws: Session, path: Path, name: str, options: ImportOptions) -> None:
    with progress_bar("files") as progress:
        st.session_state["imported"] = report = import_images(ws, path, name, options, progress)
    choices.forget("adding", "study", *OF_A_STUDY)
    choices.remember(dataset=open_dataset(ws, report.dataset).record.id)
    st.rerun()


def show_import_report(dataset: Dataset) -> None:
    """The last import of this visit, if it was into this dataset."""
    report: ImportReport | None = st.session_state.get("imported")
    if report is None or report.dataset != dataset.record.name:
        return
    lists: dict[str, Sequence[Skipped]] = {
        "imported": [Skipped(file, "") for file in report.imported],
        "duplicates": report.duplicates,
        "ignored": report.ignored,
        "rejected": report.rejected,
    }
    sums = " + ".join(f"{len(files):,} {kind}" for kind, files in lists.items())
    with st.expander(
        f"{len(report.found):,} files found = {sums}",
        expanded=bool(report.rejected or report.conflicts),
        icon=":material/task_alt:",
    ):
        text.notes(report.notes, "info")
        lists["rows with no image"] = [Skipped(name, "") for name in report.rows_without_image]
        lists["images with no row"] = [Skipped(name, "") for name in report.images_without_row]
        lists["ambiguous names"] = [Skipped(name, "") for name in report.ambiguous_names]
        kinds = [kind for kind, files in lists.items() if files]
        kind = st.segmented_control(
            "List", kinds, default="rejected" if report.rejected else None, format_func=str.capitalize
        )
        if kind:
            table(
                pd.DataFrame([(entry.file, entry.reason) for entry in lists[kind]], columns=["File", "Reason"]), most=6
            )
