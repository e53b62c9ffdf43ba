"""Choosing where labels and specimens come from: a pattern, a sheet, class folders or file names."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..limits import MAX_CLASSES
from .columns import ColumnChoiceError
from .find import Found
from .layout import class_folders, folder_labels, lettered_classes, look_like_classes, name_labels, pattern_values
from .options import ImportOptions
from .sheet_choice import given_sheet, lone_sheet
from .sheets import Facts, Sheet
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
    notes = list(found.notes)
    sheet = given_sheet(every, options) if options.labels else lone_sheet(found, every, options, has_classes, notes)
    if sheet and not has_classes and not options.labels:
        _check_against_names(sheet, found, every, options)
    facts = {file: sheet.facts.get(file, Facts()) if sheet else Facts() for file in files}

    if sheet and sheet.label_column and options.sheet_may_label:
        labels_from = f"the column {sheet.label_column!r} of {sheet.name}"
        if has_classes and not options.labels and (odd := _against_folders(facts, folders)):
            notes.append(
                f"{sheet.name} and the folders disagree on {some(odd)}. The sheet is used; --labels-from folders "
                "takes the folders."
            )
    else:
        if sheet and options.labels and options.sheet_may_label:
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
    elif (
        not specimens_from and labels_from == "file names" and (rival := lettered_classes(class_counts(facts.values())))
    ):
        notes.append(
            f"If the last letter of {some(rival, 3)} names a specimen, give --label-pattern "
            "'([^/]+?)[-_][a-z][-_][^/]*$' and --specimen-pattern '([^/]+?[-_][a-z])[-_][^/]*$'."
        )
    elif not specimens_from and sheet and not options.specimen_column and (others := sheet.other_columns):
        notes.append(f"If a column of {sheet.name} names specimens, say so with --specimen-column: {some(others)}.")

    facts = _one_spelling(facts, classes)
    rowless = tuple(file for file in files if file not in sheet.facts) if sheet else ()
    notes += _gaps(facts, sheet, rowless, specimens_from is not None)
    labelled = any(known.labels for known in facts.values())
    origin = f"Labels come from {labels_from}." if labelled else "The images have no labels."
    origin += f" Specimens come from {specimens_from}." if specimens_from else ""
    return Labelling(facts, origin, sheet, rowless, tuple(notes))


def _check_against_names(sheet: Sheet, found: Found, files: Sequence[str], options: ImportOptions) -> None:
    """Refuse a sheet that nobody named, where it may hold only measurements or remarks and the names hold classes."""
    if not sheet.label_column or options.label_column or not options.sheet_may_label:
        return
    if not look_like_classes(names := name_labels(files), len(files)):
        return
    pairs = {
        (names[file], row.labels[0].casefold()) for file, row in sheet.facts.items() if row.labels and file in names
    }
    follows_names = len(pairs) == len(dict(pairs)) and 2 * len(sheet.facts) >= len(files)
    if not follows_names and not ((sure := lone_sheet(found, files, options, True, [])) and sure.label_column):
        raise ColumnChoiceError(
            f"The labels could be the column {sheet.label_column!r} of {sheet.name}, or come from the file names "
            f"({some(sorted(set(names.values())))}). Choose with --label-column or --labels-from names.",
            sheet.columns,
        )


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
        if not (by_name := name_labels(files)):
            raise InputError(f"Names such as {some(files, 3)} are not a label and a number. Give --label-pattern.")
        return by_name, "file names"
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
