"""Importing images into a dataset, and previewing what an import would do."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from joblib import Parallel, cpu_count, delayed

from ..store import datasets, labels
from ..store.files import Files, write_whole
from .errors import InputError
from .images.columns import ColumnChoiceError
from .images.find import FoundFile, Skipped, find_files
from .images.labelling import class_counts, label_files
from .images.merging import Conflict, Contents, merge
from .images.options import ImportOptions
from .images.outline import outline
from .images.picture import Picture
from .images.recipe import Recipe
from .images.scaling import check_same_cut, settle_scales, within_scale
from .images.scanning import Scan, scan_file
from .images.selection import select_files
from .images.sheets import Sheet
from .images.spelling import some
from .images.thumbnails import thumbnail
from .wording import count
from .workers import one_blas_thread
from .workspace import Session, checked_name

__all__ = [
    "ImportOptions",
    "ImportReport",
    "Preview",
    "PreviewRow",
    "import_images",
    "preview_import",
    "preview_picture",
]

Progress = Callable[[int, int], None]
_DEFAULTS = ImportOptions()
# Each thread holds one decoded file.
_MAX_THREADS = 6
_SAMPLE_ROWS = 12


@dataclass(frozen=True)
class PreviewRow:
    file: str
    label: str | None
    specimen: str | None


@dataclass(frozen=True)
class Preview:
    """What names and sheets say. Duplicates and unreadable files show only in the import itself."""

    files: int
    ignored: Sequence[Skipped]
    notes: Sequence[str]
    problem: str | None = None
    """Why the import would be refused until an option settles it. The fields below, but `columns`, are then empty."""
    columns: Sequence[str] = ()
    """The sheet's columns, to choose from."""
    origin: str = ""
    """Where labels and specimens come from, in a sentence or two."""
    classes: dict[str, int] = field(default_factory=dict)
    unlabelled: int = 0
    specimens: int = 0
    rows: Sequence[PreviewRow] = ()
    sheet: Sheet | None = None


@dataclass(frozen=True)
class ImportReport:
    """Each file in `found` is in exactly one of `imported`, `duplicates`, `ignored` and `rejected`."""

    dataset: str
    imported: Sequence[str]
    duplicates: Sequence[Skipped]
    ignored: Sequence[Skipped]
    rejected: Sequence[Skipped]
    images: int
    """The images added, which are more than the files where there are pages or tiles."""
    classes: dict[str, int]
    """The whole dataset's images in each class, less those left out of studies."""
    conflicts: Sequence[Conflict]
    notes: Sequence[str]
    """Sentences for the user: where labels come from, and the first few conflicts and names of the lists below."""
    rows_without_image: Sequence[str]
    images_without_row: Sequence[str]
    ambiguous_names: Sequence[str]

    @property
    def found(self) -> list[str]:
        return sorted([*self.imported, *(entry.file for entry in (*self.duplicates, *self.ignored, *self.rejected))])

    def summary(self) -> dict[str, Any]:
        """The object that `texsom import --json` prints."""
        return {
            "found": len(self.found),
            "imported": len(self.imported),
            "duplicates": len(self.duplicates),
            "ignored": len(self.ignored),
            "rejected": [{"file": entry.file, "reason": entry.reason} for entry in self.rejected],
            "classes": self.classes,
            "images": self.images,
            "conflicts": [{"files": list(entry.files), "labels": list(entry.labels)} for entry in self.conflicts],
            "notes": list(self.notes),
        }


