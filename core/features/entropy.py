"""The entropy of the grey-level histogram (Petrov, section 2.1.3)."""

import numpy as np

from ..arrays import Floats, Ints
from ..images.picture import Picture
from ..kernels.compiling import compiled
from .normalise import remove_local_mean

_BINS = 256
_BATCH = 1024


def compute(picture: Picture) -> Floats:
    return np.array([bits(remove_local_mean(picture.grey))])


def names() -> list[str]:
    return ["Grey-level entropy"]


def bits(normalised: Floats) -> float:
    """-sum p log2 p over the 256 levels round(x) + 128. Values beyond them go to the first or last."""
    pixels = np.ascontiguousarray(normalised, np.float32).ravel()
    return _entropy(pixels, np.empty(_BATCH, np.uint32), np.zeros(4 * _BINS, np.int64))


@compiled
def _entropy(pixels: Floats, bins: Ints, counts: Ints) -> float:
    low, high = np.float32(-128), np.float32(127)
    for start in range(0, len(pixels), _BATCH):
        batch = pixels[start : start + _BATCH]
        for i in range(len(batch)):
            level = np.rint(batch[i])
            level = level if level > low else low
            level = level if level < high else high
            # Four counters a level, taken in turn, so that a run of equal pixels does not wait on one of them.
            bins[i] = 4 * np.int32(level - low) + (i & 3)
        for i in range(len(batch)):
            counts[bins[i]] += 1
    entropy = 0.0
    for at in range(0, 4 * _BINS, 4):
        p = (counts[at] + counts[at + 1] + counts[at + 2] + counts[at + 3]) / len(pixels)
        if p:
            entropy -= p * np.log2(p)
    return entropy
