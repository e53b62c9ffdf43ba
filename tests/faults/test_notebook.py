"""A connection of the user's own to the DuckDB file."""

from contextlib import ExitStack, contextmanager

import duckdb
import pytest
from studies.quick import DEADLINE, ended, finished, outcomes, planned, progress, wait_for

import texsom
from texsom.core.errors import WorkspaceError
from texsom.core.studies.job import run_study
from texsom.core.studies.launching import start_study, study_status
from texsom.core.upkeep import back_up, reclaim_space

HOLD = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True")
print(flush=True)
sys.stdin.read()
"""
EVERY_KIND = pytest.mark.parametrize(("here", "read_only"), [(h, r) for h in (False, True) for r in (False, True)])


@pytest.fixture
def notebook(grains, spawn):
    @contextmanager
    def holding(here=False, read_only=False):
        if here:
            with duckdb.connect(grains.files.database, read_only=read_only):
                yield
        else:
            process = spawn("-c", HOLD, grains.files.database, read_only)
            assert process.stdout.readline() == "\n"
            yield
            process.communicate(timeout=DEADLINE)

    return holding


@pytest.fixture(scope="module")
def unbroken(stocked):
    return outcomes(finished(stocked()))


@EVERY_KIND
def test_a_launch_is_refused_with_what_to_do(grains, notebook, here, read_only):
    with notebook(here, read_only):
        for act in planned, reclaim_space:
            with pytest.raises(WorkspaceError, match=r"Close it.* and try again"):
                act(grains)
    assert planned(grains).total == 4


@EVERY_KIND
def test_a_study_under_way_finishes_and_its_runs_are_stored_later(grains, notebook, unbroken, here, read_only):
    study, opened = planned(grains), []
    with ExitStack() as stack:

        def open_once(progress):
            if progress.phase == "features" and not opened:
                opened.append(stack.enter_context(notebook(here, read_only)))

        run_study(grains, study, watch=open_once)
        assert progress(study).phase == "finished"
        with pytest.raises(WorkspaceError, match="Close it"):
            study_status(study)
    assert study_status(study).state == "finished" and outcomes(study) == unbroken


@pytest.mark.slow
def test_a_detached_study_waits_for_the_notebook_and_says_why(grains, notebook, unbroken):
    study = planned(grains)
    with notebook():
        start_study(grains, study)
        wait_for(lambda: "notebook" in progress(study).message)
        assert progress(study).phase == "queued"
    assert ended(study).state == "finished" and outcomes(study) == unbroken


def test_python_does_not_wait_for_its_own_connection(grains, notebook):
    planned(grains)
    ws = texsom.Workspace(grains.files.root)
    with notebook(here=True, read_only=True), pytest.raises(WorkspaceError, match="its own DuckDB connection"):
        ws.resume("study")
    assert ws.resume("study").n.item() == 4


def test_a_file_that_a_notebook_may_be_writing_is_not_backed_up(grains, notebook, tmp_path):
    with notebook(), pytest.raises(WorkspaceError, match="notebook"):
        back_up(grains, tmp_path / "copy")
    assert not list(tmp_path.iterdir())
