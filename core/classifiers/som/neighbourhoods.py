"""How much a row that one node wins counts for the nodes around it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...kernels.compiling import inner
from .lattice import hops, row_geometry


class Neighbourhood(NamedTuple):
    """A sum of separable terms: nodes dx apart and dj rows apart weigh `sum(across[:, 2 |dx|] * down[:, |dj|])`."""

    across: Floats
    down: Floats
    stagger: int
    """Half steps by which odd rows are shifted."""


def _stagger(lattice: str) -> int:
    return round(2 * row_geometry(lattice)[0])


WINNER_ONLY = Neighbourhood(np.empty((0, 0)), np.empty((0, 0)), 0)


@lru_cache(maxsize=16)
def bubble(radius: int, lattice: str) -> Neighbourhood:
    """P1's: 1 within a link distance, and 2 for the winner."""
    within = hops(np.arange(2 * radius + 1) / 2, np.arange(radius + 1)[:, None], lattice) <= radius
    across = within.astype(np.float64)
    across[0, 0] = 2
    return Neighbourhood(across, np.eye(radius + 1), _stagger(lattice))


@lru_cache(maxsize=512)
def gaussian(sigma: float, lattice: str) -> Neighbourhood:
    """exp(-distance^2 / (2 sigma^2)), cut off beyond 4 sigma along either side."""
    stagger = _stagger(lattice)
    steps = np.arange(0, 4 * sigma + 1e-9, 0.5), np.arange(0, 4 * sigma + 1e-9, row_geometry(lattice)[1])
    across, down = (np.exp(-0.5 * (step / sigma) ** 2) for step in steps)
    # On a staggered lattice, rows an odd number apart need a term of their own.
    terms = np.arange(len(down)) % (stagger + 1) == np.arange(stagger + 1)[:, None]
    return Neighbourhood(np.tile(across, (stagger + 1, 1)), terms * down, stagger)


@inner
def add_scaled(target: Floats, source: Floats, weight: float) -> None:
    for n in range(len(source)):
        target[n] += weight * source[n]


@inner
def clear(values: Floats) -> None:
    for n in range(len(values)):
        values[n] = 0.0


@inner
def spread(sums: Floats, width: int, neighbourhood: Neighbourhood, line: Floats, blended: Floats) -> None:
    """Fill `blended` with each node's weighted sum of its neighbours' `sums`.

    Both are (map rows, columns x width), so that every step is one long contiguous loop. All the rows that a term
    reaches must be staggered alike.
    """
    across, down, stagger = neighbourhood
    rows, length = sums.shape
    reach = min(length // width - 1, across.shape[1] // 2)
    for row in range(rows):
        clear(blended[row])
    for row in range(rows):
        for term in range(len(across)):
            ready = False
            for target in range(max(0, row - down.shape[1] + 1), min(rows, row + down.shape[1])):
                weight = down[term, abs(target - row)]
                if weight == 0:
                    continue
                if not ready:
                    clear(line)
                    for step in range(-reach, reach + 1):
                        halves = abs(2 * step + stagger * (target % 2 - row % 2))
                        if halves < across.shape[1] and across[term, halves] != 0:
                            right, left = max(step, 0) * width, max(-step, 0) * width
                            add_scaled(line[right:], sums[row][left : length - right], across[term, halves])
                    ready = True
                add_scaled(blended[target], line, weight)
