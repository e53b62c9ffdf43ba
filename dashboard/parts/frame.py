"""What surrounds every page: its style, its messages, the image viewer and the URL."""

from contextlib import suppress
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from . import choices, text, viewer
from .visit import PageEnd


def show_page(page: StreamlitPage) -> None:
    st.html(Path(__file__).with_name("pages.css"))
    if choices.begin() or st.session_state.get("page") != page.title:
        st.session_state["page"] = page.title
        viewer.close()
    with st.container():
        text.show_flashes()
    with suppress(PageEnd), text.errors_shown():
        page.run()
        viewer.show()
    choices.write_url()
