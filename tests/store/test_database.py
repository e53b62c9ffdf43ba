import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from texsom.store import database, jobs, runs, studies
from texsom.store.database import Database, now, query, select
from texsom.store.errors import WorkspaceError
from texsom.store.files import write_whole
from texsom.store.jobs import Progress
from texsom.store.records import RunRecord, StudyRecord
from texsom.store.schema import MIGRATIONS


@pytest.fixture
def db(tmp_path):
    db = Database(tmp_path / "it's 100% corrupt, ü")
    with db.writing() as connection:
        query(connection, "INSERT INTO datasets (id) VALUES ('d')")
    studies.add_study(db, StudyRecord("s", "study", "d", now(), "", 1, "", "{}", 1, 9), [], [], [])
    return db


def run(repeat, study="s", **fields):
    return RunRecord(study, 0, repeat, f"key {repeat}", **fields)


def test_a_write_is_stored_whole_or_not_at_all(db):
    with pytest.raises(KeyboardInterrupt), db.writing() as connection:
        query(connection, "DELETE FROM studies")
        raise KeyboardInterrupt
    assert [study.name for study in studies.all_studies(db)] == ["study"]


def test_remembered_reads_follow_every_write(db):
    for note in "abc":
        studies.describe_study(db, "s", "study", note)
        assert studies.find_study(db, "study").note == note


def test_threads_that_write_at_once_lose_nothing(db):
    def add_one(_):
        with db.writing() as connection:
            ((repeats,),) = query(connection, "SELECT repeats FROM studies")
            query(connection, "UPDATE studies SET repeats = ?", repeats + 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(8)))
    assert studies.find_study(db, "s").repeats == 17


def test_an_older_workspace_is_upgraded_once_and_keeps_its_data(db, monkeypatch):
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, "CREATE TABLE later AS SELECT name FROM studies"))
    monkeypatch.setattr(database, "VERSION", len(MIGRATIONS) + 1)
    Database(db.files.root)
    assert select(Database(db.files.root), "FROM later") == [("study",)]


def test_the_folders_name_does_not_mislead_the_diagnosis(tmp_path):
    db = Database(tmp_path / "quota")
    db.files.database.write_bytes(b"text" * 5000)
    with pytest.raises(WorkspaceError, match="is damaged"):
        Database(db.files.root)


def test_a_file_or_somebody_elses_folder_is_not_made_a_workspace(tmp_path):
    write_whole(tmp_path / "thumbnails" / "2020" / "holiday.jpg", b"mine")
    with pytest.raises(WorkspaceError, match="would take over"):
        Database(tmp_path)
    with pytest.raises(WorkspaceError, match=r"holiday\.jpg is a file"):
        Database(tmp_path / "thumbnails" / "2020" / "holiday.jpg" / "below")


def test_a_run_in_two_spool_files_is_stored_once(db):
    runs.spool(db, [run(0), run(1)])
    runs.spool(db, [run(1), run(2)])
    runs.ingest(db)
    assert sorted(runs.scores(db, ["s"])["repeat"].to_pylist()) == [0, 1, 2]


def test_ingesting_a_spool_file_twice_stores_nothing_twice(db, tmp_path):
    runs.spool(db, [run(0, accuracy=50.0), run(1, error="broke"), run(0, "deleted")])
    shutil.copytree(db.files.spool, tmp_path / "spool")
    assert runs.counts(db) == {"s": (2, 1)}
    shutil.copytree(tmp_path / "spool", db.files.spool, dirs_exist_ok=True)
    runs.spool(db, [run(0, accuracy=99.0)])
    assert runs.counts(db) == {"s": (2, 1)}
    assert runs.scores(db, ["s"])["accuracy"].to_pylist() == [50]
    assert not list(db.files.spool.iterdir())


def test_spool_files_with_unlike_kinds_of_number_are_ingested_together(db):
    for repeat, value in enumerate([np.float32(0.5), 1, None, 0.25]):
        runs.spool(db, [run(repeat, auroc=value)])
    runs.ingest(db)
    assert select(db, "SELECT auroc FROM runs ORDER BY repeat") == [(0.5,), (1,), (None,), (0.25,)]


@pytest.mark.parametrize("damage", [lambda data: data[:99], lambda data: data.replace(b"answers", b"answerz")])
def test_a_damaged_spool_file_is_dropped_and_blocks_no_other(db, damage):
    runs.spool(db, [run(0, arrays=b"answers")])
    (path,) = db.files.spool.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    runs.spool(db, [run(1, arrays=b"sound")])
    runs.ingest(db)
    assert runs.arrays(db, "s", 0) == {1: b"sound"}


def test_a_study_is_held_by_one_at_a_time_and_looking_is_not_holding(db):
    with jobs.holding(db.files, "s") as first, jobs.holding(db.files, "s") as second:
        assert (first, second, jobs.is_held(db.files, "s")) == (True, False, True)
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: jobs.is_held(db.files, "s"), range(100)))


@pytest.mark.parametrize("content", [b"", b'{"phase": "run', b"[]", b'{"later": 1}'])
def test_unreadable_progress_is_no_progress(db, content):
    jobs.write_progress(db.files, "s", Progress("running", 1, 2))
    assert jobs.read_progress(db.files, "s") == Progress("running", 1, 2)
    (db.files.job("s") / "progress.json").write_bytes(content)
    assert jobs.read_progress(db.files, "s") is None
