"""Datasets and their images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .database import Database, append, cached, now, query, select
from .errors import NotFoundError, TexsomError
from .files import new_id
from .labels import write_version
from .records import DatasetRecord, ImageRecord, Label, SourceRecord
from .schema import DATASET_TABLES


@dataclass(frozen=True)
class Addition:
    """All that one import changes."""

    recipe: str
    images: Sequence[ImageRecord]
    """New images, and stored ones whose record has changed, which these replace."""
    sources: Sequence[SourceRecord]
    """They replace the stored records of the same source and path."""
    signatures: Mapping[str, bytes]
    """For each new source, what is needed to find its copies in later imports."""
    labels: Mapping[str, Label]
    """By image hash. An image that is in no version is unlabelled."""
    summary: str
    note: str = ""
    """Kept only when the dataset is new."""


def all_datasets(db: Database) -> list[DatasetRecord]:
    """Newest first."""
    sql = """
        SELECT d.*, (SELECT count(*) FROM images WHERE dataset = d.id),
               (SELECT max(version) FROM versions WHERE dataset = d.id)
        FROM datasets d ORDER BY created DESC"""
    return [DatasetRecord(*row) for row in select(db, sql)]


def find_dataset(db: Database, name: str) -> DatasetRecord:
    """The dataset with that name or id."""
    datasets = all_datasets(db)
    for dataset in datasets:
        if name in (dataset.name, dataset.id):
            return dataset
    known = f"The workspace has {', '.join(repr(d.name) for d in datasets)}." if datasets else "Import one first."
    raise NotFoundError(f"There is no dataset {name!r}. {known}")


@cached
def images(db: Database, dataset: str) -> dict[str, ImageRecord]:
    """By hash, in hash order."""
    with db.reading() as connection:
        rows = query(connection, "SELECT * EXCLUDE dataset FROM images WHERE dataset = ? ORDER BY hash", dataset)
    return {row[0]: ImageRecord(*row) for row in rows}


def sources(db: Database, dataset: str) -> list[SourceRecord]:
    sql = "SELECT source, file, label FROM sources WHERE dataset = ? ORDER BY file"
    return [SourceRecord(*row) for row in select(db, sql, dataset)]


def signatures(db: Database, dataset: str) -> dict[str, bytes]:
    with db.reading() as connection:
        return dict(query(connection, "SELECT source, signature FROM signatures WHERE dataset = ?", dataset))


def add_images(db: Database, name: str, addition: Addition, who: str) -> None:
    """Store an import in one transaction, making the dataset if it is new. It adds one label version."""
    with db.writing() as connection:
        if found := query(connection, "SELECT id FROM datasets WHERE name = ?", name):
            dataset = found[0][0]
            query(connection, "UPDATE datasets SET recipe = ? WHERE id = ?", addition.recipe, dataset)
            replaced = [image.hash for image in addition.images]
            query(connection, "DELETE FROM images WHERE dataset = ? AND hash IN (FROM unnest(?))", dataset, replaced)
            paths = [record.source + record.file for record in addition.sources]
            sql = "DELETE FROM sources WHERE dataset = ? AND source || file IN (FROM unnest(?::TEXT[]))"
            query(connection, sql, dataset, paths)
        else:
            dataset = new_id()
            append(connection, "datasets", [(dataset, name, now(), addition.recipe, addition.note)])
        append(connection, "images", ((dataset, *image) for image in addition.images))
        append(connection, "sources", ((dataset, *source) for source in addition.sources))
        append(connection, "signatures", ((dataset, *pair) for pair in addition.signatures.items()))
        write_version(connection, dataset, who, addition.summary, addition.labels)


def delete_dataset(db: Database, dataset: DatasetRecord) -> None:
    """Refused while a study uses it."""
    with db.writing() as connection:
        if studies := query(connection, "SELECT name FROM studies WHERE dataset = ? ORDER BY name", dataset.id):
            names = ", ".join(repr(name) for (name,) in studies)
            raise TexsomError(f"The dataset {dataset.name!r} is used by {names}. Delete those studies first.")
        for table in DATASET_TABLES:
            query(connection, f"DELETE FROM {table} WHERE dataset = ?", dataset.id)
        query(connection, "DELETE FROM datasets WHERE id = ?", dataset.id)
