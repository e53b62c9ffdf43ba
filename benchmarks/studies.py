"""Whole studies: the `petrov` preset beside the same study built from peers, two workers beside one, and storing."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, thread_time
from typing import Any
from unittest.mock import patch

import numpy as np
from joblib import Parallel, delayed

from texsom.core.arrays import Floats, Ints
from texsom.core.images.demo import write_cork
from texsom.core.importing import import_images
from texsom.core.setting import Setting
from texsom.core.studies import job
from texsom.core.studies.job import run_study
from texsom.core.studies.managing import create_study, delete_study
from texsom.core.studies.planning import Request, plan_study
from texsom.core.studies.runs import compute_runs
from texsom.core.workspace import Session, open_workspace

from .reference_features import paper34
from .timing import HEADER, Row

PEER_REPEATS = 2
REPEATS = 50
TRIES = 3


def _from_files(images: Path, workers: int) -> float:
    """Two commands in a new workspace, each in a new process, as a user would run them."""
    with TemporaryDirectory() as workspace:
        environment = os.environ | {"TEXSOM_WORKSPACE": workspace, "LOKY_MAX_CPU_COUNT": str(workers)}
        start = perf_counter()
        for command in (f"import {images} --name cork", f"run cork --name all --preset petrov --jobs {workers}"):
            subprocess.run(
                [sys.executable, "-m", "texsom", *command.split()], env=environment, check=True, capture_output=True
            )
        return perf_counter() - start


def _in_python(images: Path, workers: int) -> float:
    """The same in a process that has its libraries loaded, as the peer's has."""
    with TemporaryDirectory() as scratch, patch.dict(os.environ, LOKY_MAX_CPU_COUNT=str(workers)):
        start = perf_counter()
        import_images(ws := open_workspace(scratch), images, "cork")
        run_study(ws, create_study(ws, plan_study(ws, Request("cork", "petrov")), "all"), workers=workers)
        return perf_counter() - start


def _peer_features(path: Path) -> Floats:
    from skimage.io import imread

    return paper34(imread(path, as_gray=True).astype(np.float32))


def _peer_run(X: Floats, y: Ints, setting: Setting, repeat: int) -> float:
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import StandardScaler

    with redirect_stdout(StringIO()):  # It prints that CuPy is missing.
        from xpysom import XPySom

    train, test = train_test_split(np.arange(len(y)), stratify=y, random_state=repeat)
    if setting.preprocess != "none":
        X = StandardScaler().fit(X[train]).transform(X)
    if setting.components:
        reduce = PCA if setting.preprocess == "pca" else LinearDiscriminantAnalysis
        X = reduce(n_components=setting.components).fit(X[train], y[train]).transform(X)
    X = X.astype(np.float32)
    som = XPySom(*setting.shape, X.shape[1], random_seed=repeat, n_parallel=256, xp=np)
    som.random_weights_init(X[train])
    som.train(X[train], setting.epochs)
    node = np.ravel_multi_index(np.transpose(som.winner(X)), setting.shape)
    hits = np.zeros((np.prod(setting.shape), y.max() + 1))
    np.add.at(hits, (node[train], y[train]), 1)
    return float(np.mean(np.where(hits.any(axis=1), hits.argmax(axis=1), -1)[node[test]] == y[test]))


def _peer(images: Path, settings: Sequence[Setting]) -> float:
    """On two warm worker processes. XPySom's schedule depends on the epochs, so each count is its own training."""
    paths = sorted(images.glob("*/*"))
    y = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    longest_first = sorted(settings, key=lambda setting: -setting.epochs)
    with Parallel(2) as parallel:
        parallel(delayed(_peer_features)(path) for path in paths[:8])
        start = perf_counter()
        X = np.array(parallel(delayed(_peer_features)(path) for path in paths))
        features = perf_counter() - start
        parallel(delayed(_peer_run)(X, y, setting, 0) for setting in longest_first[-8:])
        start = perf_counter()
        parallel(delayed(_peer_run)(X, y, s, repeat) for s in longest_first for repeat in range(PEER_REPEATS))
        return features + (perf_counter() - start) * REPEATS / PEER_REPEATS


def _storing(ws: Session) -> Row:
    """The median try. Both times come from one study, since a machine's speed drifts by more than storing adds.

    All that is not the processor's time within the runs counts as storing: keys, dispatch, progress, spool, database.
    """
    sweep = {
        "preprocess": ["none", "zscore", "pca", "lda"],
        "topology": [f"{n}x4" for n in range(4, 9)],
        "epochs": [1, 2, 3, 4, 5],
    }
    plan = plan_study(ws, Request("cork", "petrov", sweep, repeats=100))
    computing: list[float] = []

    def timed(*task: Any) -> object:
        start = thread_time()
        runs = compute_runs(*task)
        computing.append(thread_time() - start)
        return runs

    tries = []
    for _ in range(2 * TRIES + 1):
        study = create_study(ws, plan, "short")
        computing.clear()
        with patch.object(job, "compute_runs", timed):
            start = perf_counter()
            run_study(ws, study, workers=1)
            tries.append((perf_counter() - start, sum(computing)))
        delete_study(ws, "short")
    stored, alone = sorted(tries, key=lambda times: times[0] / times[1])[TRIES]
    work = f"{plan.runs:,} runs of 1 to 5 epochs, stored (adds {100 * (stored / alone - 1):.0f} %)"
    return Row(work, "their computation alone", stored, alone, round(1 / 1.15, 2))


def rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        write_cork(images := Path(scratch) / "cork")
        import_images(ws := open_workspace(Path(scratch) / "workspace"), images, "cork")
        settings = plan_study(ws, Request("cork", "petrov")).settings
        _in_python(images, 2)  # Compiles whatever has not been compiled.
        two, one = (min(_from_files(images, workers) for _ in range(TRIES)) for workers in (2, 1))
        work = f"`petrov` on 335 synthetic images, {len(settings) * REPEATS:,} runs"
        peer = f"scikit-image, scikit-learn and XPySom under joblib, scaled from {PEER_REPEATS} repeats"
        yield Row(f"{work}, `import` and `run` on two workers", peer, two, _peer(images, settings), 15)
        yield Row("The same two commands", "one worker", two, one, 1.7)
        two, one = (min(_in_python(images, workers) for _ in range(TRIES)) for workers in (2, 1))
        yield Row("The same from Python, from files to stored results", "one worker", two, one, 1.7)
        yield _storing(ws)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
