"""Share the dashboard, back it up and free space."""

import os
from pathlib import Path
from urllib.parse import urljoin

import streamlit as st

from texsom.core import upkeep
from texsom.core.access import tokens
from texsom.dashboard.parts import text
from texsom.dashboard.parts.visit import owner_only, session
from texsom.dashboard.server import GUARDED

ws = session()
st.title("Workspace")
owner_only(ws, "manage the workspace")
text.caption(f"Everything is kept in {ws.files.root}")

with st.container(border=True):
    text.heading("Live link for reviewers")
    if os.environ.get(GUARDED) == "token":
        text.caption(
            "Whoever has this link can browse and propose labels, but cannot import, launch, delete or see this "
            "computer's folders."
        )
        st.code(urljoin(st.context.url or "/", f"/?token={tokens(ws).reviewer}"), language=None)
        text.caption("To end every link given out so far, your own included, run:")
        st.code("texsom tokens --replace", language=None)
    else:
        text.caption(
            "Only this computer can reach the dashboard. To let reviewers in over the network, start it like this; "
            "it then prints a secret link for them:"
        )
        st.code("texsom --host 0.0.0.0", language=None)
        text.caption("For someone with no access to this computer, download a report under Compare, Export and share.")

backup, space = st.columns(2, border=True)
with backup:
    text.heading("Back up")
    text.caption("Copies the workspace to a new folder, even while studies run. The copy is itself a workspace.")
    target = st.text_input("New folder").strip().strip('"')
    if st.button("Back up", disabled=not target):
        with text.errors_shown(), st.spinner("Copying"):
            upkeep.back_up(ws, Path(target))
            text.notice(f"Backed up to {target}.", "success")
with space:
    used = upkeep.space_used(ws)
    text.heading("Space", f"{sum(used.values()) / 1e6:,.0f} MB")
    text.caption(" · ".join(f"{part} {size / 1e6:,.1f} MB" for part, size in used.items()))
    text.caption(
        "Removes cached features, which are computed again when needed, and whatever deleted things left behind."
    )
    if st.button("Reclaim space"):
        with text.errors_shown(), st.spinner("Rewriting the database"):
            text.flash(f"Freed {upkeep.reclaim_space(ws) / 1e6:,.1f} MB.")
            st.rerun()
