"""Blocks of rows, laid out so that one vector holds the same feature of each."""

import math

import numpy as np

from ..arrays import Floats
from ..kernels.lanes import DOUBLES

BLOCK = 64 if DOUBLES == 8 else 16
"""The rows in a block. Four float32 vectors of sums and one of operands must fit in the registers."""


def aligned(*shape: int) -> Floats:
    """An empty float32 array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)
