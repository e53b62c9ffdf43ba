"""One click from nothing to a finished comparison."""

import streamlit as st

from ...core.demos import DEMOS
from ...core.studies.demo import launch_demo
from ...core.workspace import Session
from ..parts import text
from ..parts.pickers import open_comparison


def show_demos(ws: Session) -> None:
    for (key, demo), column in zip(DEMOS.items(), st.columns(len(DEMOS), border=True), strict=True):
        with column:
            text.heading(demo.name)
            text.caption(demo.description)
            if st.button("Run a comparison", key=f"demo.{key}", type="primary", icon=":material/play_arrow:"):
                with text.errors_shown():
                    with st.spinner("Making the images"):
                        study = launch_demo(ws, key)
                    open_comparison(study, section="side")
