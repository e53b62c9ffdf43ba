"""Find the best setting, understand it, and take the results away."""

import streamlit as st

from texsom.core.analysis.comparison import leaderboard
from texsom.core.studies.launching import study_status
from texsom.core.studies.study import list_studies
from texsom.dashboard.parts import choices
from texsom.dashboard.parts.pickers import pick_dataset, pick_study, require_dataset
from texsom.dashboard.parts.visit import PageEnd, end_page, session
from texsom.dashboard.parts.watching import show_state
from texsom.dashboard.sections.answer import show_answer
from texsom.dashboard.sections.export import show_export
from texsom.dashboard.sections.leaderboard import show_leaderboard
from texsom.dashboard.sections.side_by_side import show_side_by_side
from texsom.dashboard.sections.study_card import show_outdated
from texsom.dashboard.sections.trends import show_trends

SECTIONS = {
    "board": ("Leaderboard", show_leaderboard),
    "trends": ("Trends", show_trends),
    "side": ("Side by side", show_side_by_side),
    "export": ("Export and share", show_export),
}

ws = session()
require_dataset(ws)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Compare")
    dataset = pick_dataset(ws)
    study = pick_study(ws, dataset)
    studies = list_studies(ws, dataset.record.id)
    together = len(studies) > 1 and choices.switch(
        f"With its {len(studies) - 1:,} other studies" if len(studies) > 2 else "With its other study", "all", False
    )
if study is None:
    end_page("This dataset has no study yet.", "launch", "Launch one")

status = study_status(study)
show_state(ws, study, status, redraw=True)
show_outdated(ws, study)
board = leaderboard(study, studies if together else ())
if not board.peers:
    if status.active:
        end_page(
            "Results appear here as runs finish. The very first study also compiles its code, which takes a moment."
        )
    if status.failed:
        end_page("Every run so far has failed. The Studies page says why.", "studies", "Go to Studies")
    raise PageEnd

show_answer(ws, board, status)
titles = {key: title for key, (title, _) in SECTIONS.items()}
SECTIONS[choices.segments("Section", titles, "section", label_visibility="collapsed")][1](ws, board)
