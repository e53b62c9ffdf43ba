"""Starting a study as a process of its own, watching it and cancelling it."""

import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any, Literal

import psutil

from ...store import jobs, runs
from ...store.files import Files, explained, write_whole
from ...store.jobs import Progress
from ..errors import InputError
from ..workers import check_workers
from ..workspace import Session
from .study import Study

State = Literal["queued", "running", "finished", "cancelled", "interrupted", "failed"]

_DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}


@dataclass(frozen=True)
class Status:
    state: State
    done: int
    """Stored runs, failed ones included."""
    failed: int
    total: int
    progress: Progress | None

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


def start_study(ws: Session, study: Study, *, workers: int | None = None, cluster: str | None = None) -> None:
    """Run the study's missing runs in a process that outlives this one."""
    ws.require_owner()
    check_workers(workers)
    folder = ws.files.job(study.record.id)
    with ws.files.lock("start"), explained(ws.files.root):
        if is_alive(ws.files, study.record.id):
            raise InputError(f"The study {study.name!r} is running already.")
        # On a full disk this fails here, where somebody sees the message.
        write_whole(folder / "log.txt", b"Started.\n")
        jobs.set_cancel(ws.files, study.record.id, False)
        arguments = [str(ws.files.root), study.record.id, str(workers or ""), cluster or ""]
        with (folder / "log.txt").open("ab") as log:
            process = psutil.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.job", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                **_DETACHED,
            )
        jobs.write_progress(
            ws.files, study.record.id, Progress("starting", process=(process.pid, process.create_time()))
        )
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie behind.


def cancel_study(ws: Session, study: Study) -> bool:
    """Ask the study's process to stop, and say whether there is one. It keeps its finished runs, and can be resumed."""
    ws.require_owner()
    alive = is_alive(ws.files, study.record.id)
    jobs.set_cancel(ws.files, study.record.id, alive)
    return alive


def is_alive(files: Files, study: str) -> bool:
    # The progress is read first: a process takes the lock before it replaces `starting`.
    progress = jobs.read_progress(files, study)
    return jobs.is_held(files, study) or jobs.is_starting(progress)


def describe_progress(progress: Progress) -> str:
    if progress.phase == "queued":
        return progress.message or "Queued behind another study"
    if progress.phase not in ("features", "running"):
        return progress.phase.capitalize()
    counts = f"{progress.done:,} of {progress.total:,}"
    text = f"Features of {counts} images" if progress.phase == "features" else f"{counts} runs"
    return text if progress.seconds_left is None else f"{text}, about {duration(progress.seconds_left)} left"


def duration(seconds: float) -> str:
    """A span of time as a person would say it."""
    if seconds < 1:
        return f"{seconds * 1000:.2g} ms" if seconds < 0.0995 else f"{seconds:.2f} s"
    if seconds < 90:
        return f"{seconds:.2g} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def study_status(study: Study) -> Status:
    files, study_id = study.db.files, study.record.id
    alive = is_alive(files, study_id)
    progress = jobs.read_progress(files, study_id)
    done, failed = runs.counts(study.db).get(study_id, (0, 0))
    phase = progress.phase if progress else None
    state: State
    if alive:
        state = "queued" if phase == "queued" else "running"
    elif done >= study.total:
        state = "finished"
    else:
        state = phase if phase in ("cancelled", "failed") else "interrupted"
    return Status(state, done, failed, study.total, progress)
