import pytest
from studies.quick import wait_for

from texsom.core.studies.launching import is_alive
from texsom.store import jobs


@pytest.fixture
def grains(grains):
    """A detached study that a test leaves behind is cancelled."""
    yield grains
    studies = [folder.name for folder in grains.files.root.glob("jobs/*")]
    for study in studies:
        if is_alive(grains.files, study):
            jobs.set_cancel(grains.files, study, True)
    wait_for(lambda: not any(is_alive(grains.files, study) for study in studies))
