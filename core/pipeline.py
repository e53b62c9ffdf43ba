"""Fitting preprocessing and classifier together, on training rows alone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from time import thread_time

import numpy as np

from .arrays import Bools, Floats, Ints
from .classifiers.base import UNCLASSIFIED, Classifier, Prediction, Training
from .classifiers.registry import CLASSIFIERS
from .errors import InputError
from .evaluation.folds import assign_folds
from .preprocessing.transform import Transform, fit_transform
from .setting import Setting

CALIBRATION_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Examples:
    """Training rows before preprocessing."""

    X: Floats
    y: Ints
    units: Ints
    n_classes: int
    averaged: Floats | None = None
    """The same rows averaged over the four quarter turns, where a setting learns from those."""

    def only(self, rows: Bools) -> "Examples":
        averaged = None if self.averaged is None else self.averaged[rows]
        return Examples(self.X[rows], self.y[rows], self.units[rows], self.n_classes, averaged)


@dataclass(frozen=True, eq=False)
class Pipeline:
    setting: Setting
    transform: Transform
    classifier: Classifier
    threshold: float = np.inf
    """Novelty above this is flagged."""

    def predict(self, X: Floats) -> Prediction:
        """Classify rows of features."""
        prediction = self.classifier.predict(self.transform.apply(X))
        novelty = self.transform.novelty(X, prediction.novelty)
        label = prediction.label
        if self.setting.novelty == "reject":
            label = np.where(novelty > self.threshold, UNCLASSIFIED, label)
        return Prediction(label, prediction.node, prediction.distance, novelty, prediction.support)


@dataclass(frozen=True, eq=False)
class Fit:
    pipeline: Pipeline
    training: Training
    """What the classifier was given."""
    seconds: float
    """As if the setting had been fitted alone."""


def averages_turns(setting: Setting) -> bool:
    return setting.factors.get("turns") == 4


def fit_settings(examples: Examples, settings: Sequence[Setting], seed: int) -> Iterator[Fit]:
    """Fit settings that share features and preprocessing, in any order, calibrating novelty where they ask for it."""
    wanted = [setting for setting in settings if setting.novelty != "off"]
    checks = cross_fit(examples, wanted, seed) if wanted else {}
    for fit in _fit_uncalibrated(examples, settings, seed):
        if check := checks.get(fit.pipeline.setting):
            threshold = check.threshold(fit.pipeline.setting.false_alarms)
            fit = Fit(replace(fit.pipeline, threshold=threshold), fit.training, fit.seconds + check.seconds)
        yield fit


def _fit_uncalibrated(examples: Examples, settings: Sequence[Setting], seed: int) -> Iterator[Fit]:
    start = thread_time()
    whole = fit_transform(settings[0].preprocess, examples.X, examples.y)
    shared_seconds = thread_time() - start
    alike = defaultdict(list)
    for setting in settings:
        alike[setting.components, setting.classifier, averages_turns(setting)].append(setting)
    for (components, classifier, averaged), group in alike.items():
        start = thread_time()
        transform = whole.first(components)
        X = examples.averaged if averaged and examples.averaged is not None else examples.X
        training = Training(transform.apply(X), examples.y, examples.n_classes)
        before = shared_seconds + thread_time() - start
        fitted = CLASSIFIERS[classifier].load().fit_each(training, group, seed)
        for setting, (model, seconds) in zip(group, fitted, strict=True):
            yield Fit(Pipeline(setting, transform, model), training, before + seconds)


@dataclass(eq=False)
class CrossFit:
    """What each training row got from a pipeline that was fitted without its specimen."""

    novelty: Floats
    support: Floats
    """For the predicted class."""
    right: Bools
    seconds: float = 0.0

    def threshold(self, false_alarms: float) -> float:
        """The novelty that a new ordinary image exceeds with that chance, in per cent."""
        return float(np.quantile(self.novelty, 1 - false_alarms / 100, method="weibull"))


def cross_fit(examples: Examples, settings: Sequence[Setting], seed: int) -> dict[Setting, CrossFit]:
    """Refit everything on inner folds. A pipeline's own training rows would look far too familiar to it."""
    if (folds := min(CALIBRATION_FOLDS, len(np.unique(examples.units)))) < 2:
        raise InputError("Novelty cannot be calibrated on one specimen. It needs at least two in the training part.")
    fold = assign_folds(examples.y, examples.units, folds, np.random.default_rng(seed))
    n = len(fold)
    checks = {setting: CrossFit(np.empty(n), np.empty(n), np.empty(n, bool)) for setting in settings}
    for held in (fold == k for k in range(folds)):
        X = examples.X[held]
        for fit in _fit_uncalibrated(examples.only(~held), settings, seed):
            start = thread_time()
            check, prediction = checks[fit.pipeline.setting], fit.pipeline.predict(X)
            check.novelty[held], check.support[held] = prediction.novelty, own_support(prediction)
            check.right[held] = prediction.label == examples.y[held]
            check.seconds += fit.seconds + thread_time() - start
    return checks


def own_support(prediction: Prediction) -> Floats:
    """Each row's support for the class that it was given; 0 where it is unclassified."""
    label = prediction.label
    return np.where(label >= 0, prediction.support[np.arange(len(label)), label], 0.0)
