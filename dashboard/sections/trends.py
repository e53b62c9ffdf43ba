"""How accuracy depends on the factors: Petrov's figures 8 and 9 and tables, and views of several factors at once."""

import pandas as pd
import streamlit as st

from ...core.analysis.comparison import Board, Entry
from ...core.analysis.trends import lines, ordered, spread_table
from ...core.feature_table import columns
from ...core.naming import differing, setting_name
from ...core.workspace import Session
from ..figures import accuracy
from ..parts import choices, text
from ..parts.charts import chart, table
from ..pictures import factor_title, finished, held_fixed, score_title, trend_picture
from .export import table_downloads
from .leaderboard import filter_entries

PLOTS = {"factor": "One factor", "heat": "Two factors", "parallel": "All factors", "cost": "Cost"}
RANKED = 15
_LIKELY = ("epochs", "components", "vigilance", "topology", "lags")


def show_trends(ws: Session, board: Board) -> None:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        plot = choices.segments("Accuracy against", PLOTS, "plot")
        axes = st.container(horizontal=True, vertical_alignment="bottom", width="content")
        entries = filter_entries(board, board.peers)
    if not entries:
        return
    factors = differing([entry.setting for entry in entries])
    if plot == "cost":
        with axes:
            whole = choices.switch("Count the features' time", "whole", len({columns(e.setting) for e in entries}) > 1)
        _cost(board, entries, factors, whole)
    elif len(factors) < (2 if plot == "heat" else 1):
        top = entries[:RANKED]
        chart(
            accuracy.accuracy_ranking(
                [board.names[e.id] for e in top], [finished(e) for e in top], score_title(board.focus)
            ),
            "ranking",
        )
        text.caption(
            "This plot needs more factors that vary, so here are the means, with one standard deviation and the "
            "single runs."
        )
    elif plot == "parallel":
        own = {name: [entry.setting.factors.get(name) for entry in entries] for name in factors}
        axis = {
            factor_title(name): (ordered(name, [v for v in values if v is not None]), values)
            for name, values in own.items()
        }
        chart(
            accuracy.parallel_coordinates(axis, board.table["accuracy_mean"][[e.id for e in entries]].to_numpy()),
            "parallel",
        )
        text.caption("A line for each setting, coloured by its mean accuracy. Drag along an axis to pick lines out.")
    else:
        with axes:
            titles = {name: factor_title(name) for name in factors}
            along = choices.pick(
                "Along", titles, "x", next((name for name in _LIKELY if name in factors), None), width=160
            )
            others = {name: title for name, title in titles.items() if name != along} | (
                {} if plot == "heat" else {"none": "Nothing"}
            )
            by = choices.pick("Down" if plot == "heat" else "Colour by", others, "by", "preprocess", width=160)
            runs = plot == "factor" and choices.switch("Single runs", "runs", True)
        some = lines(entries, along, None if by == "none" else by)
        spread = spread_table(some, along)
        if plot == "heat":
            means = pd.DataFrame(spread[spread[along] == "Mean"].drop(columns=along).set_index("setting"))
            chart(accuracy.accuracy_heat(means, titles[along], titles[by]), "heat")
            text.caption(f"Mean accuracy in per cent; each cell is one setting. {held_fixed(some)}")
            return
        figure, caption = trend_picture(some, along, board.names, runs=runs)
        chart(figure, "trend")
        text.caption(caption)
        with st.expander("The plot as a table of min, max, mean and SD"):
            table(spread.round(1), most=16)
            table_downloads(lambda: spread, f"accuracy-by-{along}")


def _cost(board: Board, entries: list[Entry], factors: list[str], whole: bool) -> None:
    rows = board.table.loc[[entry.id for entry in entries]]
    seconds = rows["seconds"] if whole else rows["fit_seconds"] + rows["predict_seconds"]
    kinds = [name for name in ("features", "preprocess", "classifier") if name in factors]
    groups = [setting_name(entry.setting, kinds) for entry in entries]
    figure = accuracy.accuracy_against_cost(
        seconds.to_numpy(), rows["accuracy_mean"].to_numpy(), rows["setting"].tolist(), groups
    )
    chart(figure, "cost")
    text.caption(
        f"The time to {'compute the features, ' * whole}fit and predict, as if each setting ran alone on one core. "
        "No cheaper setting beats those on the dotted line."
    )
