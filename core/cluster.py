"""A Dask cluster as a joblib backend.

joblib's own Dask backend runs everything locally if the cluster has one thread, and scatters data, which is lost
with the workers that hold it.
"""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from joblib import ParallelBackendBase

from ..store.files import new_id
from .errors import InputError, TexsomError
from .workers import one_blas_thread

CONNECT_SECONDS = 8
WORKER_SECONDS = 8


class ClusterError(TexsomError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what} The finished runs are kept: check the cluster, then resume the study.")


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of a scheduler whose workers can run this texsom's tasks."""
    try:
        import dask.config
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs Dask. Install texsom with its extra: pip install '.[cluster]'.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Its tracebacks would bury our own messages.
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, AssertionError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Check the address, and that the scheduler is running. ({error})"
        ) from None
    try:
        _check_workers(client, address, metadata.version("texsom"))
        # Image files travel inside their tasks, so that the scheduler can give a dead worker's tasks to another.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        yield client
    finally:
        client.close()


def _check_workers(client: Any, address: str, ours: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
        theirs = client.run(metadata.version, "texsom", on_error="return")
    except TimeoutError:
        raise InputError(f"The Dask scheduler at {address} has no workers. Start some with `dask worker`.") from None
    for worker, found in theirs.items():
        # Any other error is that of a worker that has just died, whose place the others take.
        if isinstance(found, str | metadata.PackageNotFoundError) and found != ours:
            has = f"texsom {found}" if isinstance(found, str) else "no texsom"
            raise InputError(f"The Dask worker {worker} has {has}. Install texsom {ours} on every worker.")


def check_connection(client: Any) -> None:
    if client.status != "running":
        raise ClusterError("The connection to the Dask scheduler was lost.")


class _Task:
    """A call with gaps for the shared argument. Dask cannot look inside it, and so leaves its arguments as they are."""

    def __init__(self, work: Callable[..., Any], arguments: tuple[Any, ...], shared: object) -> None:
        self.work, self.arguments = work, [... if argument is shared else argument for argument in arguments]

    def __call__(self, shared: object) -> Any:
        with one_blas_thread():
            return self.work(*(shared if argument is ... else argument for argument in self.arguments))


@dataclass(frozen=True, eq=False)
class _Parcel:
    content: object

    def __call__(self) -> object:
        return self.content


class ClusterBackend(ParallelBackendBase):  # type: ignore[misc]
    """Sends `shared` to the cluster once, where workers keep it, and then one call at a time."""

    supports_retrieve_callback = True

    def __init__(self, client: Any, shared: object) -> None:
        super().__init__()
        self.client, self.shared = client, shared
        # Scattered data dies with the workers that hold it. The result of a task is made again by the scheduler.
        self.sent = None if shared is None else client.submit(_Parcel(shared), key=f"features-{new_id()}")

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, int(sum(self.client.nthreads().values())))  # Given one job, joblib would do the work itself.

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        ((work, arguments, _),) = func.items
        future = self.client.submit(_Task(work, arguments, self.shared), self.sent, key=f"{work.__name__}-{new_id()}")
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> list[Any]:
        from distributed import KilledWorker

        try:
            return [future.result()]
        except KilledWorker:
            raise ClusterError("Several Dask workers died on one task, perhaps for lack of memory.") from None
        except CancelledError:
            check_connection(self.client)
            raise ClusterError("The Dask scheduler cancelled the study's tasks.") from None
