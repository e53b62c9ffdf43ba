"""The report's accuracy plots."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ...core.analysis.comparison import Board, Entry
from ...core.analysis.trends import lines
from ...core.naming import differing
from ...core.setting import choices
from ..figures.accuracy import accuracy_ranking
from ..pictures import factor_title, finished, score_title, trend_picture

RANKED = 10
TRENDS = 4


@dataclass(frozen=True)
class Plot:
    title: str
    figure: dict[str, Any]
    """As plotly.js takes it."""
    caption: str

    @classmethod
    def of(cls, title: str, figure: go.Figure, caption: str) -> "Plot":
        return cls(title, json.loads(figure.to_json()), caption)


@dataclass(frozen=True)
class AccuracyPlots:
    rankings: list[Plot]
    trends: list[Plot]


def ranked(board: Board) -> list[Entry]:
    """The leading settings and, however low they came, the baselines."""
    return [entry for place, entry in enumerate(board.entries) if place < RANKED or entry in board.baselines]


def accuracy_plots(board: Board) -> AccuracyPlots:
    entries = ranked(board)
    names = [board.names[entry.id] for entry in entries]
    scores = {score_title(board.focus): [finished(entry) for entry in entries]}
    if "held_out_accuracy" in board.table:
        beside = [entry.results.scores["held_out_accuracy"][entry.number] for entry in entries]
        scores["Accuracy on unseen, unturned images"] = [each[np.isfinite(each)] for each in beside]
    caption = "The large dot is the mean, the bar is one standard deviation, and each faint dot is one repeat."
    rankings = [
        Plot.of(title, accuracy_ranking(names, runs, title), caption)
        for title, runs in scores.items()
        if all(map(len, runs))
    ]
    return AccuracyPlots(rankings, _trends(board))


def _trends(board: Board) -> list[Plot]:
    """Accuracy against each swept factor whose values have an order. The ranking covers the named ones."""
    entries = [entry for entry in board.entries if not entry.is_baseline]
    factors = differing([entry.setting for entry in entries])
    by = next((factor for factor in factors if choices(factor)), None)
    plots = []
    for along in (factor for factor in factors if not choices(factor)):
        if some := [line for line in lines(entries, along, by) if len(line.points) > 1]:
            title = f"{score_title(board.focus)} against {factor_title(along).lower()}"
            plots.append(Plot.of(title, *trend_picture(some, along, board.names)))
    return plots[:TRENDS]
