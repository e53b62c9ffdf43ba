"""How kernels are compiled and cached."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from xxhash import xxh3_64_hexdigest

from ..arrays import Array, Floats

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: Any) -> Function:
    """Compile a function that Python calls: serial, free of the GIL, and cached on disk."""
    dispatcher: Any = njit(nogil=True, cache=True, **options)(function)
    # Numba checks only a kernel's own file, and would keep stale code that it took in from another.
    index = dispatcher._cache._cache_file
    index._source_stamp = index._source_stamp, _all_kernel_source()
    return cast(Function, dispatcher)


@cache
def _all_kernel_source() -> str:
    core = Path(__file__).parents[1]
    files = (path for folder in ("kernels", "features", "classifiers") for path in (core / folder).rglob("*.py"))
    return xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sorted(files)))


def kernel(function: Function) -> Function:
    """A `compiled` function that may not allocate: without reference counts, views cost nothing."""
    return compiled(function, error_model="numpy", _nrt=False, no_cfunc_wrapper=True)


def inner(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels call. Leaving out the wrappers shortens the first start."""
    options |= {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, njit(error_model="numpy", **options)(function))


def reduction(function: Function) -> Function:
    """An `inner` function whose sums may be reordered, so that they vectorize."""
    return inner(function, fastmath={"reassoc", "contract"})


def doubles(values: Array) -> Floats:
    """Contiguous, writable float64: any other kind of array would compile a kernel again."""
    array = np.ascontiguousarray(values, np.float64)
    return array if array.flags.writeable else array.copy()
