"""A real Dask scheduler and worker processes, all on loopback."""

import json
import os
import socket
import subprocess
from functools import partial

import pytest
from studies.quick import ENDLESS, ended, finished, outcomes, plan, planned

import texsom
from texsom.core import cluster as cluster_module
from texsom.core.errors import InputError, TexsomError
from texsom.core.studies.job import run_study
from texsom.core.studies.launching import study_status
from texsom.core.studies.managing import launch_study
from texsom.core.workers import open_workers

distributed = pytest.importorskip("distributed")

SCHEDULER = """
import asyncio
from distributed import Scheduler

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(serve())
"""
# It notes each file that it opens, each study's data that reaches it and each run that it computes.
WORKER = """
import asyncio, json, sys
from distributed import Worker
from texsom.core.studies import runs

log = open(sys.argv[2], "w", buffering=1)
note = lambda *event: log.write(json.dumps(event) + "\\n")
sys.addaudithook(lambda event, details: event in ("open", "os.scandir") and note("opened", str(details[0])))
runs.StudyData.__setstate__ = lambda self, state: (note("data", state["study"]), self.__dict__.update(state))
compute = runs._compute
runs._compute = lambda data, *rest: (note("run", data.study), compute(data, *rest))[1]

async def serve():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0") as w:
        print(w.address, flush=True)
        await w.finished()

asyncio.run(serve())
"""


class Cluster:
    def __init__(self, spawn, folder, workers):
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
        self.spawn = partial(spawn, "-c", stderr=subprocess.DEVNULL, cwd=folder, env=environment)
        self.folder, self.scheduler, self.workers = folder, self.spawn(SCHEDULER), []
        self.address = self.scheduler.stdout.readline().strip()
        self.add_workers(workers)

    def add_workers(self, count):
        new = [self.spawn(WORKER, self.address, f"{len(self.workers) + i}.log") for i in range(count)]
        assert all(worker.stdout.readline().startswith("tcp://127.0.0.1:") for worker in new)
        self.workers += new

    def noted(self, kind):
        """For each worker, its notes of one kind."""
        logs = [(self.folder / f"{number}.log").read_text().split("\n")[:-1] for number in range(len(self.workers))]
        return [[what for its_kind, what in map(json.loads, log) if its_kind == kind] for log in logs]


@pytest.fixture
def start(spawn, tmp_path):
    return partial(Cluster, spawn, tmp_path)


@pytest.mark.slow
def test_results_equal_local_ones_and_workers_keep_the_data_and_never_read_the_workspace(grains, stocked, start):
    cluster = start(2)
    wishes = {"preprocess": "zscore,lda", "classifier": "som,hamming,art2", "trainer": "petrov,kohonen", "repeats": 40}
    study = launch_study(grains, plan(grains, **wishes), "study", cluster=cluster.address)
    assert ended(study).state == "finished"
    assert outcomes(study) == outcomes(finished(stocked(), **wishes))
    arrivals, tasks = (sum(map(len, cluster.noted(kind))) for kind in ("data", "run"))
    # Dask may take the data from an idle worker, which then fetches it again.
    assert 2 <= arrivals <= 10 and tasks >= 80 and all(cluster.noted("run"))
    opened = [path for paths in cluster.noted("opened") for path in paths]
    assert any("paper34" in path for path in opened)
    assert not any(str(grains.files.root) in path for path in opened)


@pytest.mark.slow
@pytest.mark.parametrize("phase", ["features", "running"])
def test_killing_a_worker_loses_nothing(grains, stocked, start, phase, monkeypatch):
    monkeypatch.setattr("texsom.core.feature_loading.TASK_IMAGES", 2)
    cluster, wishes = start(2), {"trainer": "minisom", "epochs": 100, "repeats": 24}
    study, killed = planned(grains, **wishes), []

    def kill_once(progress):
        if progress.phase == phase and (phase == "features" or progress.done) and not killed:
            killed.append(progress)
            cluster.workers[0].kill()

    run_study(grains, study, cluster=cluster.address, watch=kill_once)
    assert killed[0].done < killed[0].total
    assert outcomes(study) == outcomes(finished(stocked(), **wishes))


@pytest.mark.slow
def test_a_study_outlives_its_only_worker(grains, stocked, start):
    cluster, wishes = start(1), {"trainer": "minisom", "epochs": 100, "repeats": 16}
    study = planned(grains, **wishes)

    def replace_once(progress):
        if progress.phase == "running" and progress.done and len(cluster.workers) == 1:
            cluster.workers[0].kill()
            cluster.add_workers(1)

    run_study(grains, study, cluster=cluster.address, watch=replace_once)
    assert cluster.noted("run")[1] and outcomes(study) == outcomes(finished(stocked(), **wishes))


@pytest.mark.slow
def test_losing_the_scheduler_fails_the_study_with_a_message(grains, start):
    cluster, study = start(1), planned(grains, **ENDLESS)

    def kill_when_busy(_):
        if cluster.noted("run")[0] and cluster.scheduler.poll() is None:
            cluster.scheduler.kill()

    with pytest.raises(TexsomError, match=r"scheduler was lost.*resume"):
        run_study(grains, study, cluster=cluster.address, watch=kill_when_busy)
    assert study_status(study).state == "failed"


@pytest.mark.slow
def test_a_cluster_of_one_thread_does_the_work_and_must_have_our_version(start):
    cluster = start(1)
    with open_workers(cluster=cluster.address) as workers:
        (pid,) = {pid for some in workers.map(os.getpid, [()] * 3) for pid in some}
        with pytest.raises(ZeroDivisionError):
            list(workers.map(divmod, [(1, 0)]))
    assert pid != os.getpid()
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.run(exec, "import importlib.metadata as m; m.version = lambda name: '0.0'", {})
    with pytest.raises(InputError, match=r"has texsom 0\.0\. Install"), open_workers(cluster=cluster.address):
        pass


@pytest.mark.slow
def test_a_scheduler_without_workers_is_refused(start, monkeypatch):
    monkeypatch.setattr(cluster_module, "WORKER_SECONDS", 0.3)
    with pytest.raises(InputError, match="has no workers"), open_workers(cluster=start(0).address):
        pass


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "nonsense://127.0.0.1:{}", "tcp://127.0.0.1:{}x"])
def test_an_unreachable_scheduler_gives_a_clear_error_and_uses_up_no_name(grains, monkeypatch, form):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    ws = texsom.Workspace(grains.files.root)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = form.format(closed.getsockname()[1])
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            ws.run("grains", "study", preset="petrov", epochs=5, cluster=address)
    assert ws.studies().empty
