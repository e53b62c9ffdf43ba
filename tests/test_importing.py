import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from image_files import encoded, texture, tiff, write_tree
from PIL import Image

from texsom.core.errors import ForbiddenError, InputError
from texsom.core.images.cutting import new_pictures, stored_pictures
from texsom.core.images.recipe import Recipe
from texsom.core.importing import ImportOptions, import_images, preview_import, preview_picture
from texsom.core.workspace import open_workspace
from texsom.store import datasets, labels
from texsom.store.records import Label


class Bench:
    """A workspace, a folder to import, and the dataset as it is stored."""

    def __init__(self, root):
        self.ws, self.folder = open_workspace(root / "workspace"), root / "source"

    def add(self, files=(), **options):
        return import_images(self.ws, write_tree(self.folder, files), "d", ImportOptions(**options))

    @property
    def dataset(self):
        return datasets.find_dataset(self.ws.db, "d")

    @property
    def recipe(self):
        return Recipe.model_validate_json(self.dataset.recipe)

    @property
    def images(self):
        return {image.file: image for image in datasets.images(self.ws.db, self.dataset.id).values()}

    @property
    def labels(self):
        stored = labels.labels(self.ws.db, self.dataset.id, self.dataset.version)
        return {file: stored.get(image.hash) for file, image in self.images.items()}

    def edit(self, file, label):
        labels.save_edit(self.ws.db, self.dataset.id, "me", labels.Edit("edit", {self.images[file].hash: label}))

    def pictures(self, *files):
        images = [self.images[file] for file in files]
        return list(stored_pictures(self.ws.files.read_original(images[0].original, ""), images, self.recipe))

    def kept(self, folder):
        return len(list((self.ws.files.root / folder).glob("*/*")))


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_every_file_is_accounted_for_and_the_source_is_untouched(bench):
    files = {"a/1.png": 1, "a/2.bmp": encoded(texture(1), "BMP"), "b/1.JPG": 2, "b/cut.png": encoded(texture(3))[:99]}
    files |= {"b/photo.heic": b"....ftypheic", ".DS_Store": b"x", "notes.txt": "x"}
    before, steps = snapshot(write_tree(bench.folder, files)), []
    report = import_images(bench.ws, bench.folder, " d ", ImportOptions(), lambda *step: steps.append(step))
    summary = json.loads(json.dumps(report.summary()))
    assert report.found == sorted(files)
    assert [summary[key] for key in ("found", "imported", "duplicates", "ignored")] == [7, 2, 1, 2]
    assert [entry["file"] for entry in summary["rejected"]] == ["b/cut.png", "b/photo.heic"]
    assert (summary["classes"], steps[-1]) == ({"a": 1, "b": 1}, (5, 5))
    assert [s.file for s in datasets.sources(bench.ws.db, bench.dataset.id)] == ["a/1.png", "a/2.bmp", "b/1.JPG"]
    assert (bench.kept("originals"), bench.kept("thumbnails")) == (2, 2)
    assert snapshot(bench.folder) == before
    shutil.rmtree(bench.folder)
    assert np.array_equal(bench.pictures("b/1.JPG")[0].grey, texture(2))


def test_a_zip_gives_the_same_dataset_as_its_folder(bench, tmp_path):
    bench.add(["a/1.png", "b/1.png"])
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path, "source")
    report = import_images(bench.ws, Path(archive), "d")
    assert (len(report.duplicates), report.conflicts, report.classes) == (2, [], {"a": 1, "b": 1})


@pytest.mark.parametrize(
    ("files", "message"), [({"a.txt": "x"}, "only a.txt"), ({"a.png": b""}, r"a.png \(it is empty")]
)
def test_nothing_importable_makes_no_dataset(bench, files, message):
    with pytest.raises(InputError, match=message):
        bench.add(files)
    assert datasets.all_datasets(bench.ws.db) == []


