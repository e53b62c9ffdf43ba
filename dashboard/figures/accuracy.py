"""Accuracy against factors and against cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ...core.arrays import Floats
from ...core.setting import Value
from .style import ACCENT, colour, figure, plain, shortened

RUNS_SHOWN = 100
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "star")
_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0}


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    runs: Mapping[Value, Floats]
    """For each value of the factor, the accuracy of each finished run."""
    settings: Mapping[Value, str]
    place: int
    """In the palette."""


def accuracy_lines(
    series: Sequence[Series], factor: str, values: Sequence[Value], *, runs: bool = True, score: str = "Accuracy"
) -> go.Figure:
    """Means with bars of one standard deviation, and the single runs faintly behind. Values are evenly spaced."""
    place = {value: i for i, value in enumerate(values)}
    step = min(0.12, 0.6 / max(len(series), 1))
    traces: list[dict[str, Any]] = []
    for i, one in enumerate(series):
        x = np.array([place[value] for value in one.runs]) + (i - (len(series) - 1) / 2) * step
        each = list(one.runs.values())
        shared = {"type": "scatter", "legendgroup": str(i), "name": plain(one.name)}
        if runs:
            shown = [scores[:RUNS_SHOWN] for scores in each]
            spread = np.concatenate(
                [at + step * np.linspace(-0.3, 0.3, len(s)) for at, s in zip(x, shown, strict=True)]
            )
            marker = {"color": colour(one.place), "size": 4, "opacity": 0.25}
            points = {"x": spread.astype(np.float32), "y": np.concatenate(shown).astype(np.float32), "marker": marker}
            traces.insert(0, shared | points | {"mode": "markers", "hoverinfo": "skip", "showlegend": False})
        means, spreads = [s.mean() for s in each], [s.std(ddof=1) if len(s) > 1 else 0 for s in each]
        hover = [
            f"{plain(one.settings[value])}<br>"
            f"{mean:.1f} ± {sd:.1f} %, from {s.min():.1f} to {s.max():.1f}, n = {len(s)}"
            for value, s, mean, sd in zip(one.runs, each, means, spreads, strict=True)
        ]
        traces.append(
            shared
            | {
                "x": x,
                "y": means,
                "mode": "markers" if isinstance(values[0], str) else "lines+markers",
                "marker": {"color": colour(one.place), "size": 9, "symbol": _SYMBOLS[one.place % len(_SYMBOLS)]},
                "line": {"color": colour(one.place), "width": 2},
                "error_y": {"array": spreads, "thickness": 1.3, "width": 3, "color": colour(one.place)},
                "hovertext": hover,
                "hoverinfo": "text",
                "legendrank": i,
            }
        )
    ticks = {"tickvals": list(range(len(values))), "ticktext": [plain(str(value)) for value in values]}
    return figure(
        traces,
        420,
        showlegend=len(series) > 1,
        legend=_LEGEND,
        xaxis={"title": {"text": factor}, "showgrid": False, "range": [-0.5, len(values) - 0.5], **ticks},
        yaxis={"title": {"text": f"{score} (%)"}},
    )


def accuracy_heat(means: pd.DataFrame, across: str, down: str) -> go.Figure:
    """Mean accuracy for each pair of values of two factors."""
    values = means.to_numpy(float)
    trace = {
        "type": "heatmap",
        "z": values,
        "text": [["" if np.isnan(value) else f"{value:.1f}" for value in row] for row in values],
        "texttemplate": "%{text}",
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": "%"}, "thickness": 10, "outlinewidth": 0},
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }

    def axis(title: str, names: Sequence[object]) -> dict[str, Any]:
        ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(str(name)) for name in names]}
        return {"title": {"text": title}, "showgrid": False, "fixedrange": True, **ticks}

    yaxis = axis(down, means.index) | {"autorange": "reversed"}
    return figure([trace], min(700, 110 + 48 * len(means)), xaxis=axis(across, means.columns), yaxis=yaxis)


def parallel_coordinates(
    factors: Mapping[str, tuple[Sequence[Value], Sequence[Value | None]]], accuracy: Floats
) -> go.Figure:
    """A line for each setting. `factors` gives each axis its values in order, and then every setting's own."""
    dimensions: list[dict[str, Any]] = []
    for title, (values, own) in factors.items():
        steps: list[Value | None] = [*([None] if None in own else []), *values]
        ticks = ["–" if value is None else plain(str(value)) for value in steps]
        place = {value: i for i, value in enumerate(steps)}
        dimensions.append(
            {"label": title, "values": [place[v] for v in own], "tickvals": list(place.values()), "ticktext": ticks}
        )
    dimensions.append({"label": "Accuracy (%)", "values": accuracy})
    trace = {
        "type": "parcoords",
        "dimensions": dimensions,
        "line": {"color": accuracy, "colorscale": [[0, "#e69f00"], [0.6, "#aaaaaa"], [1, "#0072b2"]]},
        "labelfont": {"size": 13},
        "tickfont": {"size": 12},
        "rangefont": {"color": "rgba(0,0,0,0)"},
    }
    return figure([trace], 440, margin={"l": 100, "r": 60, "t": 60, "b": 24})


