"""Blocks of rows, laid out so that one vector holds the same feature of each."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Floats
from ..features.lanes import DOUBLES

BLOCK = 64 if DOUBLES == 8 else 16
"""The rows in a block. Four float32 vectors of sums and one of operands must fit in the registers."""


def aligned(*shape: int) -> Floats:
    """An empty float32 array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{BLOCK}f32"), [vector])


@_intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return then(a, b, then, otherwise), emit


@_intrinsic
def root(typing: Any, vector: Any) -> Any:
    """Each lane's square root."""
    return vector(vector), lambda context, builder, signature, values: _call(builder, "sqrt", values[0].type, *values)


@_intrinsic
def least(typing: Any, vector: Any) -> Any:
    """The smallest lane of a vector that holds no NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        smallest = _call(builder, "vector.reduce.fmin", ir.FloatType(), *values)
        smallest.fastmath.add("nnan")
        return smallest

    return vector.dtype(vector), emit
