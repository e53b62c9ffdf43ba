"""Save a setting as a model, and classify new images with it."""

import streamlit as st

from texsom.dashboard.parts.visit import session
from texsom.dashboard.sections.models import pick_model
from texsom.dashboard.sections.new_images import ask_images, show_answers

ws = session()
st.title("Classify new images")
left, right = st.columns(2, border=True)
with left:
    chosen = pick_model(ws)
with right:
    classified = ask_images(ws, chosen)
if chosen and classified:
    show_answers(chosen, classified)
