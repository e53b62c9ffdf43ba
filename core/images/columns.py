"""Finding the header of a label sheet, and the columns of files, labels and specimens."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from .find import IMAGE_SUFFIXES
from .headings import FILE, FOLDER, LABEL, NEVER_LABEL, SPECIMEN, key
from .matching import FileIndex
from .options import ImportOptions
from .paths import suffix_of
from .spelling import some
from .tables import Table

_PROBE_ROWS = 2000


class ColumnChoiceError(InputError):
    """The user must say which of the sheet's `columns` is meant."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)


@dataclass(frozen=True)
class Columns:
    """The meaning of a table's columns, by position. The data begins at row `start`."""

    names: tuple[str, ...]
    start: int
    file: int
    label: int | None
    specimen: int | None
    folder: int | None


def images_named(table: Table, index: FileIndex) -> list[int]:
    """For each column, how many different names of images it holds."""
    counts = []
    for column in zip(*table.rows, strict=True):
        cells = sorted(set(column))
        step = max(1, len(cells) // _PROBE_ROWS)
        # A long column is sampled, unless the sample finds nothing: the images may be a few of those in the sheet.
        sampled = step * sum(index.match(cell) is not None for cell in cells[::step])
        counts.append(sampled if sampled or step == 1 else sum(index.match(cell) is not None for cell in cells))
    return counts


def find_columns(
    sheet: str, table: Table, counts: list[int], index: FileIndex, options: ImportOptions, need_label: bool
) -> Columns:
    """`counts` is from `images_named`. Without `need_label`, only a column headed like a label is taken for one."""
    header, start = _header(table, counts.index(max(counts)), index, options)
    names = _names(header)
    rows = table.rows[start:]
    filled = [i for i in range(len(names)) if header[i] or any(row[i] for row in rows)]
    offered = [names[i] for i in filled]

    def named(option: str, wanted: str | None) -> int | None:
        if not wanted:
            return None
        for same in (str.strip, key):
            if hits := [i for i in filled if same(names[i]) == same(wanted)]:
                return hits[0]
        raise ColumnChoiceError(f"{sheet} has no column {wanted!r} for {option}. It has {some(offered, 20)}.", offered)

    def only(candidates: list[int], role: str) -> int | None:
        if len({tuple(row[i] for row in rows) for i in candidates}) > 1:
            choices = " or ".join(repr(names[i]) for i in candidates[:20])
            message = f"In {sheet}, the {role} column could be {choices}. Choose one with --{role}-column."
            raise ColumnChoiceError(message, offered)
        return candidates[0] if candidates else None

    no_specimen = key(options.specimen_column or "") == "none"
    file = named("--file-column", options.file_column)
    label = named("--label-column", options.label_column)
    specimen = None if no_specimen else named("--specimen-column", options.specimen_column)
    if file is None:
        file = only(_file_columns(rows, header, counts, index), "file")
    if file is None:
        raise ColumnChoiceError(f"No column of {sheet} names the images. Choose one with --file-column.", offered)
    free = [i for i in filled if i not in (file, label, specimen) and any(row[i] for row in rows)]
    specimens, folders = ([i for i in free if word.fits(header[i])] for word in (SPECIMEN, FOLDER))
    if specimen is None and not no_specimen and not options.specimen_pattern:
        specimen = only(specimens, "specimen")
    if label is None and options.sheet_may_label:
        labels = [i for i in filled if i not in (file, specimen) and LABEL.fits(header[i])]
        others = [i for i in free if i not in specimens + folders and 2 * counts[i] <= counts[file]]
        others = [i for i in others if not NEVER_LABEL.fits(header[i])]
        label = only(labels or (others if need_label else []), "label")
    return Columns(names, start, file, label, specimen, folders[0] if folders else None)


def _header(table: Table, file: int, index: FileIndex, options: ImportOptions) -> tuple[list[str], int]:
    """The header and the row after it. Titles, the header and rows of lost files lie above the first image."""
    given = {key(name) for name in (options.file_column, options.label_column, options.specimen_column) if name}

    def words(row: list[str]) -> int:
        return sum(key(cell) in given or any(word.fits(cell) for word in (FILE, LABEL, SPECIMEN)) for cell in row)

    def is_data(row: list[str]) -> bool:
        # A heading such as `image` also fits a file called image.png.
        return suffix_of(row[file]) in IMAGE_SUFFIXES or (bool(index.match(row[file])) and not FILE.fits(row[file]))

    first = next((i for i, row in enumerate(table.rows) if is_data(row)), len(table.rows))
    least = min(2, max(sum(map(bool, row)) for row in table.rows))
    above = [(words(row), sum(map(bool, row)), -i) for i, row in enumerate(table.rows[:first])]
    if best := max((score for score in above if score[1] >= least or score[0]), default=None):
        return table.rows[-best[2]], 1 - best[2]
    return [""] * len(table.rows[0]), first


def _names(header: list[str]) -> tuple[str, ...]:
    names: list[str] = []
    for number, heading in enumerate(header, 1):
        names.append(f"{heading} ({number})" if heading in names else heading or f"column {number}")
    return tuple(names)


def _file_columns(rows: list[list[str]], header: list[str], counts: list[int], index: FileIndex) -> list[int]:
    """The columns that could name the files. A running number also fits files called 1.png, 2.png and so on."""
    # So do classes called 1, 2 and 3.
    counts = [0 if LABEL.fits(heading) else count for heading, count in zip(header, counts, strict=True)]
    candidates = [i for i, count in enumerate(counts) if 2 * count > max(counts)]
    if len(candidates) <= 1:
        return candidates
    candidates = [i for i in candidates if any(suffix_of(row[i]) in IMAGE_SUFFIXES for row in rows)] or candidates
    candidates = [i for i in candidates if FILE.fits(header[i])] or candidates
    found = {
        i: [m.files[0] if (m := index.match(row[i])) and len(m.files) == 1 else None for row in rows]
        for i in candidates
    }
    best = max(candidates, key=lambda i: sum(map(bool, found[i])))
    return [i for i in candidates if i == best or any(a and a != b for a, b in zip(found[i], found[best], strict=True))]
