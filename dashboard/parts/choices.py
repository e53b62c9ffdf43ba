"""Widgets whose values last across pages and stand in the URL, so that a pasted link shows the same view.

The URL holds ids, not the words on screen, so a link outlives a renaming.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st


def _view() -> dict[str, str]:
    view: dict[str, str] = st.session_state.setdefault("view", st.query_params.to_dict())
    return view


def begin() -> bool:
    """Start a page. True if the browser's Back or Forward button has brought another view."""
    view, address = _view(), st.query_params.to_dict()
    written, view_then = st.session_state.get("written", (address, view))
    # A change of page empties the address, and a choice made since the last page outranks it.
    travelled = bool(address) and address != written and view == view_then
    if travelled:
        forget(*written)
        remember(**address)
    st.session_state["shown"] = {}
    return travelled


def write_url() -> None:
    """Defaults are written too: the newest study or the best setting may be another by the time a link is opened."""
    shown = st.session_state["shown"]
    st.session_state["written"] = dict(shown), dict(_view())
    if shown != st.query_params.to_dict():
        st.query_params.from_dict(shown)


def show(key: str, value: str) -> None:
    """Put in the URL a choice that has no widget."""
    st.session_state["shown"][key] = value


def wanted(key: str) -> str | None:
    """What was last chosen, or asked for by the link."""
    return _view().get(key)


def remember(**choices: str) -> None:
    _view().update(choices)


def forget(*keys: str) -> None:
    for key in keys:
        _view().pop(key, None)


def _bound(key: str, value: object, stored: str, store: Callable[[Any], str], resets: Sequence[str]) -> dict[str, Any]:
    """The arguments that tie a widget to the view."""

    def changed() -> None:
        remember(**{key: store(st.session_state[f"choice.{key}"])})
        forget(*resets)

    st.session_state[f"choice.{key}"] = value
    show(key, stored)
    return {"key": f"choice.{key}", "on_change": changed}


def pick(
    label: str,
    options: Mapping[str, str],
    key: str,
    default: str | None = None,
    *,
    widget: Callable[..., Any] | None = None,
    resets: Sequence[str] = (),
    **more: Any,
) -> str:
    """One of `options`, which maps ids to words. `resets` names the choices that depend on this one."""
    value = next(one for one in (wanted(key), default, *options) if one is not None and one in options)
    (widget or st.selectbox)(
        label, list(options), format_func=options.__getitem__, **_bound(key, value, value, str, resets), **more
    )
    return value


def segments(label: str, options: Mapping[str, str], key: str, default: str | None = None, **more: Any) -> str:
    """Buttons in a row. Their words are read as Markdown, so they must be the program's own."""
    return pick(label, options, key, default, widget=st.segmented_control, required=True, **more)


def pick_many(
    label: str,
    options: Mapping[str, str],
    key: str,
    default: Sequence[str],
    *,
    widget: Callable[..., Any] | None = None,
    **more: Any,
) -> list[str]:
    asked = wanted(key)
    values = [one for one in dict.fromkeys(default if asked is None else asked.split(",")) if one in options]
    values = (values or (list(default) if asked else []))[: more.get("max_selections")]
    bound = _bound(key, values, ",".join(values), ",".join, ())
    (widget or st.multiselect)(label, list(options), format_func=options.__getitem__, **bound, **more)
    return values


def switch(label: str, key: str, default: bool, **more: Any) -> bool:
    value = {"1": True, "0": False}.get(wanted(key) or "", default)
    st.toggle(label, **_bound(key, value, str(int(value)), lambda on: str(int(on)), ()), **more)
    return value
