"""Square roots, division and comparison for the vectors of `lanes`."""

import operator
from typing import Any

from .lanes import _call, _define, _intrinsic, _lanewise

root = _lanewise(lambda builder, vector: _call(builder, "sqrt", vector))
_define(operator.truediv, lambda builder, kind, x, y: builder.fdiv(x, y))


@_intrinsic
def at_least(typing: Any, first: Any, second: Any) -> Any:
    """1 in each lane where the first vector is at least the second, else 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.uitofp(builder.fcmp_ordered(">=", *values), values[0].type)

    return first(first, second), emit
