"""Tables as text, in which users' names stay names."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import chain
from typing import BinaryIO, Literal

import pandas as pd

_FORMULA = re.compile(r"^(?![+-]\d+(?:[.,]\d+)?$)(?=\s*[=+\-@'\t\r])")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$!#]")
_LATEX = {
    **{letter: "\\" + letter for letter in "&%$#_{}"},
    **{letter: "{" + letter + "}" for letter in "[]*-`'"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "·": r"$\cdot$",
    "ο": "o",
    **dict(zip("λΛ", (r"$\lambda$", r"$\Lambda$"), strict=True)),
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in "αβγδεζηθικμνξπρστυφχψω"},
    **{letter: f"$\\{unicodedata.name(letter).split()[-1].title()}$" for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
_IN_EVERY_LATEX = set("°±µ×ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿČčĆćĚěŁłŃńŐőŒœŘřŚśŠšŰűŹźŻżŽž")
_DECIMALS = {"macro_f1": 3, "auroc": 3, "precision": 3, "recall": 3, "f1": 3, "topographic_error": 3, "seconds": 3}


def to_csv(table: pd.DataFrame, *, header: bool = True) -> str:
    """Text that a spreadsheet would run as a formula, or that starts with an apostrophe, gets one in front."""
    # Columns go by place, since a class may have the name of another column.
    safe = table.set_axis(range(table.shape[1]), axis=1)
    for place in [place for place, number in enumerate(numeric(table)) if not number]:
        values = (value for value in safe[place].unique() if isinstance(value, str))
        if risky := {value: f"'{value}" for value in values if _FORMULA.match(value)}:
            safe[place] = safe[place].astype(object).replace(risky)
    names = [_FORMULA.sub("'", str(name)) for name in table.columns]
    return str(safe.to_csv(index=False, header=names if header else False, lineterminator="\n"))


def write_tables(tables: Iterable[pd.DataFrame], format: Literal["csv", "parquet"], stream: BinaryIO) -> None:
    """Tables with the same columns as one file, holding only one of them at a time."""
    if format == "csv":
        for place, table in enumerate(tables):
            stream.write(to_csv(table, header=place == 0).encode())
        return
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    parts = (pa.Table.from_pandas(table, preserve_index=False) for table in tables)
    first = next(parts)
    with ParquetWriter(stream, first.schema) as writer:
        for part in chain([first], parts):
            writer.write_table(part)


def to_text(table: pd.DataFrame) -> str:
    """Aligned columns for a terminal."""
    rows = cells(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    align = [str.rjust if number else str.ljust for number in numeric(table)]
    lines = ("  ".join(pad(cell, width) for pad, cell, width in zip(align, row, widths, strict=True)) for row in rows)
    return "".join(f"{line.rstrip()}\n" for line in lines)


def to_markdown(table: pd.DataFrame) -> str:
    head, *rows = cells(table, lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    rule = ["---:" if number else "---" for number in numeric(table)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))


def to_latex(table: pd.DataFrame) -> str:
    """A tabular that needs no package."""
    head, *rows = (" & ".join(row) + r" \\" for row in cells(table, latex_text))
    columns = "".join("r" if number else "l" for number in numeric(table))
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *rows, r"\hline", "\\end{tabular}\n"]
    )


def latex_text(text: str) -> str:
    """pdfLaTeX shows a letter that its fonts lack by its code; XeLaTeX and LuaLaTeX get the letter itself."""

    def letter(one: str) -> str:
        if one in _LATEX or one.isascii() or one in _IN_EVERY_LATEX:
            return _LATEX.get(one, one)
        return rf"\ifdefined\Umathchar {one}\else (U+{ord(one):04X})\fi{{}}"

    return "".join(map(letter, unicodedata.normalize("NFC", text)))


def numeric(table: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(kind) for kind in table.dtypes]


def cells(table: pd.DataFrame, escape: Callable[[str], str] = str) -> list[list[str]]:
    """The header and the rows as text for a reader: rounded, and empty where a value is missing."""

    def cell(value: object, name: str, rounded: bool) -> str:
        if pd.isna(value):
            return ""
        if isinstance(value, float) and rounded:
            return f"{value:.{_DECIMALS.get(name, 1)}f}"
        return escape(" ".join(str(value).splitlines()))

    rows = table.astype(object).itertuples(index=False)
    floats = [pd.api.types.is_float_dtype(kind) for kind in table.dtypes]
    return [[escape(str(name)) for name in table], *(list(map(cell, row, table.columns, floats)) for row in rows)]


def brief(results: pd.DataFrame) -> pd.DataFrame:
    """The columns of a study's results that suit a page of text."""
    short = {
        "number": "#",
        "setting": "setting",
        "n": "n",
        "accuracy_min": "min",
        "accuracy_max": "max",
        "accuracy_mean": "mean",
        "accuracy_sd": "SD",
        "held_out_accuracy": "held-out",
        "unclassified_mean": "unclassified",
        "balanced_accuracy": "balanced",
        "macro_f1": "macro_f1",
        "caught": "caught",
        "false_alarm_rate": "false alarms",
        "auroc": "auroc",
    }
    table = results[[name for name in short if name in results]].rename(columns=short)
    if (results["protocol"] == "training-images").all():
        table = table.rename(columns={"mean": "mean on training images"})
    return table.assign(seconds=results["feature_seconds"] + results["fit_seconds"] + results["predict_seconds"])
