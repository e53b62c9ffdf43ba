import zipfile

import pytest
from image_files import write_tree

from texsom.core.errors import InputError
from texsom.core.images.find import find_files
from texsom.core.images.labelling import label_files
from texsom.core.images.options import ImportOptions


def labelled(folder, paths, sheets=None, **options):
    write_tree(folder, dict.fromkeys(paths.split(), b"") | (sheets or {}))
    with find_files(folder) as found:
        return label_files(found, paths.split(), ImportOptions(**options))


def labels(labelling):
    return " ".join("+".join(known.labels) or "-" for known in labelling.facts.values())


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("03/1.png 7/1.png 12/2.png", "03 7 12"),
        ("set/v2/a/1.png set/v2/b/1.png overview.png", "a b -"),
        ("train/a/1.png train/b/1.png test/a/1.png Validation/b/1.png test/9.png", "a b a b -"),
        ("a/train/1.png a/test/1.png b/train/1.png", "a a b"),
        ("a/images/1.png b/Imgs/1.png", "a b"),
        ("train/images/a/1.png train/images/b/1.png", "a b"),
        ("valid/1.png invalid/1.png", "valid invalid"),
        ("good_train/1.png bad_train/1.png good_test/1.png bad_test/1.png", "good bad good bad"),
        ("train/valid/1.png train/invalid/1.png test/valid/1.png", "valid invalid valid"),
        ("train/tensile_test/1.png train/bend_test/1.png test/bend_test/1.png", "tensile_test bend_test bend_test"),
        ("gear_train/1.png pinion/1.png salt_spray_test/1.png", "gear_train pinion salt_spray_test"),
        ("gear_train/1.png salt_spray_test/1.png", "gear_train salt_spray_test"),
        ("car/1.png train/1.png bus/1.png", "car train bus"),
        ("car/day1/1.png train/day1/1.png", "car train"),
        ("train/train/1.png train/car/1.png test/train/1.png", "train car train"),
        ("seg_train/seg_train/a/1.png seg_train/seg_train/b/1.png seg_test/seg_test/a/1.png", "a b a"),
        ("train/a/1.png train/b/1.png test1/1.png", "a b -"),
        ("train/a_1.png train/a_2.png train/b_1.png test/b_2.png", "a a b b"),
        ("photos/1.png drawings/1.png paintings/1.png", "photos drawings paintings"),
        ("a/photos/1.png b/photos/1.png", "a b"),
        ("photos/a/1.png photos/b/1.png", "a b"),
        ("a/1.png b/1.png unlabelled/1.png", "a b -"),
        ("a/sample_a/1.png a/sample_b/1.png b/sample_a/1.png", "a a b"),
        ("a/x17/1.png a/x18/1.png b/y3/1.png", "a a b"),
        ("batch1/a/1.png batch1/b/1.png batch2/a/1.png", "a b a"),
        ("train/Pit/1.png train/Pit/2.png test/pit/1.png test/b/1.png", "Pit Pit Pit b"),
        ("only/1.png only/2.png", "only only"),
        ("x/pitted_surface_12.jpg x/pitted_surface_1.jpg x/rolled-in_3.jpg x/rolled-in_4.jpg",
         "pitted_surface pitted_surface rolled-in rolled-in"),
        ("IMG_001.jpg IMG_002.jpg DSC003.jpg DSC004.jpg", "- - - -"),
        ("1.png 2.png steel_1.png steel_2.png", "- - - -"),
    ],
)  # fmt: skip
def test_layouts(tmp_path, paths, expected):
    assert labels(labelled(tmp_path, paths)) == expected


def test_two_levels_in_doubt_name_patterns_that_settle_them(tmp_path):
    paths = "steel/rough/1.png steel/smooth/1.png brass/rough/1.png"
    with pytest.raises(InputError, match=r"brass, steel .* rough.*--label-pattern") as error:
        labelled(tmp_path, paths)
    outer, inner = str(error.value).split("'")[1::2]
    assert labels(labelled(tmp_path, paths, label_pattern=outer)) == "steel steel brass"
    assert labels(labelled(tmp_path, paths, label_pattern=inner)) == "rough smooth rough"


def test_a_specimen_pattern_reports_what_it_misses(tmp_path):
    result = labelled(tmp_path, "a/s1_1.png a/S1_2.png b/x.png", specimen_pattern=r"(?i)(s\d)_")
    assert [known.specimen for known in result.facts.values()] == ["s1", "s1", None]
    assert "Files with no specimen (1): b/x.png." in result.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label_pattern": "abc"}, "--label-pattern needs a group"),
        ({"specimen_pattern": "(a"}, "--specimen-pattern is not a regular expression"),
        ({"label_pattern": "(zzz)"}, "found in none of the paths"),
        ({"labels": "lost.csv"}, "lost.csv cannot be read"),
        ({"label_column": "phase"}, "there is no label sheet"),
        ({"labels_from": "names"}, "a/1.png are not a label and a number. Give --label-pattern"),
        ({"tile": 2}, "--tile must be at least 16"),
    ],
)
def test_wrong_options_are_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        labelled(tmp_path, "a/1.png", **options)


