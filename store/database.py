"""Short-lived connections to the workspace's DuckDB file.

DuckDB lets one process at a time open a file for writing, so every connection is opened under the workspace's lock and
closed at once. A write is one transaction: it is stored whole or not at all.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache, wraps
from itertools import count
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import duckdb
from duckdb import DuckDBPyConnection as Connection

from .errors import HeldHereError, WorkspaceBusyError, WorkspaceError
from .files import Files, disk_full, explained, read_only
from .schema import MIGRATIONS, VERSION

P = ParamSpec("P")
T = TypeVar("T")

_CONFIG: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False, "threads": 1}
_DAMAGE = ("not a valid duckdb", "corrupt", "checksum", "could not read", "serialization", "does not exist")
_writes = count(1)
_last_write: dict[Path, int] = {}


def now() -> datetime:
    """The time as it is stored: UTC, with no zone."""
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    def __init__(self, root: Path) -> None:
        """Open the workspace, making or upgrading it where needed."""
        self.files = Files(root)
        with explained(root):
            if file := next((path for path in (root, *root.parents) if path.is_file()), None):
                raise WorkspaceError(f"{file} is a file. A workspace is a folder.")
            root.mkdir(parents=True, exist_ok=True)
            if not self.files.database.exists():
                self._create()
        if (found := _stored_version(self)) > VERSION:
            raise WorkspaceError(
                f"The workspace {root} has format {found}, from a newer texsom; this one reads up to format {VERSION}. "
                "Upgrade texsom. The workspace was not changed."
            )
        if found < VERSION:
            with self.writing() as connection:
                _migrate(connection)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Database) and other.files == self.files

    def __hash__(self) -> int:
        return hash(self.files)

    def _create(self) -> None:
        with self.locked():
            if self.files.database.exists():
                return
            if (self.files.root / "originals").exists():
                raise self._damaged("it is missing")
            # Reclaiming space empties these folders, so they must never be somebody else's.
            if taken := [name for name in ("cache", "thumbnails", "models") if (self.files.root / name).exists()]:
                raise WorkspaceError(
                    f"{self.files.root} is not a workspace, and has a folder {taken[0]!r} that a workspace would take "
                    "over. Choose an empty folder with --workspace."
                )
            with self.replacement() as fresh, duckdb.connect(fresh, config=_CONFIG) as connection:
                connection.execute("CREATE TABLE format AS SELECT 0 AS version")
                _migrate(connection)

    @contextmanager
    def replacement(self) -> Iterator[Path]:
        """A path at which to build a database that then takes this one's place. The caller holds the lock."""
        fresh = self.files.root / "fresh.duckdb"
        leftovers = (fresh, fresh.with_suffix(".duckdb.wal"))
        for path in leftovers:
            path.unlink(missing_ok=True)
        try:
            yield fresh
            fresh.replace(self.files.database)
        finally:
            for path in leftovers:
                path.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other texsom out of the database, and explain DuckDB's failures."""
        main = self.files.lock("database")
        with explained(self.files.root):
            # With one lock, a process that keeps coming back can starve a waiter. The gate makes it queue.
            with self.files.lock("gate"):
                main.acquire()
            try:
                yield
            except duckdb.Error as error:
                raise self._explain(error) from error
            finally:
                main.release()

    def connect(self, *, write: bool) -> Connection:
        """A connection for a caller that holds the lock."""
        if write:
            _last_write[self.files.root] = next(_writes)
        return duckdb.connect(self.files.database, read_only=not write, config=_CONFIG)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.locked(), self.connect(write=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.locked(), self.connect(write=True) as connection:
            connection.begin()
            yield connection
            connection.commit()

    def stamp(self) -> tuple[int, ...]:
        """Changes whenever the stored data does."""
        marks = [_last_write.get(self.files.root, 0)]
        for path in (self.files.database, self.files.database.with_suffix(".duckdb.wal")):
            try:
                status = path.stat()
            except FileNotFoundError:
                continue
            marks += status.st_mtime_ns, status.st_size
        return tuple(marks)

    def _damaged(self, cause: str) -> WorkspaceError:
        return WorkspaceError(
            f"The database {self.files.database} is damaged ({cause}). Restore it from a backup, or choose another "
            "folder with --workspace. The imported files are still in the folder 'originals' beside it."
        )

    def _explain(self, error: duckdb.Error) -> Exception:
        text = str(error).replace(str(self.files.root), "").lower()  # A folder's name is no sign of anything.
        if any(sign in text for sign in ("different configuration", "already attached", "file handle conflict")):
            return HeldHereError(
                f"This Python session has its own DuckDB connection to {self.files.database}. Close it and try again; "
                "finished runs are kept until they can be stored."
            )
        if any(sign in text for sign in ("set lock", "another process", "already open")):
            return WorkspaceBusyError(
                f"Another program, such as a notebook, has {self.files.database} open. Close its connection and try "
                "again. Running studies carry on, and their results are kept until they can be stored."
            )
        if any(sign in text for sign in ("no space", "not enough space", "quota", "too large")):
            return disk_full(self.files.root)
        if any(sign in text for sign in ("permission denied", "read-only file", "access is denied")):
            return read_only(self.files.root)
        if "version number" in text or "newer version" in text:
            return WorkspaceError(f"{self.files.database} was written by a newer DuckDB. Upgrade texsom.")
        cause = str(error).splitlines()[0]
        if any(sign in text for sign in _DAMAGE):
            return self._damaged(cause)
        return WorkspaceError(f"The database {self.files.database} failed: {cause}")


def cached(read: Callable[Concatenate[Database, P], T]) -> Callable[Concatenate[Database, P], T]:
    """Remember a read until the database changes. Callers must not alter what it returns."""

    @lru_cache(maxsize=32)
    def remembered(db: Database, _stamp: tuple[int, ...], *args: Any, **kwargs: Any) -> T:
        return read(db, *args, **kwargs)

    @wraps(read)
    def current(db: Database, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return remembered(db, db.stamp(), *args, **kwargs)  # type: ignore[arg-type]

    return current


def query(connection: Connection, sql: str, *values: object) -> list[tuple[Any, ...]]:
    return connection.execute(sql, values).fetchall()


@cached
def select(db: Database, sql: str, *values: object) -> list[tuple[Any, ...]]:
    """One query on a connection of its own."""
    with db.reading() as connection:
        return query(connection, sql, *values)


def append(connection: Connection, table: str, rows: Iterable[Sequence[object]]) -> None:
    """Add rows through Arrow, which is several times faster than one INSERT for each."""
    import pyarrow as pa

    if columns := list(zip(*rows, strict=True)):
        connection.from_arrow(pa.table({f"c{i}": column for i, column in enumerate(columns)})).insert_into(table)


def _stored_version(db: Database) -> int:
    return int(select(db, "SELECT version FROM format")[0][0])


def _migrate(connection: Connection) -> None:
    for step in MIGRATIONS[query(connection, "SELECT version FROM format")[0][0] :]:
        connection.execute(step)
    query(connection, "UPDATE format SET version = ?", VERSION)
