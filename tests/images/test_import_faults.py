"""Imports in a process of their own, with capped memory and time, or killed."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest
from image_files import encoded, texture, tiff, write_tree

from texsom.core.importing import import_images
from texsom.core.workspace import open_workspace
from texsom.store import datasets, upkeep

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")]

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from texsom.core.errors import InputError
from texsom.core.importing import ImportOptions, import_images
from texsom.core.workspace import open_workspace
try:
    options = ImportOptions(**json.loads(sys.argv[3]))
    print(json.dumps(import_images(open_workspace(sys.argv[1]), sys.argv[2], "d", options).summary()))
except InputError as error:
    print(json.dumps(str(error)))
"""

KILLED = """
import os, signal, sys
from texsom.core.importing import import_images
from texsom.core.workspace import open_workspace
from texsom.store import datasets

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[3] == "storing":
    datasets.write_version = die
progress = (lambda done, total: done > total / 2 and die()) if sys.argv[3] == "reading" else None
import_images(open_workspace(sys.argv[1]), sys.argv[2], "d", progress=progress)
"""


def capped(tmp_path, path, **options):
    command = [sys.executable, "-c", CAPPED, tmp_path / "workspace", path, json.dumps(options)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=300).stdout)


def test_a_100_megapixel_micrograph_imports(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 4096, (10_000, 10_000), np.uint16)
    summary = capped(tmp_path, write_tree(tmp_path / "source", {"big.tif": tiff(pixels)}), tile=1000)
    assert (summary["imported"], summary["images"]) == (1, 100)


def test_files_past_a_limit_are_refused_and_the_rest_imported(tmp_path):
    png, jpeg, bmp, tif = (bytearray(encoded(texture(0), kind)) for kind in ("PNG", "JPEG", "BMP", "TIFF"))
    struct.pack_into(">II", png, 16, 60_000, 60_000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 60_000, 60_000)
    struct.pack_into("<ii", bmp, 18, 60_000, 60_000)
    for width_or_height in (18, 30):
        struct.pack_into("<I", tif, width_or_height, 60_000)
    files = {"a.png": png, "a.jpg": jpeg, "a.bmp": bmp, "a.tif": tif, "huge.tif": tiff(texture(1)), "good.png": 2}
    folder = write_tree(tmp_path / "source", files | {"pages.tif": tiff(np.zeros((10_001, 2, 5), np.uint8))})
    with (folder / "huge.tif").open("ab") as stream:
        stream.truncate(5 * 2**30)
    summary = capped(tmp_path, folder)
    assert summary["imported"] == 1
    assert ["limit" in entry["reason"] for entry in summary["rejected"]] == [True] * 6


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w") as archive:
        for number in range(60):
            archive.writestr(f"{number}.png", b"")
            archive.getinfo(f"{number}.png").file_size = 2**30
    assert "unpacks to 60 GiB, more than the limit of 50 GiB" in capped(tmp_path, tmp_path / "big.zip")


@pytest.mark.parametrize("moment", ["reading", "storing"])
@pytest.mark.parametrize("existing", [0, 2])
def test_a_killed_import_leaves_no_half_dataset(tmp_path, moment, existing):
    ws, files = open_workspace(tmp_path / "workspace"), [f"{'ab'[n % 2]}/{n}.png" for n in range(40)]
    if existing:
        import_images(ws, write_tree(tmp_path / "source", files[:existing]), "d")
    before, folder = datasets.all_datasets(ws.db), write_tree(tmp_path / "source", files)
    assert subprocess.run([sys.executable, "-c", KILLED, ws.files.root, folder, moment], timeout=300).returncode == -9
    assert datasets.all_datasets(ws.db) == before
    upkeep.reclaim(ws.db)
    assert len(list((ws.files.root / "originals").glob("*/*"))) == existing
    report = import_images(ws, folder, "d")
    assert (report.images, report.classes) == (40 - existing, {"a": 20, "b": 20})
