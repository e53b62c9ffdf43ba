"""Choosing, making and keeping models."""

from dataclasses import dataclass

import streamlit as st

from ...core.analysis.methods_text import describe_setting
from ...core.analysis.results import study_results
from ...core.datasets import class_colours, list_datasets, open_dataset
from ...core.models import fitting
from ...core.models.model import Model
from ...core.studies.study import list_studies
from ...core.workspace import Session
from ..figures.style import Classes
from ..parts import choices, text
from .export import download


@dataclass(frozen=True)
class Chosen:
    id: str
    model: Model
    classes: Classes


def pick_model(ws: Session) -> Chosen | None:
    records = {record.id: record for record in fitting.list_models(ws)}
    text.heading("1. A model")
    if choices.wanted("model") not in (None, *records):
        text.notice("The model that this link shows has been deleted.", "warning")
        choices.forget("model")
    chosen = None
    if records:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            record = records[choices.pick("Saved models", {key: r.name for key, r in records.items()}, "model")]
            download("File", lambda: fitting.model_file(ws, record), f"{record.name}.texsom")
            if ws.owner:
                with st.popover("Delete"):
                    if st.button("Delete this model for good", type="primary"):
                        fitting.delete_model(ws, record)
                        choices.forget("model")
                        st.rerun()
        with text.errors_shown():
            chosen = _opened(ws, record.id, Model.from_bytes(fitting.model_file(ws, record), record.name))
    elif not ws.owner:
        text.notice("The owner has not saved a model yet.")
    if ws.owner:
        with st.expander("Make a model from a study", expanded=not records), text.errors_shown():
            _make(ws)
        with st.expander("Add a model file"), text.errors_shown():
            if (upload := st.file_uploader("A .texsom file")) and st.button("Add it"):
                model = Model.from_bytes(upload.getvalue(), upload.name)
                choices.remember(model=fitting.keep_model(ws, model, upload.name.removesuffix(".texsom")).id)
                st.rerun()
    return chosen


def _opened(ws: Session, key: str, model: Model) -> Chosen:
    card = model.card
    text.caption(
        f"Fitted on {text.count(card.images, 'image')} of {card.dataset} (label version {card.label_version}), in "
        f"{len(card.classes):,} classes. {card.cross_fitted_accuracy:.1f} % of them were right when held out in turn.\n"
        f"{describe_setting(model.pipeline.setting)}"
    )
    dataset = next((dataset.id for dataset in list_datasets(ws) if dataset.name == card.dataset), "")
    return Chosen(key, model, Classes.of(card.classes, class_colours(ws, dataset)))


def _make(ws: Session) -> None:
    if not (studies := {study.record.id: study for study in list_studies(ws)}):
        text.notice("A model is one of a study's settings, fitted on its whole dataset. Launch a study first.")
        return
    names = {key: study.name for key, study in studies.items()}
    results = study_results(studies[choices.pick("Study", names, "from", choices.wanted("study"))])
    results.best()  # Refuses a study that has no runs yet.
    merit = results.merit
    number = st.selectbox(
        "Setting, best first",
        results.ranking,
        format_func=lambda i: f"{results.study.setting_names[i]} ({merit[i]:.1f} %)",
    )
    labels = f", labels {open_dataset(ws, results.study.record.dataset).record.version}"
    suggested = f"{results.study.name.removesuffix(labels)[:160]}, setting {number + 1}{labels}"
    name = st.text_input("Model name", placeholder=suggested)
    if st.button("Fit on the whole dataset", type="primary"):
        with st.spinner("Fitting, and calibrating the confidence and the flag"):
            model = fitting.fit_model(ws, results.study, number)
        choices.remember(model=fitting.keep_model(ws, model, name.strip() or suggested).id)
        st.rerun()
