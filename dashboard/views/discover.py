"""Find classes in images that have few labels or none."""

import streamlit as st

from texsom.core.features.registry import FEATURE_SETS
from texsom.core.recommended import RECOMMENDED
from texsom.core.review.discovery import discover
from texsom.dashboard.parts import choices
from texsom.dashboard.parts.pickers import pick_dataset, require_dataset
from texsom.dashboard.parts.visit import session
from texsom.dashboard.sections.groups import show_groups

ws = session()
require_dataset(ws)
controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    st.title("Discover classes")
    dataset = pick_dataset(ws)
    features = choices.pick(
        "Feature set", {name: name for name in FEATURE_SETS}, "grouped-by", RECOMMENDED.features, width=170
    )

with st.spinner("Training a map on all the images, without their labels"):
    found = discover(ws.files, dataset, features)
with controls:
    counts = {str(n): str(n) for n in range(2, found.most_groups + 1)}
    count = choices.pick("Groups", {"auto": f"{found.suggested_groups} (suggested)"} | counts, "groups", width=160)
show_groups(ws, dataset, found, found.suggested_groups if count == "auto" else int(count))
