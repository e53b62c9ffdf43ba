import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from texsom.core.errors import InputError
from texsom.core.images.matching import FileIndex
from texsom.core.images.options import ImportOptions
from texsom.core.images.sheets import read_sheet

FILES = ["set/a 1.png", "set/é2.png", "set/003.png", "set/b.v2.png"]


def read(data, files=FILES, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_sheet("l.csv", data, FileIndex(files), ImportOptions(**options))


def labels(sheet):
    return {file: "+".join(known.labels) for file, known in sheet.facts.items()}


def workbook(merge=None, **sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(buffer)
    return buffer.getvalue()


VALUES = st.sampled_from(["01", "1", "NA", "null", "1,5", "a;b", 'the "fine" one', "rayé", "Größe", "año", "5 µm"])
NAMINGS = [
    lambda file: file,
    lambda file: file.split("/")[1],
    lambda file: file.split("/")[1].removesuffix(".png"),
    lambda file: file.replace("/", "\\").upper(),
    lambda file: "C:\\Users\\me\\" + file.replace("/", "\\"),
    lambda file: "./" + file.replace(".png", ".tif"),
]


@settings(max_examples=250)
@given(
    values=st.lists(st.tuples(VALUES, VALUES), min_size=4, max_size=4),
    header=st.sampled_from(
        [("file", "label", "specimen"), ("Image Name", "Class", "Sample ID"), ("Nr", "Phase", "Probe")]
    ),
    order=st.permutations(range(4)),
    naming=st.sampled_from(NAMINGS),
    title=st.sampled_from([[], [["Steel, lot 7"]], [["Labels"], ["Made by", "AB"], []]]),
    gap=st.sampled_from([[], [[]], [["", "", "", ""]]]),
    pad=st.sampled_from(["", " ", "\xa0"]),
    form=st.sampled_from([",", ";", "\t", "xlsx"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_every_way_of_saving_gives_the_same_facts(
    values, header, order, naming, title, gap, pad, form, encoding, newline
):
    table = [[*header, "Notes"], *([naming(file), *pair, "ok, 1,5"] for file, pair in zip(FILES, values, strict=True))]
    table = [[f"{pad}{row[i]}{pad}" for i in order] for row in table]
    rows = [*title, *table[:2], *gap, *table[2:], *gap]
    if form == "xlsx":
        data = workbook(Labels=rows)
    else:
        text = io.StringIO()
        csv.writer(text, delimiter=form, lineterminator=newline).writerows(rows)
        data = text.getvalue().encode(encoding)
    sheet = read(data)
    assert [(*sheet.facts[file].labels, sheet.facts[file].specimen) for file in FILES] == values
    assert not sheet.rows_without_image


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([b"003.png", b"a 1", b"file", b"label", *(bytes([b]) for b in b',;\t"\n\r\0\xe9\x81/')]))
)
def test_any_text_gives_facts_or_a_message(pieces):
    try:
        assert set(read(b"".join(pieces)).facts) <= set(FILES)
    except InputError as error:
        assert "l.csv" in str(error)


@pytest.mark.parametrize("label", ["liège", "piqûre", "año", "blå", "corrosão", "naïve", "10°", "Ö"])
def test_a_short_windows_sheet_is_read_right_and_says_how(label):
    sheet = read(f"file;label\r\n003.png;{label}\r\n".encode("cp1252"))
    assert labels(sheet) == {"set/003.png": label}
    assert "Windows-1252" in sheet.notes[0]


@pytest.mark.parametrize(("label", "encoding"), [("трещина", "cp1251"), ("łuska", "cp1250"), ("ひび割れ", "cp932")])
def test_other_code_pages_are_never_misread_in_silence(label, encoding):
    data = f"file;label\r\n003.png;{label}\r\n".encode(encoding)
    try:
        said = read(data).notes[0]
    except InputError as error:
        said = str(error)
    assert "--sheet-encoding" in said
    assert labels(read(data, sheet_encoding=encoding)) == {"set/003.png": label}


def test_a_sheet_without_a_header_loses_no_row():
    sheet = read("lost.png,x\n003.png,y\n")
    assert (labels(sheet), sheet.rows_without_image) == ({"set/003.png": "y"}, ("lost.png",))


def test_numbers_and_merged_cells_in_a_workbook():
    data = workbook("B2:B3", Labels=[["file", "label"], [3, 12], ["a 1", None], ["é2", 0.5]])
    assert labels(read(data)) == {"set/003.png": "12", "set/a 1.png": "12", "set/é2.png": "0.5"}


@pytest.mark.parametrize(
    ("data", "message", "option"),
    [
        ("file,phase,grade\n1.png,x,y\n", "'phase' or 'grade'.*--label-column", {"label_column": "Phase"}),
        ("file,class,label\n1.png,y,x\n", "'class' or 'label'.*--label-column", {"label_column": "label"}),
        ("before,after,label\n1.png,2.png,x\n", "'before' or 'after'.*--file-column", {"file_column": "before"}),
        ("file,label,sample,specimen\n1.png,x,s,t\n", "--specimen-column", {"specimen_column": "none"}),
        (workbook(Old=[["1.png", "y"]], New=[["1.png", "x"]]), "'Old' and 'New'.*--worksheet", {"worksheet": "new"}),
    ],
    ids=range(5),
)
def test_a_doubt_names_the_candidates_and_the_option(data, message, option):
    with pytest.raises(InputError, match=message):
        read(data, ["1.png", "2.png"])
    assert labels(read(data, ["1.png", "2.png"], **option)) == {"1.png": "x"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("file,label\n003,pitted, deep\n", "Row 2 .* more cells than the header"),
        ('file,label\n003.png,"x\na 1.png,y\n', "Row 2 .* quotation mark"),
        ("file,label\n", "names none of the images"),
        (workbook(A=[["003.png", "x"]])[:-40], "cannot be read as a spreadsheet"),
    ],
    ids=range(4),
)
def test_a_broken_sheet_names_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_running_numbers_and_numeric_labels_are_not_taken_for_files():
    sheet = read(",file,label\n1,2.png,1\n2,1.png,2\n", ["1.png", "2.png"])
    assert labels(sheet) == {"2.png": "1", "1.png": "2"}


def test_a_name_in_two_folders_needs_its_folder():
    files = ["a/1.png", "b/1.png", "b/2.png"]
    sheet = read("file,label\n1.png,x\n2.png,y\n", files)
    assert labels(sheet) == {"b/2.png": "y"}
    assert sheet.ambiguous_names == ("1.png (such as a/1.png and b/1.png)",)
    expected = {"a/1.png": "x", "b/1.png": "y"}
    assert labels(read("file,label\na/1.png,x\nb\\1,y\n", files)) == expected
    assert labels(read("folder,file,label\na,1.png,x\nb,1.png,y\n", files)) == expected


def test_a_row_for_another_file_of_the_same_name_is_not_borrowed():
    sheet = read("file,label\ntrain/1.png,x\ntrain/1.jpg,y\ntest/2.png,z\n", ["train/1.png", "train/2.png"])
    assert labels(sheet) == {"train/1.png": "x"}
    assert set(sheet.rows_without_image) == {"train/1.jpg", "test/2.png"}


def test_two_rows_that_disagree_give_both_labels():
    assert labels(read("file,label\n003.png,x\n003,y\na 1,z\na 1,z\n")) == {"set/003.png": "x+y", "set/a 1.png": "z"}


@pytest.mark.parametrize(
    "header",
    [
        "Dateiname;Klassenname;Probennummer",
        "Bild;Gefüge;Proben-Nr.",
        "Nom du fichier;Catégorie;N° d'échantillon",
        "Fichier;Classe;Echantillon",
        "Nombre de archivo;Clase;ID de muestra",
        "Plik;Klasa;Nr próbki",
        "Файл;Класс;Номер образца",
        "Dosya;Sınıf;Numune No",
        "ファイル名;ラベル;試料番号",
    ],
)
def test_headings_in_other_languages(header):
    known = read(f"{header};Bemerkung\n003.png;x;s1;ok\n").facts["set/003.png"]
    assert (known.labels, known.specimen) == (("x",), "s1")


@pytest.mark.parametrize(
    ("names", "encoding"), [(["çatlak", "aşınma"], "cp1254"), (["rayé", "Größe"], "mac_roman")], ids=["some", "none"]
)
def test_file_names_that_show_another_code_page_stop_the_import(names, encoding):
    files = [f"{name}.png" for name in names]
    data = "".join(f"{file};x\n" for file in files).encode(encoding)
    with pytest.raises(InputError, match=f"--sheet-encoding.*{encoding}"):
        read(data, files)
    assert labels(read(data, files, sheet_encoding=encoding)) == dict.fromkeys(files, "x")


def test_the_note_on_the_code_page_shows_every_letter_in_doubt():
    assert "'çatlak', 'aþýnma'" in read("003;çatlak\na 1;aşınma\n".encode("cp1254")).notes[0]


@pytest.mark.parametrize("failed", ["#N/A", "#NV", "#REF!", "#NAME?", "#DIV/0!", "#¡VALOR!"])
def test_a_failed_formula_is_no_class(failed):
    assert labels(read(f"file;label\n003;{failed}\na 1;#12\n")) == {"set/003.png": "", "set/a 1.png": "#12"}


def test_a_list_with_spaces_between_name_and_class():
    assert labels(read("2\n003.png 0\nb.v2.png 1\n")) == {"set/003.png": "0", "set/b.v2.png": "1"}


def test_numbered_classes_are_never_the_file_column():
    files = ["1.png", "2.png"]
    assert labels(read(workbook(A=[["Nummer", "Klasse"], [1, 2], [2, 1]]), files)) == {"1.png": "2", "2.png": "1"}
    with pytest.raises(InputError, match="--file-column"):
        read("name,label\nlost,1\ngone,2\n", files)


def test_a_row_in_another_folder_column_is_not_borrowed():
    assert labels(read("folder,file,label\na,1.png,x\nb,1.png,y\n", ["a/1.png"])) == {"a/1.png": "x"}
    split = read("split,file,label\ntrain,1.png,x\nval,2.png,y\n", ["train/1.png", "train/2.png"])
    assert labels(split) == {"train/1.png": "x", "train/2.png": "y"}