def accuracy_against_cost(seconds: Floats, accuracy: Floats, names: Sequence[str], groups: Sequence[str]) -> go.Figure:
    """A point for each setting. The stepped line joins those that no cheaper setting beats."""
    order = np.argsort(seconds)
    front = order[accuracy[order] >= np.maximum.accumulate(accuracy[order])]
    line = {"shape": "hv", "color": "rgba(128,128,128,0.6)", "dash": "dot", "width": 1.5}
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": seconds[front],
            "y": accuracy[front],
            "line": line,
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    for i, group in enumerate(dict.fromkeys(groups)):
        own = [row for row, name in enumerate(groups) if name == group]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(group),
                "x": seconds[own],
                "y": accuracy[own],
                "marker": {"color": colour(i), "size": 9, "opacity": 0.85, "symbol": _SYMBOLS[i % len(_SYMBOLS)]},
                "hovertext": [f"{plain(names[row])}<br>{accuracy[row]:.1f} % in {seconds[row]:.3g} s" for row in own],
                "hoverinfo": "text",
            }
        )
    return figure(
        traces,
        420,
        showlegend=len(traces) > 2,
        legend=_LEGEND,
        xaxis={
            "title": {"text": "Seconds for one run"},
            "type": "log",
            "minorloglabels": "complete",
        },
        yaxis={"title": {"text": "Accuracy (%)"}},
    )


def accuracy_ranking(names: Sequence[str], runs: Sequence[Floats], score: str = "Accuracy") -> go.Figure:
    """A row for each setting: its mean with one standard deviation, and its single runs."""
    shown = [scores[:RUNS_SHOWN] for scores in runs]
    behind = {
        "x": np.concatenate(shown),
        "y": np.concatenate([row + np.linspace(-0.2, 0.2, len(scores)) for row, scores in enumerate(shown)]),
        "marker": {"color": ACCENT, "size": 5, "opacity": 0.25},
        "hoverinfo": "skip",
    }
    means = {
        "x": [scores.mean() for scores in runs],
        "y": list(range(len(runs))),
        "marker": {"color": ACCENT, "size": 10},
        "error_x": {"array": [s.std(ddof=1) if len(s) > 1 else 0 for s in runs], "thickness": 1.3, "width": 3},
        "hovertext": [f"{plain(name)}<br>{s.mean():.1f} %, n = {len(s)}" for name, s in zip(names, runs, strict=True)],
        "hoverinfo": "text",
    }
    return figure(
        [{"type": "scatter", "mode": "markers"} | trace for trace in (behind, means)],
        100 + 34 * len(runs),
        xaxis={"title": {"text": f"{score} (%)"}, "showgrid": True},
        yaxis={
            "tickvals": means["y"],
            "ticktext": shortened(names, 70),
            "range": [len(runs) - 0.5, -0.5],
            "fixedrange": True,
        },
    )
