"""Spreading tasks with joblib over threads, processes or a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeVar

from .errors import InputError

T = TypeVar("T")

HEARTBEAT_SECONDS = 0.25
CONNECT_SECONDS = 8


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """All cores where None."""
    client: Any = None
    """A Dask client, where the work goes to a cluster."""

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

        results: list[T] = []
        errors: list[BaseException] = []
        stop = threading.Event()

        def collect() -> None:
            try:
                with parallel_config(**self._backend(shared, processes)):
                    calls = (delayed(work)(*task) for task in takewhile(lambda _: not stop.is_set(), tasks))
                    for result in Parallel(return_as="generator_unordered", batch_size=1, pre_dispatch="4*n_jobs")(
                        calls
                    ):
                        results.append(result)
            except BaseException as error:
                errors.append(error)

        collector = threading.Thread(target=collect, daemon=True)
        with one_blas_thread():
            collector.start()
            try:
                alive = True
                while alive:
                    collector.join(HEARTBEAT_SECONDS)
                    alive = collector.is_alive()
                    ready = results[: len(results)]
                    del results[: len(ready)]
                    yield ready
            finally:
                stop.set()
        if errors:
            raise errors[0]

    def _backend(self, shared: object, processes: bool) -> dict[str, Any]:
        if self.client is not None:
            scatter = None if shared is None else [shared]
            return {"backend": "dask", "n_jobs": -1, "client": self.client, "scatter": scatter}
        if processes and self.jobs != 1:
            watch = {"initializer": _exit_with, "initargs": (os.getpid(),)}
            return {"backend": "loky", "n_jobs": self.jobs or -1, "inner_max_num_threads": 1, **watch}
        return {"backend": "threading", "n_jobs": self.jobs or -1}


@contextmanager
def open_workers(jobs: int | None = None, cluster: str | None = None) -> Iterator[Workers]:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}.")
    with ExitStack() as stack:
        yield Workers(jobs, stack.enter_context(_connect(cluster)) if cluster else None)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Install texsom with its extra: pip install '.[cluster]'.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that the scheduler is running. ({error})"
        ) from None
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"The Dask scheduler at {address} has no workers. Start some with `dask worker`.") from None
    return client


def one_blas_thread() -> AbstractContextManager[object]:
    """Sums then come out the same whatever the number of cores, and workers do not compete for them."""
    import scipy.linalg  # noqa: F401 - loads SciPy's own BLAS, which must be there to be limited
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1)
    return limit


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
