import csv
import io
import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from texsom.core.tables import latex_text, to_csv, to_latex, to_markdown, to_text, write_tables

NAMES = ["α+β <5%_x", "__init__", "=1+1", "![a](b)", "</script>", "Unclassified"]
MORE = ["'=1+1", "a|b\\", "[1] & $x^2$ ~#{}", "*-- ''`", "@sum", "-5", "01", "Größe 20 µm", "珠光体", "ΓΛΩλ"]
names = st.text(st.sampled_from("=+-@'\"\\|`*_[]()<>&~$!#,;a1 é"), min_size=1, max_size=8).map(str.strip).filter(bool)


def matrix(classes):
    """A confusion matrix, whose last column may share its name with a class."""
    table = pd.DataFrame(np.eye(len(classes), len(classes) + 1, dtype=int), columns=[*classes, "Unclassified"])
    table.insert(0, "class", classes)
    return table


def csv_rows(table):
    return list(csv.reader(io.StringIO(to_csv(table))))


def markdown_cells(table):
    """Each cell as a renderer sees it, which must be text and nothing else."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(to_markdown(table))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    return ["".join(part.content for part in cell) for cell in cells]


@pytest.mark.parametrize("kind", ["str", object, "category"])
def test_csv_marks_formulas_and_leaves_the_rest(kind):
    table = pd.DataFrame({"predicted": pd.Series([*NAMES, "'=1+1", "-5", None], dtype=kind), "n": -1.5})
    assert [row[0] for row in csv_rows(table)[1:]] == [*NAMES[:2], "'=1+1", *NAMES[3:], "''=1+1", "-5", ""]
    assert {row[1] for row in csv_rows(table)[1:]} == {"-1.5"} and table.predicted[2] == "=1+1"


@given(st.just(NAMES) | st.lists(names, min_size=1, max_size=4, unique=True))
def test_csv_names_are_never_formulas_and_can_be_had_back(classes):
    head, *rows = csv_rows(matrix(classes))
    assert head[1:-1] == [row[0] for row in rows]
    assert [name.removeprefix("'") for name in head[1:-1]] == classes
    assert not any(name[0] in "=@" for name in head)


@given(st.just(NAMES + MORE) | st.lists(names, min_size=1, max_size=4, unique=True))
def test_markdown_renders_names_as_they_are(classes):
    cells, width = markdown_cells(matrix(classes)), len(classes) + 2
    assert cells[1 : width - 1] == cells[width::width] == classes


def test_latex_escapes():
    assert latex_text(NAMES[0]) == r"$\alpha$+$\beta$ \textless{}5\%\_x"
    assert len(set(map(latex_text, NAMES + MORE))) == len(NAMES + MORE)


def test_latex_compiles_without_any_package(tmp_path):
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")
    every_letter = "".join(map(chr, [*range(32, 127), *range(160, 384), *range(0x391, 0x3CA)]))
    body = to_latex(matrix([*NAMES, *MORE, every_letter]))
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-900:]
    assert "Missing character" not in (tmp_path / "t.log").read_text(errors="replace")


def test_text_is_aligned_and_rounded():
    table = pd.DataFrame({"setting": ["a", "b\nc"], "mean": [9.96, np.nan], "macro_f1": [0.12345, 1.0]})
    assert to_text(table) == "setting  mean  macro_f1\na        10.0     0.123\nb c               1.000\n"


@pytest.mark.parametrize(("format", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_several_tables_make_one_file(format, read):
    parts = [pd.DataFrame({"predicted": pd.Series([name], dtype="str"), "n": 1}) for name in (None, "α")]
    write_tables(parts, format, stream := io.BytesIO())
    pd.testing.assert_frame_equal(read(io.BytesIO(stream.getvalue())), pd.concat(parts, ignore_index=True))
