import io
import os
import unicodedata
import zipfile

import pytest
from image_files import encoded, texture, write_tree

from texsom.core.errors import InputError
from texsom.core.images.find import find_files, save_uploads

PNG = encoded(texture(0))
needs_links = pytest.mark.skipif(os.name == "nt", reason="Windows needs a privilege for links")


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def listed(path):
    with find_files(path) as found:
        return [image.file for image in found.images], [entry.file for entry in found.ignored]


@pytest.mark.parametrize("packed", [False, True])
def test_system_files_are_ignored_and_odd_names_are_kept(tmp_path, packed):
    images = ["a/1.png", "a/no extension", "b/1.png", "b/CAPITALS.PNG", "rayé fin/é 2.jpg"]
    others = [".DS_Store", ".git/x.png", "__MACOSX/a/1.png", "a/._1.png", "a/Thumbs.db", "notes.txt"]
    files = {unicodedata.normalize("NFD", name): PNG for name in images + others} | {"notes.txt": b"P1, P2 and BM"}
    path = write_tree(tmp_path, {"set.ZIP": zipped(files)}) / "set.ZIP" if packed else write_tree(tmp_path, files)
    assert listed(path) == (images, others)
    with find_files(path) as found:
        assert {image.read() for image in found.images} == {PNG}


@needs_links
def test_links_are_followed_once(tmp_path):
    root = write_tree(tmp_path / "set", ["pitted/1.png"])
    write_tree(tmp_path / "elsewhere", ["2.png"])
    links = {"alias": "pitted", "pitted/loop": "..", "pitted/up": "../..", "rolled": "../elsewhere", "self": "self"}
    for link, target in (links | {"broken.png": "lost.png"}).items():
        (root / link).symlink_to(target)
    os.mkfifo(root / "pipe.png")
    images, ignored = listed(root)
    assert images == ["pitted/1.png", "rolled/2.png"]
    assert ignored == ["alias/", "broken.png", "pipe.png", "pitted/loop/", "pitted/up/", "self"]


def test_zip_names_as_windows_and_macos_write_them(tmp_path):
    unflagged = zipped({"rayXX/1.png": PNG, "b\\2.png": PNG}).replace(b"rayXX", "rayé".encode())
    assert listed(write_tree(tmp_path, {"a.zip": unflagged}) / "a.zip")[0] == ["b/2.png", "rayé/1.png"]


def test_a_damaged_member_is_refused_alone(tmp_path):
    data = zipped({"1.png": PNG + b"first", "2.png": PNG}).replace(b"first", b"wrong")
    with find_files(write_tree(tmp_path, {"a.zip": data}) / "a.zip") as found:
        with pytest.raises(InputError, match="cannot be unpacked"):
            found.images[0].read()
        assert found.images[1].read() == PNG


@pytest.mark.parametrize(("name", "message"), [("lost", "no folder or file"), ("cut.zip", "damaged or not a ZIP")])
def test_a_bad_path_is_named(tmp_path, name, message):
    write_tree(tmp_path, {"cut.zip": zipped({"1.png": PNG})[:-30]})
    with pytest.raises(InputError, match=message):
        listed(tmp_path / name)


def test_no_uploaded_name_leaves_the_folder(tmp_path):
    names = ["../1.png", "a/../../2.png", str(tmp_path / "3.png"), "..\\4.png", "C:\\5.png", ".. /6.png"]
    scratch = tmp_path / "deep" / "scratch"
    save_uploads([*((name, PNG) for name in names), ("../x.zip", zipped(dict.fromkeys(names, PNG)))], scratch)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) == 2 * len(names)
    assert all(path.is_relative_to(scratch) for path in written)


@pytest.mark.parametrize(
    ("uploads", "expected"),
    [
        ([("set/a/1.png", PNG), ("set/b/1.png", PNG)], ["a/1.png", "b/1.png"]),
        ([("set.zip", zipped({"set/a/1.png": PNG, "set/b/1.png": PNG}))], ["a/1.png", "b/1.png"]),
        ([("a.zip", zipped({"1.png": PNG})), ("b.zip", zipped({"b/1.png": PNG}))], ["a/1.png", "b/1.png"]),
        ([("a.zip", zipped({"a/1.png": PNG, "b/1.png": PNG}))], ["a/1.png", "b/1.png"]),
        ([("1.png", PNG), ("1.png", PNG)], ["1 (2).png", "1.png"]),
    ],
)
def test_uploads_keep_their_layout(tmp_path, uploads, expected):
    assert listed(save_uploads(uploads, tmp_path))[0] == expected
