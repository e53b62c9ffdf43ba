"""Text on pages. Streamlit reads Markdown in most of its own elements, so users' text goes only through these."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, timezone
from html import escape
from typing import Literal

import streamlit as st

from ...core.errors import TexsomError
from ...core.wording import count as count
from ..figures.style import Classes

Kind = Literal["info", "success", "warning", "error"]
LEGEND_CLASSES = 24


def notice(message: str, kind: Kind = "info") -> None:
    st.html(f'<div class="notice {kind}" role="{"alert" if kind == "error" else "note"}">{escape(message)}</div>')


def notes(messages: Sequence[str], kind: Kind = "warning") -> None:
    """Several messages in one box."""
    if len(messages) == 1:
        notice(messages[0], kind)
    elif messages:
        st.html(f'<ul class="notice {kind}">{"".join(f"<li>{escape(message)}</li>" for message in messages)}</ul>')


def heading(title: str, detail: str = "", *, lines: int = 1) -> None:
    """`lines` keeps headings that stand side by side equally tall."""
    small = f'<span class="detail">{escape(detail)}</span>' if detail else ""
    st.html(f'<div class="heading" style="min-height:{1.45 * lines}em"><b>{escape(title)}</b> {small}</div>')


def caption(message: str) -> None:
    if message:
        st.html(f'<div class="caption">{escape(message)}</div>')


def card(label: str, figure: str, title: str, detail: str) -> None:
    parts = {"label": label, "figure": figure, "title": title, "detail": detail}
    st.html(f'<div class="card">{"".join(f"<div class={k}>{escape(v)}</div>" for k, v in parts.items() if v)}</div>')


def listing(label: str, lines: Sequence[str]) -> None:
    st.html(f'<div class="card"><div class="label">{escape(label)}</div>{"<br>".join(map(escape, lines))}</div>')


def legend(classes: Classes) -> None:
    if len(classes.names) > LEGEND_CLASSES:
        caption(f"{len(classes.names):,} classes, too many for a legend: point at the picture to see their names.")
        return
    pairs = zip(classes.names, classes.colours, strict=True)
    chips = "".join(f'<span><i style="background:{colour}"></i>{escape(name)}</span>' for name, colour in pairs)
    st.html(f'<div class="key">{chips}</div>')


def flash(message: str, kind: Kind = "success") -> None:
    """A message for the top of the next page that is drawn."""
    st.session_state.setdefault("flashes", []).append((message, kind))


def show_flashes() -> None:
    for message, kind in st.session_state.pop("flashes", []):
        notice(message, kind)


@contextmanager
def errors_shown() -> Iterator[None]:
    """Show a mistake in place, and carry on after the block."""
    try:
        yield
    except TexsomError as error:
        notice(str(error), "error")


def when(moment: datetime) -> str:
    """A stored time in the visitor's own zone."""
    zone = timezone(timedelta(minutes=-(st.context.timezone_offset or 0)))
    return f"{moment.replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M}"
