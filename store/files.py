"""The workspace's folders, and files that are written whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import BaseFileLock, FileLock

from .errors import WorkspaceError

DATABASE_NAME = "texsom.duckdb"


def new_id() -> str:
    return uuid4().hex[:16]


def disk_full(path: Path) -> WorkspaceError:
    return WorkspaceError(f"The disk that holds {path} is full. Free some space and try again; nothing stored is lost.")


def read_only(path: Path) -> WorkspaceError:
    return WorkspaceError(f"{path} is read-only. Give yourself permission to write there, or use a copy elsewhere.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a full or read-only disk at `path` into a message that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise disk_full(path) from error
        if error.errno in (errno.EACCES, errno.EROFS, errno.EPERM):
            raise read_only(path) from error
        raise


def write_whole(path: Path, data: bytes, *, durable: bool = False, private: bool = False) -> None:
    """Write a file so that no reader sees a part of it. `durable` also waits for the disk."""
    partial = path.with_name(f".{new_id()}.partial")
    with explained(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if private:
                partial.touch(0o600)
            with partial.open("wb") as stream:
                stream.write(data)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise


def listed(folder: Path, pattern: str) -> list[Path]:
    """The matching paths in a folder that another process may be removing."""
    try:
        return list(folder.glob(pattern))
    except FileNotFoundError:
        return []


class _Lock(FileLock):
    """Taking a lock is the first write of most use cases, so it is where a read-only workspace shows."""

    def acquire(self, *args: Any, **kwargs: Any) -> Any:
        path = Path(self.lock_file)
        with explained(path.parent.parent):
            try:
                path.parent.mkdir(exist_ok=True)
            except FileNotFoundError:
                raise WorkspaceError(f"The workspace {path.parent.parent} has been moved or deleted.") from None
            return super().acquire(*args, **kwargs)


@dataclass(frozen=True)
class Files:
    """Where everything lies. The database stores only names, so that the folder can be moved."""

    root: Path

    @property
    def database(self) -> Path:
        return self.root / DATABASE_NAME

    @property
    def spool(self) -> Path:
        return self.root / "spool"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def tokens(self) -> Path:
        return self.root / "tokens.json"

    def original(self, name: str) -> Path:
        return self.root / "originals" / name[:2] / name

    def thumbnail(self, image_hash: str) -> Path:
        return self.root / "thumbnails" / image_hash[:2] / f"{image_hash}.jpg"

    def model(self, model_id: str) -> Path:
        return self.root / "models" / f"{model_id}.texsom"

    def job(self, study_id: str) -> Path:
        return self.root / "jobs" / study_id

    def lock(self, name: str) -> BaseFileLock:
        """A lock between threads and processes, freed when its holder dies.

        `images` is held by whatever adds or removes originals, and `labels` by whatever reads labels to change them.
        """
        return _Lock(self.root / "locks" / name, poll_interval=0.005)

    def read_original(self, name: str, file: str) -> bytes:
        try:
            return self.original(name).read_bytes()
        except FileNotFoundError:
            raise WorkspaceError(f"The workspace's copy of {file} is missing. Import its folder again.") from None
