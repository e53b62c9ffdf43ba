"""A running study's progress, kept up to date."""

from time import monotonic

import streamlit as st

from ...core.studies.launching import Status, cancel_study, describe_progress, is_alive, start_study
from ...core.studies.study import Study
from ...core.workspace import Session
from ...store.jobs import Progress, read_progress
from . import text

REDRAW_SECONDS = 5


def show_state(ws: Session, study: Study, status: Status, *, redraw: bool = False) -> None:
    """Progress and Cancel while it runs; why it stopped, and Resume, if it is not whole.

    With `redraw`, the whole page is drawn again now and then, so that results appear as they come.
    """
    if status.active:
        _watch(ws, study, status.done if redraw else None, monotonic())
        return
    if status.state == "finished" and not status.failed:
        return
    stopped = {
        "finished": f"{text.count(status.failed, 'run')} failed; the others are stored.",
        "cancelled": "It was cancelled.",
        "interrupted": "It was interrupted, perhaps by a restart.",
        "failed": f"It stopped: {status.progress.message if status.progress else ''}",
    }[status.state]
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(
            f"{status.done:,} of {status.total:,} runs. {stopped}", "error" if status.state == "failed" else "warning"
        )
        if ws.owner and st.button(
            "Resume", key=f"resume.{study.record.id}", type="primary", icon=":material/play_arrow:"
        ):
            with text.errors_shown():
                start_study(ws, study)
                st.rerun()


@st.fragment(run_every=1)
def _watch(ws: Session, study: Study, drawn_runs: int | None, drawn_at: float) -> None:
    progress = read_progress(ws.files, study.record.id) or Progress("starting")
    fresh = drawn_runs is not None and progress.phase == "running" and progress.done > drawn_runs
    waited = monotonic() - drawn_at > (REDRAW_SECONDS if drawn_runs else 0.9)
    if not is_alive(ws.files, study.record.id) or (fresh and waited and "viewer" not in st.session_state):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        words = describe_progress(progress)
        st.progress(progress.done / max(progress.total, 1), "Waiting" if progress.message else words)
        if ws.owner and st.button("Cancel", key=f"cancel.{study.record.id}", icon=":material/stop:"):
            cancel_study(ws, study)
    text.caption(progress.message)
