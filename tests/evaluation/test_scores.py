import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from texsom.core.evaluation.scores import ClassScores, accuracy, auroc, class_counts, confusion

answers = st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 4)), min_size=1, max_size=60)


def test_an_unclassified_image_is_an_error_with_a_column_of_its_own():
    actual, predicted = np.array([0, 0, 0, 1, 1]), np.array([0, 1, -1, 1, 1], np.int16)
    scores = ClassScores.of(class_counts(actual, predicted, 3))
    assert accuracy(actual, predicted) == 60
    assert confusion(actual, predicted, 3).tolist() == [[1, 1, 0, 1], [0, 2, 0, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(scores.precision, [1, 2 / 3, np.nan])
    assert scores.macro_f1 == pytest.approx((0.5 + 0.8) / 2)
    assert scores.balanced_accuracy == pytest.approx(100 * (1 / 3 + 1) / 2)


@given(answers)
def test_scores_agree_with_scikit_learn(pairs):
    actual, predicted = np.array(pairs).T
    tested = np.unique(actual)
    scores = ClassScores.of(class_counts(actual, predicted, 5))
    theirs = metrics.precision_recall_fscore_support(
        actual, predicted, labels=tested, average=None, zero_division=np.nan
    )
    np.testing.assert_allclose([scores.precision[tested], scores.recall[tested], scores.f1[tested]], theirs[:3])
    assert scores.macro_f1 == pytest.approx(theirs[2].mean())
    assert scores.balanced_accuracy == pytest.approx(100 * theirs[1].mean())
    assert accuracy(actual, predicted) == pytest.approx(100 * metrics.accuracy_score(actual, predicted))
    matrix = metrics.confusion_matrix(actual, predicted, labels=[0, 1, 2, 3, 4, -1])
    assert confusion(actual, predicted, 5).tolist() == matrix[:5].tolist()


def test_two_thousand_classes_do_not_overflow_the_stored_codes():
    codes = np.array([1999], np.int16)
    assert confusion(codes, codes, 2000)[1999, 1999] == 1


@given(*[st.lists(st.integers(0, 6), min_size=1, max_size=20)] * 2)
def test_auroc_agrees_with_scikit_learn_ties_included(known, unknown):
    theirs = metrics.roc_auc_score([0] * len(known) + [1] * len(unknown), known + unknown)
    assert auroc(np.array(known), np.array(unknown)) == pytest.approx(theirs)
