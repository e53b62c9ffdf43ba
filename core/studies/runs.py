"""Computing runs: what a worker does with one split and some settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from time import thread_time
from typing import NamedTuple

import numpy as np

from ...store.records import RunRecord
from ..arrays import Array, Floats, Ints
from ..errors import TexsomError
from ..evaluation.scores import accuracy, auroc, class_counts
from ..evaluation.splits import Split
from ..feature_table import ALL_TURNS, FeatureTable
from ..packing import pack
from ..pipeline import Examples, Fit, averages_turns, fit_settings, own_support
from ..setting import Setting

ALGORITHM_VERSION = 1
"""Part of every run's key. Raised whenever a change to preprocessing, a classifier or scoring changes results."""


@dataclass(frozen=True, eq=False)
class StudyData:
    """What all of a study's tasks share."""

    study: str
    table: FeatureTable
    y: Ints
    units: Ints


class Wanted(NamedTuple):
    number: int
    key: str
    setting: Setting


def compute_runs(data: StudyData, split: Split, repeat: int, seed: int, wanted: Sequence[Wanted]) -> list[RunRecord]:
    """A record for each wanted setting, all of which share features and preprocessing. A failure is a record too."""
    try:
        return _compute(data, split, repeat, seed, wanted)
    except Exception as error:
        if len(wanted) > 1:  # Alone, each shows whether the fault is its own.
            return [run for one in wanted for run in compute_runs(data, split, repeat, seed, [one])]
        reason = str(error) if isinstance(error, TexsomError) else f"{type(error).__name__}: {error}"
        return [RunRecord(data.study, wanted[0].number, repeat, wanted[0].key, error=reason)]


def _compute(data: StudyData, split: Split, repeat: int, seed: int, wanted: Sequence[Wanted]) -> list[RunRecord]:
    by_setting = {one.setting: one for one in wanted}
    settings = list(by_setting)
    for setting in settings:
        _warm_up(setting.preprocess, setting.classifier, setting.trainer, setting.labelling)
    examples = data.table.examples(settings, split.train, data.y, data.units, split.train_turns.tolist())
    test = _Test(data, split, settings[0])
    runs = []
    for fit in fit_settings(examples, settings, seed):
        number, key, _ = by_setting[fit.pipeline.setting]
        runs.append(test.score(fit, RunRecord(data.study, number, repeat, key)))
    return runs


class _Test:
    """One split's test rows, on which fits are scored."""

    def __init__(self, data: StudyData, split: Split, setting: Setting) -> None:
        self.split = split
        self.X = data.table.rows(setting, split.test, split.test_turns)
        self.y = data.y[split.tested]
        self.known = self.y != split.unknown[0] if len(split.unknown) else slice(None)
        self.beside = (data.table.rows(setting, split.beside), data.y[split.beside]) if len(split.beside) else None
        self.image_seconds = data.table.image_seconds(setting)

    def score(self, fit: Fit, run: RunRecord) -> RunRecord:
        pipeline, classifier = fit.pipeline, fit.pipeline.classifier
        start = thread_time()
        prediction = pipeline.predict(self.X)
        predict_seconds = thread_time() - start

        arrays: dict[str, Array] = {
            "predicted": prediction.label.astype(np.int16),
            "node": _narrow(prediction.node),
            "distance": prediction.distance.astype(np.float32),
            "novelty": prediction.novelty.astype(np.float32),
            "margin": (own_support(prediction) - prediction.support[np.arange(len(self.y)), self.y]).astype(np.float32),
        }
        if sketch := classifier.sketch():
            arrays |= {f"sketch.{name}": array for name, array in sketch.items()}
            arrays["train_node"] = _narrow(classifier.predict(fit.training.X).node)
        measures = dict(classifier.quality())
        if pipeline.setting.novelty != "off":
            arrays["flagged"] = prediction.novelty > pipeline.threshold
            measures |= self._novelty_measures(prediction.novelty, arrays["flagged"])
        if self.beside:
            measures["held_out_accuracy"] = accuracy(self.beside[1], pipeline.predict(self.beside[0]).label)

        actual, predicted = self.y[self.known], prediction.label[self.known]
        if len(actual):
            measures["accuracy"] = accuracy(actual, predicted)
            measures["unclassified"] = 100 * int(np.count_nonzero(predicted < 0)) / len(actual)
        turns = len(ALL_TURNS if averages_turns(pipeline.setting) else self.split.train_turns)
        return run._replace(
            n_train=len(fit.training.y),
            n_test=len(self.y),
            feature_seconds=self.image_seconds * (len(self.split.train) * turns + len(self.y)),
            fit_seconds=fit.seconds,
            predict_seconds=predict_seconds,
            class_counts=class_counts(actual, predicted, fit.training.n_classes).tobytes(),
            arrays=pack(arrays),
            **measures,  # type: ignore[arg-type]
        )

    def _novelty_measures(self, novelty: Floats, flagged: Array) -> dict[str, float]:
        unknown = np.isin(self.y, self.split.unknown)
        measures = {}
        if not unknown.all():
            measures["false_alarm_rate"] = 100 * float(flagged[~unknown].mean())
        if unknown.any():
            measures["caught"] = 100 * float(flagged[unknown].mean())
        if len(measures) == 2:
            measures["auroc"] = auroc(novelty[~unknown], novelty[unknown])
        return measures


def _narrow(nodes: Ints) -> Ints:
    return nodes.astype(np.int16 if nodes.max() < 2**15 else np.int32)


@cache
def _warm_up(preprocess: str, classifier: str, trainer: str, labelling: str) -> None:
    """A tiny first fit, so that importing and compiling are not counted as the cost of a run."""
    setting = Setting().but(
        preprocess=preprocess, classifier=classifier, trainer=trainer, labelling=labelling, topology="3x2", epochs=120
    )
    rows = np.arange(12)
    examples = Examples(np.random.default_rng(0).random((12, 4), np.float32), rows % 3, rows, 3)
    for fit in fit_settings(examples, [setting], 0):
        fit.pipeline.predict(examples.X)
