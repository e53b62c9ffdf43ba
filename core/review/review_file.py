"""The small file in which an expert sends back what they marked in a report."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from ...store import labels
from ..datasets import open_dataset
from ..errors import InputError
from ..workspace import MAX_NAME, Session
from .edits import Action, Change, as_proposal

VERSION = 1


class _Header(BaseModel):
    format: Literal["texsom-review"]
    version: int


class _Mark(BaseModel):
    image: str
    file: str = ""
    action: Action
    seen: str | None
    label: str | None = None
    comment: str = ""


class ReviewFile(_Header):
    dataset: str
    reviewer: str = ""
    changes: list[_Mark]


def import_review(ws: Session, dataset: str, content: bytes) -> int:
    """Add the file's changes as proposals, and say how many are new. No label changes until they are accepted."""
    ws.require_owner()
    content = content.removeprefix(b"\xef\xbb\xbf")
    try:
        if (found := _Header.model_validate_json(content).version) > VERSION:
            raise InputError(f"This review file has format {found}; this texsom reads up to {VERSION}. Upgrade texsom.")
        file = ReviewFile.model_validate_json(content)
    except ValidationError:
        raise InputError("This file is damaged, or is not a review saved from a texsom report.") from None
    data = open_dataset(ws, dataset)
    if strangers := [mark.file or mark.image for mark in file.changes if mark.image not in data.images]:
        raise InputError(
            f"This review is of the dataset {file.dataset!r}, and {len(strangers)} of its images, such as "
            f"{strangers[0]}, are not in {data.record.name!r}. Nothing was imported."
        )
    who = " ".join(file.reviewer.split())[:MAX_NAME] or "a reviewer"
    changes = (Change(mark.image, mark.action, mark.seen, mark.label, mark.comment) for mark in file.changes)
    return labels.add_proposals(ws.db, data.record.id, [as_proposal(data, change, who) for change in changes])
