"""Scores from true and predicted class codes. An unclassified image counts as an error."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints


def accuracy(actual: Ints, predicted: Ints) -> float:
    """Petrov's equation 3, in per cent: correct / (correct + wrong + unclassified)."""
    return 100 * int(np.count_nonzero(actual == predicted)) / len(actual)


def confusion(actual: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Counts with a row for each actual class, and a column for each predicted class, then one for unclassified."""
    cells = actual.astype(np.int64) * (n_classes + 1) + predicted % (n_classes + 1)
    return np.bincount(cells, minlength=n_classes * (n_classes + 1)).reshape(n_classes, n_classes + 1)


def class_counts(actual: Ints, predicted: Ints, n_classes: int) -> Ints:
    """(3, n_classes): how often each class was got right, was predicted, and was the truth. They add up over runs."""
    codes = (actual[actual == predicted], predicted[predicted >= 0], actual)
    return np.array([np.bincount(code, minlength=n_classes) for code in codes], "<i4")


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Shares from 0 to 1, with classes along the last axis. NaN marks a class that was never predicted or tested."""

    precision: Floats
    recall: Floats
    f1: Floats

    @classmethod
    def of(cls, counts: Ints) -> "ClassScores":
        """From `class_counts`, which may be summed over runs and stacked along leading axes."""
        right, predicted, actual = np.moveaxis(counts, -2, 0)
        with np.errstate(invalid="ignore"):
            return cls(right / predicted, right / actual, np.where(actual, 2 * right / (predicted + actual), np.nan))

    @property
    def macro_f1(self) -> Floats:
        return mean_of_known(self.f1)

    @property
    def balanced_accuracy(self) -> Floats:
        """The mean recall, in per cent."""
        return 100 * mean_of_known(self.recall)


def mean_of_known(values: Floats) -> Floats:
    """The mean along the last axis without NaNs; NaN where there is nothing else."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=-1) / np.isfinite(values).sum(axis=-1))


def auroc(known: Floats, unknown: Floats) -> float:
    """The chance that an unknown image scores higher than a known one, ties counting half."""
    known = np.sort(known)
    below = np.searchsorted(known, unknown, "left") + np.searchsorted(known, unknown, "right")
    return float(below.mean() / (2 * len(known)))
