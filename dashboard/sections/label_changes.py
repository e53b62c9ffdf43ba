"""Changes to labels as a whole: proposals to settle, classes to add, rename or merge, and versions to undo."""

from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.datasets import Dataset, read_thumbnail
from ...core.review import edits
from ...core.review.review_file import import_review
from ...core.workspace import Session
from ..parts import text
from ..parts.charts import table, ticked_rows
from ..parts.gallery import jpeg_address, one_page

PROPOSALS_A_PAGE = 200


def show_proposals(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    if ws.owner:
        round_ = st.session_state.setdefault("reviews", 0)
        if upload := st.file_uploader("A review file, saved from a report", key=f"review.{round_}", width=520):
            with text.errors_shown():
                added = import_review(ws, dataset.record.id, upload.getvalue())
                text.flash(f"{text.count(added, 'new proposal')} imported. No label changes until you accept them.")
                st.session_state["reviews"] += 1
                st.rerun()
    if not (proposals := edits.open_proposals(ws, dataset)):
        text.notice("No proposals are waiting. They come from review files and from reviewers' live links.")
        return
    places = one_page(range(len(proposals)), "proposals", PROPOSALS_A_PAGE)
    rows, shown = edits.proposal_table(ws, dataset).iloc[list(places)], [proposals[place] for place in places]
    pictures = [jpeg_address(read_thumbnail(ws, dataset.images[p.hash])) for p in shown]
    crossed = [p.action != "comment" and p.seen != dataset.label(p.hash).name for p in shown]
    rows = rows.drop(columns="id").rename(columns=str.capitalize).rename(columns={"Label": "Label now"})
    rows.insert(0, "Image", pictures)
    if any(crossed):
        rows["Note"] = ["the label has changed since they saw it" * flag for flag in crossed]
    look: dict[str, Any] = {"column_config": {"Image": st.column_config.ImageColumn()}, "row_height": 64}
    if not ws.owner:
        table(rows, **look)
        return
    ids = ticked_rows(rows, "proposals", {p.id: not flag for p, flag in zip(shown, crossed, strict=True)}, **look)
    # The buttons belong to these very proposals, so that a click never settles one that arrived unseen.
    these = hash(tuple(ids))
    with st.container(horizontal=True), text.errors_shown():
        accept = st.button(
            f"Accept {len(ids):,} ticked",
            key=f"accept.{these}",
            type="primary",
            disabled=not ids,
            icon=":material/check:",
        )
        if accept or st.button("Decline them", key=f"decline.{these}", disabled=not ids):
            edits.settle(ws, dataset.record.id, **{"accept" if accept else "decline": ids})
            text.flash(f"{'Accepted' if accept else 'Declined'} {text.count(len(ids), 'proposal')}.")
            st.rerun()


def show_classes(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    names = edits.class_names(ws, dataset)
    sizes, forms = st.columns(2, gap="large")
    with sizes:
        table(pd.DataFrame({"Class": names, "Images": [dataset.class_sizes.get(name, 0) for name in names]}))
    if not ws.owner:
        return
    with forms:
        with st.form("add", clear_on_submit=True), text.errors_shown():
            name = st.text_input("A new class")
            if st.form_submit_button("Add"):
                edits.add_class(ws, dataset.record.id, name)
                st.rerun()
        with st.form("rename", clear_on_submit=True), text.errors_shown():
            left, right = st.columns(2)
            old = left.selectbox("Rename or merge", names)
            new = right.selectbox(
                "To", names, None, accept_new_options=True, placeholder="Type a name, or choose a class"
            )
            if st.form_submit_button("Apply", disabled=not names):
                edits.rename_class(ws, dataset.record.id, old, new or "")
                text.flash(f"{old} is now {new}. This can be undone under History.")
                st.rerun()


def show_history(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    for version in one_page(edits.history(ws, dataset), "history", 10):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            text.heading(
                f"Version {version.version}: {version.summary}",
                f"{version.who} · {text.when(version.at)} · {text.count(version.images, 'image')}",
            )
            if (
                ws.owner
                and version.version > 1
                and st.button("Undo", key=f"undo.{version.version}", icon=":material/undo:")
            ):
                restored = edits.undo(ws, dataset.record.id, version.version)
                text.flash(
                    f"{restored:,} of its {text.count(version.images, 'image')} restored; any that changed again "
                    "since are left alone."
                )
                st.rerun()
    if said := edits.comments(ws, dataset):
        st.subheader("Comments", anchor=False)
        rows = [(dataset.images[c.hash].file, c.text, c.who, text.when(c.at)) for c in reversed(said)]
        table(pd.DataFrame(rows, columns=["File", "Comment", "Who", "When"]))
