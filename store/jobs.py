"""What a study's process tells the others: a lock while it lives, and its progress in a small file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Literal

import psutil
from filelock import Timeout

from .errors import TexsomError
from .files import Files, write_whole

Phase = Literal["starting", "queued", "features", "running", "finished", "cancelled", "failed"]


@dataclass(frozen=True)
class Progress:
    phase: Phase
    done: int = 0
    """Images while the phase is `features`, else runs that are safely on disk."""
    total: int = 0
    seconds_left: float | None = None
    message: str = ""
    process: tuple[int, float] | None = None
    """While starting, before the lock is held: the id and start time of the process."""


def write_progress(files: Files, study: str, progress: Progress) -> None:
    """Never fails: a real fault of the disk stops the next spool file."""
    path, content = files.job(study) / "progress.json", json.dumps(asdict(progress)).encode()
    try:
        write_whole(path, content)
    except TexsomError:
        # A full disk has no room for a new file, but the old one's block can still say so. Windows comes here too,
        # while a reader has the file open.
        with suppress(OSError), path.open("r+b") as stream:
            stream.write(content)
            stream.truncate()


def read_progress(files: Files, study: str) -> Progress | None:
    try:
        return Progress(**json.loads((files.job(study) / "progress.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def set_cancel(files: Files, study: str, wanted: bool) -> None:
    if wanted:
        write_whole(files.job(study) / "cancel", b"")
    else:
        (files.job(study) / "cancel").unlink(missing_ok=True)


def cancel_wanted(files: Files, study: str) -> bool:
    return (files.job(study) / "cancel").exists()


def is_starting(progress: Progress | None) -> bool:
    """Whether that is the progress of a live process that has yet to take the study's lock."""
    if not (progress and progress.process):
        return False
    try:
        process = psutil.Process(progress.process[0])
        return abs(process.create_time() - progress.process[1]) < 1 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


@contextmanager
def holding(files: Files, study: str) -> Iterator[bool]:
    """Try to take the study's lock, and say whether that worked."""
    lock = files.lock(f"study-{study}")
    with files.lock("probe"), suppress(Timeout):
        lock.acquire(blocking=False)
    try:
        yield lock.is_locked
    finally:
        lock.release()


def is_held(files: Files, study: str) -> bool:
    lock = files.lock(f"study-{study}")
    # A look takes the lock for an instant. The probe lock keeps anybody else from mistaking that for a live study.
    with files.lock("probe"):
        try:
            with lock.acquire(blocking=False):
                return False
        except Timeout:
            return True
