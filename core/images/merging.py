"""Joining scanned files with what a dataset already holds."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...store.records import ImageRecord, Label, SourceRecord
from .copies import copy_groups
from .cutting import PART_MARK
from .find import Skipped
from .scanning import Scan
from .sheets import Facts
from .spelling import some, spellings


@dataclass(frozen=True)
class Contents:
    """A dataset, or the part of it that an import changes."""

    images: Mapping[str, ImageRecord] = field(default_factory=dict)
    labels: Mapping[str, Label] = field(default_factory=dict)
    sources: Sequence[SourceRecord] = ()
    signatures: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Conflict:
    """An image that was given different labels. It is left out of studies until one is chosen."""

    hash: str
    files: tuple[str, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Merger:
    """What an import changes, and what became of each file."""

    changes: Contents
    imported: list[str]
    duplicates: list[Skipped]
    conflicts: list[Conflict]
    notes: list[str]


def merge(old: Contents, scans: Sequence[Scan], facts: Mapping[str, Facts], tiled: bool) -> Merger:
    """A file counts as imported if it gives at least one new image."""
    images, imported, duplicates, notes = _join_images(old, scans, facts, tiled)
    signatures = {s.hash: s.signature for scan in scans for s in scan.sources if s.hash not in old.signatures}
    known = {source: source for source in old.signatures} | {i.source: i.copy_group for i in old.images.values()}
    versions = _versions(old, scans, facts)
    groups = copy_groups({**old.signatures, **signatures}, known, versions) if signatures else known
    images = {
        h: i if i.copy_group == groups[i.source] else i._replace(copy_group=groups[i.source]) for h, i in images.items()
    }
    changed = {h: image for h, image in images.items() if image != old.images.get(h)}
    shared = {group for source, group in groups.items() if source != group}
    if edited := dict.fromkeys(versions.values()):
        notes.append(
            f"Files imported before with other pixels ({len(edited)}): {some(edited)}. Both versions are kept, on one "
            "side of every split. To have the new ones alone, import under another name."
        )
    if copies := [
        scan.file
        for scan in scans
        if scan.file not in edited and any(s.hash in signatures and groups[s.hash] in shared for s in scan.sources)
    ]:
        notes.append(f"Copies of one another, kept on one side of every split ({len(copies)}): {some(copies)}.")
    labels, sources, conflicts, label_notes = _join_labels(old, scans, facts)
    return Merger(Contents(changed, labels, sources, signatures), imported, duplicates, conflicts, notes + label_notes)


def _versions(old: Contents, scans: Sequence[Scan], facts: Mapping[str, Facts]) -> dict[tuple[str, str], str]:
    """Pairs of a new source and a stored one with the same path, and that path: it may be a file edited in place.

    Another label or another specimen shows that the name was only used again.
    """
    specimens = {image.source: image.specimen for image in old.images.values()}
    earlier = defaultdict(list)
    for record in old.sources:
        earlier[record.file].append(record)
    return {
        (source.hash, record.source): scan.file
        for scan in scans
        for source in scan.sources
        if source.hash not in old.signatures
        for record in earlier.get(scan.file, ())
        if not _differ(record.label, facts[scan.file].labels)
        and not _differ(specimens.get(record.source), [facts[scan.file].specimen])
    }


def _differ(stored: str | None, given: Sequence[str | None]) -> bool:
    names = {name.casefold() for name in given if name}
    return bool(stored and names and stored.casefold() not in names)


def _join_images(
    old: Contents, scans: Sequence[Scan], facts: Mapping[str, Facts], tiled: bool
) -> tuple[dict[str, ImageRecord], list[str], list[Skipped], list[str]]:
    images, imported, duplicates, disputed = dict(old.images), [], [], {}
    established = (image.specimen for image in images.values() if image.specimen)
    spelling = spellings((known.specimen for known in facts.values() if known.specimen), established)
    for scan in scans:
        before, known = len(images), facts[scan.file]
        specimen = spelling.get(known.specimen or "")
        # The tiles and pages of one file are one specimen even where nobody names it.
        by_default = scan.file if tiled or len(scan.sources) > 1 else None
        for image in (image for source in scan.sources for image in source.images):
            stored = images.get(image.hash) or image._replace(specimen=by_default)
            if specimen and (not stored.specimen or stored.specimen == stored.file.rpartition(PART_MARK)[0]):
                stored = stored._replace(specimen=specimen)
            elif specimen and specimen != stored.specimen:
                disputed[scan.file] = True
            if known.extras:
                extras = dict(known.extras) | json.loads(stored.extras)
                stored = stored._replace(extras=json.dumps(extras, ensure_ascii=False, sort_keys=True))
            images[image.hash] = stored
        if len(images) > before:
            imported.append(scan.file)
        else:
            mine = scan.sources[0].images[0]
            twin = images[mine.hash].file
            duplicates.append(
                Skipped(scan.file, "already imported" if twin == mine.file else f"the same pixels as {twin}")
            )
    note = f"Images that keep the specimen they were first given ({len(disputed)}): {some(disputed)}."
    return images, imported, duplicates, [note] if disputed else []


def _join_labels(
    old: Contents, scans: Sequence[Scan], facts: Mapping[str, Facts]
) -> tuple[dict[str, Label], list[SourceRecord], list[Conflict], list[str]]:
    stored: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for record in old.sources:
        stored[record.source].setdefault(record.file, set()).update(filter(None, [record.label]))
    places: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for scan in scans:
        for source in scan.sources:
            for image in source.images:
                places[image.hash].append((source.hash, scan.file))

    labels, conflicts, kept = {}, [], dict[str, bool]()
    for image_hash, seen in places.items():
        sources = {source for source, _ in seen} | (
            {old.images[image_hash].source} if image_hash in old.images else set()
        )
        earlier = {file: names for source in sources for file, names in stored.get(source, {}).items()}
        given = {file: set(facts[file].labels) for _, file in seen if facts[file].labels}
        current = old.labels.get(image_hash, Label(None))
        label, names = _settle(current, earlier, given)
        if label != current:
            labels[image_hash] = label
        if label.status == "conflict":
            conflicts.append(Conflict(image_hash, tuple(sorted(earlier | given)), tuple(sorted(names))))
        else:
            kept |= {file: True for file, said in given.items() if said not in ({label.name}, earlier.get(file))}

    records = [
        SourceRecord(source, scan.file, name)
        for scan in scans
        for source in dict.fromkeys(source.hash for source in scan.sources)
        for before, now in [(stored.get(source, {}).get(scan.file), facts[scan.file].labels)]
        if before is None or (now and set(now) != before and scan.file not in kept)
        for name in now or [None]
    ]
    notes = []
    if kept:
        notes.append(
            f"Images that keep their stored label, though this import gives another ({len(kept)}): {some(kept)}. "
            "Edit them in the dataset, or import under another name."
        )
    if conflicts:
        examples = some((f"{' = '.join(c.files[:3])} ({' or '.join(c.labels)})" for c in conflicts), 3)
        notes.append(
            f"Images with conflicting labels, left out until one is chosen ({len(conflicts)}): {examples}. "
            "Choose on the Review page, under All images."
        )
    return labels, records, conflicts, notes


def _settle(current: Label, earlier: dict[str, set[str]], given: dict[str, set[str]]) -> tuple[Label, set[str]]:
    """An image's label, and all that its paths claim, from what they claimed `earlier` and are `given` now."""
    before, names = set[str]().union(*earlier.values()), set[str]().union(*(earlier | given).values())
    if current.status == "conflict" and len(before) < 2:
        return current, names  # A tile's rival may lie in a picture that is not part of this import.
    if names and (current.status == "conflict" or (current == Label(None) and not before)):
        return Label(min(names)) if len(names) == 1 else Label(None, "conflict"), names
    unedited = current.status == "given" and before == {current.name}
    if unedited and len(names) > 1 and any(said - before for file, said in given.items() if not earlier.get(file)):
        return Label(None, "conflict"), names
    return current, names
