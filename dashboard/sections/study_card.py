"""One study on the Studies page, with all that can be done to it."""

import streamlit as st

from ...core.analysis.results import Results, failures
from ...core.datasets import open_dataset
from ...core.limits import MAX_REPEATS
from ...core.studies import managing
from ...core.studies.launching import start_study, study_status
from ...core.studies.study import Study
from ...core.workspace import Session
from ..parts import choices, text
from ..parts.pickers import OF_A_STUDY, open_comparison
from ..parts.visit import go
from ..parts.watching import show_state
from ..pictures import score_title
from .launch_form import fill_from


def show_study(ws: Session, results: Results) -> None:
    study = results.study
    record, status, key = study.record, study_status(study), study.record.id
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(gap="xxsmall"):
            text.heading(study.name, f"{status.state} · {text.when(record.created)}")
            facts = [
                open_dataset(ws, record.dataset).record.name,
                f"{text.count(record.settings, 'setting')} x {text.count(record.repeats, 'repeat')}",
                study.protocol.title,
                f"label version {record.label_version}",
            ]
            if results.ranking:
                facts.append(
                    f"best {score_title(study).lower()} {results.summary['accuracy_mean'][results.best()]:.1f} %"
                )
            text.caption("\n".join(filter(None, [" · ".join(facts), record.note])))
        if st.button("Compare", key=f"compare.{key}", icon=":material/leaderboard:"):
            open_comparison(study)
        if ws.owner:
            if st.button(
                "Clone", key=f"clone.{key}", icon=":material/content_copy:", help="Edit a copy and launch it."
            ):
                fill_from(study)
                go("launch", dataset=record.dataset)
            _edit(ws, study)
    show_state(ws, study, status)
    text.notes([f"{setting}: {reason} ({text.count(n, 'run')})" for setting, reason, n in failures(study)[:5]], "error")
    show_outdated(ws, study)


def show_outdated(ws: Session, study: Study) -> None:
    if not managing.is_outdated(ws, study):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(
            "Out of date: the images or labels have changed since it ran. It keeps those that it started with.",
            "warning",
        )
        if ws.owner and st.button("Run again", key=f"again.{study.record.id}", icon=":material/replay:"):
            with text.errors_shown():
                plan = managing.plan_again(ws, study)
                name = managing.free_name(ws, f"{study.name}, labels {plan.dataset.record.version}")
                open_comparison(managing.launch_study(ws, plan, name))


def _edit(ws: Session, study: Study) -> None:
    key = study.record.id
    with st.popover("Edit", icon=":material/edit:", key=f"edit.{key}"), text.errors_shown():
        with st.form(f"describe.{key}", border=False, width=380):
            name = st.text_input("Name", study.name)
            note = st.text_area("Note", study.record.note, help="Shown here and in the report.")
            if st.form_submit_button("Save"):
                managing.describe_study(ws, key, new_name=name, note=note)
                st.rerun()
        with st.container(horizontal=True, vertical_alignment="bottom"):
            more = st.number_input("More repeats", 1, MAX_REPEATS, study.design.folds, key=f"more.{key}")
            if st.button("Add and run", key=f"extend.{key}"):
                start_study(ws, managing.extend_study(ws, key, repeats=more))
                st.rerun()
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            sure = st.checkbox("Its runs may be lost", key=f"sure.{key}")
            if st.button("Delete", key=f"delete.{key}", icon=":material/delete:", disabled=not sure):
                managing.delete_study(ws, key)
                if choices.wanted("study") == key:
                    choices.forget("study", *OF_A_STUDY)
                text.flash(f"Deleted the study {study.name}.")
                st.rerun()
