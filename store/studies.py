"""Studies: what was planned, frozen at the launch."""

import shutil
from collections.abc import Sequence

from .database import Database, append, query, select
from .errors import NotFoundError, TexsomError
from .records import Member, StudyRecord
from .schema import STUDY_TABLES


class NameTakenError(TexsomError):
    def __init__(self, name: str) -> None:
        super().__init__(f"A study named {name!r} exists already. Resume it, delete it or choose another name.")


def all_studies(db: Database) -> list[StudyRecord]:
    """Newest first."""
    return [StudyRecord(*row) for row in select(db, "FROM studies ORDER BY created DESC")]


def find_study(db: Database, name: str) -> StudyRecord:
    """The study with that name or id."""
    studies = all_studies(db)
    for study in studies:
        if name in (study.name, study.id):
            return study
    known = f"The newest are {', '.join(repr(s.name) for s in studies[:10])}." if studies else "Run one first."
    raise NotFoundError(f"There is no study {name!r}. {known}")


def add_study(
    db: Database, study: StudyRecord, members: Sequence[Member], settings: Sequence[str], splits: Sequence[bytes]
) -> None:
    with db.writing() as connection:
        if query(connection, "FROM studies WHERE name = ?", study.name):
            raise NameTakenError(study.name)
        if not query(connection, "FROM datasets WHERE id = ?", study.dataset):
            raise NotFoundError("The dataset has just been deleted.")
        append(connection, "studies", [study])
        append(connection, "members", ((study.id, *member) for member in members))
        append(connection, "settings", ((study.id, *pair) for pair in enumerate(settings)))
        append(connection, "splits", ((study.id, *pair) for pair in enumerate(splits)))


def extend_study(db: Database, study: StudyRecord, settings: Sequence[str], splits: Sequence[bytes]) -> None:
    """Add settings and repeats after those that `study` has."""
    with db.writing() as connection:
        sql = """
            UPDATE studies SET settings = settings + ?, repeats = repeats + ?
            WHERE id = ? AND settings = ? AND repeats = ? RETURNING id"""
        if not query(connection, sql, len(settings), len(splits), study.id, study.settings, study.repeats):
            raise TexsomError(f"The study {study.name!r} has just been changed. Look at it again.")
        append(connection, "settings", ((study.id, *pair) for pair in enumerate(settings, study.settings)))
        append(connection, "splits", ((study.id, *pair) for pair in enumerate(splits, study.repeats)))


def describe_study(db: Database, study: str, name: str, note: str) -> None:
    with db.writing() as connection:
        if query(connection, "FROM studies WHERE name = ? AND id != ?", name, study):
            raise NameTakenError(name)
        query(connection, "UPDATE studies SET name = ?, note = ? WHERE id = ?", name, note, study)


def delete_study(db: Database, study: str) -> None:
    with db.writing() as connection:
        for table in STUDY_TABLES:
            query(connection, f"DELETE FROM {table} WHERE study = ?", study)
        query(connection, "DELETE FROM studies WHERE id = ?", study)
    shutil.rmtree(db.files.job(study), ignore_errors=True)


def settings(db: Database) -> dict[str, list[str]]:
    """Every study's settings, as JSON."""
    return dict(select(db, "SELECT study, list(factors ORDER BY setting) FROM settings GROUP BY study"))


def members_and_splits(db: Database, study: str) -> tuple[list[Member], list[bytes]]:
    """A study's images in hash order, and its packed splits."""
    with db.reading() as connection:
        members = query(connection, "SELECT * EXCLUDE study FROM members WHERE study = ? ORDER BY hash", study)
        splits = query(connection, "SELECT arrays FROM splits WHERE study = ? ORDER BY repeat", study)
    return [Member(*row) for row in members], [row[0] for row in splits]
