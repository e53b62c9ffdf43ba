"""Runs. They arrive through spool files, so that a busy database loses none, and never change once stored."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from xxhash import xxh3_128_hexdigest

from .database import Database, append, cached, query, select
from .errors import NotFoundError
from .files import write_whole
from .records import RunRecord

if TYPE_CHECKING:
    import pyarrow as pa

SCORES = RunRecord._fields[RunRecord._fields.index("n_train") : RunRecord._fields.index("class_counts")]


def spool(db: Database, runs: Sequence[RunRecord]) -> None:
    """Keep runs safely on disk without opening the database."""
    import pyarrow as pa

    # Types are declared, since those inferred for one file need not agree with those of the next.
    kinds = dict.fromkeys(("study", "key", "error"), "string") | dict.fromkeys(("class_counts", "arrays"), "binary")
    kinds |= dict.fromkeys(("setting", "repeat", "n_train", "n_test"), "int32")
    schema = pa.schema([(name, kinds.get(name, "float64")) for name in RunRecord._fields])
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, schema) as writer:
        writer.write_table(pa.table(list(zip(*runs, strict=True)), schema=schema))
    content = sink.getvalue()
    write_whole(db.files.spool / f"{xxh3_128_hexdigest(content)}.arrow", content, durable=True)


def ingest(db: Database) -> None:
    """Move spooled runs into the database. Doing so twice stores nothing twice."""
    if not any(db.files.spool.glob("*.arrow")):
        return
    import pyarrow as pa

    with db.locked():
        if not (paths := list(db.files.spool.glob("*.arrow"))):
            return
        # A file is named by its checksum. A damaged one is dropped, and resuming computes its runs again.
        sound = [content for path in paths if xxh3_128_hexdigest(content := path.read_bytes()) == path.stem]
        if tables := [pa.ipc.open_stream(content).read_all() for content in sound]:
            with db.connect(write=True) as connection:
                connection.execute("SET wal_autocheckpoint = '0KB'")  # Written once, not to the log and then the file.
                spooled = pa.concat_tables(tables)
                connection.register("spooled", spooled.append_column("place", pa.arange(0, len(spooled))))
                # DISTINCT ON would copy every run's arrays, and double the time.
                connection.execute(
                    """
                    INSERT INTO runs SELECT * EXCLUDE (place) FROM spooled WHERE place IN (
                        SELECT min(place) FROM spooled ANTI JOIN runs USING (study, setting, repeat)
                        WHERE study IN (SELECT id FROM studies) GROUP BY study, setting, repeat)"""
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
        if not query(connection, "FROM studies WHERE id = ?", study):
            raise NotFoundError("The study has just been deleted.")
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
