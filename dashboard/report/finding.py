"""The numbers behind the report's opening words and its table of classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.analysis.comparison import Board, Entry
from ...core.analysis.predictions import Run, pooled_confusion
from ...core.analysis.results import on_training

MIX_UPS_NAMED = 3


@dataclass(frozen=True)
class MixUp:
    """A cell of the confusion matrix that holds errors."""

    actual: int
    given: int
    """-1 for no class."""
    count: int
    tested: int


@dataclass(frozen=True)
class ClassRow:
    code: int
    images: int
    recall: float
    """In per cent, as is `precision`. NaN where the class was never tested, or never given."""
    precision: float
    f1: float
    mix_up: MixUp | None


@dataclass(frozen=True)
class Finding:
    """All of it is about the board's best setting, except the rivals."""

    rows: list[ClassRow]
    mix_ups: list[MixUp]
    """The fullest cells in which one class was taken for another."""
    rivals: list[tuple[Entry, str]]
    """The baselines, and the best other setting if a baseline won, each with its verdict against the best."""
    as_good: int
    """How many other settings cannot be told from the best."""
    blind: float
    """The accuracy, in per cent, of always naming the largest class."""

    @property
    def weak(self) -> list[ClassRow]:
        """The classes that are missed more often than found, worst first."""
        return sorted((row for row in self.rows if row.recall < 50), key=lambda row: row.recall)


def finding_of(board: Board, best_runs: Sequence[Run]) -> Finding:
    counts = pooled_confusion(best_runs)
    n_classes = len(counts)
    errors = np.where(np.eye(*counts.shape, dtype=np.bool_), 0, counts)

    def mix_up(actual: int, given: int) -> MixUp | None:
        count = int(errors[actual, given])
        return MixUp(actual, given if given < n_classes else -1, count, int(counts[actual].sum())) if count else None

    sizes = np.bincount(board.focus.cohort.y, minlength=n_classes).tolist()
    # A test on training images has one image a class, so the unseen figure beside it is the one to beat.
    tested = np.array(sizes) if on_training(board.focus) else counts.sum(axis=1)
    scores = board.best.results.class_table(board.best.number)
    rows = [
        ClassRow(code, sizes[code], 100 * s.recall, 100 * s.precision, s.f1, mix_up(code, int(errors[code].argmax())))
        for code, s in enumerate(scores.itertuples())
    ]
    fullest = np.argsort(-errors[:, :-1], axis=None, kind="stable")[:MIX_UPS_NAMED].tolist()
    verdicts = {entry: verdict.words for entry, verdict in zip(board.entries, board.verdicts, strict=True)}
    rivals = {*board.baselines, *[entry for entry in board.entries if not entry.is_baseline][:1]} - {board.best}
    return Finding(
        rows,
        [found for cell in fullest if (found := mix_up(*divmod(cell, n_classes)))],
        [(entry, words) for entry, words in verdicts.items() if entry in rivals],
        list(verdicts.values()).count("no clear difference"),
        100 * float(tested[np.argmax(sizes)] / tested.sum()),
    )
