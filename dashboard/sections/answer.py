"""The top of the Compare page: the best setting, the cheapest good one, and the baselines."""

import streamlit as st

from ...core.analysis.cautions import OUTDATED, optimism, study_cautions
from ...core.analysis.comparison import Board, Entry
from ...core.classifiers.registry import CLASSIFIERS
from ...core.datasets import open_dataset
from ...core.studies.launching import Status, duration, start_study
from ...core.studies.managing import extend_study
from ...core.workspace import Session
from ..parts import text


def show_answer(ws: Session, board: Board, status: Status) -> None:
    study, best = board.focus, board.best
    protocol, score = study.design.protocol, best.score
    if protocol != "held-out":
        text.notice(
            f"{study.protocol.title}. {study.protocol.meaning}", "warning" if not study.protocol.paired else "info"
        )

    first, second, third = st.columns(3, border=True)
    with first:
        label = "Best setting" if len(board.peers) > 1 else "Result"
        details = [
            f"Balanced {score['balanced_accuracy']:.1f} % · macro-F1 {score['macro_f1']:.3f} · {_cost(board, best)}"
        ]
        if protocol == "training-images" and len(board.peers) > 1:
            details.append("Settings are ranked by the held-out figure.")
        if optimism(len(board.peers)):
            details.append(f"Optimistic: it is the best of {len(board.peers):,}.")
        text.card(
            label + (", on training images" if protocol == "training-images" else ""),
            _figure(best),
            board.names[best.id],
            "\n".join(details),
        )
    with second:
        if protocol == "unknown-class":
            caught, alarms, auroc = score.reindex(["caught", "false_alarm_rate", "auroc"])
            detail = f"{alarms:.1f} % false alarms · AUROC {auroc:.3f}"
            text.card("Unknown images caught", f"{caught:.1f} %", board.names[best.id], detail)
        elif "held_out_accuracy" in score:
            kind = "unturned" if protocol == "rotation" else "of other specimens"
            text.card(
                "Held-out figure",
                f"{score['held_out_accuracy']:.1f} %",
                board.names[best.id],
                f"The same classifier on unseen images, {kind}.",
            )
        else:
            cheap, words = board.cheapest()
            text.card(
                "Cheapest within a point",
                _figure(cheap) if cheap else "",
                board.names[cheap.id] if cheap else words,
                words if cheap else "",
            )
    with third:
        _baselines(ws, board, status)

    note = open_dataset(ws, study.record.dataset).record.note
    cautions = [
        c for c in study_cautions(ws, study, len(board.peers)) if c != OUTDATED and study.protocol.meaning not in c
    ]
    if cautions := [*filter(None, [note]), *cautions]:
        with st.expander(
            f"{text.count(len(cautions), 'thing')} to know about these scores", icon=":material/info:", type="compact"
        ):
            text.notes(cautions)


def _figure(entry: Entry) -> str:
    score = entry.score
    return f"{score['accuracy_mean']:.1f} %" + (f" ± {score['accuracy_sd']:.1f}" if score["n"] > 1 else "")


def _cost(board: Board, entry: Entry) -> str:
    return f"{duration(board.table['seconds'][entry.id])} a run"


def _baselines(ws: Session, board: Board, status: Status) -> None:
    if board.baselines:
        lines = [
            f"{entry.score['accuracy_mean']:.1f} %  {CLASSIFIERS[entry.setting.classifier].title}"
            + (
                f" ({verdict})"
                if (verdict := board.table["verdict"][entry.id]) in ("worse", "no clear difference")
                else ""
            )
            for entry in board.baselines
        ]
        text.listing("Baselines, against the best", lines)
        return
    text.card(
        "Baselines",
        "",
        "",
        "Majority class, nearest neighbour, LDA and SVM on the same splits show what simple methods get.",
    )
    if ws.owner and st.button("Add baselines", icon=":material/add:", disabled=status.active):
        with text.errors_shown():
            start_study(ws, extend_study(ws, board.focus.record.id, baselines=True))
            st.rerun()
