"""Changing labels and classes. The owner's changes become versions; a reviewer's become proposals."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

import pandas as pd

from ...store import datasets, labels
from ...store.database import now
from ...store.labels import Edit
from ...store.records import ClassRecord, CommentRecord, Label, ProposalRecord, VersionRecord
from ..datasets import UNLABELLED, Dataset, open_dataset
from ..errors import InputError
from ..packing import digest
from ..workspace import Session, checked_name

Action = Literal["confirm", "relabel", "exclude", "comment"]
MAX_COMMENT = 2000
FLATTERY = (
    "Correcting only the images that a classifier disputes flatters its next score: wrong labels that it agreed with "
    "are never looked at. Check a random sample too."
)


@dataclass(frozen=True)
class Change:
    image: str
    """The image's hash."""
    action: Action
    seen: str | None
    """The label that the person saw. If it has changed since, their change waits as a proposal."""
    label: str | None = None
    comment: str = ""


@dataclass(frozen=True)
class Outcome:
    applied: int
    proposed: int


def submit(ws: Session, dataset: str, changes: Sequence[Change]) -> Outcome:
    """Apply the owner's changes as one version. A reviewer's, and any that cross another's edit, are proposed."""
    with _editing(ws, dataset) as data:
        proposals = [as_proposal(data, change, ws.who) for change in changes]
        direct = [p for p in proposals if ws.owner and (p.action == "comment" or p.seen == data.label(p.hash).name)]
        ids = {proposal.id for proposal in direct}
        waiting = [
            proposal._replace(id=digest(proposal.id, str(proposal.at)))
            for proposal in proposals
            if proposal.id not in ids
        ]
        if direct:
            labels.save_edit(ws.db, data.record.id, ws.who, _edit(ws, data, direct))
        if waiting:
            labels.add_proposals(ws.db, data.record.id, waiting)
    return Outcome(len(direct), len(waiting))


def name_images(ws: Session, dataset: str, images: Sequence[str], name: str, *, replace: bool = False) -> Outcome:
    """Label a whole group at once; only its unlabelled images unless `replace`. Nobody has confirmed each of them."""
    with _editing(ws, dataset) as data:
        name = checked_name(name, "class")
        name = _spellings(ws, data).get(_folded(name), name)
        chosen = [image for image in images if replace or data.label(image).name is None]
        if ws.owner:
            edit = Edit(f"Named a group {name}", dict.fromkeys(chosen, Label(name)))
            labels.save_edit(ws.db, data.record.id, ws.who, edit)
            return Outcome(len(chosen), 0)
    return submit(ws, dataset, [Change(image, "relabel", data.label(image).name, name) for image in chosen])


def conflicting_labels(ws: Session, data: Dataset) -> dict[str, list[str]]:
    """For each image in conflict, the labels that its files had."""
    given: dict[str, set[str]] = {}
    for source in datasets.sources(ws.db, data.record.id):
        given.setdefault(source.source, set()).update(filter(None, [source.label]))
    disputed = (image for image in data.images.values() if data.label(image.hash).status == "conflict")
    return {image.hash: sorted(given.get(image.source, ())) for image in disputed}


def as_proposal(data: Dataset, change: Change, who: str) -> ProposalRecord:
    """A checked change, with an id that is the same whenever the same person asks for the same thing."""
    if change.image not in data.images:
        raise InputError(f"The dataset {data.record.name!r} has no such image.")
    if len(change.comment) > MAX_COMMENT:
        raise InputError(f"A comment can have at most {MAX_COMMENT} characters.")
    if change.action == "confirm" and change.seen is None:
        raise InputError(f"{data.images[change.image].file} has no label to confirm. Give it one.")
    label = checked_name(change.label or "", "class") if change.action == "relabel" else None
    content = change.image, change.action, label, change.seen, change.comment.strip(), who
    return ProposalRecord(digest(*content), *content, now())


def open_proposals(ws: Session, data: Dataset) -> list[ProposalRecord]:
    return labels.open_proposals(ws.db, data.record.id)


def proposal_table(ws: Session, data: Dataset) -> pd.DataFrame:
    """The open proposals, each beside the label that its image has now."""
    rows = [
        (
            p.id,
            data.images[p.hash].file,
            data.label(p.hash).name,
            p.action,
            p.label or (p.seen if p.action == "confirm" else None),
            p.comment,
            p.who,
        )
        for p in open_proposals(ws, data)
    ]
    return pd.DataFrame(rows, columns=["id", "file", "label", "action", "proposed", "comment", "who"], dtype="str")


