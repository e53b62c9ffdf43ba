"""What runs and tasks cost the study's one writer and Dask's scheduler: `python -m benchmarks.cluster`."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import psutil

from texsom.core.demos import import_demo
from texsom.core.studies.job import run_study
from texsom.core.studies.managing import create_study
from texsom.core.studies.planning import Request, plan_study
from texsom.core.workers import open_workers
from texsom.core.workspace import Session, open_workspace
from texsom.store import runs
from texsom.store.database import select
from texsom.store.records import RunRecord

RUNS, BATCH, TASKS = 10_000, 250, 1000
SERVE = """
import asyncio, sys, distributed
async def serve():
    kind = distributed.Worker if sys.argv[1:] else distributed.Scheduler
    options = {"nthreads": 1} if sys.argv[1:] else {"port": 0}
    async with kind(*sys.argv[1:], host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0", **options) as it:
        print(it.address, flush=True)
        await it.finished()
asyncio.run(serve())
"""


@contextmanager
def serving(*scheduler: str) -> Iterator[tuple[psutil.Popen, str]]:
    """A scheduler on loopback, or a worker of that scheduler, and its address."""
    command = [sys.executable, "-c", SERVE, *scheduler]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def storing(ws: Session, real: list[RunRecord]) -> None:
    copies = [real[i % len(real)]._replace(setting=0, repeat=RUNS + i) for i in range(RUNS)]
    start = perf_counter()
    for first in range(0, RUNS, BATCH):
        runs.spool(ws.db, copies[first : first + BATCH])
    spooled = perf_counter()
    runs.ingest(ws.db)
    print(f"spool, a run          {1000 * (spooled - start) / RUNS:8.3f} ms")
    print(f"ingest, a run         {1000 * (perf_counter() - spooled) / RUNS:8.3f} ms")


def dispatching(result: list[RunRecord]) -> None:
    """Tasks that do nothing but return a real task's result."""
    with ExitStack() as stack:
        scheduler, address = stack.enter_context(serving())
        for _ in range(2):
            stack.enter_context(serving(address))
        workers = stack.enter_context(open_workers(cluster=address))
        for count in 20, TASKS:
            ours, theirs = process_time(), sum(scheduler.cpu_times()[:2])
            start = perf_counter()
            list(workers.map(list, [(result,)] * count, shared=result))
        print(f"writer's CPU, a task  {1000 * (process_time() - ours) / TASKS:8.3f} ms")
        print(f"scheduler's, a task   {1000 * (sum(scheduler.cpu_times()[:2]) - theirs) / TASKS:8.3f} ms")
        print(f"elapsed, a task       {1000 * (perf_counter() - start) / TASKS:8.3f} ms")


def main() -> None:
    with TemporaryDirectory() as folder:
        ws = open_workspace(folder)
        dataset = import_demo(ws, "cork")
        for seed, repeats in enumerate((1, 8)):  # The first compiles, and fills the feature cache.
            plan = plan_study(ws, Request(dataset, "petrov", repeats=repeats, seed=seed))
            study, start = create_study(ws, plan, str(seed)), process_time()
            run_study(ws, study, workers=1)
        each = len(plan.settings) / len({setting.preprocess for setting in plan.settings})
        print(f"runs in a task        {each:8.1f}")
        print(f"computing, a task     {1000 * (process_time() - start) * each / plan.runs:8.3f} ms")
        real = [RunRecord(*row) for row in select(ws.db, "FROM runs WHERE study = ?", study.record.id)]
        storing(ws, real)
        dispatching(real[: round(each)])


if __name__ == "__main__":
    main()
