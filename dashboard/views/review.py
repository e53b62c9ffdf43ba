"""Check and correct labels."""

import streamlit as st

from texsom.core.review.edits import open_proposals
from texsom.core.workspace import MAX_NAME
from texsom.dashboard.parts import choices
from texsom.dashboard.parts.pickers import pick_dataset, require_dataset
from texsom.dashboard.parts.visit import session
from texsom.dashboard.sections.label_changes import show_classes, show_history, show_proposals
from texsom.dashboard.sections.suspects import show_all_images, show_suspects

SECTIONS = {
    "suspects": ("Suspect labels", show_suspects),
    "images": ("All images", show_all_images),
    "proposals": ("Proposals", show_proposals),
    "classes": ("Classes", show_classes),
    "history": ("History", show_history),
}

ws = session()
require_dataset(ws)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Review labels")
    st.text_input("Your name", key="who", persist_state="session", placeholder=ws.who, max_chars=MAX_NAME, width=200)
    dataset = pick_dataset(ws)

titles = {key: title for key, (title, _) in SECTIONS.items()}
if waiting := len(open_proposals(ws, dataset)):
    titles["proposals"] += f" ({waiting:,})"
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    section = choices.segments("Section", titles, "review", label_visibility="collapsed")
    st.space("stretch")
SECTIONS[section][1](ws, dataset, controls)
