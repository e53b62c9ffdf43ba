"""Seeded synthetic textures on disk, for tests that need a dataset."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter


def texture(kind, rng, side=48):
    """Noise whose grain is set by `kind`, varied enough that neighbouring kinds overlap."""
    across = 0.6 * 1.45 ** (kind % 4) * np.exp(rng.normal(0, 0.11))
    down = across * (1 + 0.6 * (kind // 4)) * np.exp(rng.normal(0, 0.06))
    field = gaussian_filter(rng.normal(size=(side, side)), (down, across), mode="wrap")
    contrast = 32 * np.exp(rng.normal(0, 0.1))
    return np.clip(128 + contrast * field / field.std(), 0, 255).astype(np.uint8)


def write_textures(folder, classes, per_class=12, side=48, seed=0):
    """Write `folder/<class>/<k>_<i>.png`; `classes` is names, or names with their counts."""
    folder = Path(folder)
    counts = classes if isinstance(classes, Mapping) else dict.fromkeys(classes, per_class)
    for kind, (name, count) in enumerate(counts.items()):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for index in range(count):
            pixels = texture(kind, np.random.default_rng([seed, kind, index]), side)
            Image.fromarray(pixels).save(folder / name / f"{kind}_{index:03}.png")
    return folder
