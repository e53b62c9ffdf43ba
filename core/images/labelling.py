"""Choosing where labels and specimens come from: a pattern, a sheet, class folders or file names."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import InputError
from ..limits import MAX_CLASSES, MAX_SHEET_BYTES
from .columns import ColumnChoiceError
from .find import Found
from .layout import class_folders, folder_labels, look_like_classes, name_labels, pattern_values
from .matching import FileIndex
from .options import ImportOptions
from .sheets import Facts, Sheet, UnrelatedSheetError, read_sheet
from .spelling import some, spellings


@dataclass(frozen=True)
class Labelling:
    """The facts of every file, and where they come from in words."""

    facts: Mapping[str, Facts]
    origin: str
    sheet: Sheet | None
    images_without_row: tuple[str, ...]
    notes: tuple[str, ...]


def label_files(found: Found, files: Sequence[str], options: ImportOptions, classes: Iterable[str] = ()) -> Labelling:
    """Label `files`, a choice of `found.images`. `classes` are the dataset's, whose spelling is kept."""
    # The layout is read from all images, so that including one class folder does not make it a wrapper.
    every = [image.file for image in found.images]
    folders = class_folders(every, found.wrapper)
    has_classes = len({parts[0] for parts in folders.values()}) > 1
    notes: list[str] = []
    sheet = _given_sheet(every, options) if options.labels else _lone_sheet(found, every, options, has_classes, notes)
    facts = {file: sheet.facts.get(file, Facts()) if sheet else Facts() for file in files}

    if sheet and sheet.label_column and options.labels_from == "auto" and not options.label_pattern:
        labels_from = f"the column {sheet.label_column!r} of {sheet.name}"
        if has_classes and not options.labels and (odd := _against_folders(facts, folders)):
            notes.append(
                f"{sheet.name} and the folders disagree on {some(odd)}. The sheet is used; --labels-from folders "
                "takes the folders."
            )
    else:
        if sheet and options.labels and options.labels_from == "auto" and not options.label_pattern:
            notes.append(f"{sheet.name} has no column of labels among {some(sheet.columns)}; --label-column names one.")
        labels, labels_from = _path_labels(every, folders, options, set(classes))
        facts = {file: replace(old, labels=(labels[file],) if file in labels else ()) for file, old in facts.items()}

    specimens_from = (
        f"the column {sheet.specimen_column!r} of {sheet.name}" if sheet and sheet.specimen_column else None
    )
    if options.specimen_pattern:
        specimens = pattern_values(files, options.specimen_pattern, "--specimen-pattern")
        facts = {file: replace(old, specimen=specimens.get(file)) for file, old in facts.items()}
        specimens_from = f"the pattern {options.specimen_pattern}"
    elif not specimens_from and labels_from == "class folders" and any(parts[1:] for parts in folders.values()):
        notes.append("There are two levels of folders. If one names specimens, say so with --specimen-pattern.")

    facts = _one_spelling(facts, classes)
    rowless = tuple(file for file in files if file not in sheet.facts) if sheet else ()
    notes += _gaps(facts, sheet, rowless, specimens_from is not None)
    labelled = any(known.labels for known in facts.values())
    origin = f"Labels come from {labels_from}." if labelled else "The images have no labels."
    origin += f" Specimens come from {specimens_from}." if specimens_from else ""
    return Labelling(facts, origin, sheet, rowless, tuple(notes))


def _given_sheet(files: Sequence[str], options: ImportOptions) -> Sheet:
    path = Path(options.labels or "").expanduser()
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_SHEET_BYTES + 1)
    except OSError as error:
        raise InputError(f"The label sheet {path} cannot be read: {error.strerror}.") from None
    sheet = read_sheet(path.name, data, FileIndex(files), options)
    if not sheet.facts:
        raise InputError(
            f"Every name in {path.name} fits several images: {some(sheet.ambiguous_names, 2)}. Add the folder or the "
            "extension to the names."
        )
    return sheet


