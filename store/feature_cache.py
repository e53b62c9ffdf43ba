"""Computed features, in files that may be deleted at any time."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from .errors import WorkspaceError
from .files import Files, listed, new_id, write_whole

Array = NDArray[Any]


def add(files: Files, column: str, keys: Sequence[str], values: Array, seconds: Array) -> None:
    """Keep a row of values, and the time that it took, for each key, unless the disk is full or is being cleared."""
    content = io.BytesIO()
    np.savez(content, keys=np.array(keys, "S"), values=values, seconds=seconds)
    with suppress(OSError, WorkspaceError):
        write_whole(files.cache / "features" / column / f"{new_id()}.npz", content.getvalue())


def find(files: Files, column: str, wanted: Mapping[str, int]) -> Iterator[tuple[Array, Array, Array]]:
    """(places, values, seconds) for the cached ones among the wanted keys, a file at a time."""
    for path in listed(files.cache / "features" / column, "*.npz"):
        try:
            with ZipFile(path) as shard:
                places = np.array([wanted.get(key.decode(), -1) for key in _array(shard, "keys").tolist()])
                if not (hit := places >= 0).any():
                    continue
                found = places[hit], _array(shard, "values")[hit], _array(shard, "seconds")[hit]
        except Exception:  # Evicted, or damaged in any of many ways: its rows are simply computed again.
            with suppress(OSError):
                path.unlink()
            continue
        yield found


def _array(shard: ZipFile, name: str) -> Array:
    """Read whole, so that its checksum is verified before anything in it is believed."""
    return np.asarray(np.load(io.BytesIO(shard.read(f"{name}.npy"))))
