"""Several things at once in one workspace."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from made_up import write_textures
from studies.quick import DEADLINE, ENDLESS, ended, finished, outcomes, plan, planned, progress, wait_for

import texsom
from texsom.core.analysis.results import results_of
from texsom.core.datasets import delete_dataset, list_datasets, open_dataset, read_picture, read_thumbnail
from texsom.core.errors import InputError, TexsomError
from texsom.core.importing import import_images
from texsom.core.models import fitting
from texsom.core.studies import job, managing
from texsom.core.studies.job import run_study
from texsom.core.studies.launching import cancel_study, start_study, study_status
from texsom.core.studies.managing import delete_study, extend_study, launch_study
from texsom.core.studies.study import list_studies, open_study
from texsom.core.upkeep import back_up, reclaim_space, space_used
from texsom.core.workspace import open_workspace
from texsom.store import runs
from texsom.store.records import RunRecord


@pytest.mark.slow
def test_a_double_launch_starts_one_study(grains, monkeypatch):
    wish = plan(grains)
    with grains.files.lock("cores"), ThreadPoolExecutor(3) as pool:
        clicks = list(pool.map(lambda name: launch_study(grains, wish, name), ["study", "study", "study 2"]))
        monkeypatch.setattr(managing, "DOUBLE_CLICK_SECONDS", 0)
        clicks.append(launch_study(grains, wish, "a slow second click"))
        (study,) = list_studies(grains)
        assert set(clicks) == {study}
        wait_for(lambda: progress(study).phase == "queued")
        for again in start_study, run_study:
            with pytest.raises(InputError, match="running already"):
                again(grains, study)
    assert ended(study).state == "finished"


@pytest.mark.slow
def test_studies_queue_and_what_is_in_use_cannot_be_deleted(grains):
    first = launch_study(grains, plan(grains, **ENDLESS), "first", workers=1)
    wait_for(lambda: progress(first).phase == "running")
    second, third = (launch_study(grains, plan(grains, seed=seed), f"seed {seed}") for seed in (1, 2))
    wait_for(lambda: study_status(second).state == study_status(third).state == "queued")
    for name in "first", "seed 1":
        for change in delete_study, extend_study:
            with pytest.raises(InputError, match="is running"):
                change(grains, name)
    with pytest.raises(TexsomError, match="used by 'first', 'seed 1', 'seed 2'"):
        delete_dataset(grains, "grains")

    cancel_study(grains, third)
    assert (ended(third).state, study_status(second).done) == ("cancelled", 0)
    cancel_study(grains, first)
    assert (ended(first).state, ended(second).state) == ("cancelled", "finished")
    delete_study(grains, "first")
    assert not grains.files.job(first.record.id).exists()


@pytest.mark.slow
def test_two_studies_an_import_five_readers_and_upkeep_at_once(grains, stocked, spawn, tmp_path):
    wishes = [{"preprocess": "zscore,lda", "epochs": "20,200", "repeats": 60, "seed": seed} for seed in (0, 1)]
    folder, stop = write_textures(tmp_path / "new", "ab", per_class=60, seed=2), threading.Event()

    def browse():
        ws, seen = open_workspace(grains.files.root), 0
        while not stop.wait(0.02):
            assert {(d.name, d.images) for d in list_datasets(ws)} <= {("grains", 40), ("new", 120)}
            before, seen = seen, sum(results.table.n.sum() for results in results_of(list_studies(ws)))
            assert before <= seen
            assert all(study_status(study).state != "failed" for study in list_studies(ws))

    def tidy():
        while not stop.wait(0.5):
            reclaim_space(grains)

    with ThreadPoolExecutor(6) as pool:
        others = [pool.submit(work) for work in [*[browse] * 5, tidy]]
        try:
            studies = [launch_study(grains, plan(grains, **wish), str(wish["seed"])) for wish in wishes]
            importer = spawn("-m", "texsom", "import", folder, "--name", "new", "--workspace", grains.files.root)
            assert [ended(study).state for study in studies] == ["finished"] * 2
            assert "120 imported" in importer.communicate(timeout=DEADLINE)[0]
        finally:
            stop.set()
        for other in others:
            other.result()
    for study, wish in zip(studies, wishes, strict=True):
        assert outcomes(study) == outcomes(finished(stocked(), **wish))
    new = open_dataset(grains, "new")
    assert all(read_thumbnail(grains, i) and read_picture(grains, i, new.recipe) for i in new.usable)


def test_reclaiming_shrinks_the_database_and_removes_only_unused_files(grains, textures, tmp_path):
    kept = outcomes(finished(grains, "kept"))
    files_before = space_used(grains)["originals"]
    import_images(grains, write_textures(tmp_path, "ab", seed=4), "doomed")
    import_images(grains, textures / "fine", "doomed")
    big = planned(grains, "big")
    runs.spool(grains.db, [RunRecord(big.record.id, 0, i, str(i), arrays=os.urandom(10**5)) for i in range(80)])
    runs.ingest(grains.db)
    planned(grains, "later")
    delete_study(grains, "big")
    delete_dataset(grains, "doomed")

    before = grains.files.database.stat().st_size
    freed = reclaim_space(grains)
    assert freed > before - grains.files.database.stat().st_size > 5e6
    assert (space_used(grains)["originals"], space_used(grains)["cache"]) == (files_before, 0)
    assert len(list(grains.files.root.glob("thumbnails/*/*"))) == 40
    assert outcomes(open_study(open_workspace(grains.files.root), "kept")) == kept


def test_a_backup_made_during_a_study_is_a_workspace_that_resumes(grains, tmp_path, monkeypatch):
    study, tasks, copied = planned(grains, repeats=6), job.tasks_of, threading.Event()
    record = fitting.keep_model(grains, fitting.fit_model(grains, study, 0), "model")

    def pausing(*given):
        for number, task in enumerate(tasks(*given)):
            if number == 2:
                copied.wait(DEADLINE)
            yield task

    def copy_once(progress):
        if progress.phase == "running" and progress.done == 2 and not copied.is_set():
            back_up(grains, tmp_path / "copy")
            copied.set()

    monkeypatch.setattr(job, "tasks_of", pausing)
    run_study(grains, study, workers=1, watch=copy_once)
    copy = open_workspace(tmp_path / "copy")
    twin = open_study(copy, "study")
    assert (study_status(twin).state, study_status(twin).done) == ("interrupted", 2)
    run_study(copy, twin)
    assert outcomes(twin) == outcomes(study)
    assert fitting.model_file(copy, record) == fitting.model_file(grains, record)


def test_python_says_that_it_is_queued(grains):
    study, ws = planned(grains), texsom.Workspace(grains.files.root)
    with pytest.warns(UserWarning, match="Queued behind"), ThreadPoolExecutor(1) as pool, grains.files.lock("cores"):
        results = pool.submit(ws.resume, "study")
        wait_for(lambda: progress(study).phase == "queued")
    assert results.result().n.item() == 4
