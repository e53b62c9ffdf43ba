from collections import Counter

import numpy as np
import pytest
from made_up import write_textures
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies.quick import finished, outcomes, planned

from texsom.core.analysis.predictions import runs_of
from texsom.core.analysis.results import failures, study_results
from texsom.core.classifiers.hamming import HammingNet
from texsom.core.datasets import read_picture
from texsom.core.errors import InputError, NotFoundError, TexsomError
from texsom.core.features.extraction import describe
from texsom.core.importing import import_images
from texsom.core.review.edits import rename_class
from texsom.core.studies import job, managing
from texsom.core.studies.launching import cancel_study, describe_progress, duration, study_status
from texsom.core.studies.study import open_study
from texsom.store import jobs
from texsom.store.jobs import Progress


@pytest.fixture
def computed(monkeypatch):
    """The (setting, repeat) of each run that is computed."""
    seen, compute = [], job.compute_runs

    def counting(data, split, repeat, seed, wanted):
        seen.extend((one.setting, repeat) for one in wanted)
        return compute(data, split, repeat, seed, wanted)

    monkeypatch.setattr(job, "compute_runs", counting)
    return seen


def features(ws, study, images, turn=0):
    pictures = (read_picture(ws, study.cohort.images[i], study.design.recipe) for i in images)
    return np.array([describe(picture.turned(turn), study.settings[0]) for picture in pictures], float)


@pytest.mark.parametrize("protocol", ["held-out", "one-split", "rotation", "unknown-class", "training-images"])
def test_every_protocol_agrees_with_a_scikit_learn_pipeline(grains, protocol):
    study = finished(grains, classifier="nearest", protocol=protocol, repeats=3)
    y, row = study.cohort.y, study_results(study).table.iloc[0]
    X = np.array([features(grains, study, range(len(y)), turn) for turn in range(4)])
    actual, predicted, beside = [], [], []
    for run in runs_of(study, 0).values():
        split = run.split
        peer = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
        peer.fit(np.vstack(X[split.train_turns][:, split.train]), y[split.trained])
        theirs = peer.predict(np.vstack(X[split.test_turns][:, split.test]))
        assert run.predicted.tolist() == theirs.tolist()
        known = ~np.isin(run.actual, split.unknown)
        actual.append(run.actual[known])
        predicted.append(theirs[known])
        beside += [100 * peer.score(X[0, split.beside], y[split.beside])] if len(split.beside) else []
    accuracies = [100 * accuracy_score(*pair) for pair in zip(actual, predicted, strict=True)]
    expected = [3, np.mean(accuracies), np.std(accuracies, ddof=1), min(accuracies), max(accuracies)]
    assert list(row[["n", "accuracy_mean", "accuracy_sd", "accuracy_min", "accuracy_max"]]) == pytest.approx(expected)
    assert row.macro_f1 == pytest.approx(f1_score(np.concatenate(actual), np.concatenate(predicted), average="macro"))
    assert row.get("held_out_accuracy") == (pytest.approx(np.mean(beside)) if beside else None)


def test_the_unknown_class_scores_follow_from_the_stored_flags(grains):
    study = finished(grains, protocol="unknown-class", repeats=3)
    each = []
    for run in runs_of(study, 0).values():
        unknown, flagged = run.actual == run.split.unknown[0], run.arrays["flagged"]
        area = roc_auc_score(unknown, run.arrays["novelty"])
        each.append([100 * flagged[unknown].mean(), 100 * flagged[~unknown].mean(), area])
    row = study_results(study).table.iloc[0]
    assert [row.caught, row.false_alarm_rate, row.auroc] == pytest.approx(np.mean(each, axis=0))


WIDE = {"preprocess": "none,lda", "classifier": "som,art2,hamming,svm", "trainer": "petrov,kohonen", "repeats": 3}


@pytest.mark.parametrize("wishes", [WIDE, pytest.param({"trainer": "minisom,petrov"}, marks=pytest.mark.slow)])
def test_one_and_two_workers_give_identical_results(stocked, wishes):
    one, two = (finished(stocked(), workers=workers, **wishes) for workers in (1, 2))
    assert len(outcomes(one)) == one.total and outcomes(one) == outcomes(two)


def test_a_setting_gives_the_same_alone_as_when_it_shares_training_and_preprocessing(stocked):
    shared = outcomes(finished(stocked(), epochs=[130, 7, 60], preprocess="pca", components=[2, 4], novelty="off,flag"))
    for wishes in {"epochs": 60, "components": 2}, {"epochs": 130, "components": 4, "novelty": "flag"}:
        alone = outcomes(finished(stocked(), preprocess="pca", **wishes))
        assert len(alone) == 4 and alone.items() <= shared.items()
    assert len(set(shared.values())) > 3 * 2 * 4


