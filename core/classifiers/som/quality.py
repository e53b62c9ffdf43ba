"""How well a map fits rows."""

import numpy as np

from ...arrays import Ints
from ...kernels.compiling import kernel
from ..search import Nearest
from .lattice import Shape, neighbours


@kernel
def _count_apart(winners: Ints, runners_up: Ints, adjacent: Ints) -> int:
    apart = 0
    for i in range(len(winners)):
        together = runners_up[i] < 0
        for slot in range(adjacent.shape[1]):
            together |= adjacent[winners[i], slot] == runners_up[i]
        apart += not together
    return apart


def map_errors(found: Nearest, shape: Shape, lattice: str) -> tuple[float, float]:
    """The quantization and the topographic error, from a search that included runners-up.

    The first is the mean distance to the winner; the second, the share of rows whose two nearest nodes do not adjoin.
    """
    rows = len(found.node)
    apart = _count_apart(found.node, found.runner_up, neighbours(shape, lattice))
    return float(np.add.reduce(found.distance)) / rows, apart / rows
