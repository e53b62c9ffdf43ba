"""Runs. They arrive through spool files, so that a busy database loses none, and never change once stored."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .database import Database, append, cached, query, select
from .files import new_id, write_whole
from .records import RunRecord

if TYPE_CHECKING:
    import pyarrow as pa

SCORES = RunRecord._fields[RunRecord._fields.index("n_train") : RunRecord._fields.index("class_counts")]


def spool(db: Database, runs: Sequence[RunRecord]) -> None:
    """Keep runs safely on disk without opening the database."""
    import pyarrow as pa

    table = pa.table(dict(zip(RunRecord._fields, zip(*runs, strict=True), strict=True)))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    write_whole(db.files.spool / f"{new_id()}.arrow", sink.getvalue(), durable=True)


def ingest(db: Database) -> None:
    """Move spooled runs into the database. Doing so twice stores nothing twice."""
    if not any(db.files.spool.glob("*.arrow")):
        return
    import pyarrow as pa

    with db.locked():
        if not (paths := list(db.files.spool.glob("*.arrow"))):
            return
        tables = [pa.ipc.open_stream(path.read_bytes()).read_all() for path in paths]
        with db.connect(write=True) as connection:
            connection.register("spooled", pa.concat_tables(tables, promote_options="default"))
            connection.execute(
                """
                INSERT INTO runs SELECT DISTINCT ON (study, setting, repeat) * FROM spooled
                ANTI JOIN runs USING (study, setting, repeat) WHERE study IN (SELECT id FROM studies)"""
            )
        for path in paths:
            path.unlink()


def counts(db: Database) -> dict[str, tuple[int, int]]:
    """For each study, how many runs are stored and how many of them failed."""
    ingest(db)
    return {row[0]: row[1:] for row in select(db, "SELECT study, count(*), count(error) FROM runs GROUP BY study")}


def reuse(db: Database, study: str, keys: Sequence[tuple[int, int, str]]) -> set[tuple[int, int]]:
    """Give the study every finished run that any study has under one of its (setting, repeat, key).

    Failed runs are dropped, to be tried again. Returns the (setting, repeat) pairs that the study then has.
    """
    ingest(db)
    with db.writing() as connection:
        query(connection, "DELETE FROM runs WHERE study = ? AND error IS NOT NULL", study)
        connection.execute("CREATE TEMP TABLE wanted (setting INT, repeat INT, key TEXT)")
        append(connection, "wanted", keys)
        sql = """
            INSERT INTO runs SELECT DISTINCT ON (w.setting, w.repeat) $1, w.setting, w.repeat,
                r.* EXCLUDE (study, setting, repeat)
            FROM (FROM wanted ANTI JOIN (FROM runs WHERE study = $1) USING (setting, repeat)) w
            JOIN runs r USING (key) WHERE r.error IS NULL"""
        query(connection, sql, study)
        return set(query(connection, "SELECT setting, repeat FROM runs WHERE study = ?", study))


def scores(db: Database, studies: Sequence[str]) -> "pa.Table":
    """A row for each finished run: its study's place in `studies`, setting, repeat, SCORES and class_counts."""
    sql = f"""
        SELECT list_position($1, study) - 1 AS study, setting, repeat, {", ".join(SCORES)}, class_counts
        FROM runs WHERE study IN (FROM unnest($1)) AND error IS NULL"""
    with db.reading() as connection:
        return connection.sql(sql, params=[list(studies)]).to_arrow_table()


def failures(db: Database, study: str) -> list[tuple[Any, ...]]:
    """(setting, error, number of runs) for the runs that failed."""
    sql = "SELECT setting, error, count(*) FROM runs WHERE study = ? AND error IS NOT NULL GROUP BY ALL ORDER BY ALL"
    return select(db, sql, study)


@cached
def arrays(db: Database, study: str, setting: int) -> dict[int, bytes]:
    """The packed arrays of one setting's finished runs, by repeat."""
    sql = "SELECT repeat, arrays FROM runs WHERE study = ? AND setting = ? AND error IS NULL ORDER BY repeat"
    with db.reading() as connection:
        return dict(query(connection, sql, study, setting))
