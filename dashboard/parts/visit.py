"""Who is visiting, and moving them between pages."""

import os
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from ...core.errors import ForbiddenError
from ...core.workspace import Session, open_workspace
from ..guard import ROLE_HEADER, is_loopback
from ..server import GUARDED
from . import choices, text


class PageEnd(Exception):
    """The page has nothing more to show. Unlike `st.stop`, this lets the frame finish."""


def session() -> Session:
    """The workspace, with the rights that the server's guard gave this visitor."""
    if os.environ.get(GUARDED):
        owner = st.context.headers.get(ROLE_HEADER) == "owner"
    elif is_loopback(st.get_option("server.address") or "") or not st.context.headers:
        owner = True
    else:
        raise ForbiddenError("To serve on an address other than loopback, start the dashboard with `texsom --host`.")
    ws = open_workspace(owner=owner)
    name = " ".join(st.session_state.get("who", "").split())
    return replace(ws, who=name or (ws.who if owner else "a reviewer"))


def go(page: str, **view: str) -> NoReturn:
    """Open another page with these choices made."""
    choices.remember(**view)
    st.switch_page(f"views/{page}.py")


def end_page(message: str, page: str | None = None, label: str = "") -> NoReturn:
    """An empty state: what is missing, and a way to the page that mends it."""
    text.notice(message)
    if page and st.button(label, type="primary"):
        go(page)
    raise PageEnd


def owner_only(ws: Session, what: str) -> None:
    if not ws.owner:
        end_page(f"Only the owner can {what}. With a reviewer's link you can browse and propose labels.")
