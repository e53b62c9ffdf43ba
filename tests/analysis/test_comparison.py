from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from studies.quick import finished

from texsom.core.analysis.comparison import Board, compare, leaderboard
from texsom.core.analysis.results import study_results
from texsom.core.analysis.trends import lines, spread_table


def with_scores(study, accuracies, fit_seconds):
    """A board on which the first few settings have these runs, and the others none."""
    results = study_results(study)
    scores = {name: np.full_like(values, np.nan) for name, values in results.scores.items()}
    for number, (accuracy, seconds) in enumerate(zip(accuracies, fit_seconds, strict=True)):
        scores["accuracy"][number, : len(accuracy)] = accuracy
        scores["fit_seconds"][number], scores["predict_seconds"][number], scores["feature_seconds"][number] = (
            seconds,
            0,
            50,
        )
    return Board(study, (replace(results, scores=scores),))


BASE = np.array([90.0, 92, 88, 91, 89, 90, 93, 87])
WOBBLE = np.array([1.0, -1, 1, -1, 1, -1, 1, -1])


def test_the_board_ranks_by_mean_and_shows_only_factors_that_differ(study):
    board = leaderboard(study)
    assert board.table["accuracy_mean"].is_monotonic_decreasing
    assert len(board.entries) == 4 * 3 + 4
    assert board.factors == ["preprocess", "components", "classifier", "epochs"]
    assert [entry.setting.classifier for entry in board.baselines] == ["majority", "nearest", "lda", "svm"]
    assert board.table["verdict"][board.baselines[0].id] == "worse"


def test_verdicts_follow_the_corrected_test(study):
    board = with_scores(study, [BASE, BASE - 10 + WOBBLE, BASE - 1 + 3 * WOBBLE, BASE[:3] - 5], [1] * 4)
    verdicts = {entry.number: verdict for entry, verdict in zip(board.entries, board.verdicts, strict=True)}
    assert [verdicts[i].words for i in range(4)] == ["", "worse", "no clear difference", "too few repeats"]
    reach = stats.t.ppf(0.975, 7) * np.sqrt((1 / 8 + 1 / 3) * 8 / 7)
    assert (verdicts[1].difference.low, verdicts[1].difference.high) == pytest.approx((-10 - reach, -10 + reach))
    worse = next(entry for entry in board.entries if entry.number == 1)
    assert compare([board.best], worse)[0].words == "better"


def test_holm_withholds_a_verdict_that_one_comparison_alone_would_give(study):
    marginal = BASE - 2 + WOBBLE
    assert with_scores(study, [BASE, marginal], [1] * 2).verdicts[1].words == "worse"
    crowded = with_scores(study, [BASE, marginal, *[BASE - 0.1 + WOBBLE] * 6], [1] * 8)
    assert crowded.verdicts[-1].words == "no clear difference"


@pytest.mark.parametrize(
    ("other", "seconds", "number", "words"),
    [
        (BASE - 0.2 + 0.1 * WOBBLE, 0.25, 1, "fits 4.0 times as fast"),
        (BASE - 0.2 + 2 * WOBBLE, 0.25, None, "cannot tell"),
        (BASE - 9 + WOBBLE, 0.25, 0, "more than a point worse"),
        (BASE - 0.2, 0.95, 0, "no other setting is clearly cheaper"),
    ],
)
def test_the_cheapest_must_be_shown_to_be_within_a_point(study, other, seconds, number, words):
    choice, reason = with_scores(study, [BASE, other], [1, seconds]).cheapest()
    assert (choice and choice.number) == number
    assert words in reason


def test_other_splits_are_marked_and_never_paired_or_pooled(ws, study):
    reseeded = finished(ws, "reseeded", preprocess="lda", epochs=150, repeats=8, seed=1)
    longer = finished(ws, "longer", preprocess="lda", epochs=150, repeats=12)
    on_training = finished(ws, "on training", preprocess="lda", protocol="training-images")
    board = leaderboard(study, [reseeded, longer, on_training])
    same = board.table[(board.table["preprocess"] == "lda") & (board.table["epochs"] == 150)]
    assert same[["study", "splits", "n"]].to_numpy().tolist() == [["longer", "A", 12], ["reseeded", "B", 8]]
    assert (board.table["verdict"].iloc[-1], board.table["study"].iloc[-1]) == ("other splits", "reseeded")
    assert board.entries[-1] not in board.peers
    assert "on training" not in set(board.table["study"])
    assert board.find(f"{study.record.id}.{study.settings.index(longer.settings[0]) + 1}").study == longer
    assert board.find("gone.1") is board.find(f"{study.record.id}.99") is None


def test_a_line_holds_the_other_factors_fixed_and_never_averages_settings(study):
    board = leaderboard(study)
    by_preprocessing = lines(board.peers, "epochs", "preprocess")
    assert [line.name for line in by_preprocessing] == ["no preprocessing", "zscore", "pca", "lda"]
    for line, preprocess in zip(by_preprocessing, ("none", "zscore", "pca", "lda"), strict=True):
        assert [(x, e.setting.epochs, e.setting.preprocess) for x, e in line.points.items()] == [
            (epochs, epochs, preprocess) for epochs in (5, 20, 150)
        ]
    assert by_preprocessing[2].fixed == ("k=5", "som")
    (one,) = lines(board.peers, "preprocess", None)
    assert list(one.points) == ["none", "zscore", "pca", "lda"]
    assert len({entry.setting.epochs for entry in one.points.values()}) == 1
    assert [line.place for line in lines(board.peers, "components", "preprocess")] == [2, 3]

    runs = by_preprocessing[1].points[20].accuracy
    table = spread_table(by_preprocessing, "epochs")
    assert table[table["setting"] == "zscore"]["20"].tolist() == pytest.approx(
        [runs.min(), runs.max(), runs.mean(), runs.std(ddof=1)]
    )
