"""How many copies an import misses, and how many different pictures it joins.

`python -m benchmarks.copies` needs the public sets in the folder that TEXSOM_TEST_DATA names.
"""

import io
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from texsom.core.arrays import Array
from texsom.core.images.copies import copy_groups, signature
from texsom.core.images.decode import decode
from texsom.core.images.picture import Picture

SETS = {"neu": "NEU", "kth-tips": "KTH-TIPS", "uhcs": "UHCS"}
QUALITIES = (None, 90, 75, 40)


def copy_of(pixels: Array, turn: int, quality: int | None) -> Array:
    """One of the eight turns and mirror images, saved as JPEG if there is a quality."""
    turned = np.rot90(pixels.swapaxes(0, 1) if turn >= 4 else pixels, turn)
    if quality is None:
        return turned
    saved = io.BytesIO()
    Image.fromarray(turned).save(saved, "JPEG", quality=quality)
    return np.asarray(Image.open(saved))


def groups(signatures: Sequence[bytes]) -> list[str]:
    found = copy_groups({str(i): value for i, value in enumerate(signatures)}, {})
    return [found[str(i)] for i in range(len(signatures))]


def row(folder: Path) -> list[int]:
    """The images, the copies missed at each quality, and the originals that are joined with another."""
    images = [next(decode(path.read_bytes())).pixels for path in sorted(folder.glob("*/*.png"))]
    originals = [signature(Picture(pixels)) for pixels in images]
    missed = []
    for quality in QUALITIES:
        copies = [signature(Picture(copy_of(pixels, 1 + i % 7, quality))) for i, pixels in enumerate(images)]
        found = groups(originals + copies)
        missed.append(sum(found[i] != found[i + len(images)] for i in range(len(images))))
    return [len(images), *missed, sum(size for size in Counter(groups(originals)).values() if size > 1)]


if __name__ == "__main__":
    if not (data := os.environ.get("TEXSOM_TEST_DATA")):
        raise SystemExit(f"Set TEXSOM_TEST_DATA to the folder that holds {', '.join(SETS)}.")
    print("| Set | Images | Lossless | JPEG quality 90 | 75 | 40 | Originals joined |")
    print("|---" * 7 + "|")
    for name, title in SETS.items():
        print(f"| {title} |", " | ".join(f"{count:,}" for count in row(Path(data) / name)), "|", flush=True)
