"""Confusion matrices. A click reports [actual, predicted], with -1 for unclassified."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.arrays import Floats, Ints
from .style import FAINT, UNCLASSIFIED, Classes, abridged, figure, plain, targets

CLOSE_UP = 12
"""How many of the most confused classes stand for a matrix too large to read."""
NAMED_CLASSES = 30
_SIGNED = [
    [0, "rgba(200,80,0,1)"],
    [0.5, "rgba(200,80,0,0)"],
    [0.5, "rgba(11,106,162,0)"],
    [1, "rgba(11,106,162,1)"],
]


def row_shares(counts: Ints) -> Floats:
    """Per cent of each actual class."""
    return np.asarray(100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def confusion_matrix(
    counts: Ints, classes: Classes, *, shares: bool = False, width: int = 560, only: Sequence[int] | None = None
) -> go.Figure:
    """Right answers in blue and errors in orange, shaded by their share of the row, so all matrices share a scale."""
    share = row_shares(counts)
    right = np.eye(*counts.shape, dtype=np.bool_)
    # The square root keeps a few errors visible beside a full diagonal.
    shade = np.where(right, 1, -1) * np.sqrt(share / 100)

    def text(row: int, column: int) -> str:
        if not counts[row, column]:
            return ""
        return (
            str(counts[row, column])
            if not shares
            else f"{share[row, column]:.0f}"
            if share[row, column] >= 0.5
            else "&lt;1"
        )

    return _matrix(
        shade, classes, text, lambda r, c: f"{counts[r, c]:,} tests, {share[r, c]:.1f} % of the class", width, only
    )


def confusion_difference(
    first: Ints, second: Ints, classes: Classes, *, width: int = 560, only: Sequence[int] | None = None
) -> go.Figure:
    """The first's shares minus the second's, in points. Blue is where the first does better."""
    change = row_shares(first) - row_shares(second)
    shade = np.where(np.eye(*first.shape, dtype=np.bool_), 1, -1) * change / max(np.abs(change).max(), 5)
    return _matrix(
        shade,
        classes,
        lambda r, c: f"{change[r, c]:+.0f}" if abs(change[r, c]) >= 0.5 else "",
        lambda r, c: f"{change[r, c]:+.1f} points ({first[r, c]:,} against {second[r, c]:,} tests)",
        width,
        only,
    )


def most_confused(counts: Ints, limit: int) -> list[int]:
    """The classes of the fullest error cells, in code order."""
    errors = np.where(np.eye(*counts.shape, dtype=np.bool_), 0, counts)
    cells = np.column_stack(np.unravel_index(np.argsort(-errors, axis=None, kind="stable"), errors.shape))
    return sorted(
        list(dict.fromkeys(code for code in cells[: 50 * limit].ravel().tolist() if code < len(counts)))[:limit]
    )


def _matrix(
    shade: Floats,
    classes: Classes,
    text: Callable[[int, int], str],
    detail: Callable[[int, int], str],
    width: int,
    only: Sequence[int] | None,
) -> go.Figure:
    rows = list(range(len(shade)) if only is None else only)
    columns = [*rows, -1]
    shade = shade[np.ix_(rows, columns)]
    named = len(rows) <= NAMED_CLASSES
    letters = width // 22
    every = abridged(classes.names, letters)
    names = [plain(every[row]) for row in rows]
    label_room = 5.8 * max(len("(Unclassified)"), *(len(every[row]) for row in rows)) * named
    cell = min((width - label_room - 44) / len(columns), 54)
    y, x = np.nonzero(np.ones_like(shade) if named else shade)
    cells = [[rows[i], columns[j]] for i, j in zip(y.tolist(), x.tolist(), strict=True)]
    hover = [f"Actual: {classes.escaped[r]}<br>Predicted: {classes.escaped[c]}<br>{detail(r, c)}" for r, c in cells]

    gap = {"xgap": 1, "ygap": 1} if named else {}
    heat = {"type": "heatmap", "showscale": False, "hoverinfo": "skip", **gap}
    traces: list[dict[str, Any]] = [
        heat | {"z": np.zeros(shade.shape, np.int8), "colorscale": [[0, FAINT], [1, FAINT]]},
        heat | {"z": shade.astype(np.float32), "zmin": -1, "zmax": 1, "colorscale": _SIGNED},
    ]
    if named and cell >= 14:
        labels, dark = np.array([text(r, c) for r, c in cells]), np.abs(shade[y, x]) > 0.62
        font = {"size": float(np.clip(1.55 * cell / max(3, *map(len, labels)), 7, 13)), "weight": 600}
        for own, colour in ((dark, {"color": "#ffffff"}), (~dark, {})):
            words = {"x": x[own], "y": y[own], "text": labels[own].tolist(), "textfont": font | colour}
            traces.append({"type": "scatter", "mode": "text", "hoverinfo": "skip"} | words)

    def axis(title: str, ticks: list[str]) -> dict[str, Any]:
        marks = {"tickvals": list(range(len(ticks))), "ticktext": ticks} if named else {"showticklabels": False}
        look = {"showgrid": False, "fixedrange": True, "ticks": "", "tickfont": {"size": 11}, "automargin": True}
        return {"title": {"text": title, "standoff": 12, "font": {"size": 12}}, **marks, **look}

    return figure(
        [*traces, targets(x, y, hover, cells, max(0.8 * cell, 3))],
        round(len(rows) * (min(cell, 34) if named else cell) + 0.72 * label_room + 76),
        hoverdistance=round(max(cell / 2, 2)),
        xaxis=axis("Predicted", [*names, UNCLASSIFIED]) | {"range": [-0.5, len(columns) - 0.5], "tickangle": -45},
        yaxis=axis("Actual", names) | {"range": [len(rows) - 0.5, -0.5]},
    )
