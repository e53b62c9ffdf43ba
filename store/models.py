"""The models that are kept in the workspace."""

from .database import Database, append, now, query, select
from .errors import TexsomError
from .files import new_id, write_whole
from .records import ModelRecord


def all_models(db: Database) -> list[ModelRecord]:
    """Newest first."""
    return [ModelRecord(*row) for row in select(db, "FROM models ORDER BY created DESC")]


def add_model(db: Database, name: str, summary: str, content: bytes) -> ModelRecord:
    model = ModelRecord(new_id(), name, now(), summary)
    with db.writing() as connection:
        if query(connection, "FROM models WHERE name = ?", name):
            raise TexsomError(f"A model named {name!r} exists already. Choose another name.")
        write_whole(db.files.model(model.id), content, durable=True)
        append(connection, "models", [model])
    return model


def delete_model(db: Database, model: ModelRecord) -> None:
    with db.writing() as connection:
        query(connection, "DELETE FROM models WHERE id = ?", model.id)
    db.files.model(model.id).unlink(missing_ok=True)
