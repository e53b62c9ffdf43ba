import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import duckdb
import numpy as np
import pytest
from made_up import write_textures
from studies.quick import DEADLINE, ended, finished, outcomes, planned, progress, wait_for

from texsom.core.datasets import list_datasets, open_dataset, read_picture
from texsom.core.errors import TexsomError, WorkspaceError
from texsom.core.importing import import_images
from texsom.core.studies.job import run_study
from texsom.core.studies.launching import is_alive, start_study
from texsom.core.studies.managing import delete_study, describe_study
from texsom.core.studies.study import open_study
from texsom.core.upkeep import back_up, reclaim_space
from texsom.core.workspace import open_workspace

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and permissions")

SMALL_FILES = """
import resource
from texsom.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
main()
"""
AS_NOBODY = """
import os
import texsom.core.workspace, texsom.core.datasets, texsom.core.studies.launching
from texsom.cli import main
if os.getuid() == 0:  # Permissions do not bind root.
    os.setuid(65534)
main()
"""


@pytest.fixture
def disk(tmp_path):
    """A real file system of 24 MB."""
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system needs Linux and root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def cramped(disk, grains):
    """A workspace on that disk, with the finished study `old`."""
    finished(grains, "old", seed=1)
    return open_workspace(shutil.copytree(grains.files.root, disk / "ws"))


def fill(disk, but=0):
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(25 * 2**20))
    os.truncate(disk / "ballast", (disk / "ballast").stat().st_size - but)


@pytest.mark.slow
@pytest.mark.parametrize("free", [0, 8192, 100_000, 300_000, 600_000, 1_500_000])
def test_a_full_disk_says_so_wherever_it_strikes_and_loses_nothing(cramped, grains, disk, tmp_path, free):
    old, new = outcomes(open_study(cramped, "old")), write_textures(tmp_path / "new", "ab", per_class=3, seed=5)
    study = planned(cramped, repeats=40)
    fill(disk, but=free)
    refused = 0
    for act in (
        lambda: run_study(cramped, study) or outcomes(study),
        lambda: import_images(cramped, new, "new"),
        lambda: describe_study(cramped, "old", note="a note"),
        lambda: back_up(cramped, disk / "backup"),
        lambda: reclaim_space(cramped),
        lambda: open_workspace(disk / "another"),
    ):
        try:
            act()
        except TexsomError as error:
            assert "is full" in str(error)
            refused += 1
    assert refused
    (disk / "ballast").unlink()
    assert outcomes(open_study(cramped, "old")) == old
    assert {(d.name, d.images) for d in list_datasets(cramped)} <= {("grains", 40), ("new", 6)}
    run_study(cramped, study)
    assert outcomes(study) == outcomes(finished(grains, repeats=40))
    assert list_datasets(open_workspace(disk / "another")) == []


@pytest.mark.slow
def test_a_detached_study_leaves_word_of_a_full_disk(cramped, disk):
    study = planned(cramped)
    with cramped.files.lock("cores"):
        start_study(cramped, study)
        wait_for(lambda: progress(study).phase == "queued")
        # The study's own writes of its progress free a block now and then.
        wait_for(lambda: fill(disk) or not shutil.disk_usage(disk).free)
    wait_for(lambda: not is_alive(cramped.files, study.record.id))
    assert progress(study).phase == "failed" and "is full" in progress(study).message
    (disk / "ballast").unlink()
    start_study(cramped, study)
    assert ended(study).state == "finished"


@posix_only
@pytest.mark.slow
def test_files_that_cannot_grow_are_a_full_disk_too(grains, stocked, spawn):
    study = planned(grains, repeats=20)
    process = spawn("-c", SMALL_FILES, "resume", "study", "--workspace", grains.files.root)
    _, message = process.communicate(timeout=DEADLINE)
    assert process.returncode == 1 and "is full" in message and "Traceback" not in message
    run_study(grains, study)
    assert outcomes(study) == outcomes(finished(stocked(), repeats=20))


def test_a_file_system_that_turns_read_only(cramped, disk, textures):
    study = planned(cramped)
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    for act in (
        lambda: run_study(cramped, study),
        lambda: start_study(cramped, study),
        lambda: delete_study(cramped, "old"),
        lambda: import_images(cramped, textures, "new"),
        lambda: reclaim_space(cramped),
        lambda: open_workspace(disk / "another"),
    ):
        with pytest.raises(WorkspaceError, match="is read-only"):
            act()


@posix_only
def test_a_workspace_without_permission_to_write(grains, spawn):
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot enter pytest's folders.
        root = shutil.copytree(grains.files.root, Path(folder) / "ws")
        for path in Path(folder), root, *root.rglob("*"):
            path.chmod(0o555)
        process = spawn("-c", AS_NOBODY, "list", "--workspace", root)
        _, message = process.communicate(timeout=DEADLINE)
    assert process.returncode == 1 and message.startswith(f"Error: {root.resolve()} is read-only")


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:5000], lambda data: data[:20_000], lambda data: data[::-1], None],
    ids=["emptied", "cut in the header", "cut after the header", "overwritten", "deleted"],
)
def test_a_damaged_database_is_named_and_left_alone(grains, damage):
    path = grains.files.database
    path.write_bytes(content := damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(WorkspaceError, match=r"is damaged.*backup"):
        open_workspace(grains.files.root)
    assert path.read_bytes() == content if damage else not path.exists()


@pytest.mark.slow
def test_a_flipped_byte_in_the_database_is_noticed_or_harmless(grains, tmp_path):
    expected, sound = outcomes(finished(grains)), grains.files.database.read_bytes()
    noticed = 0
    for place in [9, 13, 4100, 8200, *np.random.default_rng(0).integers(len(sound), size=25)]:
        (root := tmp_path / str(place)).mkdir()
        (root / "texsom.duckdb").write_bytes(sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :])
        try:
            assert outcomes(open_study(open_workspace(root), "study")) == expected
        except WorkspaceError as error:
            assert "backup" in str(error) or "Upgrade" in str(error)
            noticed += 1
    assert noticed


def test_a_newer_workspace_is_refused_unchanged(grains):
    with duckdb.connect(grains.files.database) as connection:
        connection.execute("UPDATE format SET version = 99")
    before = grains.files.database.read_bytes()
    with pytest.raises(WorkspaceError, match=r"format 99, from a newer texsom.*Upgrade"):
        open_workspace(grains.files.root)
    assert grains.files.database.read_bytes() == before


def test_a_moved_workspace_carries_on_without_its_sources(grains, tmp_path):
    import_images(grains, write_textures(tmp_path / "source", "ab", per_class=4, seed=3), "mine")
    before = outcomes(finished(grains, dataset="mine"))
    for folder in tmp_path / "source", grains.files.cache:
        shutil.rmtree(folder)
    moved = open_workspace(shutil.move(grains.files.root, tmp_path / "Größe's folder"))
    assert outcomes(open_study(moved, "study")) == before
    with pytest.raises(WorkspaceError, match="has been moved"):
        list_datasets(grains)
    assert len(outcomes(finished(moved, "later", dataset="mine", seed=1))) == 4
    dataset = open_dataset(moved, "mine")
    assert read_picture(moved, dataset.usable[0], dataset.recipe).pixels.shape == (48, 48)