def test_a_workspace_inside_the_folder_is_not_imported(bench):
    bench.add(["a/1.png", "b/1.png"])
    assert import_images(bench.ws, bench.folder.parent, "all").classes == {"a": 1, "b": 1}


@pytest.mark.parametrize("act", [preview_import, preview_picture, lambda ws, path: import_images(ws, path, "d")])
def test_a_reviewer_cannot_import_or_look_at_folders(bench, act):
    with pytest.raises(ForbiddenError):
        act(open_workspace(bench.ws.files.root, owner=False), write_tree(bench.folder, ["1.png"]))


def test_pages_and_tiles_are_one_specimen_and_come_back_as_they_were_cut(bench):
    stack = np.stack([texture(seed, 45, 70) for seed in range(2)])
    data = tiff(stack)
    report = bench.add({"a/s.tif": data, "b/small.png": texture(5, 30, 70)}, tile=32, crop=(2, 10, 4, 0))
    assert (report.imported, report.images) == (["a/s.tif"], 4)
    assert report.rejected[0].reason == "it gives 66x18 pixels, less than one tile of 32x32"
    assert {image.specimen for image in bench.images.values()} == {"a/s.tif"}
    expected = {f"a/s.tif#p{p + 1}r1c{c + 1}": stack[p, 2:34, 4 + 32 * c : 36 + 32 * c] for p in (0, 1) for c in (0, 1)}
    order = [list(expected)[i] for i in (3, 0, 2, 1)]
    assert np.array_equal([p.pixels for p in bench.pictures(*order)], [expected[file] for file in order])
    np.testing.assert_equal({name: p.pixels for name, p in new_pictures("a/s.tif", data, bench.recipe)}, expected)
    with pytest.raises(InputError, match="tiles of 32, but this import has no crop and no tiles"):
        bench.add()