def settle(ws: Session, dataset: str, accept: Iterable[str] = (), decline: Iterable[str] = ()) -> None:
    """Accept proposals, by id, as one version, and drop others."""
    ws.require_owner()
    with _editing(ws, dataset) as data:
        wanted = set(accept)
        accepted = [proposal for proposal in open_proposals(ws, data) if proposal.id in wanted]
        outcomes: dict[str, set[tuple[str, str | None]]] = {}
        for p in accepted:
            if p.action != "comment":
                outcomes.setdefault(p.hash, set()).add((p.action, p.label))
        if disputed := [image for image, asked in outcomes.items() if len(asked) > 1]:
            raise InputError(f"The proposals for {data.images[disputed[0]].file} disagree. Accept only one of them.")
        edit = _edit(ws, data, accepted)
        people = ", ".join(dict.fromkeys(proposal.who for proposal in accepted))
        edit = Edit(f"{edit.summary}, as proposed by {people}", edit.labels, edit.comments, settled=[*wanted, *decline])
        labels.save_edit(ws.db, data.record.id, ws.who, edit)


def class_names(ws: Session, data: Dataset) -> list[str]:
    """The classes that an image can be given: those in use and those added by hand."""
    declared = (record.name for record in labels.classes(ws.db, data.record.id) if record.declared)
    return sorted({*declared, *(label.name for label in data.labels.values() if label.name is not None)})


def add_class(ws: Session, dataset: str, name: str) -> None:
    ws.require_owner()
    with _editing(ws, dataset) as data:
        name = checked_name(name, "class")
        if (known := _spellings(ws, data).get(_folded(name))) is not None:
            raise InputError(f"There is a class {known!r} already.")
        colour = 1 + max((record.colour for record in labels.classes(ws.db, data.record.id)), default=-1)
        labels.save_edit(ws.db, data.record.id, ws.who, Edit("", classes=[ClassRecord(name, colour, True)]))


def rename_class(ws: Session, dataset: str, old: str, new: str) -> None:
    """Rename a class, which keeps its colour. Naming another class merges it into that one."""
    ws.require_owner()
    with _editing(ws, dataset) as data:
        if old not in class_names(ws, data):
            raise InputError(f"There is no class {old!r}.")
        new = checked_name(new, "class")
        other = _spellings(ws, data).get(_folded(new), old)
        if new == old:
            return
        record = next(record for record in labels.classes(ws.db, data.record.id) if record.name == old)
        classes = [record._replace(declared=False)]
        if other == old:
            summary = f"Renamed {old} to {new}"
            classes.append(record._replace(name=new))
        else:
            summary, new = f"Merged {old} into {other}", other
        moved = {image: label._replace(name=new) for image, label in data.labels.items() if label.name == old}
        labels.save_edit(ws.db, data.record.id, ws.who, Edit(summary, moved, classes=classes))


def undo(ws: Session, dataset: str, version: int) -> int:
    """Take one version's changes back, as a new version, except where an image has been changed again since.

    Returns the number of images restored.
    """
    ws.require_owner()
    with _editing(ws, dataset) as data:
        if not 1 < version <= data.record.version:
            raise InputError(f"Version {version} cannot be undone: only the versions after the first import can.")
        before, after = (labels.labels(ws.db, data.record.id, v) for v in (version - 1, version))
        restored = {
            image: earlier
            for image, label in after.items()
            if label != (earlier := before.get(image, UNLABELLED)) and label == data.label(image)
        }
        labels.save_edit(ws.db, data.record.id, ws.who, Edit(f"Undid version {version}", restored))
    return len(restored)


def history(ws: Session, data: Dataset) -> list[VersionRecord]:
    return labels.versions(ws.db, data.record.id)


def comments(ws: Session, data: Dataset) -> list[CommentRecord]:
    return labels.comments(ws.db, data.record.id)


@contextmanager
def _editing(ws: Session, dataset: str) -> Iterator[Dataset]:
    """The newest labels, which nobody else changes until the block ends."""
    with ws.files.lock("labels"):
        yield open_dataset(ws, dataset)


def _folded(name: str) -> str:
    return normalize("NFC", name).casefold()


def _spellings(ws: Session, data: Dataset) -> dict[str, str]:
    """Names that differ only in case are one class."""
    return {_folded(name): name for name in class_names(ws, data)}


def _edit(ws: Session, data: Dataset, proposals: Sequence[ProposalRecord]) -> Edit:
    spelling = _spellings(ws, data)
    changed: dict[str, Label] = {}
    done: Counter[str] = Counter()
    for p in proposals:
        if p.action == "exclude":
            changed[p.hash] = Label(data.label(p.hash).name, "excluded")
        elif p.action != "comment" and (name := p.label or p.seen):
            changed[p.hash] = Label(spelling.setdefault(_folded(name), name), "confirmed")
        done[p.action] += 1
    verbs = {"relabel": "relabelled", "confirm": "confirmed", "exclude": "excluded"}
    summary = ", ".join(f"{verb} {done[action]}" for action, verb in verbs.items() if done[action]).capitalize()
    return Edit(summary, changed, [CommentRecord(p.hash, p.who, p.at, p.comment) for p in proposals if p.comment])
