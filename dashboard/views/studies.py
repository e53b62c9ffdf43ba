"""Watch, cancel, resume, extend and tidy studies."""

import streamlit as st

from texsom.core.analysis.results import results_of
from texsom.core.studies.study import list_studies
from texsom.dashboard.parts.gallery import one_page
from texsom.dashboard.parts.visit import end_page, session
from texsom.dashboard.sections.study_card import show_study

ws = session()
st.title("Studies")
if not (studies := list_studies(ws)):
    end_page("No study has been launched yet.", "launch", "Launch one")
for results in results_of(one_page(studies, "studies", 8)):
    with st.container(border=True):
        show_study(ws, results)
