"""See how well features part the classes, and what they see in one image."""

import streamlit as st

from texsom.core.features.registry import FEATURE_SETS
from texsom.core.setting import Setting
from texsom.dashboard.parts import choices
from texsom.dashboard.parts.pickers import pick_dataset, require_dataset
from texsom.dashboard.parts.visit import end_page, session
from texsom.dashboard.sections.feature_space import show_ranking, show_scatter
from texsom.dashboard.sections.image_features import show_image_features

SECTIONS = {"scatter": "Scatter plot", "ranking": "Ranking", "image": "One image"}

ws = session()
require_dataset(ws)
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.title("Features")
    dataset = pick_dataset(ws)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    section = choices.segments("Show", SECTIONS, "show")
    if section != "image":
        features = choices.pick("Feature set", {name: name for name in FEATURE_SETS}, "features", width=170)
if section == "image":
    show_image_features(ws, dataset, controls)
elif len(dataset.sample.classes) < 2:
    end_page("These plots need at least two classes.", "discover", "Discover classes")
else:
    (show_scatter if section == "scatter" else show_ranking)(ws, dataset, Setting(features=features), controls)
