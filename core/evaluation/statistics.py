"""Comparing settings that ran on the same splits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from ..arrays import Floats


@dataclass(frozen=True)
class Difference:
    """A mean paired difference with its 95 % interval and two-sided p-value."""

    mean: float
    low: float
    high: float
    p: float


def paired_difference(differences: Floats, test_train_ratio: float) -> Difference:
    """Nadeau and Bengio's corrected t-test on one difference for each repeat.

    Repeats share images, so their variance is scaled by 1/J + n_test/n_train instead of the plain test's 1/J.
    """
    count, mean = len(differences), float(np.mean(differences))
    if count < 2:
        return Difference(mean, -np.inf, np.inf, 1.0)
    error = float(np.sqrt((1 / count + test_train_ratio) * np.var(differences, ddof=1)))
    if error < 1e-12:
        return Difference(mean, mean, mean, 1.0 if abs(mean) < 1e-12 else 0.0)
    reach = float(stdtrit(count - 1, 0.975)) * error
    return Difference(mean, mean - reach, mean + reach, float(2 * stdtr(count - 1, -abs(mean) / error)))


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment for making several comparisons at once."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1)))
    return adjusted
