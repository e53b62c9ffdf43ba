"""Import images, and look at what was imported."""

import streamlit as st

from texsom.core.datasets import list_datasets
from texsom.dashboard.parts import choices
from texsom.dashboard.parts.pickers import pick_dataset, require_dataset
from texsom.dashboard.parts.visit import go, owner_only, session
from texsom.dashboard.sections.dataset import show_dataset
from texsom.dashboard.sections.demos import show_demos
from texsom.dashboard.sections.importing import show_import_form, show_import_report

ws = session()

if not list_datasets(ws):
    st.title("Classify textures with self-organizing maps")
    owner_only(ws, "import images, and there are none yet")
    st.subheader("Try a demo")
    show_demos(ws)
    st.subheader("Or bring your own images")
    show_import_form(ws)
elif choices.wanted("adding") and ws.owner:
    choices.show("adding", "1")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Add images")
        st.button("Back to the datasets", on_click=choices.forget, args=["adding"], icon=":material/arrow_back:")
    show_import_form(ws)
    st.subheader("Demos")
    show_demos(ws)
else:
    require_dataset(ws)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Datasets")
        dataset = pick_dataset(ws)
        if ws.owner:
            st.button("Add images", on_click=choices.remember, kwargs={"adding": "1"}, icon=":material/add:")
            labelled = len(dataset.sample.classes) > 1
            if st.button(
                "Launch a study" if labelled else "Discover classes", type="primary", icon=":material/play_arrow:"
            ):
                go("launch" if labelled else "discover")
    show_import_report(dataset)
    show_dataset(ws, dataset)
