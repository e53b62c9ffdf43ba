"""What a label sheet says about each image."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass

from ..errors import InputError
from .columns import Columns, find_columns, images_named
from .matching import FileIndex, Match
from .options import ImportOptions
from .spelling import some
from .tables import Table, read_tables


class UnrelatedSheetError(InputError):
    """The sheet names none of the images."""


@dataclass(frozen=True)
class Facts:
    """What is known of a file besides its pixels. More than one label is a conflict."""

    labels: tuple[str, ...] = ()
    specimen: str | None = None
    extras: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A sheet, matched with the images."""

    name: str
    columns: tuple[str, ...]
    file_column: str
    label_column: str | None
    specimen_column: str | None
    facts: Mapping[str, Facts]
    rows_without_image: tuple[str, ...]
    ambiguous_names: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def other_columns(self) -> list[str]:
        """The columns that are only kept with the images."""
        return list(dict.fromkeys(name for known in self.facts.values() for name, _ in known.extras))


def read_sheet(name: str, data: bytes, index: FileIndex, options: ImportOptions, need_label: bool = True) -> Sheet:
    """Read a sheet about the images in `index`. `need_label` allows a label column under any heading."""
    table, counts = _best_table(name, read_tables(name, data, options.sheet_encoding), index, options)
    columns = find_columns(name, table, counts, index, options, need_label)
    _check_rows(name, table, columns, index)
    rows_of, lost, ambiguous = _rows_by_image(table, columns, index)
    if not rows_of and not ambiguous:
        raise UnrelatedSheetError(f"The column {columns.names[columns.file]!r} of {name} names none of the images.")
    if table.note and _misspelt(lost, rows_of, index):
        raise InputError(f"No image has the names {some(lost, 3)}. {table.note}")
    notes = [table.note] if table.note else []
    if columns.specimen is not None and (
        split := [file for file, rows in rows_of.items() if len(_values(rows, columns.specimen)) > 1]
    ):
        notes.append(f"{name} gives several specimens for {some(split)}. The first of each is used.")
    return Sheet(
        name,
        columns.names,
        columns.names[columns.file],
        None if columns.label is None else columns.names[columns.label],
        None if columns.specimen is None else columns.names[columns.specimen],
        {file: _facts(rows, columns) for file, rows in rows_of.items()},
        tuple(lost),
        tuple(ambiguous),
        tuple(notes),
    )


def _best_table(name: str, tables: list[Table], index: FileIndex, options: ImportOptions) -> tuple[Table, list[int]]:
    if options.worksheet:
        offered = [table.worksheet for table in tables if table.worksheet]
        tables = [table for table in tables if (table.worksheet or "").casefold() == options.worksheet.casefold()]
        if not tables:
            raise InputError(f"{name} has no --worksheet {options.worksheet!r}. It has {some(offered) or 'none'}.")
    useful = [(table, counts) for table in tables if any(counts := images_named(table, index))]
    if not useful:
        assumed = next((f" {table.note}" for table in tables if table.note), "")
        raise UnrelatedSheetError(
            f"{name} names none of the images. It needs a column of file names, and commas, semicolons or tabs between "
            f"its columns.{assumed}"
        )
    if len(useful) > 1 and useful[0][0].worksheet:
        choices = " and ".join(repr(table.worksheet) for table, _ in useful)
        raise InputError(f"The worksheets {choices} of {name} all name images. Choose one with --worksheet.")
    return max(useful, key=lambda pair: _fit(*pair))


def _fit(table: Table, counts: list[int]) -> tuple[int, int]:
    """With the wrong separator, a line that ends in a path names its image too, but in a longer cell."""
    column = counts.index(max(counts))
    return counts[column], -sum(len(row[column]) for row in table.rows if "/" in row[column] or "\\" in row[column])


def _check_rows(name: str, table: Table, columns: Columns, index: FileIndex) -> None:
    """Refuse text whose cells have slipped into other columns."""
    if table.open_quote:
        raise InputError(f"Row {table.open_quote} of {name} opens a quotation mark that is never closed.")
    if table.widths and columns.start and any(table.rows[columns.start - 1]):
        width = max(table.widths[: columns.start][-1], 2)
        for number, row in enumerate(table.rows[columns.start :], columns.start + 1):
            if any(row[width:]) and index.match(row[columns.file]):
                raise InputError(
                    f"Row {number} of {name} has more cells than the header: {some(filter(None, row), 8)}. "
                    "Put quotation marks around a value that holds the separator, or give every column a heading."
                )


def _rows_by_image(
    table: Table, columns: Columns, index: FileIndex
) -> tuple[dict[str, list[list[str]]], list[str], list[str]]:
    """The rows of each image, the names that fit no image, and those that fit several."""
    header = table.rows[columns.start - 1] if columns.start else None
    rows = [row for row in table.rows[columns.start :] if row[columns.file] and row != header]
    matches = [_match(row, columns, index) for row in rows]
    # Other folders in the sheet are a folder since renamed only if no row agrees; else they are files not at hand.
    renamed = not any(match.agrees for match in matches if match)
    claims: dict[str, list[tuple[Match, list[str]]]] = defaultdict(list)
    lost, ambiguous = [], []
    for row, match in zip(rows, matches, strict=True):
        if match is None or not (match.agrees or renamed):
            lost.append(row[columns.file])
        elif len(match.files) > 1:
            ambiguous.append(f"{row[columns.file]} (such as {match.files[0]} and {match.files[1]})")
        else:
            claims[match.files[0]].append((match, row))
    rows_of = {}
    for file, claimed in claims.items():
        exact, shared = max((match.exact, match.shared) for match, _ in claimed)
        # `a/1.png` and `1.png` are both rows of one image; `1.jpg` beside `1.png` is a file that is missing.
        own = [match.exact == exact and (match.agrees or match.shared == shared) for match, _ in claimed]
        rows_of[file] = [row for (_, row), mine in zip(claimed, own, strict=True) if mine]
        lost += [row[columns.file] for (_, row), mine in zip(claimed, own, strict=True) if not mine]
    return rows_of, lost, list(dict.fromkeys(ambiguous))


def _misspelt(lost: list[str], named: Container[str], index: FileIndex) -> bool:
    """Whether the sheet and the disk are both left with names beyond ASCII, as they are under the wrong code page."""
    return not "".join(lost).isascii() and any(not file.isascii() and file not in named for file in index.files)


def _match(row: list[str], columns: Columns, index: FileIndex) -> Match | None:
    match = index.match(row[columns.file])
    if not match or columns.folder is None:
        return match
    within = index.match(f"{row[columns.folder]}/{row[columns.file]}")
    if within and within.agrees:
        return within
    # `b,1.png` yields to `a,1.png`, but holds where it is alone: a column such as `split` need not name folders.
    return match._replace(exact=False) if row[columns.folder] and not match.shared else match


def _values(rows: list[list[str]], column: int | None) -> tuple[str, ...]:
    return () if column is None else tuple(dict.fromkeys(row[column] for row in rows if row[column]))


def _facts(rows: list[list[str]], columns: Columns) -> Facts:
    used = (columns.file, columns.label, columns.specimen)
    extras = tuple((columns.names[i], cell) for i, cell in enumerate(rows[0]) if cell and i not in used)
    return Facts(_values(rows, columns.label), next(iter(_values(rows, columns.specimen)), None), extras)