def _lone_sheet(
    found: Found, files: Sequence[str], options: ImportOptions, has_classes: bool, notes: list[str]
) -> Sheet | None:
    """The one sheet among the images that names them. Where class folders would do, a doubtful one gives a note."""
    asked = options.file_column or options.label_column or options.specimen_column or options.worksheet
    optional = not asked and (has_classes or bool(options.label_pattern) or options.labels_from != "auto")
    index = FileIndex(files if found.sheets else ())
    sheets, errors = [], {}
    for entry in found.sheets:
        try:
            sheets.append(read_sheet(entry.file, entry.head(MAX_SHEET_BYTES + 1), index, options, not optional))
        except UnrelatedSheetError:
            notes.append(f"{entry.file} names none of the images and is not used.")
        except InputError as error:
            errors[entry.file] = error
    if optional:
        notes += [f"{file} is not used. {error}" for file, error in errors.items()]
        if len(sheets) == 1 and 2 * len(sheets[0].facts) >= len(files):
            return sheets[0]
        if sheets:
            notes.append(f"To take labels or specimens from {some(s.name for s in sheets)}, name one with --labels.")
        return None
    rivals = [sheet.name for sheet in sheets] + [f for f, e in errors.items() if isinstance(e, ColumnChoiceError)]
    if len(rivals) > 1:
        raise InputError(
            f"Several sheets name the images: {some(rivals)}. Choose one with --labels, or none with --labels-from."
        )
    if errors and not sheets:
        raise next(iter(errors.values()))
    if asked and not sheets:
        raise InputError("A column or worksheet is named, but there is no label sheet. Name one with --labels.")
    notes += [f"{file} is not used. {error}" for file, error in errors.items()]
    return sheets[0] if sheets else None


def _against_folders(facts: Mapping[str, Facts], folders: Mapping[str, tuple[str, ...]]) -> list[str]:
    """The files whose label is none of their folders."""
    return [
        file
        for file, known in facts.items()
        if known.labels and file in folders and known.labels[0].casefold() not in map(str.casefold, folders[file])
    ]


def _path_labels(
    files: Sequence[str], folders: dict[str, tuple[str, ...]], options: ImportOptions, classes: set[str]
) -> tuple[dict[str, str], str]:
    if options.label_pattern:
        return pattern_values(files, options.label_pattern, "--label-pattern"), f"the pattern {options.label_pattern}"
    if options.labels_from == "none":
        return {}, ""
    if options.labels_from == "names":
        return name_labels(files), "file names"
    by_folder = folder_labels(folders)
    if options.labels_from == "folders" or len(set(by_folder.values())) > 1 or set(by_folder.values()) & classes:
        return by_folder, "class folders"
    by_name = name_labels(files)
    if look_like_classes(by_name, len(files)) or (by_name and set(by_name.values()) <= classes):
        return by_name, "file names"
    return by_folder, "class folders"


def _one_spelling(facts: Mapping[str, Facts], classes: Iterable[str]) -> dict[str, Facts]:
    label = spellings((name for known in facts.values() for name in known.labels), classes)
    if (count := len({*label.values(), *classes})) > MAX_CLASSES:
        raise InputError(
            f"That gives {count:,} classes, more than the limit of {MAX_CLASSES:,}. Check --label-column or "
            "--label-pattern."
        )
    specimen = spellings(known.specimen for known in facts.values() if known.specimen)
    return {
        file: Facts(
            tuple(dict.fromkeys(map(label.__getitem__, old.labels))), specimen.get(old.specimen or ""), old.extras
        )
        for file, old in facts.items()
    }


def _gaps(facts: Mapping[str, Facts], sheet: Sheet | None, rowless: Sequence[str], specimens: bool) -> list[str]:
    """A note for each kind of thing that is missing."""
    without_row = set(rowless)
    rest = {file: known for file, known in facts.items() if file not in without_row}
    unlabelled = [file for file, known in rest.items() if not known.labels]
    gaps = {
        "Rows with no image": sheet.rows_without_image if sheet else (),
        "Names that fit several images and are not used": sheet.ambiguous_names if sheet else (),
        "Images with no row": rowless,
        "Files with no label": unlabelled if class_counts(facts.values()) else (),
        "Files with no specimen": [file for file, known in rest.items() if specimens and not known.specimen],
    }
    notes = [f"{kind} ({len(names)}): {some(names)}." for kind, names in gaps.items() if names]
    return [*(sheet.notes if sheet else ()), *notes]


def class_counts(facts: Iterable[Facts]) -> dict[str, int]:
    """The number of files with each label, by name."""
    return dict(sorted(Counter(known.labels[0] for known in facts if len(known.labels) == 1).items()))
