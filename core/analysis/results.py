"""A study's scores, run by run and summed up for each setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...store import runs
from ..arrays import Array, Floats, Ints
from ..errors import InputError
from ..evaluation.scores import ClassScores, mean_of_known
from ..setting import FACTORS, Setting
from ..studies.study import Study

ALWAYS_SHOWN = ("features", "preprocess", "components", "classifier", "trainer", "topology", "lattice", "epochs")
TIMES = ("feature_seconds", "fit_seconds", "predict_seconds")
OPTIONAL = ("held_out_accuracy", "caught", "false_alarm_rate", "auroc", "quantization_error", "topographic_error")
_KEPT_STUDIES = 1024


@dataclass(frozen=True, eq=False)
class Results:
    study: Study
    scores: dict[str, Floats]
    """Each is (settings, repeats), with NaN where a run is missing, has failed or has no such score."""
    class_counts: Ints
    """(settings, 3, classes), pooled over the repeats."""

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each setting: its factors, `n` and its scores. Times are for one run."""
        numbers = {"number": np.arange(1, len(self.study.settings) + 1), "setting": self.study.setting_names}
        return pd.DataFrame(numbers | factor_columns(self.study.settings) | self.summary)

    @cached_property
    def summary(self) -> dict[str, Array]:
        """The table's columns of scores."""
        accuracy = self.scores["accuracy"]
        n, mean = np.isfinite(accuracy).sum(axis=1), mean_of_known(accuracy)
        pooled = ClassScores.of(self.class_counts)
        with np.errstate(invalid="ignore", divide="ignore"):
            sd = np.sqrt(mean_of_known((accuracy - mean[:, None]) ** 2) * n / (n - 1))
        means = {name: mean_of_known(self.scores[name]) for name in (*TIMES, *OPTIONAL, "n_test")}
        return {
            "protocol": np.full(len(n), self.study.design.protocol),
            "n": n,
            "n_test": means["n_test"],
            "accuracy_mean": mean,
            "accuracy_sd": sd,
            "accuracy_min": np.fmin.reduce(accuracy, axis=1),
            "accuracy_max": np.fmax.reduce(accuracy, axis=1),
            "unclassified_mean": mean_of_known(self.scores["unclassified"]),
            "balanced_accuracy": pooled.balanced_accuracy,
            "macro_f1": pooled.macro_f1,
            **{name: means[name] for name in OPTIONAL if np.isfinite(means[name]).any()},
            **{name: means[name] for name in TIMES},
        }

    def class_table(self, setting: int) -> pd.DataFrame:
        """Precision, recall and F1 of each class, pooled over the repeats."""
        pooled = ClassScores.of(self.class_counts[setting])
        scores = {"precision": pooled.precision, "recall": pooled.recall, "f1": pooled.f1}
        return pd.DataFrame({"class": self.study.design.classes, "tested": self.class_counts[setting, 2], **scores})

    @property
    def merit(self) -> "pd.Series":
        """What settings are ranked by: mean accuracy; on unseen images, where the test was on training images."""
        unseen = on_training(self.study) and "held_out_accuracy" in self.summary
        return pd.Series(self.summary["held_out_accuracy" if unseen else "accuracy_mean"])

    @cached_property
    def ranking(self) -> list[int]:
        """The settings that have finished runs, best first."""
        return list(self.merit.dropna().sort_values(ascending=False, kind="stable").to_dict())

    def best(self) -> int:
        if not self.ranking:
            raise InputError(f"The study {self.study.name!r} has no finished runs. Resume it first.")
        return self.ranking[0]

    def finished_repeats(self, setting: int) -> list[int]:
        return np.flatnonzero(np.isfinite(self.scores["n_test"][setting])).tolist()

    def median_repeat(self, setting: int) -> int:
        """The finished repeat in the middle by accuracy; the lower of two."""
        repeats = sorted(self.finished_repeats(setting), key=lambda repeat: self.scores["accuracy"][setting, repeat])
        return repeats[(len(repeats) - 1) // 2]


def on_training(study: Study) -> bool:
    """Whether its accuracy is that of a test on training images."""
    return study.design.protocol == "training-images"


def factor_columns(settings: Sequence[Setting]) -> dict[str, Array]:
    """A column for each factor in use, with None where it does not apply."""
    factors = [setting.factors for setting in settings]
    used = set(ALWAYS_SHOWN).union(*factors)
    return {name: np.array([each.get(name) for each in factors], object) for name in FACTORS if name in used}


_remembered: dict[Study, tuple[tuple[int, int], Results]] = {}


def results_of(studies: Sequence[Study]) -> list[Results]:
    """Runs never change, so only the studies that have gained some are read again, in one query."""
    if not studies:
        return []
    counts = runs.counts(studies[0].db)
    found = {study: _remembered.get(study) for study in studies}
    fresh = {s: kept[1] for s, kept in found.items() if kept and kept[0] == counts.get(s.record.id, (0, 0))}
    if stale := [study for study in found if study not in fresh]:
        if len(_remembered) > _KEPT_STUDIES:
            _remembered.clear()
        for study, results in zip(stale, _read(stale), strict=True):
            _remembered[study] = counts.get(study.record.id, (0, 0)), results
            fresh[study] = results
    return [fresh[study] for study in studies]


def study_results(study: Study) -> Results:
    return results_of([study])[0]


def failures(study: Study) -> list[tuple[str, str, int]]:
    """(setting, reason, number of runs) for the runs that failed."""
    if not runs.counts(study.db).get(study.record.id, (0, 0))[1]:
        return []
    return [(study.setting_names[number], *rest) for number, *rest in runs.failures(study.db, study.record.id)]


def _read(studies: Sequence[Study]) -> list[Results]:
    table = runs.scores(studies[0].db, [study.record.id for study in studies])
    column = {name: table[name].to_numpy() for name in table.column_names}
    results = []
    ends = np.cumsum(np.bincount(column["study"], minlength=len(studies)))
    for study, own in zip(studies, np.split(np.argsort(column["study"], kind="stable"), ends[:-1]), strict=True):
        shape = study.record.settings, study.record.repeats
        # The study may have been extended since its record was read.
        rows = own[(column["setting"][own] < shape[0]) & (column["repeat"][own] < shape[1])]
        setting, repeat = column["setting"][rows], column["repeat"][rows]
        scores = np.full((len(runs.SCORES), *shape), np.nan)
        scores[:, setting, repeat] = [column[name][rows] for name in runs.SCORES]
        counts = np.zeros((*shape, 3 * len(study.design.classes)), np.int32)
        counts[setting, repeat] = np.frombuffer(b"".join(column["class_counts"][rows]), "<i4").reshape(
            -1, counts.shape[2]
        )
        pooled = counts.sum(axis=1).reshape(shape[0], 3, -1)
        results.append(Results(study, dict(zip(runs.SCORES, scores, strict=True)), pooled))
    return results
