"""Short vectors for Numba kernels: several numbers that one instruction handles at once.

LLVM's own vectoriser cannot keep a sliding window or a block of sums in registers, and is slow to compile. These
vectors are plain LLVM types, which it splits to fit any CPU. Operators work lane by lane; a scalar or a shorter
vector on the right is repeated to fit. Positions count elements of a C-contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
"""The float32 values in a cache line, and in the vectors that move along an image's rows."""

_FEATURES = getattr(config, "CPU_FEATURES", None)
DOUBLES = 8 if "+avx512f" in (codegen.get_host_cpu_features() if _FEATURES is None else _FEATURES) else 4
"""The float64 values in a vector, few enough that sixteen vectors fit in the registers."""

_intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic(prefer_literal=True)


class Vector(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Vector({dtype}, {count})")


class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        vector = ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count)
        super().__init__(manager, kind, vector)  # type: ignore[no-untyped-call]


register_model(Vector)(_Model)


def _pick(builder: Any, first: Any, second: Any, lanes: Iterable[int]) -> Any:
    chosen = list(lanes)
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(chosen)), chosen))


def _fit(context: Any, builder: Any, value: Any, kind: Any, wanted: Vector) -> Any:
    if not isinstance(kind, Vector):
        scalar = context.cast(builder, value, kind, wanted.dtype)
        value = builder.insert_element(ir.VectorType(scalar.type, 1)(None), scalar, ir.IntType(32)(0))
    count = value.type.count
    return value if count == wanted.count else _pick(builder, value, value, (i % count for i in range(wanted.count)))


def _call(builder: Any, name: str, *vectors: Any, result: Any = None) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(result or kind, [kind] * len(vectors))
    full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), vectors)


def _address(context: Any, builder: Any, signature: Any, values: Any, vector: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), vector.as_pointer())


def _define(function: Any, emit: Callable[..., Any]) -> None:
    """Give a Python operator a meaning between a vector and a vector or number."""

    def typer(left: Any, right: Any) -> Any:
        return left if isinstance(left, Vector) and isinstance(right, Vector | types.Number) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = signature.args
        return emit(builder, left, values[0], _fit(context, builder, values[1], right, left))

    type_callable(function)(lambda context: typer)
    for right in (Vector, types.Number):
        lower_builtin(function, Vector, right)(lower)


_define(operator.add, lambda b, kind, x, y: b.fadd(x, y) if isinstance(kind.dtype, types.Float) else b.add(x, y))
_define(operator.sub, lambda b, kind, x, y: b.fsub(x, y))
_define(operator.mul, lambda b, kind, x, y: b.fmul(x, y))
_define(operator.truediv, lambda b, kind, x, y: b.fdiv(x, y))
_define(operator.and_, lambda b, kind, x, y: b.and_(x, y))
_define(operator.or_, lambda b, kind, x, y: b.or_(x, y))
_define(operator.lshift, lambda b, kind, x, y: b.shl(x, y))
_define(operator.rshift, lambda b, kind, x, y: b.lshr(x, y))


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    """A function of one vector that gives another of the same kind."""

    def typer(typing: Any, vector: Any) -> Any:
        return vector(vector), lambda context, builder, signature, values: emit(builder, values[0])

    return _intrinsic(typer)


magnitude = _lanewise(lambda builder, vector: _call(builder, "fabs", vector))
root = _lanewise(lambda builder, vector: _call(builder, "sqrt", vector))
set_bits = _lanewise(lambda builder, vector: _call(builder, "ctpop", vector))


def _choice(comparison: str) -> Callable[..., Any]:
    """A function of two vectors that keeps the first's lane wherever the comparison holds."""

    def typer(typing: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *values), *values)

        return first(first, second), emit

    return _intrinsic(typer)


lesser, greater = _choice("<"), _choice(">")


@_intrinsic
def at_least(typing: Any, first: Any, second: Any) -> Any:
    """1 in each lane where the first vector is at least the second, else 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.uitofp(builder.fcmp_ordered(">=", *values), values[0].type)

    return first(first, second), emit


@_intrinsic
def if_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`, lane by lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *values[:2]), *values[2:])

    return then(a, b, then, otherwise), emit


@_intrinsic
def least(typing: Any, vector: Any) -> Any:
    """The smallest lane of a vector that holds no NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        smallest = _call(builder, "vector.reduce.fmin", *values, result=values[0].type.element)
        smallest.fastmath.add("nnan")
        return smallest

    return vector.dtype(vector), emit


