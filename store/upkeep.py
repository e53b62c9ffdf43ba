"""Backing a workspace up and giving space back, both while it is in use."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .database import Database, select
from .errors import TexsomError
from .files import explained, listed, new_id
from .runs import ingest


def sizes(db: Database) -> dict[str, int]:
    """Bytes used by the database and by each folder."""
    used = {"database": _size(listed(db.files.root, f"{db.files.database.name}*"))}
    for folder in ("originals", "thumbnails", "models", "cache"):
        used[folder] = _size(listed(db.files.root / folder, "**/*"))
    return used


def _size(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size if path.is_file() else 0
    return total


def reclaim(db: Database) -> None:
    """Remove the files that no dataset uses, and rewrite the database without its deleted rows."""
    shutil.rmtree(db.files.cache, ignore_errors=True)
    with explained(db.files.root), db.files.lock("images"):
        used = {
            path
            for image, original in select(db, "SELECT hash, original FROM images")
            for path in (db.files.thumbnail(image), db.files.original(original))
        }
        for folder in ("originals", "thumbnails"):
            for path in (db.files.root / folder).glob("*/*"):
                if path not in used and path.is_file():
                    path.unlink()
    ingest(db)
    with db.locked(), db.replacement() as fresh, db.connect(write=True) as connection:
        quoted = str(fresh).replace("'", "''")
        connection.execute(f"CHECKPOINT; ATTACH '{quoted}' AS fresh; COPY FROM DATABASE texsom TO fresh; DETACH fresh")


def back_up(db: Database, target: Path) -> None:
    """Copy the workspace to a new folder, which is itself a workspace. Caches and tokens stay behind."""
    target = target.expanduser().resolve()
    if target.exists() and (target.is_file() or any(target.iterdir())):
        raise TexsomError(f"{target} is not empty. Name a new folder for the backup.")
    if target.is_relative_to(db.files.root):
        raise TexsomError("A backup cannot lie inside the workspace. Name a folder outside it.")
    partial = target.with_name(f".{new_id()}.partial")

    def copy(folder: str) -> None:
        # shutil.copytree would carry on past a full disk, and then hide the cause.
        for path in (db.files.root / folder).rglob("[!.]*"):
            if path.is_file():
                (twin := partial / path.relative_to(db.files.root)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, twin)

    with explained(target.parent), db.files.lock("images"):
        try:
            partial.mkdir(parents=True)
            copy("originals")
            copy("thumbnails")
            # Connecting first fails where another program is writing to the file, which would spoil the copy.
            with db.locked():
                db.connect(write=False).close()
                for path in db.files.root.glob(f"{db.files.database.name}*"):
                    shutil.copyfile(path, partial / path.name)
                copy("models")
                copy("spool")
            if target.exists():
                target.rmdir()
            partial.rename(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
