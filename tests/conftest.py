import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import settings
from made_up import write_textures

from texsom.core.importing import import_images
from texsom.core.workspace import open_workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds neu/, kth-tips/, uhcs/ and formats/."""
    if not (folder := os.environ.get("TEXSOM_TEST_DATA")):
        pytest.skip("TEXSOM_TEST_DATA does not name the folder of public test images")
    return Path(folder)


@pytest.fixture(scope="session")
def textures(tmp_path_factory):
    """Class folders of 16 coarse, 12 fine and 12 medium textures. Tests only read it."""
    return write_textures(tmp_path_factory.mktemp("textures"), {"fine": 12, "medium": 12, "coarse": 16})


@pytest.fixture(scope="session")
def stocked_folder(tmp_path_factory, textures):
    ws = open_workspace(tmp_path_factory.mktemp("stocked"))
    import_images(ws, textures, "grains")
    return ws.files.root


@pytest.fixture(scope="session")
def stocked(tmp_path_factory, stocked_folder):
    """Makes a new workspace that holds `textures` as the dataset `grains`."""
    return lambda: open_workspace(shutil.copytree(stocked_folder, tmp_path_factory.mktemp("workspace") / "ws"))


@pytest.fixture
def grains(stocked):
    """A workspace of the test's own with the dataset `grains`."""
    return stocked()


@pytest.fixture
def spawn():
    """Starts Python with some arguments. Whatever still runs when the test ends is killed."""
    started = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(psutil.Popen([sys.executable, *map(str, arguments)], **pipes | options, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            if process.poll() is None:
                process.kill()
