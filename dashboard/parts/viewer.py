"""The window that opens on a click: the images behind a number, and then one image in full."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from ...core.analysis.maps import Nodes
from ...core.datasets import open_dataset
from . import text
from .gallery import Tile, gallery
from .one_image import show_image
from .visit import session


@dataclass
class Viewer:
    dataset: str
    title: str = ""
    groups: Mapping[str, Sequence[Tile]] = field(default_factory=dict)
    """Images under headings."""
    runs: Mapping[str, Nodes] = field(default_factory=dict)
    """By setting's name, the runs in which to trace an image."""
    image: str | None = None
    above: Callable[[], None] | None = None
    """Draws controls above the images."""

    def open(self) -> None:
        st.session_state["viewer"] = self

    def look_at(self, image: str | None) -> None:
        self.image = image


def image_opener(dataset: str, runs: Mapping[str, Nodes] | None = None) -> Callable[[str], None]:
    """What a gallery on a page does with a click."""
    return lambda image: Viewer(dataset, runs=runs or {}, image=image).open()


def close() -> None:
    st.session_state.pop("viewer", None)


def show() -> None:
    if "viewer" in st.session_state:
        _window()


@st.dialog("Images", width=1180, on_dismiss=close)
def _window() -> None:
    if not (viewer := st.session_state.get("viewer")):
        return
    with text.errors_shown():
        ws = session()
        if viewer.image:
            if viewer.groups:
                st.button(
                    "Back to the images",
                    icon=":material/arrow_back:",
                    on_click=viewer.look_at,
                    args=[None],
                    type="tertiary",
                )
            show_image(ws, open_dataset(ws, viewer.dataset), viewer.image, viewer.runs, viewer.look_at)
            return
        text.heading(viewer.title)
        if viewer.above:
            viewer.above()
        for place, (heading, tiles) in enumerate(viewer.groups.items()):
            text.caption(f"{heading}: {len(tiles):,}" if tiles else f"{heading}: none")
            if tiles:
                gallery(ws, tiles, f"viewer{place}", viewer.look_at, size=24 if len(viewer.groups) == 1 else 16)
