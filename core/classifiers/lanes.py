"""A vector of float32 values that Numba keeps in registers.

Numba's own vectorizer cannot hold a tile of sums in registers across a loop. These are plain LLVM vectors, which
every processor's back end splits into the registers that it has. Nothing here checks bounds.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic, models, register_model

from ..arrays import Floats


def _processor_features() -> str:
    chosen = getattr(config, "CPU_FEATURES", None)
    try:
        return str(binding.get_host_cpu_features().flatten() if chosen is None else chosen)
    except RuntimeError:
        return ""


LANES = 64 if "+avx512f" in _processor_features() else 16
"""Values in a vector. Four vectors of sums and one of operands must fit in the registers."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{LANES}")


_lanes = _Lanes()
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_operation: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def aligned(*shape: int) -> Floats:
    """An empty float32 array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.empty(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@_operation
def load(_: Any, array: Any, row: Any) -> Any:
    """`array[row]` of a contiguous (n, LANES) float32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), emit


@_operation
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    """`array[row] = vector` for a contiguous (n, LANES) float32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _lanes), emit


@_operation
def splat(_: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _lanes(types.float32), emit


@_operation
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, fused where the processor can."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32"), arguments
        )

    return _lanes(_lanes, _lanes, _lanes), emit


@_operation
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


@_operation
def any_less(_: Any, a: Any, b: Any) -> Any:
    """Whether `a < b` in some lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_lanes, _lanes), emit
