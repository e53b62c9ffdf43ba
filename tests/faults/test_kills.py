import os
import shutil
import signal
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from studies.quick import DEADLINE, ENDLESS, ended, finished, outcomes, planned, progress, wait_for

from texsom.core.studies.job import run_study
from texsom.core.studies.launching import cancel_study, start_study, study_status
from texsom.core.studies.managing import extend_study
from texsom.core.studies.study import open_study

pytestmark = pytest.mark.slow

EAGER_RESUME = """
from texsom.cli import main
from texsom.core.studies import job
job.INGEST_SECONDS = 0  # So that kills also fall within transactions.
main()
"""
LAUNCH = """
import sys
from texsom.core.studies.launching import start_study
from texsom.core.studies.study import open_study
from texsom.core.workspace import open_workspace
ws = open_workspace(sys.argv[1])
start_study(ws, open_study(ws, "study"))
print("launched", flush=True)
input()
"""


def detach(ws, study):
    before = set(psutil.Process().children())
    start_study(ws, study, workers=2)
    (process,) = set(psutil.Process().children()) - before
    return process


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def kill_alone(process):
    """Kill a study but none of its workers, and wait until they have all gone. Returns how many there were."""
    process.suspend()
    workers = process.children(recursive=True)
    process.kill()
    wait_for(lambda: all(map(is_gone, [process, *workers])))
    return len(workers)


@pytest.mark.parametrize(
    ("kills", "wishes", "spare"),
    [
        (12, {"preprocess": "zscore,pca", "topology": "30x30", "trainer": "kohonen", "epochs": 3000}, 100),
        (8, {"trainer": "minisom", "epochs": 300}, 30),
    ],
    ids=["threads", "processes"],
)
def test_a_study_killed_at_random_moments_loses_nothing(grains, stocked, spawn, kills, wishes, spare):
    rng = np.random.default_rng(kills)
    study, kept, workers = planned(grains, repeats=1, **wishes), {}, 0
    for kill in range(kills):
        # There is always far more left to do than fits between the start and the kill.
        if (lacking := spare - (study.total - len(kept)) // len(study.settings)) > 0:
            study = extend_study(grains, "study", repeats=lacking)
        if kill % 3 == 0:
            shutil.rmtree(grains.files.cache, ignore_errors=True)
        (grains.files.job(study.record.id) / "progress.json").unlink(missing_ok=True)
        if kill % 2:
            process = detach(grains, study)
        else:
            process = spawn("-c", EAGER_RESUME, "resume", "study", "--jobs", 2, "--workspace", grains.files.root)
        moment = rng.choice(["at once", "first word", "new runs"], p=[0.2, 0.3, 0.5])
        if moment == "first word":
            wait_for(lambda study=study: progress(study).phase != "starting")
        elif moment == "new runs":
            wait_for(lambda s=study, had=kept: (p := progress(s)).phase == "running" and p.done > len(had))
        time.sleep(rng.uniform(0, 1 if moment == "at once" else 0.3))
        workers += kill_alone(process)

        shown, status, stored = progress(study), ended(study), outcomes(study)
        assert (status.state, status.done) == ("interrupted", len(stored))
        assert kept.items() <= stored.items()
        assert shown.phase != "running" or len(stored) >= shown.done
        kept = stored
    assert kept and bool(workers) == (wishes["trainer"] == "minisom")
    run_study(grains, study, workers=2)
    assert study_status(study).state == "finished"
    assert outcomes(study) == outcomes(finished(stocked(), workers=2, repeats=study.record.repeats, **wishes))


def test_a_detached_study_outlives_its_launcher(grains, spawn):
    study = planned(grains)
    with grains.files.lock("cores"):
        launcher = spawn("-c", LAUNCH, grains.files.root, start_new_session=True)
        assert launcher.stdout.readline() == "launched\n"
        if sys.platform == "win32":
            launcher.kill()
        else:
            os.killpg(launcher.pid, signal.SIGKILL)  # As closing its terminal reaches the whole group.
        launcher.wait(DEADLINE)
        wait_for(lambda: study_status(study).state == "queued")
    assert ended(study).state == "finished"


def test_cancelling_ends_a_study_and_its_workers_in_the_middle_of_long_runs(grains):
    study = planned(grains, **ENDLESS)
    process = detach(grains, study)
    workers = wait_for(lambda: len(found := process.children(recursive=True)) >= 3 and found)
    assert cancel_study(grains, study)
    assert ended(study).state == "cancelled"
    wait_for(lambda: all(map(is_gone, [process, *workers])))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals")
@pytest.mark.parametrize("sign", ["SIGINT", "SIGTERM"])
def test_ctrl_c_cancels_and_says_how_to_resume(grains, spawn, sign):
    planned(grains, **ENDLESS)
    command = "import signal, texsom.cli; signal.signal(signal.SIGINT, signal.default_int_handler); texsom.cli.main()"
    process = spawn("-c", command, "resume", "study", "--jobs", 1, "--workspace", grains.files.root)
    study = open_study(grains, "study")
    wait_for(lambda: progress(study).phase == "running")
    process.send_signal(getattr(signal, sign))
    _, message = process.communicate(timeout=DEADLINE)
    assert process.returncode == 130 and "texsom resume" in message and "Traceback" not in message
    assert study_status(study).state == "cancelled"
