"""The rules that train a map's weights."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...arrays import Floats
from .batch import Batch
from .lattice import Shape, positions
from .neighbourhoods import WINNER_ONLY, bubble, gaussian
from .start import Cloud

Trainer = Callable[[Cloud, Shape, str, Sequence[int], int], Iterator[Floats]]
"""Yields the (nodes, features) weights for each of some epoch counts, which rise."""

_RADII = ((3, 1), (2, 51), (1, 101))
"""P1's radius 1 + 2 (1 - t/100) in whole links, each with the epoch at which it ends."""
_STAGES = 16
_LAST_SIGMA = 0.4


def petrov(cloud: Cloud, shape: Shape, lattice: str, epochs: Sequence[int], seed: int) -> Iterator[Floats]:
    """MATLAB's batch rule, as P1 used it. Its schedule ignores the number of epochs, so one training serves all."""
    batch = Batch(cloud.rows, cloud.sheet(shape, lattice, seed, off_centre=True), shape, keep=0.9, seed=seed)
    for count in epochs:
        for radius, end in _RADII:
            batch.run(bubble(radius, lattice), min(end, count))
        batch.run(WINNER_ONLY, count)
        yield cloud.restore(batch.weights)


def _first_sigma(shape: Shape) -> float:
    return max(math.sqrt(shape[0] * shape[1]) / 4, 1.0)


def kohonen_schedule(shape: Shape, epochs: int) -> list[tuple[float, int]]:
    """Each stage's sigma and the epoch at which it ends. Sigma falls geometrically."""
    stages = min(epochs, _STAGES)
    ratio = _first_sigma(shape) / _LAST_SIGMA
    return [
        (_LAST_SIGMA * ratio ** ((stages - stage) / max(stages - 1, 1)), epochs * stage // stages)
        for stage in range(1, stages + 1)
    ]


def kohonen(cloud: Cloud, shape: Shape, lattice: str, epochs: Sequence[int], seed: int) -> Iterator[Floats]:
    """Kohonen's batch rule with a Gaussian neighbourhood."""
    for count in epochs:
        batch = Batch(cloud.rows, cloud.sheet(shape, lattice, seed), shape)
        for sigma, end in kohonen_schedule(shape, count):
            batch.run(gaussian(sigma, lattice), end)
        yield cloud.restore(batch.weights)


def minisom(cloud: Cloud, shape: Shape, lattice: str, epochs: Sequence[int], seed: int) -> Iterator[Floats]:
    """MiniSom's online rule, with the rows in a new order in every epoch."""
    from minisom import MiniSom

    # One factor for all columns: scaling each would change which node wins.
    scale = float(np.linalg.norm(cloud.axes)) or 1.0
    rows = (cloud.rows - cloud.mean) / scale
    start = (cloud.sheet(shape, lattice, seed) - cloud.mean) / scale
    first = _first_sigma(shape)
    for count in epochs:
        som = MiniSom(len(start), 1, rows.shape[1], sigma=first, random_seed=seed % 2**32)
        # MiniSom's hex grid mirrors ours when the rows are even in number, so it gets a chain with our coordinates.
        som._xx, som._yy = positions(shape, lattice).T[:, None]
        som._sigma_decay_function = lambda sigma, t, total: sigma * (_LAST_SIGMA / sigma) ** ((t + 1) / total)
        weights = som.get_weights()[:, 0]
        weights[:] = start
        generator = np.random.default_rng(seed)
        for epoch in range(count):
            for row in rows[generator.permutation(len(rows))]:
                som.update(row, som.winner(row), epoch, count)
        yield cloud.restore(weights * scale + cloud.mean)


TRAINERS: dict[str, Trainer] = {"petrov": petrov, "kohonen": kohonen, "minisom": minisom}
