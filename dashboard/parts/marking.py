"""The controls with which a person confirms, relabels, excludes or comments on one image."""

import streamlit as st

from ...core.datasets import Dataset
from ...core.review.edits import MAX_COMMENT, Action, Change, class_names, submit
from ...core.workspace import Session
from ...store.records import Label
from . import text

_DONE = {"confirm": "Confirmed", "relabel": "Relabelled", "exclude": "Excluded", "comment": "Commented on"}


def label_words(label: Label) -> str:
    if label.status == "conflict":
        return "in conflict: identical images had different labels"
    return (label.name or "none") + ("" if label.status == "given" else f" ({label.status})")


def marking_controls(ws: Session, dataset: Dataset, image: str, key: str, suggested: str | None = None) -> None:
    key, label = f"{key}.{image}", dataset.label(image)
    # A click is handled in the next run, by when somebody else may have changed the label on screen.
    seen = st.session_state.get(f"{key}.seen", label.name)
    names = class_names(ws, dataset)
    action: Action | None = None
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "Confirm",
            key=f"{key}.confirm",
            icon=":material/check:",
            disabled=label.name is None,
            help="The label is right.",
        ):
            action = "confirm"
        new = st.selectbox(
            "New class",
            names,
            names.index(suggested) if suggested in names else None,
            key=f"{key}.class",
            placeholder="Choose or type a class",
            accept_new_options=True,
            label_visibility="collapsed",
        )
        if st.button("Relabel", key=f"{key}.relabel", icon=":material/label:", disabled=not new):
            action = "relabel"
        if st.button("Exclude", key=f"{key}.exclude", icon=":material/block:", help="Leave it out of studies."):
            action = "exclude"
    with st.container(horizontal=True):
        said = st.session_state.setdefault(f"{key}.said", 0)
        comment = st.text_input(
            "Comment",
            key=f"{key}.comment{said}",
            max_chars=MAX_COMMENT,
            placeholder="Comment",
            label_visibility="collapsed",
        )
        if st.button("Comment", key=f"{key}.say", icon=":material/comment:") and comment.strip():
            action = "comment"
    st.session_state[f"{key}.seen"] = label.name
    if action:
        with text.errors_shown():
            outcome = submit(ws, dataset.record.id, [Change(image, action, seen, new, comment)])
            file = dataset.images[image].file
            if outcome.applied:
                text.flash(f"{_DONE[action]} {file}.")
            elif ws.owner:
                text.flash(f"Somebody changed {file} meanwhile, so your change waits under Proposals.", "warning")
            else:
                text.flash(f"Your proposal for {file} has gone to the owner.")
            st.session_state[f"{key}.said"] = said + 1
            if action != "comment" or not outcome.applied:
                st.session_state.pop("viewer", None)
            st.rerun()