def preview_import(ws: Session, path: str | Path, options: ImportOptions = _DEFAULTS) -> Preview:
    """Raises InputError where there are no images; a doubt about labels comes back as `problem`."""
    ws.require_owner()
    with find_files(path) as everything:
        found, files, notes = select_files(everything, options, quick=True)
        try:
            labelling = label_files(found, [entry.file for entry in files], options)
        except InputError as error:
            columns = error.columns if isinstance(error, ColumnChoiceError) else ()
            return Preview(len(files), found.ignored, notes, str(error), columns)
    facts, sheet = labelling.facts, labelling.sheet
    sample = list(facts.items())[:: -(-len(facts) // _SAMPLE_ROWS)]
    return Preview(
        files=len(files),
        ignored=_unused(found.ignored, sheet),
        notes=[*notes, *labelling.notes],
        columns=sheet.columns if sheet else (),
        origin=labelling.origin,
        classes=class_counts(facts.values()),
        unlabelled=sum(not known.labels for known in facts.values()),
        specimens=len({known.specimen for known in facts.values()} - {None}),
        rows=[PreviewRow(file, " or ".join(known.labels) or None, known.specimen) for file, known in sample],
        sheet=sheet,
    )


def preview_picture(
    ws: Session, path: str | Path, options: ImportOptions = _DEFAULTS, side: int = 700
) -> tuple[str, bytes]:
    """The first usable file's name, and a JPEG of it with the crop and the tiles drawn."""
    ws.require_owner()
    refused = []
    with find_files(path) as found:
        for entry in select_files(found, options, quick=True)[1][:_SAMPLE_ROWS]:
            try:
                return entry.file, outline(entry.read(), options.recipe, side)
            except InputError as error:
                refused.append(f"{entry.file} cannot be used: {error}.")
    raise InputError(refused[0])


def import_images(
    ws: Session,
    path: str | Path,
    name: str,
    options: ImportOptions = _DEFAULTS,
    progress: Progress | None = None,
    note: str = "",
) -> ImportReport:
    """Add a folder, ZIP or file to the dataset `name`, which is made if it is new, with `note` as its description.

    `progress` gets the files done and their total, in the caller's thread. The dataset changes in one transaction.
    """
    ws.require_owner()
    name = checked_name(name, "dataset")
    with find_files(path) as everything, ws.files.lock("images"):
        stored_recipe, classes = _recipe_and_classes(ws, name)
        recipe = stored_recipe or options.recipe
        check_same_cut(name, recipe, options.recipe)
        found, files, notes = select_files(everything, options, quick=False)
        labelling = label_files(found, [entry.file for entry in files], options, classes)
        intake = _Intake(ws.files, recipe)
        scans, rejected = intake.scan_all(files, progress)
        recipe, scale_notes = settle_scales(recipe, scans, options.full_scale)
        scans, beyond = within_scale(recipe, scans)
        rejected = sorted(rejected + beyond, key=lambda entry: entry.file)
        if not scans:
            intake.drop_unused(Contents())
            reasons = some((f"{entry.file} ({entry.reason})" for entry in rejected), 3)
            raise InputError(f"None of the images can be imported: {reasons}.")
        with ws.files.lock("labels"):
            old = _contents(ws, name)
            merger = merge(old, scans, labelling.facts, recipe.tile is not None)
            added = len(merger.changes.images.keys() - old.images.keys())
            _store(ws, name, recipe, merger.changes, added, note, recipe != stored_recipe)
        intake.drop_unused(Contents({**old.images, **merger.changes.images}))
    sheet, now = labelling.sheet, {**old.labels, **merger.changes.labels}.values()
    counts = Counter(label.name for label in now if label.name and label.status in ("given", "confirmed"))
    held = [f"The dataset {name!r} already existed, with {len(old.images):,} images."] if old.images else []
    return ImportReport(
        dataset=name,
        imported=merger.imported,
        duplicates=merger.duplicates,
        ignored=_unused(found.ignored, sheet),
        rejected=rejected,
        images=added,
        classes=dict(sorted(counts.items())),
        conflicts=merger.conflicts,
        notes=[labelling.origin, *held, *notes, *labelling.notes, *scale_notes, *merger.notes],
        rows_without_image=sheet.rows_without_image if sheet else (),
        images_without_row=labelling.images_without_row,
        ambiguous_names=sheet.ambiguous_names if sheet else (),
    )


def _unused(ignored: Sequence[Skipped], sheet: Sheet | None) -> list[Skipped]:
    return [Skipped(e.file, "the label sheet") if sheet and e.file == sheet.name else e for e in ignored]


def _recipe_and_classes(ws: Session, name: str) -> tuple[Recipe | None, list[str]]:
    for dataset in datasets.all_datasets(ws.db):
        if dataset.name == name:
            return Recipe.model_validate_json(dataset.recipe), [c.name for c in labels.classes(ws.db, dataset.id)]
    return None, []


def _contents(ws: Session, name: str) -> Contents:
    for dataset in datasets.all_datasets(ws.db):
        if dataset.name == name:
            return Contents(
                datasets.images(ws.db, dataset.id),
                labels.labels(ws.db, dataset.id, dataset.version),
                datasets.sources(ws.db, dataset.id),
                datasets.signatures(ws.db, dataset.id),
            )
    return Contents()


def _store(ws: Session, name: str, recipe: Recipe, changes: Contents, added: int, note: str, new_recipe: bool) -> None:
    if not (new_recipe or changes.images or changes.labels or changes.sources or changes.signatures):
        return
    summary = f"Imported {count(added, 'image')}" if added else "Imported again"
    images = list(changes.images.values())
    addition = datasets.Addition(
        recipe.model_dump_json(), images, changes.sources, changes.signatures, changes.labels, summary, note
    )
    datasets.add_images(ws.db, name, addition, ws.who)


@dataclass(frozen=True)
class _Intake:
    """Copies files into the workspace. Nothing refers to them before the transaction, so a kill does no harm."""

    files: Files
    recipe: Recipe
    originals: set[str] = field(default_factory=set)
    thumbnails: set[str] = field(default_factory=set)

    def scan_all(self, files: Sequence[FoundFile], progress: Progress | None) -> tuple[list[Scan], list[Skipped]]:
        results: list[Scan | Skipped] = []
        threads = min(cpu_count(), _MAX_THREADS)
        size = max(1, min(32, len(files) // (16 * threads)))
        batches = (delayed(self._scan_batch)(files[start : start + size]) for start in range(0, len(files), size))
        with one_blas_thread():
            for batch in Parallel(threads, backend="threading", return_as="generator")(batches):
                results += batch
                if progress:
                    progress(len(results), len(files))
        return [r for r in results if isinstance(r, Scan)], [r for r in results if isinstance(r, Skipped)]

    def _scan_batch(self, files: Sequence[FoundFile]) -> list[Scan | Skipped]:
        return [self._scan(entry) for entry in files]

    def _scan(self, entry: FoundFile) -> Scan | Skipped:
        try:
            data = entry.read()
            scan = scan_file(entry.file, data, self.recipe, self._keep_thumbnail)
        except InputError as error:
            return Skipped(entry.file, str(error))
        except MemoryError:
            return Skipped(entry.file, "there is not enough memory for it")
        path = self.files.original(scan.original)
        if not path.exists():
            self.originals.add(scan.original)
            write_whole(path, data)
        elif path.stat().st_size != len(data):  # A power cut can leave a file short.
            write_whole(path, data)
        return scan

    def _keep_thumbnail(self, image_hash: str, picture: Picture) -> None:
        if not (path := self.files.thumbnail(image_hash)).exists():
            self.thumbnails.add(image_hash)
            write_whole(path, thumbnail(picture))

    def drop_unused(self, dataset: Contents) -> None:
        """Remove what this import wrote for duplicates and rejected files."""
        spare = [self.files.thumbnail(image_hash) for image_hash in self.thumbnails - dataset.images.keys()]
        spare += map(self.files.original, self.originals - {image.original for image in dataset.images.values()})
        for path in spare:
            with suppress(OSError):
                path.unlink()