def test_a_run_that_any_study_has_is_not_computed_again(grains, computed):
    first = finished(grains, "first", repeats=2)
    second = finished(grains, "second", repeats=3, epochs=[20, 30])
    job.run_study(grains, second)
    assert len(computed) == len(set(computed)) == 6
    assert outcomes(first).items() < outcomes(second).items()
    finished(grains, "other seed", repeats=2, seed=1)
    assert len(computed) == 8


def test_a_failed_run_is_recorded_stops_no_other_and_is_tried_again(grains, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(HammingNet, "fit", lambda *_: 1 / 0)
        study = finished(grains, classifier="som,hamming,nearest", repeats=2)
    status = study_status(study)
    assert (status.state, status.done, status.failed) == ("finished", 6, 2)
    assert [failure[1:] for failure in failures(study)] == [("ZeroDivisionError: division by zero", 2)]
    assert study_results(study).table.n.tolist() == [2, 0, 2]
    job.run_study(grains, study)
    assert study_results(study).table.n.tolist() == [2, 2, 2] and not failures(study)


def test_a_cancelled_study_keeps_its_runs_and_resumes_to_the_same_results(grains, stocked, monkeypatch):
    study, tasks = planned(grains, repeats=6), job.tasks_of
    with monkeypatch.context() as patch, pytest.raises(job.CancelledError):
        patch.setattr(job, "tasks_of", lambda *given: list(tasks(*given))[:2])
        job.run_study(
            grains, study, watch=lambda p: p.phase == "running" and p.done == 2 and cancel_study(grains, study)
        )
    status = study_status(study)
    assert (status.state, status.done, cancel_study(grains, study)) == ("cancelled", 2, False)
    job.run_study(grains, study)
    assert study_status(study).state == "finished"
    assert outcomes(study) == outcomes(finished(stocked(), repeats=6))


def test_a_cancel_that_a_dead_process_never_saw_does_not_stop_the_resume(grains):
    study = planned(grains, repeats=1)
    jobs.write_progress(grains.files, study.record.id, Progress("starting", process=(1, 0.0)))
    jobs.set_cancel(grains.files, study.record.id, True)
    assert study_status(study).state == "interrupted"
    job.run_study(grains, study)
    assert study_status(study).state == "finished"


def test_added_repeats_and_baselines_equal_those_planned_from_the_start(grains, stocked, computed):
    finished(grains, repeats=2)
    study = managing.extend_study(grains, "study", repeats=3, baselines=True)
    job.run_study(grains, study)
    assert Counter(s.classifier for s, _ in computed) == dict.fromkeys(["som", "majority", "nearest", "lda", "svm"], 5)
    assert managing.missing_baselines(study) == []
    assert outcomes(study) == outcomes(finished(stocked(), repeats=5, baselines=True))


def test_an_old_study_keeps_its_labels_and_can_be_planned_again(grains, stocked, tmp_path):
    study = planned(grains, preprocess="lda", components=[1, 2], seed=3, repeats=2)
    assert not managing.is_outdated(grains, study)
    import_images(grains, write_textures(tmp_path, ["new"], seed=9), "grains")
    assert managing.is_outdated(grains, study)
    again = managing.plan_again(grains, study)
    assert ([s.components for s in again.settings], again.repeats, again.design.seed) == ([1, 3], 2, 3)

    rename_class(grains, "grains", "new", "fine")
    rename_class(grains, "grains", "medium", "fine")
    assert [s.components for s in managing.plan_again(grains, study).settings] == [1]
    job.run_study(grains, study)
    assert outcomes(study) == outcomes(finished(stocked(), preprocess="lda", components=[1, 2], seed=3, repeats=2))


def test_names_are_free_text_but_unique(grains):
    planned(grains, " ../α'; -- ")
    managing.describe_study(grains, planned(grains, "b").name, new_name="c", note="why")
    assert open_study(grains, "c").record.note == "why"
    assert managing.free_name(grains, "../α'; --") == "../α'; -- 2"
    with pytest.raises(TexsomError, match="exists already"):
        managing.describe_study(grains, "c", new_name="../α'; --")
    for name in "", "two\nlines", "x" * 201, "\udcff":
        with pytest.raises(InputError, match="needs a name"):
            planned(grains, name)


def test_a_study_deleted_just_before_it_runs_stores_nothing(grains):
    study = finished(grains, repeats=1)
    finished(grains, "twin", repeats=1)
    managing.delete_study(grains, "study")
    with pytest.raises(NotFoundError):
        job.run_study(grains, study)
    assert outcomes(study) == {}


def test_progress_in_words():
    assert describe_progress(Progress("running", 1200, 3500, 150)) == "1,200 of 3,500 runs, about 2 min left"
    assert describe_progress(Progress("features", 3, 40)) == "Features of 3 of 40 images"
    assert [duration(s) for s in (0.0123, 0.0999, 8.26, 89.9, 7200)] == ["12 ms", "0.10 s", "8.3 s", "90 s", "2.0 h"]
