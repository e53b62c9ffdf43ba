"""A dataset's classes and features: Petrov's figures 1 and 3 to 6."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.arrays import Floats, Ints
from .style import ACCENT, Classes, figure, plain, shortened

MANY_CLASSES = 24


def class_distribution(sizes: Sequence[int], classes: Classes) -> go.Figure:
    """Named bars lying down; for many classes, standing bars from the largest, named under the pointer."""
    hover = [f"{name}: {size:,} images" for name, size in zip(classes.escaped, sizes, strict=False)]
    bars: dict[str, Any] = {
        "type": "bar",
        "marker": {"color": list(classes.colours)},
        "hovertext": hover,
        "hoverinfo": "text",
    }
    bars["customdata"] = [[code] for code in range(len(sizes))]
    count = {"title": {"text": "Images"}, "fixedrange": True}
    if len(sizes) > MANY_CLASSES:
        rank = np.argsort(np.argsort(-np.array(sizes), kind="stable"))
        xaxis = {"title": {"text": f"{len(sizes):,} classes, largest first"}, "showticklabels": False}
        return figure([bars | {"x": rank, "y": sizes}], 280, xaxis=xaxis, yaxis=count)
    rows = list(range(len(sizes)))
    lying = {
        "y": rows,
        "x": sizes,
        "orientation": "h",
        "text": [f"{size:,}" for size in sizes],
        "textposition": "outside",
        "cliponaxis": False,
    }
    yaxis = {"tickvals": rows, "ticktext": shortened(classes.names, 28), "autorange": "reversed", "fixedrange": True}
    return figure([bars | lying], 90 + 30 * len(sizes), xaxis=count | {"range": [0, 1.15 * max(sizes)]}, yaxis=yaxis)


def feature_scatter(
    points: Floats, y: Ints, images: Ints, files: Sequence[str], classes: Classes, axes: Sequence[str]
) -> go.Figure:
    """A point for each image. A click reports [image]."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": points[own, 0],
            "y": points[own, 1],
            "marker": {"color": classes.colours[code], "size": 6, "opacity": 0.75},
            "unselected": {"marker": {"opacity": 0.75}},
            "customdata": [[image] for image in images[own].tolist()],
            "hovertext": [f"{plain(files[row])}<br>{classes.escaped[code]}" for row in own],
            "hoverinfo": "text",
        }
        for code in np.unique(y).tolist()
        for own in [np.flatnonzero(y == code).tolist()]
    ]
    return _plane(traces, axes)


def class_means(means: Mapping[int, tuple[Floats, Floats]], classes: Classes, axes: Sequence[str]) -> go.Figure:
    """Each class's mean, with the half-widths of its 95 % intervals."""
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": [mean[0]],
            "y": [mean[1]],
            "marker": {"color": classes.colours[code], "size": 10},
            "error_x": {"array": [reach[0]], "thickness": 1.5, "color": classes.colours[code]},
            "error_y": {"array": [reach[1]], "thickness": 1.5, "color": classes.colours[code]},
            "hovertext": classes.escaped[code],
            "hoverinfo": "text",
        }
        for code, (mean, reach) in means.items()
    ]
    return _plane(traces, axes)


def _plane(traces: Sequence[Mapping[str, Any]], axes: Sequence[str]) -> go.Figure:
    xaxis, yaxis = ({"title": {"text": plain(name)}, "showgrid": True, "exponentformat": "power"} for name in axes)
    return figure(traces, 430, xaxis=xaxis, yaxis=yaxis)


def component_shares(shares: Floats, of: str) -> go.Figure:
    """Each component's share as a bar, and their running sum as a line."""
    x, per_cent = np.arange(1, len(shares) + 1), 100 * shares
    bars = {
        "type": "bar",
        "name": "each",
        "y": per_cent,
        "marker": {"color": ACCENT},
        "text": [f"{s:.1f}" for s in per_cent],
        "textangle": 0,
    }
    total = {
        "type": "scatter",
        "name": "together",
        "y": np.cumsum(per_cent),
        "mode": "lines+markers",
        "line": {"color": "#e69f00"},
    }
    return figure(
        [trace | {"x": x, "hovertemplate": "%{y:.1f} %"} for trace in (bars, total)],
        320,
        showlegend=True,
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        xaxis={"title": {"text": "Component"}, "dtick": 1},
        yaxis={"title": {"text": f"Share of {of} (%)"}, "range": [0, 104]},
    )


def feature_ranking(names: Sequence[str], separation: Floats) -> go.Figure:
    rows = list(range(len(names)))
    bars = {"type": "bar", "orientation": "h", "x": 100 * separation, "y": rows, "marker": {"color": ACCENT}}
    return figure(
        [bars | {"hovertemplate": "%{x:.1f} %<extra></extra>"}],
        90 + 23 * len(names),
        xaxis={"title": {"text": "Variance between the classes (%)"}, "range": [0, 100], "showgrid": True},
        yaxis={"tickvals": rows, "ticktext": shortened(names, 48), "autorange": "reversed", "fixedrange": True},
    )