@_intrinsic
def filled(typing: Any, value: Any, count: Any) -> Any:
    """`count` copies of a number. Here and below, `count` must be a constant."""
    kind = Vector(types.unliteral(value), count.literal_value)
    return kind(value, count), lambda context, builder, signature, values: _fit(
        context, builder, values[0], value, kind
    )


@_intrinsic
def load(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """`count` elements from position `at`."""
    kind = Vector(array.dtype, count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, context.get_value_type(kind)), align=1)

    return kind(array, types.intp, count), emit


@_intrinsic
def store(typing: Any, array: Any, at: Any, vector: Any) -> Any:
    """Write a vector at position `at`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), align=1)

    return types.none(array, types.intp, Vector(array.dtype, vector.count)), emit


def _move_up_to(context: Any, builder: Any, signature: Any, values: Any, *, reading: bool) -> Any:
    """Copy at most `room` lanes between an array and a vector, touching no memory past them."""
    vector, room = values[2:]
    address = _address(context, builder, signature, values, vector.type)
    whole, part = (cgutils.alloca_once(builder, vector.type) for _ in range(2))
    with builder.if_else(builder.icmp_signed(">=", room, room.type(vector.type.count)), likely=True) as (fits, cut):
        with fits:
            if reading:
                builder.store(builder.load(address, align=1), whole)
            else:
                builder.store(vector, address, align=1)
        with cut:
            builder.store(vector, part)
            target, source = (part, address) if reading else (address, part)
            cgutils.raw_memcpy(builder, target, source, room, context.get_abi_sizeof(vector.type.element))
            builder.store(builder.load(part), whole)
    return builder.load(whole) if reading else None


@_intrinsic
def load_up_to(typing: Any, array: Any, at: Any, padding: Any, room: Any) -> Any:
    """The vector `padding` with its first `room` lanes read from position `at`."""
    kind = Vector(array.dtype, padding.count)
    return kind(array, types.intp, kind, types.intp), lambda *call: _move_up_to(*call, reading=True)


@_intrinsic
def store_up_to(typing: Any, array: Any, at: Any, vector: Any, room: Any) -> Any:
    """Write a vector's first `room` lanes at position `at`."""
    kind = Vector(array.dtype, vector.count)
    return types.none(array, types.intp, kind, types.intp), lambda *call: _move_up_to(*call, reading=False)


@_intrinsic
def multiply_add(typing: Any, vector: Any, factor: Any, addend: Any) -> Any:
    """vector * factor + addend, in one instruction where the CPU has it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "fmuladd", values[0], _fit(context, builder, values[1], factor, vector), values[2])

    return vector(vector, factor, vector), emit


@_intrinsic
def delayed(typing: Any, previous: Any, vector: Any, count: Any) -> Any:
    """The vector that starts `count` places before `vector`, in a row where `previous` comes just before it."""
    lanes = range(vector.count - count.literal_value, 2 * vector.count - count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _pick(builder, values[0], values[1], lanes)

    return vector(vector, vector, count), emit


def picker(lanes: Iterable[int]) -> Callable[..., Any]:
    """A function that makes a vector from those lanes of another."""
    chosen = list(lanes)

    def typer(typing: Any, vector: Any) -> Any:
        kind = Vector(vector.dtype, len(chosen))
        return kind(vector), lambda context, builder, signature, values: _pick(builder, values[0], values[0], chosen)

    return _intrinsic(typer)


@_intrinsic
def reaching(typing: Any, vector: Any, threshold: Any) -> Any:
    """An integer whose bit i is set where lane i is at least the threshold."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        reached = builder.fcmp_ordered(">=", values[0], _fit(context, builder, values[1], threshold, vector))
        return builder.zext(builder.bitcast(reached, ir.IntType(vector.count)), ir.IntType(64))

    return types.int64(vector, threshold), emit


@_intrinsic
def to_cache_line(typing: Any, array: Any) -> Any:
    """The position of an array's first element on a 64-byte boundary. Loads that straddle one run at half speed."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        start = builder.ptrtoint(context.make_array(array)(context, builder, values[0]).data, cgutils.intp_t)
        return builder.udiv(builder.and_(builder.neg(start), start.type(63)), start.type(array.dtype.bitwidth // 8))

    return types.intp(array), emit
