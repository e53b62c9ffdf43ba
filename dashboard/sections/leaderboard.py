"""A row for each setting, to filter and sort."""

import pandas as pd
import streamlit as st
from streamlit import column_config as column

from ...core.analysis.comparison import Board, Entry
from ...core.analysis.results import on_training
from ...core.analysis.trends import ordered
from ...core.naming import phrase
from ...core.workspace import Session
from ..parts import choices, text
from ..parts.charts import ticked_rows
from ..pictures import factor_title

_SCORES = {
    "accuracy_mean": ("Accuracy", "%.1f", "The mean over the repeats, in per cent. Unclassified counts as wrong."),
    "accuracy_sd": ("SD", "%.1f", "The standard deviation over the repeats."),
    "held_out_accuracy": ("Held-out", "%.1f", "The accuracy on unseen, unturned images."),
    "n": ("n", "%d", "Finished repeats."),
    "caught": ("Caught", "%.1f", "Per cent of the unknown class's images that were flagged."),
    "false_alarm_rate": ("False alarms", "%.1f", "Per cent of known classes' images that were flagged."),
    "auroc": ("AUROC", "%.3f", "How well the novelty score parts unknown from known images."),
    "balanced_accuracy": ("Balanced", "%.1f", "The mean recall of the classes."),
    "macro_f1": ("Macro-F1", "%.3f", "From the confusion matrix pooled over the repeats."),
    "unclassified_mean": ("Unclassified", "%.1f", "Per cent of test images that got no class."),
    "seconds": ("Seconds", "%.3f", "One run alone on one core: features, fit and predict."),
}
_MORE = {
    "accuracy_min": ("Min", "%.1f", None),
    "accuracy_max": ("Max", "%.1f", None),
    "n_test": ("Tested", "%.0f", "Test images in a repeat."),
    "topographic_error": ("Topographic error", "%.3f", "The share of images whose two nearest nodes do not adjoin."),
    "quantization_error": ("Quantization error", "%.3g", "The mean distance of an image from its node."),
    "feature_seconds": ("Features (s)", "%.3f", None),
    "fit_seconds": ("Fit (s)", "%.4f", None),
    "predict_seconds": ("Predict (s)", "%.4f", None),
}


def filter_entries(board: Board, entries: list[Entry]) -> list[Entry]:
    """Those that have one of the chosen values of each factor that is filtered on."""
    values = {name: ordered(name, board.table[name].dropna().tolist()) for name in board.factors}
    options = {
        f"{name}:{value}": f"{factor_title(name)}: {phrase(name, value)}" for name in values for value in values[name]
    }
    wanted: dict[str, set[str]] = {}
    for choice in choices.pick_many("Filter", options, "filter", [], placeholder="All settings", disabled=not options):
        name, _, value = choice.partition(":")
        wanted.setdefault(name, set()).add(value)
    kept = [e for e in entries if all(str(e.setting.factors.get(name)) in allowed for name, allowed in wanted.items())]
    if not kept:
        text.notice("No setting has all of these values. Remove one from the filter.")
    return kept


def show_leaderboard(ws: Session, board: Board) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        open_chosen = st.container(width="content")  # On the right, the table's toolbar would cover it.
        more = choices.switch("More columns", "more", False)
        entries = filter_entries(board, board.entries)
    if not entries:
        return
    rows = board.table.loc[[entry.id for entry in entries]]
    scores = {name: spec for name, spec in (_SCORES | _MORE if more else _SCORES).items() if name in rows}
    if not rows["unclassified_mean"].any():
        del scores["unclassified_mean"]
    factors = board.factors if more else board.telling
    origin = ["study"] if len(board.results) > 1 else []
    origin += [name for name in ("splits", "label_version") if board.table[name].nunique() > 1]
    against = [
        words if pd.isna(low) else f"{words} ({low:+z.1f} to {high:+z.1f})"
        for words, low, high in zip(rows["verdict"], rows["difference_low"], rows["difference_high"], strict=True)
    ]
    shown = rows[[*origin, *(factors or ["setting"]), *scores]].infer_objects().assign(against=against)
    config = {
        name: column.NumberColumn(title, format=form, help=about) for name, (title, form, about) in scores.items()
    }
    if on_training(board.focus):
        config["accuracy_mean"] = column.NumberColumn("On training images", format="%.1f")
    config |= {name: column.Column(factor_title(name)) for name in factors}
    config |= {name: column.Column(name.replace("_", " ").capitalize()) for name in ("setting", *origin)}
    config["against"] = column.Column("Against the best", help="With the 95 % interval of the difference, in points.")

    ids = ticked_rows(shown, "board", dict.fromkeys(rows.index, False), column_config=config)
    open_chosen.button(
        "Show side by side",
        icon=":material/compare:",
        disabled=not 1 <= len(ids) <= 4,
        help="Tick up to four rows.",
        on_click=choices.remember,
        kwargs={"settings": ",".join(ids), "section": "side"},
    )
    if rows["difference"].notna().any():
        text.caption(
            "Settings are compared repeat by repeat with Nadeau and Bengio's corrected t-test. The words follow Holm's "
            "adjustment for making many comparisons; the intervals are for one comparison alone."
        )
    if len(board.marks) > 1:
        text.caption("Rows on other splits or labels come last, and are never pooled or paired.")