def test_a_lone_sheet_is_used_and_an_unrelated_one_is_not(tmp_path):
    sheets = {"l.csv": "file,label\n1.png,x\n2.png,X \n9.png,y\n", "hardness.csv": "load,value\n10,220\n"}
    result = labelled(tmp_path, "images/1.png images/2.png images/3.png", sheets)
    assert labels(result) == "x x -"
    assert result.origin == "Labels come from the column 'label' of l.csv."
    assert {"Rows with no image (1): 9.png.", "Images with no row (1): images/3.png."} <= set(result.notes)


def test_two_sheets_need_a_choice(tmp_path):
    sheets = {"old.csv": "file,label\n1.png,x\n", "new.csv": "file,label\n1.png,y\n"}
    with pytest.raises(InputError, match=r"new\.csv, old\.csv.*--labels"):
        labelled(tmp_path, "1.png", sheets)
    assert labels(labelled(tmp_path, "1.png", sheets, labels=tmp_path / "new.csv")) == "y"
    assert labels(labelled(tmp_path, "1.png", sheets, labels_from="none")) == "-"


def test_a_sheet_of_measurements_leaves_the_labels_to_the_folders(tmp_path):
    result = labelled(tmp_path, "a/1.png b/2.png", {"m.csv": "file,hardness,specimen\n1.png,200,s\n2.png,300,t\n"})
    assert labels(result) == "a b"
    assert (result.facts["b/2.png"].specimen, result.facts["b/2.png"].extras) == ("t", (("hardness", "300"),))


NAMED = "pit_1.png pit_2.png scale_1.png scale_2.png"


@pytest.mark.parametrize(
    "rows",
    [
        "file,hardness pit_1.png,200 pit_2.png,210 scale_1.png,200 scale_2.png,230",
        "file,checked pit_1.png,blurred",
        "file,load,depth pit_1.png,1,2 pit_2.png,3,4 scale_1.png,5,6 scale_2.png,7,8",
    ],
)
def test_a_stray_sheet_does_not_replace_the_classes_in_the_names(tmp_path, rows):
    sheet = {"m.csv": rows.replace(" ", "\n")}
    with pytest.raises(InputError, match="--labels-from names"):
        labelled(tmp_path, NAMED, sheet)
    assert labels(labelled(tmp_path, NAMED, sheet, labels_from="names")) == "pit pit scale scale"


@pytest.mark.parametrize(("heading", "expected"), [("label", "x y x y"), ("finish", "x x y y")])
def test_a_sheet_that_is_headed_as_labels_or_follows_the_names_is_used(tmp_path, heading, expected):
    rows = "".join(f"{file},{label}\n" for file, label in zip(NAMED.split(), expected.split(), strict=True))
    assert labels(labelled(tmp_path, NAMED, {"l.csv": f"file,{heading}\n{rows}"})) == expected


def test_a_sheet_that_contradicts_the_folders_is_reported(tmp_path):
    sheet = {"l.csv": "file,label\n1.png,a\n2.png,a\n"}
    result = labelled(tmp_path, "a/1.png b/2.png", sheet)
    assert labels(result) == "a a"
    assert "disagree on b/2.png" in result.notes[0]
    assert labels(labelled(tmp_path, "a/1.png b/2.png", sheet, labels_from="folders")) == "a b"


@pytest.mark.parametrize("turn", ["", "-r030"])
def test_names_with_lettered_specimens_offer_patterns_that_settle_them(tmp_path, turn):
    paths = " ".join(f"{name}-p00{i}{turn}.png" for name in ("rice1-a", "rice1-b", "rug1-a") for i in (1, 2))
    result = labelled(tmp_path, paths)
    assert labels(result) == "rice1-a rice1-a rice1-b rice1-b rug1-a rug1-a"
    label, specimen = result.notes[0].split("'")[1::2]
    settled = labelled(tmp_path, paths, label_pattern=label, specimen_pattern=specimen)
    assert labels(settled) == "rice1 rice1 rice1 rice1 rug1 rug1"
    assert " ".join(known.specimen for known in settled.facts.values()) == labels(result)


def test_a_column_that_may_name_specimens_is_pointed_out(tmp_path):
    sheet = {"l.csv": "file,label,coupon\n1.png,x,c1\n"}
    assert "--specimen-column: coupon" in labelled(tmp_path, "1.png", sheet).notes[0]
    assert not labelled(tmp_path, "1.png", sheet, specimen_column="none").notes


def test_a_zip_with_names_in_a_code_page_says_so(tmp_path):
    path = tmp_path / "set.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("XXXX/1.png", b"")
    path.write_bytes(path.read_bytes().replace(b"XXXX", "поры".encode("cp866")))
    with find_files(path) as found:
        assert "not Unicode" in label_files(found, [found.images[0].file], ImportOptions()).notes[0]
