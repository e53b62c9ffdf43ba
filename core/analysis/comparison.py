"""Comparing the settings of a dataset's studies: the leaderboard and the answer at its top."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..classifiers.registry import CLASSIFIERS
from ..evaluation.statistics import Difference, holm, paired_difference
from ..feature_table import columns
from ..naming import differing, setting_names, telling
from ..setting import Setting
from ..studies.study import Study
from .results import TIMES, Results, factor_columns, on_training, results_of

TOLERANCE = 1.0
"""Points of accuracy within which a cheaper setting is as good as the best."""
CLEARLY_FASTER = 1.25
"""Timings wander, so a smaller saving is none."""


class Entry(NamedTuple):
    """One setting of one study."""

    results: Results
    number: int

    @property
    def study(self) -> Study:
        return self.results.study

    @property
    def setting(self) -> Setting:
        return self.study.settings[self.number]

    @property
    def id(self) -> str:
        return f"{self.study.record.id}.{self.number + 1}"

    @property
    def is_baseline(self) -> bool:
        return CLASSIFIERS[self.setting.classifier].baseline

    @property
    def median_repeat(self) -> int:
        return self.results.median_repeat(self.number)

    @property
    def accuracy(self) -> Floats:
        """For each repeat; NaN where it has not finished."""
        return np.asarray(self.results.scores["accuracy"][self.number])

    @property
    def score(self) -> "pd.Series":
        return pd.Series({name: column[self.number] for name, column in self.results.summary.items()})


@dataclass(frozen=True)
class Verdict:
    difference: Difference | None
    """In points of accuracy; None where the two cannot be paired."""
    words: str


def compare(entries: Sequence[Entry], reference: Entry) -> list[Verdict]:
    """Each entry against the reference, with Holm's adjustment over all that can be paired with it."""
    differences = [None if entry == reference else _difference(entry, reference) for entry in entries]
    adjusted = iter(holm(np.array([d.p for d in differences if d])))
    verdicts = []
    for entry, difference in zip(entries, differences, strict=True):
        if difference:
            clear = next(adjusted) < 0.05
            words = ("better" if difference.mean > 0 else "worse") if clear else "no clear difference"
        elif entry == reference:
            words = ""
        elif entry.study.splits_key != reference.study.splits_key:
            words = "other splits"
        else:
            words = "too few repeats" if entry.study.protocol.paired else "cannot be tested"
        verdicts.append(Verdict(difference, words))
    return verdicts


def _difference(entry: Entry, reference: Entry) -> Difference | None:
    if entry.study.splits_key != reference.study.splits_key or not entry.study.protocol.paired:
        return None
    ours, theirs, folds = entry.accuracy, reference.accuracy, entry.study.design.folds
    differences = ours[: len(theirs)] - theirs[: len(ours)]
    differences = differences[np.isfinite(differences)]
    # Less than a round has not tested every image, and two equal differences would pass for certainty.
    return paired_difference(differences, 1 / (folds - 1)) if len(differences) >= max(folds, 4) else None


