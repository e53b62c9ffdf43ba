"""Spreading tasks with joblib over threads, processes or a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from typing import Any, TypeVar

from .errors import InputError, TexsomError

T = TypeVar("T")

HEARTBEAT_SECONDS = 0.25


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """All cores where None."""
    client: Any = None
    """A Dask client, where the work goes to a cluster."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs must be at least 1, not {self.jobs}.")

    def within_memory(self, task_bytes: int) -> "Workers":
        """Unless a number was asked for, no more workers than the free memory can hold a task for."""
        import psutil
        from joblib import cpu_count

        room = max(1, psutil.virtual_memory().available // max(task_bytes, 1))
        return replace(self, jobs=room) if self.jobs is None and room < cpu_count() else self

    def map(
        self,
        work: Callable[..., T],
        tasks: Iterable[tuple[Any, ...]],
        *,
        shared: object = None,
        processes: bool = False,
    ) -> Iterator[list[T]]:
        """The results so far, in any order, a few times a second even if there are none.

        The caller so stays free to report progress, or to stop by leaving the loop. `shared` is an argument of every
        task, which is sent to a cluster once. `processes` is for work that holds the GIL.
        """
        from joblib import Parallel, delayed, parallel_config
        from joblib.externals.loky import BrokenProcessPool

        results: list[T] = []
        errors: list[BaseException] = []
        stop = threading.Event()

        def collect() -> None:
            try:
                with one_blas_thread(), parallel_config(**self._backend(shared, processes)):
                    calls = (delayed(work)(*task) for task in takewhile(lambda _: not stop.is_set(), tasks))
                    outputs = Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="4*n_jobs")(calls)
                    for result in outputs:
                        results.append(result)
                        if stop.is_set():
                            outputs.throw(InterruptedError())  # Drops the tasks that have not begun.
            except BrokenProcessPool:
                errors.append(TexsomError("A worker process was killed, perhaps for lack of memory. Use fewer --jobs."))
            except BaseException as error:
                errors.append(error)

        collector = threading.Thread(target=collect, daemon=True)
        collector.start()
        try:
            alive = True
            while alive:
                collector.join(HEARTBEAT_SECONDS)
                alive = collector.is_alive()
                ready = results[: len(results)]
                del results[: len(ready)]
                yield ready
                if self.client is not None and (alive or errors):
                    from .cluster import check_connection

                    check_connection(self.client)
        finally:
            stop.set()
        if errors:
            raise errors[0]

    def _backend(self, shared: object, processes: bool) -> dict[str, Any]:
        if self.client is not None:
            from .cluster import ClusterBackend

            return {"backend": ClusterBackend(self.client, shared), "n_jobs": -1}
        # More workers than cores only cost memory.
        jobs = min(self.jobs, max(2, os.cpu_count() or 1)) if self.jobs else -1
        if processes and jobs != 1:
            watch = {"initializer": _exit_with, "initargs": (os.getpid(),)}
            return {"backend": "loky", "n_jobs": jobs, "inner_max_num_threads": 1, **watch}
        return {"backend": "threading", "n_jobs": jobs}


@contextmanager
def open_workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    local = Workers(jobs)
    if not cluster:
        yield local
        return
    from .cluster import connect

    with connect(cluster) as client:
        yield Workers(jobs, client)


def check_workers(jobs: int | None = None, cluster: str | None = None) -> None:
    """Called before a study is stored, so that a mistyped address does not use up its name."""
    with open_workers(jobs, cluster):
        pass


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Sums then come out the same whatever the number of cores, and workers do not compete for them.

    The limit is the whole process's, so it lasts until the last thread that asked for it is done.
    """
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 - loads SciPy's own BLAS, which must be there to be limited
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _exit_with(parent: int) -> None:
    """Make a worker process end when the study does, even if the study is killed."""
    import psutil

    def watch() -> None:
        try:
            study = psutil.Process(parent)
            while study.is_running() and study.status() != psutil.STATUS_ZOMBIE:
                time.sleep(HEARTBEAT_SECONDS)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
