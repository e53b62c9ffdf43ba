"""Running a study's missing runs: the same code in a terminal, in Python and in a detached process."""

import json
import os
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Self, TypeVar

from filelock import Timeout
from xxhash import xxh3_128_hexdigest

from ...store import jobs, runs
from ...store.errors import HeldHereError, WorkspaceBusyError
from ...store.files import Files
from ...store.jobs import Progress
from ..errors import InputError, TexsomError
from ..evaluation.splits import fit_seed
from ..feature_loading import load_features
from ..feature_table import ALL_TURNS, columns, needed_columns
from ..packing import digest
from ..workers import HEARTBEAT_SECONDS, Workers, open_workers
from ..workspace import Session, open_workspace
from .planning import feature_count
from .runs import ALGORITHM_VERSION, StudyData, Wanted, compute_runs
from .study import Cohort, Study, open_study

T = TypeVar("T")
Keys = dict[tuple[int, int], str]

INGEST_SECONDS = 10
BYTES_A_VALUE = 24
"""What a task holds for each feature of each image: the rows, their scaled form, and working copies."""


class CancelledError(TexsomError):
    """Somebody cancelled the study."""


def run_study(
    ws: Session,
    study: Study,
    *,
    workers: int | None = None,
    cluster: str | None = None,
    watch: Callable[[Progress], None] | None = None,
) -> None:
    """Compute and store every run that the study lacks, after waiting for the run slot."""
    ws.require_owner()
    with _Job(ws.files, study.record.id, watch).living() as job:
        job.run(study, workers, cluster)


@dataclass(frozen=True)
class _Job:
    files: Files
    study_id: str
    watch: Callable[[Progress], None] | None = None

    @contextmanager
    def living(self) -> Iterator[Self]:
        """Hold the study's lock, and leave word of how it ended."""
        with jobs.holding(self.files, self.study_id) as held:
            if not held:
                raise InputError("That study is running already.")
            if not jobs.is_starting(jobs.read_progress(self.files, self.study_id)):
                jobs.set_cancel(self.files, self.study_id, False)  # Left by a process that was killed before it saw it.
            self.record(Progress("starting"))
            try:
                yield self
            except (CancelledError, KeyboardInterrupt):
                self.record(Progress("cancelled"))
                raise
            except Exception as error:
                self.record(Progress("failed", message=str(error) or type(error).__name__))
                raise
            finally:
                jobs.set_cancel(self.files, self.study_id, False)

    def record(self, progress: Progress) -> None:
        jobs.write_progress(self.files, self.study_id, progress)

    def report(self, progress: Progress) -> None:
        """Show progress, and stop here if that has been asked for."""
        self.record(progress)
        if self.watch:
            self.watch(progress)
        if jobs.cancel_wanted(self.files, self.study_id):
            raise CancelledError("The study was cancelled. Its finished runs are kept.")

    def patiently(self, read: Callable[[], T]) -> T:
        """Wait while another program holds the database."""
        while True:
            try:
                return read()
            except HeldHereError:
                raise
            except WorkspaceBusyError as busy:
                self.report(Progress("queued", message=str(busy)))
                sleep(HEARTBEAT_SECONDS)

    @contextmanager
    def slot(self, name: str) -> Iterator[None]:
        """One study at a time uses the cores."""
        lock = self.files.lock(name)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=HEARTBEAT_SECONDS, poll_interval=0.05)
            except Timeout:
                self.report(Progress("queued"))
        try:
            self.report(Progress("starting"))
            yield
        finally:
            lock.release()

    def run(self, study: Study, workers: int | None, cluster: str | None) -> None:
        with open_workers(workers, cluster) as pool, self.slot("cluster" if cluster else "cores"):
            cohort, missing = self.patiently(lambda: (study.cohort, _missing_runs(study)))
            if missing:
                self._compute(study, cohort, missing, pool)
        self.record(Progress("finished", study.total, study.total))

    def _compute(self, study: Study, cohort: Cohort, missing: Keys, pool: Workers) -> None:
        split = cohort.split(0)
        turns = ALL_TURNS if split.train_turns.any() or split.test_turns.any() else (0,)
        wanted = needed_columns({study.settings[number] for number, _ in missing}, turns)
        pace = _Pace()
        table = load_features(
            self.files,
            cohort.images,
            study.design.recipe,
            wanted,
            pool,
            lambda done, total: self.report(Progress("features", done, total, pace.seconds_left(done, total))),
        )

        data = StudyData(study.record.id, table, cohort.y, cohort.units)
        widest = max(feature_count(study.settings[number]) for number in {number for number, _ in missing})
        pool = pool.within_memory(BYTES_A_VALUE * widest * (len(split.trained) + len(split.tested)))
        done, ingested = study.total - len(missing), monotonic()
        for processes in (False, True):
            chosen = {p: key for p, key in missing.items() if (study.settings[p[0]].trainer == "minisom") == processes}
            pace = _Pace()
            tasks = tasks_of(study, cohort, data, chosen)
            for results in pool.map(compute_runs, tasks, shared=data, processes=processes) if chosen else ():
                if finished := [run for result in results for run in result]:
                    runs.spool(study.db, finished)
                    done += len(finished)
                self.report(Progress("running", done, study.total, pace.seconds_left(done, study.total)))
                if monotonic() - ingested > INGEST_SECONDS:
                    _ingest(study)
                    ingested = monotonic()
        _ingest(study)


