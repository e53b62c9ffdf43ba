"""The dashboard's navigation."""

from pathlib import Path

import streamlit as st

from texsom.dashboard.parts.frame import show_page

st.set_page_config("texsom", str(Path(__file__).with_name("icon.svg")), layout="wide")
st.logo(str(Path(__file__).with_name("icon.svg")), size="large")
page = st.navigation(
    [
        st.Page("views/datasets.py", title="Datasets", icon=":material/photo_library:", default=True),
        st.Page("views/launch.py", title="Launch", icon=":material/play_circle:"),
        st.Page("views/studies.py", title="Studies", icon=":material/list_alt:"),
        st.Page("views/compare.py", title="Compare", icon=":material/leaderboard:"),
        st.Page("views/features.py", title="Features", icon=":material/scatter_plot:"),
        st.Page("views/review.py", title="Review", icon=":material/fact_check:"),
        st.Page("views/discover.py", title="Discover", icon=":material/hive:"),
        st.Page("views/classify.py", title="Classify", icon=":material/image_search:"),
        st.Page("views/workspace.py", title="Workspace", icon=":material/folder_shared:"),
    ],
    position="top",
)
show_page(page)
