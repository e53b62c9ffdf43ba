from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from texsom.core.evaluation.statistics import holm, paired_difference


def test_the_corrected_test_worked_by_hand():
    # s^2 = 0.00025, so the error is sqrt((1/5 + 1/3) s^2) = 0.011547 and t = 1.732051 on 4 degrees of freedom.
    found = paired_difference(np.array([0.02, 0.01, 0.03, 0, 0.04]), 1 / 3)
    reach = 2.776445 * 0.011547
    assert astuple(found) == pytest.approx((0.02, 0.02 - reach, 0.02 + reach, 0.158302), abs=1e-6)


@given(st.lists(st.integers(-20, 20), min_size=2, max_size=50).filter(lambda values: len(set(values)) > 1))
def test_without_overlap_it_is_the_plain_t_test_and_overlap_only_widens_it(values):
    plain, theirs = paired_difference(np.array(values), 0), stats.ttest_1samp(values, 0)
    assert (plain.low, plain.high, plain.p) == pytest.approx((*theirs.confidence_interval(), theirs.pvalue))
    corrected = paired_difference(np.array(values), 1 / 3)
    assert corrected.low < plain.low and corrected.p >= plain.p


@pytest.mark.parametrize(
    ("values", "expected"), [([0, 0], (0, 0, 0, 1)), ([2, 2, 2], (2, 2, 2, 0)), ([5], (5, -np.inf, np.inf, 1))]
)
def test_differences_without_spread(values, expected):
    assert astuple(paired_difference(np.array(values), 1 / 3)) == expected


def test_holm_worked_by_hand():
    assert holm(np.array([0.01, 0.04, 0.03])) == pytest.approx([0.03, 0.06, 0.06])


@given(st.lists(st.floats(0, 1), max_size=8), st.sampled_from([0.01, 0.05, 0.4]))
def test_holm_rejects_what_the_step_down_procedure_does(values, level):
    rejected, waiting = 0, sorted(values)
    while waiting and waiting[0] * len(waiting) <= level:
        rejected, waiting = rejected + 1, waiting[1:]
    adjusted = holm(np.array(values))
    assert sorted(np.array(values)[adjusted <= level]) == sorted(values)[:rejected]
