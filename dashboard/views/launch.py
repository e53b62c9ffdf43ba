"""Choose settings and start a study."""

import streamlit as st

from texsom.core.checks import check_dataset
from texsom.core.studies.estimate import estimate_seconds
from texsom.core.studies.launching import duration
from texsom.core.studies.managing import free_name, launch_study
from texsom.core.studies.planning import plan_study
from texsom.dashboard.parts import text
from texsom.dashboard.parts.pickers import open_comparison, pick_dataset, require_dataset
from texsom.dashboard.parts.visit import owner_only, session
from texsom.dashboard.sections.launch_form import ask_request, ask_workers, show_settings

ws = session()
owner_only(ws, "launch studies")
require_dataset(ws)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Launch a study")
    dataset = pick_dataset(ws)

form, summary = st.columns([7, 4], gap="large")
with form:
    request = ask_request(dataset)
    workers, cluster = ask_workers()

with summary, st.container(border=True), text.errors_shown():
    plan = plan_study(ws, request)
    seconds = estimate_seconds(ws, plan, workers)
    text.card(
        "This study",
        text.count(plan.runs, "run"),
        f"{text.count(len(plan.settings), 'setting')} x {text.count(plan.repeats, 'repeat')} on "
        f"{plan.design.images:,} images",
        f"Roughly {duration(seconds)} on this computer. It carries on if you close the page.",
    )
    suggested = free_name(ws, f"{dataset.record.name} {'sweep' if request.sweep else request.preset}")
    name = st.text_input("Name", placeholder=suggested)
    if st.button("Launch", type="primary", icon=":material/play_arrow:", width="stretch"):
        open_comparison(launch_study(ws, plan, name.strip() or suggested, workers=workers, cluster=cluster))
    text.notes([*plan.design.notes, *check_dataset(dataset)])
    show_settings(plan)
