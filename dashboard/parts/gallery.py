"""A grid of thumbnails, in pages."""

import base64
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import streamlit as st

from ...core.datasets import read_thumbnail
from ...core.workspace import Session
from ...store.records import ImageRecord

T = TypeVar("T")
NO_CLASS = "rgba(128,128,128,0.4)"
_SCRIPT, _STYLE = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".js", ".css"))


class Tile(NamedTuple):
    image: ImageRecord
    lines: Sequence[str] = ()
    colour: str = NO_CLASS


def one_page(items: Sequence[T], key: str, size: int) -> Sequence[T]:
    """The items of the page that the visitor chooses."""
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=f"{key}.page.{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def gallery(
    ws: Session, tiles: Sequence[Tile], key: str, on_click: Callable[[str], None], *, side: int = 120, size: int = 36
) -> None:
    """`on_click` gets the image's hash."""
    shown = one_page(tiles, key, size)
    rows = [(t.image.hash, t.image.file, read_thumbnail(ws, t.image), t.lines, t.colour) for t in shown]
    thumbnail_grid(rows, key, on_click, side)


def thumbnail_grid(
    rows: Sequence[tuple[str, str, bytes, Sequence[str], str]],
    key: str,
    on_click: Callable[[str], None] | None,
    side: int,
) -> None:
    """Each row is an id, a file's name, a JPEG, the lines below it and a colour."""
    tiles = [
        {
            "id": id_,
            "file": file,
            "source": jpeg_address(jpeg),
            "lines": list(lines),
            "colour": colour,
        }
        for id_, file, jpeg, lines, colour in rows
    ]
    widget = f"gallery.{key}"

    def clicked() -> None:
        if on_click and (image := st.session_state[widget].get("clicked")):
            on_click(image)

    grid = st.components.v2.component("gallery", html='<div class="gallery"></div>', css=_STYLE, js=_SCRIPT)
    grid(key=widget, data={"tiles": tiles, "side": side, "clickable": bool(on_click)}, on_clicked_change=clicked)


def jpeg_address(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def file_name(image: ImageRecord) -> str:
    return image.file.rpartition("/")[2]
