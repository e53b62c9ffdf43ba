"""How the classifiers' kernels are compiled, and the one kind of array that they take.

Numba's cache notices a change only in a kernel's own file: after editing an `inner` function that other files
call, delete the `__pycache__` folders here.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from ..arrays import Array, Floats

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It may not allocate: without reference counts, views cost nothing."""
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
    return cast(Function, njit(nogil=True, cache=True, error_model="numpy", **options)(function))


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