def _missing_runs(study: Study) -> Keys:
    """The keys of the runs that no study has computed."""
    keys = run_keys(study)
    stored = runs.reuse(study.db, study.record.id, [(*place, key) for place, key in keys.items()])
    return {place: key for place, key in keys.items() if place not in stored}


def _ingest(study: Study) -> None:
    with suppress(WorkspaceBusyError):  # The runs wait in the spool for whoever next reads them.
        runs.ingest(study.db)


def tasks_of(study: Study, cohort: Cohort, data: StudyData, missing: Keys) -> Iterator[tuple[Any, ...]]:
    """One task for each repeat, feature set and preprocessing, by repeat, so that all settings fill evenly."""
    sharing = [(columns(s), s.preprocess, n if s.trainer == "minisom" else -1) for n, s in enumerate(study.settings)]
    groups = defaultdict(list)
    for (number, repeat), key in missing.items():
        groups[repeat, sharing[number]].append(Wanted(number, key, study.settings[number]))
    for (repeat, _), wanted in groups.items():
        yield data, cohort.split(repeat), repeat, fit_seed(study.design.seed, repeat), wanted


def run_keys(study: Study) -> Keys:
    """For each (setting, repeat), a key of all that its result depends on."""
    cohort, recipe = study.cohort, study.design.recipe
    images = [(image.hash, *recipe.scale(image.depth)) for image in cohort.images]
    data = digest(ALGORITHM_VERSION, images, cohort.y.tolist(), cohort.units.tolist())
    settings = [json.dumps([s.factors, [column.folder for column in columns(s)]]) for s in study.settings]
    keys = {}
    for repeat, packed in enumerate(cohort.packed_splits):
        split = f"{data} {xxh3_128_hexdigest(packed)} {fit_seed(study.design.seed, repeat)} "
        for number, setting in enumerate(settings):
            keys[number, repeat] = xxh3_128_hexdigest((split + setting).encode())
    return keys


class _Pace:
    """Time left, from the rate since the first results, which leaves out compiling."""

    def __init__(self) -> None:
        self.before: int | None = None
        self.first: tuple[float, int] | None = None

    def seconds_left(self, done: int, total: int) -> float | None:
        if self.before is None:
            self.before = done
        if self.first is None and done > self.before:
            self.first = monotonic(), done
        if self.first is None or done == self.first[1]:
            return None
        return (monotonic() - self.first[0]) / (done - self.first[1]) * (total - done)


def _detached(root: str, study_id: str, workers: str, cluster: str) -> int:
    try:
        files = Files(Path(root))
        with files.lock("start"):  # Whoever started this process has then written `starting`.
            pass
        with _Job(files, study_id).living() as job:
            study = job.patiently(lambda: open_study(open_workspace(root), study_id))
            job.run(study, int(workers) if workers else None, cluster or None)
    except CancelledError:
        return 0
    except Exception:
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    code = _detached(*sys.argv[1:])
    with suppress(OSError):  # The log may be on a full disk.
        sys.stderr.flush()
    os._exit(code)  # A cancelled study must not wait for the runs that are under way.
