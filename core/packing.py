"""Named arrays as one stored value: a line of JSON, then the raw bytes. Many times quicker than a .npz file."""

import json
from collections.abc import Mapping
from math import prod

import numpy as np
from xxhash import xxh3_128_hexdigest

from .arrays import Array


def pack(arrays: Mapping[str, Array]) -> bytes:
    header = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()], separators=(",", ":"))
    return b"".join([header.encode(), b"\n", *(array.tobytes() for array in arrays.values())])


def unpack(packed: bytes) -> dict[str, Array]:
    """The arrays are read-only views of `packed`."""
    start = packed.index(b"\n") + 1
    arrays = {}
    for name, dtype, shape in json.loads(packed[:start]):
        arrays[name] = np.frombuffer(packed, dtype, prod(shape), start).reshape(shape)
        start += arrays[name].nbytes
    return arrays


def digest(*parts: object) -> str:
    """A stable key for values that JSON can hold."""
    return xxh3_128_hexdigest(json.dumps(parts).encode())