@dataclass(frozen=True, eq=False)
class Board:
    """The settings that have runs, best first: those on the splits of the study in focus, then any others.

    A setting that several studies ran on the same splits appears once, with its most repeats.
    """

    focus: Study
    results: tuple[Results, ...]

    @cached_property
    def marks(self) -> dict[str, str]:
        """A letter for each set of splits."""
        keys = dict.fromkeys([self.focus.splits_key, *(results.study.splits_key for results in self.results)])
        return {key: ascii_uppercase[i % 26] * (1 + i // 26) for i, key in enumerate(keys)}

    @cached_property
    def entries(self) -> list[Entry]:
        place = {key: i for i, key in enumerate(self.marks)}
        kept: dict[tuple[str, Setting], tuple[int, tuple[int, float, int], Entry]] = {}
        for results in sorted(self.results, key=lambda results: results.study != self.focus):
            study, table = results.study, results.summary
            for number, (n, score) in enumerate(zip(table["n"].tolist(), results.merit.tolist(), strict=True)):
                key = study.splits_key, study.settings[number]
                if n > (kept[key][0] if key in kept else 0):
                    kept[key] = n, (place[study.splits_key], -score, number), Entry(results, number)
        return [entry for _, _, entry in sorted(kept.values(), key=lambda item: item[1])]

    @cached_property
    def peers(self) -> list[Entry]:
        """The entries on the same splits as the study in focus."""
        return [entry for entry in self.entries if entry.study.splits_key == self.focus.splits_key]

    @cached_property
    def factors(self) -> list[str]:
        """Those in which the entries differ."""
        return differing([entry.setting for entry in self.entries])

    @cached_property
    def telling(self) -> list[str]:
        """As many of those as can be read at a glance, which still tell the entries apart."""
        return telling([entry.setting for entry in self.entries])

    @cached_property
    def names(self) -> dict[str, str]:
        """By entry id. Entries on other splits carry their mark."""
        names = setting_names([entry.setting for entry in self.entries])
        marks = (self.marks[entry.study.splits_key] for entry in self.entries)
        return {
            entry.id: name if mark == "A" else f"{name} (splits {mark})"
            for entry, name, mark in zip(self.entries, names, marks, strict=True)
        }

    @cached_property
    def by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}

    def find(self, entry_id: str) -> Entry | None:
        """The entry with that id, or the one that stands for it because it has more repeats."""
        if entry_id in self.by_id:
            return self.by_id[entry_id]
        study_id, _, number = entry_id.partition(".")
        for study in (results.study for results in self.results if results.study.record.id == study_id):
            if number.isdecimal() and 1 <= int(number) <= len(study.settings):
                wanted = study.splits_key, study.settings[int(number) - 1]
                return next((e for e in self.entries if (e.study.splits_key, e.setting) == wanted), None)
        return None

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Each entry against the best."""
        return compare(self.entries, self.entries[0])

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each entry, in order, with its id as the index."""
        starts = dict(zip(self.results, np.cumsum([0, *(len(r.class_counts) for r in self.results)]), strict=False))
        rows = [starts[entry.results] + entry.number for entry in self.entries]
        scores = {
            name: np.concatenate([r.summary.get(name, np.full(len(r.class_counts), np.nan)) for r in self.results])[
                rows
            ]
            for name in dict.fromkeys(name for results in self.results for name in results.summary)
        }
        numbers = {"number": [entry.number + 1 for entry in self.entries], "setting": list(self.names.values())}
        table = pd.DataFrame(
            numbers | factor_columns([entry.setting for entry in self.entries]) | scores, list(self.names)
        )
        differences = [verdict.difference or Difference(np.nan, np.nan, np.nan, np.nan) for verdict in self.verdicts]
        return table.assign(
            study=[entry.study.name for entry in self.entries],
            splits=[self.marks[entry.study.splits_key] for entry in self.entries],
            label_version=[entry.study.record.label_version for entry in self.entries],
            seconds=table[list(TIMES)].sum(axis=1).to_numpy(),
            difference=[d.mean for d in differences],
            difference_low=[d.low for d in differences],
            difference_high=[d.high for d in differences],
            verdict=[verdict.words for verdict in self.verdicts],
        )

    @property
    def best(self) -> Entry:
        return self.entries[0]

    @cached_property
    def baselines(self) -> list[Entry]:
        """The best entry of each baseline classifier."""
        best = {entry.setting.classifier: entry for entry in reversed(self.peers)}
        return [best[name] for name, kind in CLASSIFIERS.items() if kind.baseline and name in best]

    def contrasting(self, count: int) -> list[Entry]:
        """The best setting and the best of some other kinds, as a first choice to look at side by side."""
        kinds = {}
        for entry in reversed(self.peers):
            kinds[entry.setting.features, entry.setting.preprocess, entry.setting.classifier] = entry
        leaders = set(kinds.values())
        ranked = sorted(self.peers, key=lambda e: (e.is_baseline, e not in leaders))
        return ranked[:count]

    def cheapest(self) -> tuple[Entry | None, str]:
        """The cheapest setting shown to be within TOLERANCE of the best, if there is one, and what can be said."""
        peers = self.table.iloc[: len(self.peers)]
        # Features that two settings share cost both the same, and would hide a difference in fitting.
        shared = np.array([columns(entry.setting) == columns(self.best.setting) for entry in self.peers])
        fitting = peers["fit_seconds"] + peers["predict_seconds"]
        gain = (fitting.iloc[0] / fitting).where(shared, peers["seconds"].iloc[0] / peers["seconds"])
        cheaper = peers.assign(gain=gain, shared=shared)[gain > CLEARLY_FASTER]
        if cheaper.empty:
            return self.best, "The best itself: no other setting is clearly cheaper."
        if not (close := cheaper[cheaper["difference_low"] > -TOLERANCE]).empty:
            choice = close.loc[close["seconds"].idxmin()]
            return self.by_id[choice.name], (
                f"It {'fits' if choice['shared'] else 'runs'} {choice['gain']:.1f} times as fast, and differs from "
                f"the best by {choice['difference']:+z.1f} points (95 % interval {choice['difference_low']:+z.1f} to "
                f"{choice['difference_high']:+z.1f})."
            )
        if (cheaper["difference_high"] < -TOLERANCE).all():
            return self.best, "The best itself: every cheaper setting is more than a point worse."
        return None, "The data cannot tell whether a cheaper setting is within a point of the best."


def leaderboard(focus: Study, others: Sequence[Study] = ()) -> Board:
    """The focus with any other studies. A test on training images is never ranked beside held-out results."""
    studies = [focus, *(study for study in others if study != focus and on_training(study) == on_training(focus))]
    return _board(focus, tuple(results_of(studies)))


_board = lru_cache(maxsize=16)(Board)
