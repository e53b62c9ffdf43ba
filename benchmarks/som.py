"""SOM training beside XPySom and MiniSom, on one core.

Run `python -m benchmarks.som`, with OPENBLAS_CORETYPE and OPENBLAS_L2_SIZE unset: they slow the peers' BLAS.
"""

from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO

import numpy as np
from minisom import MiniSom
from threadpoolctl import threadpool_limits

from texsom.core.arrays import Floats
from texsom.core.classifiers.search import nearest
from texsom.core.classifiers.som.lattice import Shape
from texsom.core.classifiers.som.start import Cloud
from texsom.core.classifiers.som.training import Recipe, train

from .timing import HEADER, Row, best_time

_MINISOM_EPOCHS = 50
"""MiniSom's epochs all cost the same, so it is timed on this many and scaled."""


def clustered(rows: int, features: int, classes: int = 7, seed: int = 0) -> Floats:
    """Z-scored, overlapping classes of uneven size whose features are correlated, as texture features are."""
    random = np.random.default_rng(seed)
    labels = random.choice(classes, rows, p=random.dirichlet(np.full(classes, 8.0)))
    latent = 2 * random.normal(size=(classes, features))[labels] + random.normal(size=(rows, features))
    X = (latent / np.arange(1, features + 1) ** 0.75) @ random.normal(size=(features, features))
    return ((X - X.mean(axis=0)) / X.std(axis=0)).astype(np.float32)


def _xpysom(X: Floats, shape: Shape, epochs: int, chunk: int) -> Floats:
    """On its rectangular lattice, which is its faster one, and from the start that ours has."""
    with redirect_stdout(StringIO()):  # It prints that CuPy is missing.
        from xpysom import XPySom

    som = XPySom(*shape, X.shape[1], random_seed=0, n_parallel=chunk, xp=np)
    som._weights = Cloud.of(X).sheet(shape, "rect", 0).reshape(shape[1], shape[0], -1).swapaxes(0, 1).copy()
    som.train(X, epochs)
    return som.get_weights().reshape(-1, X.shape[1])


def _minisom(X: Floats, shape: Shape, epochs: int) -> Floats:
    som = MiniSom(*shape, X.shape[1], random_seed=0)
    som.pca_weights_init(X)
    som.train(X, epochs, random_order=True, use_epochs=True)
    return som.get_weights().reshape(-1, X.shape[1])


def _measure(X: Floats, work: Callable[[], Floats]) -> tuple[float, float]:
    """The seconds, and the quantization error."""
    error = float(nearest(X, work()).distance.mean())
    return best_time(work), error


def _compare(X: Floats, shape: Shape, epochs: int, target: float | None, online: bool = False) -> Iterator[Row]:
    count, features = X.shape
    chunks = sorted({min(chunk, count) for chunk in (256, 1000, 4000)})
    peers = [("XPySom", *min(_measure(X, partial(_xpysom, X, shape, epochs, chunk)) for chunk in chunks), target)]
    if online:
        seconds = best_time(partial(_minisom, X, shape, _MINISOM_EPOCHS)) * epochs / _MINISOM_EPOCHS
        error = float(nearest(X, _minisom(X, shape, epochs)).distance.mean())
        peers.append((f"MiniSom, time scaled from {_MINISOM_EPOCHS} epochs", seconds, error, 200))
    for trainer in ("petrov", "kohonen"):
        ours, error = _measure(X, partial(train, X, Recipe(trainer, shape, "hex", epochs), 0))
        work = f"SOM ({trainer}), {count:,} x {features}, {shape[0] * shape[1]} nodes, {epochs} epochs"
        for name, theirs, their_error, goal in peers:
            yield Row(f"{work}; quantization error {error:.3f}", f"{name}; error {their_error:.3f}", ours, theirs, goal)


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        yield from _compare(clustered(251, 34), (15, 8), 500, 8, online=True)
        yield from _compare(clustered(251, 6), (15, 8), 500, 8, online=True)
        yield from _compare(clustered(20_000, 34), (30, 30), 10, 5)
        yield from _compare(clustered(2000, 199, classes=200), (50, 40), 30, None)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
