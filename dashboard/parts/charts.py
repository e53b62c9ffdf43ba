"""Showing figures and tables, and taking clicks on figures."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ..figures.style import CONFIG

PAGE_WIDTH = 1280
"""The pixels that figures are sized for: a laptop's screen, less the margins."""


def chart(figure: go.Figure, key: str, on_click: Callable[..., None] | None = None) -> None:
    """`on_click` gets the numbers that the clicked marker carries."""
    if on_click is None:
        st.plotly_chart(figure, key=key, config=CONFIG)
        return
    # A second click on a selected marker would only unselect it, so a chart starts afresh after each click.
    clicks = st.session_state.setdefault("clicks", {})
    widget = f"clickable-{key}-{clicks.get(key, 0)}"

    def clicked() -> None:
        clicks[key] = clicks.get(key, 0) + 1
        for point in st.session_state[widget]["selection"]["points"][:1]:
            if data := point.get("customdata"):
                on_click(*map(int, data.values() if isinstance(data, dict) else data))

    st.plotly_chart(figure, key=widget, config=CONFIG, on_select=clicked, selection_mode="points")


def table(rows: pd.DataFrame, most: int = 12, **more: Any) -> Any:
    """As tall as its rows, up to `most` of them."""
    height: Any = "content" if len(rows) <= most else 33 * (most + 1) + 16
    return st.dataframe(rows, hide_index=True, height=height, placeholder="", **more)


def ticked_rows(rows: pd.DataFrame, key: str, defaults: Mapping[str, bool], **more: Any) -> list[str]:
    """The ids of the rows that are ticked. `defaults` has each row's id, in order, and whether it starts ticked.

    Streamlit knows a tick by its row's place, and rows move when results or proposals arrive.
    """
    ids, known = list(defaults), st.session_state.setdefault(f"ticks.{key}", {})
    widget = f"table.{key}.{hash(tuple(ids))}"

    def changed() -> None:
        places = set(st.session_state[widget]["selection"]["rows"])
        known.update({one: place in places for place, one in enumerate(ids)})

    ticked = [place for place, one in enumerate(ids) if known.get(one, defaults[one])]
    start = {"selection": {"rows": ticked}}
    table(rows, key=widget, on_select=changed, selection_mode="multi-row", selection_default=start, **more)
    return [ids[place] for place in ticked]


@contextmanager
def progress_bar(things: str) -> Iterator[Callable[[int, int], None]]:
    bar = st.progress(0.0, "Starting")
    try:
        yield lambda done, total: bar.progress(done / max(total, 1), f"{done:,} of {total:,} {things}")  # type: ignore[misc]
    finally:
        bar.empty()
