"""Labels and their versions, classes, comments and proposals. A version is only ever added, never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection as Connection

from .database import Database, append, cached, now, query, select
from .records import ClassRecord, CommentRecord, Label, ProposalRecord, VersionRecord


@dataclass(frozen=True)
class Edit:
    """All that one act of review changes."""

    summary: str
    labels: Mapping[str, Label] = field(default_factory=dict)
    comments: Sequence[CommentRecord] = ()
    classes: Sequence[ClassRecord] = ()
    """Classes to add, or to replace by name."""
    settled: Sequence[str] = ()
    """The ids of proposals that are now accepted or declined."""


@cached
def labels(db: Database, dataset: str, version: int) -> dict[str, Label]:
    """Each image's label as it stood in that version. An image that never had one is missing."""
    sql = """
        SELECT hash, arg_max_null(name, version), arg_max(status, version) FROM labels
        WHERE dataset = ? AND version <= ? GROUP BY hash"""
    with db.reading() as connection:
        return {image: Label(name, status) for image, name, status in query(connection, sql, dataset, version)}


def versions(db: Database, dataset: str) -> list[VersionRecord]:
    """Newest first."""
    sql = "SELECT * EXCLUDE dataset FROM versions WHERE dataset = ? ORDER BY version DESC"
    return [VersionRecord(*row) for row in select(db, sql, dataset)]


def classes(db: Database, dataset: str) -> list[ClassRecord]:
    """Every class that the dataset has ever had."""
    sql = "SELECT name, colour, declared FROM classes WHERE dataset = ? ORDER BY name"
    return [ClassRecord(*row) for row in select(db, sql, dataset)]


def comments(db: Database, dataset: str) -> list[CommentRecord]:
    sql = 'SELECT * EXCLUDE dataset FROM comments WHERE dataset = ? ORDER BY "at"'
    return [CommentRecord(*row) for row in select(db, sql, dataset)]


def open_proposals(db: Database, dataset: str) -> list[ProposalRecord]:
    sql = 'SELECT * EXCLUDE (dataset, settled) FROM proposals WHERE dataset = ? AND NOT settled ORDER BY "at", id'
    return [ProposalRecord(*row) for row in select(db, sql, dataset)]


def add_proposals(db: Database, dataset: str, proposals: Sequence[ProposalRecord]) -> int:
    """Store those whose id is new, and say how many they were."""
    with db.writing() as connection:
        known = {row[0] for row in query(connection, "SELECT id FROM proposals WHERE dataset = ?", dataset)}
        fresh = {proposal.id: proposal for proposal in proposals if proposal.id not in known}
        append(connection, "proposals", ((dataset, *proposal, False) for proposal in fresh.values()))
    return len(fresh)


def save_edit(db: Database, dataset: str, who: str, edit: Edit) -> None:
    """One transaction. It adds a version if it changes labels."""
    with db.writing() as connection:
        for record in edit.classes:
            query(connection, "DELETE FROM classes WHERE dataset = ? AND name = ?", dataset, record.name)
        append(connection, "classes", ((dataset, *record) for record in edit.classes))
        append(connection, "comments", ((dataset, *comment) for comment in edit.comments))
        if edit.settled:
            sql = "UPDATE proposals SET settled = true WHERE dataset = ? AND id IN (FROM unnest(?))"
            query(connection, sql, dataset, list(edit.settled))
        if edit.labels:
            write_version(connection, dataset, who, edit.summary, edit.labels)


def write_version(connection: Connection, dataset: str, who: str, summary: str, changes: Mapping[str, Label]) -> None:
    """Add a version within the caller's transaction, giving each new class the next colour."""
    ((version,),) = query(connection, "SELECT coalesce(max(version), 0) + 1 FROM versions WHERE dataset = ?", dataset)
    append(connection, "versions", [(dataset, version, who, now(), summary, len(changes))])
    append(connection, "labels", ((dataset, version, image, *label) for image, label in changes.items()))
    known = dict(query(connection, "SELECT name, colour FROM classes WHERE dataset = ?", dataset))
    fresh = sorted({label.name for label in changes.values() if label.name is not None} - known.keys())
    first = max(known.values(), default=-1) + 1
    append(connection, "classes", ((dataset, name, first + i, False) for i, name in enumerate(fresh)))