def test_12_bit_data_shares_one_scale_which_a_later_image_cannot_exceed(bench):
    deep = texture(0).astype(np.uint16) * 16 + 1
    bar = np.full((6, 56), 65535, np.uint16)
    crop = (0, 6, 0, 0)
    bench.add({"bright.png": np.vstack([deep, bar]), "dark.png": np.vstack([deep // 32, bar])}, crop=crop)
    assert bench.recipe.scale("uint16") == (0, 4095)
    assert np.allclose(bench.pictures("bright.png")[0].grey, texture(0), atol=1)
    assert np.allclose(bench.pictures("dark.png")[0].grey, texture(0) / 32, atol=0.2)
    (refused,) = bench.add({"later.png": np.vstack([deep * 4, bar])}, crop=crop).rejected
    assert refused.file == "later.png"
    assert "beyond the grey scale of 0 to 4095; --full-scale 16383 widens" in refused.reason
    assert bench.add(crop=crop, full_scale=16383).imported == ["later.png"]
    with pytest.raises(InputError, match="can only raise"):
        bench.add(crop=crop, full_scale=4095)


def test_importing_again_adds_what_is_new_and_keeps_edits_and_colours(bench):
    bench.add({"m/1.png": 1, "m/2.png": 2, "z/3.png": 3, "z/4.png": 4})
    edits = {"m/1.png": Label("z", "confirmed"), "m/2.png": Label("m", "excluded"), "z/3.png": Label(None)}
    for file, label in edits.items():
        bench.edit(file, label)
    version = bench.dataset.version
    assert (bench.add().imported, bench.dataset.version) == ([], version)
    shutil.rmtree(bench.folder / "z")
    assert bench.add({"a/5.png": 5, "Z/6.png": 6, "Z/3.png": 3}).imported == ["Z/6.png", "a/5.png"]
    assert bench.labels == edits | {"z/4.png": Label("z"), "a/5.png": Label("a"), "Z/6.png": Label("z")}
    assert [(c.name, c.colour) for c in labels.classes(bench.ws.db, bench.dataset.id)] == [("a", 2), ("m", 0), ("z", 1)]


def test_importing_again_fills_in_what_was_missing(bench):
    bench.add(["1.png", "2.png"], tile=40)
    bench.add({"l.csv": "file,label,specimen,magnification\n1.png,x,s,200X\n2.png,y,s,\n"}, tile=40)
    assert bench.labels == {"1.png#r1c1": Label("x"), "2.png#r1c1": Label("y")}
    assert bench.images["1.png#r1c1"][-3::2] == ("s", '{"magnification": "200X"}')
    assert [(s.file, s.label) for s in datasets.sources(bench.ws.db, bench.dataset.id)] == [
        ("1.png", "x"),
        ("2.png", "y"),
    ]
    report = bench.add({"l.csv": "file,label\n1.png,y\n2.png,y\n"}, tile=40)
    assert bench.labels["1.png#r1c1"] == Label("x")
    assert any("keep their stored label" in note and "1.png" in note for note in report.notes)


def test_a_file_edited_in_place_stays_with_its_earlier_version(bench):
    bench.add({"a/1.png": 1, "a/2.png": 2, "b/1.png": 3})
    report = bench.add({"a/1.png": texture(1)[5:, 5:]})
    groups = [(image.file, image.copy_group) for image in datasets.images(bench.ws.db, bench.dataset.id).values()]
    assert (len(groups), len(set(groups)), len({group for _, group in groups})) == (4, 3, 3)
    assert any("with other pixels (1): a/1.png" in note for note in report.notes)


@pytest.mark.parametrize("row", ["y,s1", "x,s2"])
def test_a_name_used_again_for_another_label_or_specimen_is_no_copy(bench, row):
    bench.add({"1.png": 1, "l.csv": "file,label,specimen\n1.png,x,s1\n"})
    bench.add({"1.png": 2, "l.csv": f"file,label,specimen\n1.png,{row}\n"})
    assert len({image.copy_group for image in datasets.images(bench.ws.db, bench.dataset.id).values()}) == 2


def test_importing_again_restores_a_lost_original(bench):
    bench.add(["1.png"])
    shutil.rmtree(bench.ws.files.root / "originals")
    bench.add()
    assert np.array_equal(bench.pictures("1.png")[0].pixels, texture(0))


@pytest.mark.parametrize("later", [False, True])
def test_identical_images_with_different_labels_are_left_out_until_settled(bench, later):
    write_tree(bench.folder, {"a/1.png": 1, "b/2.png": 2})
    if later:
        bench.add()
    report = bench.add({"b/twin.png": 1})
    assert [(c.files, c.labels) for c in report.conflicts] == [(("a/1.png", "b/twin.png"), ("a", "b"))]
    assert (bench.labels["a/1.png"], report.classes) == (Label(None, "conflict"), {"b": 1})
    bench.edit("a/1.png", Label("a"))
    assert (bench.add().conflicts, bench.labels["a/1.png"]) == ([], Label("a"))


def test_a_corrected_sheet_settles_its_conflict(bench):
    assert bench.add({"1.png": 1, "2.png": 1, "l.csv": "file,label\n1.png,x\n2.png,y\n"}).conflicts
    assert bench.add({"l.csv": "file,label\n1.png,y\n2.png,y\n"}).classes == {"y": 1}


def test_the_tiles_of_a_copy_imported_later_join_the_group(bench):
    picture, options = texture(1, 96, 128), {"tile": 40, "crop": (0, 10, 0, 0)}
    bench.add({"first.png": picture, "other.png": texture(2, 96, 128)}, **options)
    bench.add({"turned.jpg": encoded(np.rot90(picture), "JPEG")}, **options)
    group = {
        name: {i.copy_group for i in bench.images.values() if name in i.file} for name in ("first", "other", "turned")
    }
    assert group["first"] == group["turned"] != group["other"]
    assert len(group["first"]) == 1


MASK = np.where(texture(9) > 190, 255, 0).astype(np.uint8)


@pytest.mark.parametrize("mask", ["a/images/1.png", "a/images/1_mask.png", "a/masks/1.png", "ground_truth/a/1.png"])
def test_masks_are_left_out_unless_asked_for(bench, mask):
    files = {"a/images/1.jpg": 1, "b/images/2.jpg": 2, "b/images/2.png": 3, "b/images/binary.png": MASK.T, mask: MASK}
    report = bench.add(files)
    assert [(entry.file, entry.reason) for entry in report.ignored] == [(mask, "a mask of a/images/1.jpg")]
    assert report.classes == preview_import(bench.ws, bench.folder).classes == {"a": 1, "b": 3}
    assert bench.add(keep_masks=True).imported == [mask]


def test_include_keeps_the_labels_of_the_whole_layout(bench):
    report = bench.add(["a/x_1.png", "a/x_2.png", "a/y_1.png", "a/y_2.png", "b/1.png"], include="a/**/*.png")
    assert (report.classes, [entry.file for entry in report.ignored]) == ({"a": 4}, ["b/1.png"])
    with pytest.raises(InputError, match=r"--include \*\.tif matches none"):
        bench.add(include="*.tif")


def test_a_preview_offers_the_columns_and_stores_nothing(bench):
    write_tree(bench.folder, {"1.png": 1, "2.png": 2, "l.csv": "file,phase,grade,specimen\n1.png,x,A,s\n"})
    doubt = preview_import(bench.ws, bench.folder)
    assert "--label-column" in doubt.problem
    assert doubt.columns == ("file", "phase", "grade", "specimen")
    preview = preview_import(bench.ws, bench.folder, ImportOptions(label_column="grade"))
    assert (preview.problem, preview.classes, preview.unlabelled, preview.specimens) == (None, {"A": 1}, 1, 1)
    assert [(row.file, row.label, row.specimen) for row in preview.rows] == [("1.png", "A", "s"), ("2.png", None, None)]
    assert (datasets.all_datasets(bench.ws.db), bench.kept("originals")) == ([], 0)


def test_a_preview_offers_the_columns_of_a_sheet_that_rivals_the_names(bench):
    sheet = "file,hardness\npit_1.png,1\npit_2.png,2\nscale_1.png,1\nscale_2.png,2\n"
    write_tree(bench.folder, {"pit_1.png": 1, "pit_2.png": 2, "scale_1.png": 3, "scale_2.png": 4, "m.csv": sheet})
    preview = preview_import(bench.ws, bench.folder)
    assert "--labels-from names" in preview.problem and list(preview.columns) == ["file", "hardness"]
    assert preview_import(bench.ws, bench.folder, ImportOptions(label_column="hardness")).classes == {"1": 2, "2": 2}


def test_the_preview_picture_tints_what_the_crop_drops(bench):
    write_tree(bench.folder, {"0.png": b"", "1.png": np.full((200, 300), 100, np.uint8)})
    file, data = preview_picture(bench.ws, bench.folder, ImportOptions(crop=(0, 60, 0, 0)), side=150)
    redness = np.asarray(Image.open(io.BytesIO(data)), int) @ [1, 0, -1]
    assert (file, redness.shape) == ("1.png", (100, 150))
    assert redness[80, 75] > 80 > 5 > abs(redness[50, 75])


def test_uhcs_takes_its_sheet(bench, real_data):
    report = import_images(bench.ws, real_data / "uhcs", "d")
    assert (report.images, report.classes["spheroidite"], len(report.classes)) == (598, 372, 6)
    assert len({image.specimen for image in bench.images.values()}) == 37
    assert json.loads(bench.images["images/micrograph2.png"].extras)["magnification"] == "1964X"


def test_adding_to_a_dataset_is_said_in_case_the_name_was_a_slip(bench):
    said = "The dataset 'd' already existed, with 2 images."
    assert not any("existed" in note for note in bench.add({"a/1.png": 1, "b/2.png": 2}).notes)
    assert said in bench.add({"a/3.png": 3}).notes
