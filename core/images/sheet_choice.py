"""Which label sheet an import uses: the one that is named, or one that lies among the images."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..limits import MAX_SHEET_BYTES
from .columns import ColumnChoiceError
from .find import Found
from .layout import look_like_classes, name_labels
from .matching import FileIndex
from .options import ImportOptions
from .sheets import Sheet, UnrelatedSheetError, read_sheet
from .spelling import some


def given_sheet(files: Sequence[str], options: ImportOptions) -> Sheet:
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


def lone_sheet(
    found: Found, files: Sequence[str], options: ImportOptions, has_classes: bool, notes: list[str]
) -> Sheet | None:
    """The one sheet among the images that names them. Where class folders would do, a doubtful one gives a note."""
    asked = options.file_column or options.label_column or options.specimen_column or options.worksheet
    optional = not asked and (has_classes or not options.sheet_may_label)
    index = FileIndex(files if found.sheets else ())
    sheets, errors = [], {}
    for entry in found.sheets:
        try:
            sheets.append(read_sheet(entry.file, entry.head(MAX_SHEET_BYTES + 1), index, options, not optional))
        except UnrelatedSheetError as error:
            notes.append(f"{entry.file} is not used. {error}")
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
        first = next(iter(errors.values()))
        if not asked and look_like_classes(name_labels(files), len(files)):
            first.args = (f"{first} To take the labels from the file names, give --labels-from names.",)
        raise first
    if asked and not sheets:
        raise InputError("A column or worksheet is named, but there is no label sheet. Name one with --labels.")
    notes += [f"{file} is not used. {error}" for file, error in errors.items()]
    return sheets[0] if sheets else None
