"""The look that all figures share. Backgrounds are clear and greys half-transparent, so either theme suits them."""

import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from colorsys import hls_to_rgb
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import plotly.graph_objects as go

# Okabe and Ito's colours, then Paul Tol's: both sets were chosen for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#6a51b8", "#999933", "#882255", "#44aa99", "#ffaabb", "#117733", "#bbccee", "#aa4499", "#ddcc77"),
)
ACCENT = "#2b8cbe"
FAINT = "rgba(128,128,128,0.13)"
OUTLINE = "rgba(128,128,128,0.35)"
UNCLASSIFIED = "<i>(Unclassified)</i>"
# Streamlit looks a figure's words up in a JavaScript object, where these are always found.
_INHERITED = re.compile(r"__\w+__|constructor|valueOf|to\w*String|hasOwnProperty|isPrototypeOf|propertyIsEnumerable")
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "texsom"},
}


def colour(place: int) -> str:
    """Past the palette, hues step by the golden angle, so that neighbours differ."""
    if place < len(PALETTE):
        return PALETTE[place]
    channels = hls_to_rgb(place * 0.618034 % 1, (0.42, 0.58, 0.72)[place % 3], 0.55)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)


def ink(background: str) -> str:
    """A colour of text that can be read on a background given as #rrggbb."""
    red, green, blue = bytes.fromhex(background[1:])
    return "#111111" if 0.299 * red + 0.587 * green + 0.114 * blue > 135 else "#ffffff"


def plain(text: str) -> str:
    """Users' text for Plotly, which would otherwise read tags and formulas in it."""
    escaped = html.escape(text, quote=False).replace("$", "&#36;")
    return f"&#{ord(text[0])};{escaped[1:]}" if _INHERITED.fullmatch(text) else escaped


def abridged(names: Sequence[str], width: int) -> list[str]:
    """Long names lose the words that they all share, and then their middles. Any that are then alike get numbers."""
    long = {name: name.split(" ") for name in names if len(name) > width}
    shared = set.intersection(*map(set, long.values())) if len(long) > 1 else set()

    def cut(name: str) -> str:
        if words := long.get(name):
            # The word before a telling one often says what it is, as in "batch 12".
            keep = [
                word not in shared or after not in shared
                for word, after in zip(words, [*words[1:], words[-1]], strict=True)
            ]
            name = re.sub(
                "…( …)+", "…", " ".join(word if kept else "…" for word, kept in zip(words, keep, strict=True))
            )
        return name if len(name) <= width else f"{name[: width // 2]}…{name[-(width - width // 2 - 1) :]}"

    short = list(map(cut, names))
    alike = Counter(short)
    return [name if alike[name] == 1 else f"{name} ({i + 1})" for i, name in enumerate(short)]


def shortened(names: Sequence[str], width: int) -> list[str]:
    """Abridged and escaped."""
    return list(map(plain, abridged(names, width)))


@dataclass(frozen=True)
class Classes:
    """Class names in code order, each with its one colour."""

    names: Sequence[str]
    colours: Sequence[str]

    @classmethod
    def of(cls, names: Sequence[str], places: Mapping[str, int]) -> "Classes":
        return cls(names, [colour(places.get(name, code)) for code, name in enumerate(names)])

    @cached_property
    def short(self) -> list[str]:
        """For the line below a thumbnail, indexed by class code; -1 gives the words for unclassified."""
        return [*abridged(self.names, 26), "no class"]

    @cached_property
    def escaped(self) -> list[str]:
        """Indexed by class code; -1 gives the words for unclassified."""
        return [*map(plain, self.names), UNCLASSIFIED]


def figure(traces: Sequence[Mapping[str, Any]], height: int, **layout: Any) -> go.Figure:
    base = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "hovermode": "closest",
        "showlegend": False,
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": "rgba(128,128,128,0.6)", "activecolor": ACCENT},
        "template": {
            "layout": {axis: {"automargin": True, "gridcolor": FAINT, "zeroline": False} for axis in ("xaxis", "yaxis")}
        },
    }
    return go.Figure({"data": list(traces), "layout": base | layout})


def targets(x: Any, y: Any, hover: Sequence[str], data: Any, size: float) -> dict[str, Any]:
    """Invisible markers, which are what Plotly reports clicks on. Each carries a row of `data`."""
    hidden = {"marker": {"opacity": 0}}
    return {
        "type": "scatter",
        "name": "targets",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"size": size, "opacity": 0, "color": "#444444"},
        "selected": hidden,
        "unselected": hidden,
        "customdata": data,
        "hovertext": list(hover),
        "hoverinfo": "text",
        "showlegend": False,
    }
