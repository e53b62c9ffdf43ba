import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds neu/, kth-tips/, uhcs/ and formats/."""
    if not (folder := os.environ.get("TEXSOM_TEST_DATA")):
        pytest.skip("TEXSOM_TEST_DATA does not name the folder of public test images")
    return Path(folder)
