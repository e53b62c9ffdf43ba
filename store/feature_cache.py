"""Computed features, in files that may be deleted at any time."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from .files import Files, new_id, write_whole

Array = NDArray[Any]


def add(files: Files, column: str, keys: Sequence[str], values: Array, seconds: Array) -> None:
    """Keep a row of values, and the time that it took, for each key."""
    content = io.BytesIO()
    np.savez(content, keys=np.array(keys, "S"), values=values, seconds=seconds)
    write_whole(files.cache / "features" / column / f"{new_id()}.npz", content.getvalue())


def find(files: Files, column: str, wanted: Mapping[str, int]) -> Iterator[tuple[Array, Array, Array]]:
    """(places, values, seconds) for the cached ones among the wanted keys, a file at a time."""
    for path in (files.cache / "features" / column).glob("*.npz"):
        try:
            with path.open("rb") as stream, np.load(stream) as shard:
                places = np.array([wanted.get(key.decode(), -1) for key in shard["keys"].tolist()])
                if not (hit := places >= 0).any():
                    continue
                found = places[hit], shard["values"][hit], shard["seconds"][hit]
        except (OSError, ValueError, EOFError, KeyError, BadZipFile):
            path.unlink(missing_ok=True)  # Evicted or damaged: its rows are simply computed again.
            continue
        yield found
