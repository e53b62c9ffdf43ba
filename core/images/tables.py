"""The cells of a CSV, TSV or spreadsheet file, as the text that was typed."""

import csv
import datetime
import io
import re
import zipfile
from dataclasses import dataclass

import charset_normalizer
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import InputError
from ..limits import MAX_SHEET_BYTES
from .spelling import some, tidy

# A few short labels cannot tell one Windows code page from another, so only the commonest is taken unasked.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
_OTHER_ENCODINGS = "cp1250, cp1251, cp1254, cp932 or mac_roman"
_MAX_CHAOS = 0.3
_SEPARATORS = ",;\t|"
# What Excel writes for a formula that failed, in any language. In a workbook such a cell is read as empty too.
_FAILED_FORMULA = re.compile(r"#(N/[ABD]|NV|Н/Д|YOK|[¡¿]?[^\W\d][\w/]+[!?])")


@dataclass(frozen=True)
class Table:
    """Rows of equal length. Text gives a table for each separator in it, and a workbook one for each worksheet."""

    rows: list[list[str]]
    worksheet: str | None = None
    widths: list[int] | None = None
    """In text, the number of cells that each row really has."""
    open_quote: int | None = None
    """The row in which a quotation mark is opened and never closed."""
    note: str | None = None
    """Set where the code page was assumed."""


def read_tables(name: str, data: bytes, encoding: str | None = None) -> list[Table]:
    """Every way to read the file as a table. The content decides between text and workbook, never the name."""
    _check_size(name, len(data))
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _worksheets(name, data)
    text, note = _text(name, data, encoding)
    # Without any of them it is a single column, or a list such as `000001.bmp 3`.
    marks = [mark for mark in _SEPARATORS if mark in text] or [",", " "]
    try:
        return [_split(text, mark, note) for mark in marks]
    except csv.Error as error:
        raise InputError(f"{name} cannot be read as CSV ({error}). Look for a quotation mark left open.") from None


def _check_size(name: str, size: int) -> None:
    if size > MAX_SHEET_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_SHEET_BYTES // 2**20} MiB for a label sheet.")


def _text(name: str, data: bytes, encoding: str | None) -> tuple[str, str | None]:
    if encoding:
        try:
            return data.decode(encoding), None
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{name} cannot be read with --sheet-encoding {encoding}: {error}.") from None
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    advice = f"save it as CSV UTF-8 or xlsx, or give --sheet-encoding, such as {_OTHER_ENCODINGS}"
    if match is None or (match.encoding == "cp1252" and match.chaos > _MAX_CHAOS):
        raise InputError(f"{name} is neither Unicode nor Western European text: {advice}.")
    if match.encoding != "cp1252":
        return str(match), None
    # A word for each letter in doubt, since code pages share some letters and not others.
    words = {letter: word for word in re.findall(r"[^,;\t|\r\n]+", str(match)) for letter in word if letter > "\x7f"}
    quoted = some((f"'{word.strip()[:40]}'" for word in dict.fromkeys(words.values())), 12)
    return str(match), (
        f"{name} is not Unicode and was read as Windows-1252. If any of {quoted} is misspelt, {advice}. "
        "A dataset that already has the misspelt labels keeps them, so give a new name."
    )


def _split(text: str, separator: str, note: str | None) -> Table:
    # The empty line at the end stays a row of its own unless an open quotation mark swallows it.
    *rows, last = csv.reader(io.StringIO(f"{text}\n\n", newline=""), delimiter=separator, skipinitialspace=True)
    width = max(map(len, [*rows, last]))
    cells = [[*map(_text_cell, row), *[""] * (width - len(row))] for row in [*rows, last]]
    return Table(cells, None, [len(row) for row in [*rows, last]], len(rows) + 1 if last else None, note)


def _text_cell(cell: str) -> str:
    return "" if _FAILED_FORMULA.fullmatch(cell := tidy(cell)) else cell


def _worksheets(name: str, data: bytes) -> list[Table]:
    try:
        if data.startswith(b"PK"):
            _check_size(name, sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        merged = b"opendocument" not in data[:200]  # Calamine cannot list them in an ods file.
        return [
            Table(_cells(book.get_sheet_by_name(sheet.name, load_merged_cells=merged)), sheet.name)
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} cannot be read as a spreadsheet ({error}). Save it as xlsx or CSV.") from None


def _cells(sheet: CalamineSheet) -> list[list[str]]:
    rows = [[_as_typed(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    # A label merged down over several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_typed(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return tidy(str(cell))
