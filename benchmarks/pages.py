"""Each page with 100,000 runs stored, beside the same page with 1,000.

A time is the server's, for drawing the page from a workspace that it has not read before, with its code loaded.
"""

import logging
import os
import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import texsom.dashboard
from texsom import Workspace

from .timing import HEADER, Row

APP = str(Path(texsom.dashboard.__file__).with_name("app.py"))
VIEWS = {
    "Datasets": ("datasets", {}),
    "Launch": ("launch", {}),
    "Studies": ("studies", {}),
    "Compare, leaderboard": ("compare", {}),
    "Compare, trends": ("compare", {"section": "trends"}),
    "Compare, side by side": ("compare", {"section": "side"}),
    "Compare, export": ("compare", {"section": "export"}),
    "Compare, all studies together": ("compare", {"all": "1"}),
    "Features": ("features", {}),
    "Review": ("review", {}),
    "Discover": ("discover", {}),
    "Classify": ("classify", {}),
    "Workspace": ("workspace", {}),
}
_SWEEP = {"preset": "petrov", "preprocess": "none,zscore,pca,lda", "epochs": "1,2,3,4,5", "repeats": 50}
_visits = count()


def _stocked(folder: Path, studies: int, topologies: int) -> Path:
    """Each topology of each study is 1,000 real runs."""
    workspace = Workspace(folder)
    dataset = workspace.import_demo("photographs")
    shapes = [(4 + i % 10, 3 + i // 10) for i in range(studies * topologies)]
    for study in range(studies):
        workspace.run(dataset, f"study {study}", topology=shapes[::-1][study * topologies :][:topologies], **_SWEEP)
    return folder


def _draw(workspace: Path, page: str, view: dict[str, str]) -> float:
    from streamlit.testing.v1 import AppTest

    unseen = workspace.rename(workspace.with_name(f"visit {next(_visits)}"))
    os.environ["TEXSOM_WORKSPACE"] = str(unseen)
    app = AppTest.from_file(APP, default_timeout=300)
    app.query_params.update(view)
    app.switch_page(f"views/{page}.py")
    start = perf_counter()
    app.run()
    seconds = perf_counter() - start
    assert not app.exception, app.exception
    unseen.rename(workspace)
    return seconds


def rows() -> Iterator[Row]:
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as scratch:
        few = _stocked(Path(scratch) / "few", 1, 1)
        for studies, topologies in ((100, 1), (1, 100)):
            many = _stocked(Path(scratch) / "many", studies, topologies)
            shape = "100 studies" if studies > 1 else "one study of 2,000 settings"
            for title, view in VIEWS.items():
                if studies > 1 or "all" not in view[1]:
                    small, large = (min(_draw(folder, *view) for _ in range(4)) for folder in (few, many))
                    yield Row(f"{title}; 100,000 runs in {shape}", "1,000 runs", large, small, 0.5)
            shutil.rmtree(many)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
