import os
import threading
from types import SimpleNamespace

import pytest
from studies.quick import DEADLINE, wait_for
from threadpoolctl import threadpool_info, threadpool_limits

from texsom.core.errors import InputError, TexsomError
from texsom.core.workers import Workers, one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("jobs", [1, 2, 10**6])
def test_every_result_arrives_once(jobs):
    assert sorted(r for some in Workers(jobs).map(pow, ((i, 2) for i in range(50))) for r in some) == [
        i * i for i in range(50)
    ]


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Workers(2).map(divmod, ((1, i - 30) for i in range(50))))


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_caller_is_free_while_tasks_are_busy_and_leaving_stops_the_work(jobs):
    release, begun, before = threading.Event(), [], set(threading.enumerate())

    def work():
        begun.append(True)
        release.wait(DEADLINE)

    results = Workers(jobs).map(work, [()] * 1000)
    wait_for(lambda: next(results) == [] and begun)
    results.close()
    release.set()
    wait_for(lambda: set(threading.enumerate()) <= before)
    assert len(begun) <= 5 * jobs


def test_the_blas_limit_lasts_until_its_last_user_is_done():
    first, second = one_blas_thread(), one_blas_thread()
    with one_blas_thread():
        pass
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() <= {1}
        assert blas_threads() == before


@pytest.mark.parametrize("jobs", [0, -1])
def test_too_few_jobs_are_refused(jobs):
    with pytest.raises(InputError, match="at least 1"):
        Workers(jobs)


@pytest.mark.slow
def test_a_worker_process_that_dies_gives_a_message():
    with pytest.raises(TexsomError, match="lack of memory"):
        list(Workers(2).map(os._exit, [(1,)], processes=True))


def test_workers_are_limited_to_what_memory_holds_unless_a_number_is_given(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=1000))
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    assert [Workers().within_memory(size).jobs for size in (10, 300, 5000)] == [None, 3, 1]
    assert Workers(6).within_memory(5000).jobs == 6
