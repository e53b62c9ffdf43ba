"""Demo images that need no network: synthetic cork, and scikit-image's photographs of textures."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from PIL import Image
from scipy import ndimage

from ..arrays import Array, Floats

ROWS, COLUMNS = 230, 340
PHOTOGRAPHS = ("brick", "grass", "gravel")
_MARGIN = 12


class Cork(NamedTuple):
    """A kind of pressed cork. Lengths are in pixels and strengths in grey levels."""

    images: int
    granule: float
    stretch: float
    """A granule's width over its height."""
    tones: float
    seams: float
    pores: float
    """The share of the surface that they cover."""
    pore_size: float
    grain: float


CORKS = {
    "Chunky": Cork(38, 30, 1.1, 24, 62, 0.020, 3.0, 7.0),
    "Dense": Cork(66, 9, 1.0, 8, 16, 0.008, 2.0, 7.5),
    "Flaked": Cork(45, 17, 1.6, 14, 34, 0.015, 2.5, 7.0),
    "Granular": Cork(72, 14, 1.0, 17, 40, 0.015, 2.5, 7.0),
    "Peppered": Cork(51, 13, 1.0, 9, 20, 0.040, 2.0, 7.0),
    "Pitted": Cork(36, 17, 1.1, 13, 30, 0.090, 4.5, 7.0),
    "Veined": Cork(27, 22, 2.3, 10, 38, 0.012, 3.0, 7.5),
}
_VARIETY, _CONTRAST_VARIETY = 0.065, 0.025
# From the brown of a pore, through cork's tan, to a highlight.
_TINT = np.transpose(
    [np.interp(np.arange(256), (0, 150, 255), c) for c in ((8, 190, 255), (0, 143, 250), (0, 92, 225))]
)


def _clouds(rng: np.random.Generator, size: float, stretch: float = 1.0) -> Floats:
    """Smooth noise of unit spread, with blobs about `size` pixels across."""
    coarse = rng.standard_normal((int(ROWS / size) + 2, int(COLUMNS / size / stretch) + 2), np.float32)
    field = np.asarray(Image.fromarray(coarse).resize((COLUMNS, ROWS), Image.Resampling.BICUBIC))
    return np.asarray(field / field.std())


def _granules(rng: np.random.Generator, size: float, stretch: float) -> Array:
    """Each pixel's granule: the nearest of some random points, seen through a warp that roughens the borders."""
    shape = (ROWS // 2 + _MARGIN, COLUMNS // 2 + _MARGIN)
    empty = rng.random(shape, np.float32) > 4 / size**2
    rows, columns = ndimage.distance_transform_edt(empty, (stretch, 1), return_distances=False, return_indices=True)
    down, across = (
        ((place + _MARGIN + 0.14 * size * _clouds(rng, 0.45 * size)) / 2).astype(np.intp).clip(0, limit - 1)
        for place, limit in zip(np.indices((ROWS, COLUMNS), np.float32, sparse=True), shape, strict=True)
    )
    return np.asarray((rows * shape[1] + columns)[down, across])


def cork_image(kind: Cork, rng: np.random.Generator) -> Array:
    """One 8-bit grey tile. Tiles vary within a kind, and so does the camera's contrast, which fools raw features."""
    size, stretch, tones, seams, pores, pore_size, grain = np.array(kind[1:]) * rng.lognormal(0, _VARIETY, 7)
    granule = _granules(rng, size, stretch)
    seam = (np.diff(granule, axis=0, prepend=granule[:1]) | np.diff(granule, prepend=granule[:, :1])) != 0
    holes = _clouds(rng, pore_size, stretch)
    surface = tones * rng.standard_normal(granule.max() + 1, np.float32)[granule] + 5 * _clouds(rng, 5, stretch)
    surface -= seams * seam * (1 + 0.7 * _clouds(rng, 9)).clip(0)
    surface -= 75 * (2.5 * (holes - np.quantile(holes[::3, ::3], 1 - pores)) + 0.5).clip(0, 1)
    surface += 2 * grain * rng.standard_normal((ROWS, COLUMNS), np.float32)
    surface = ndimage.gaussian_filter(surface, rng.uniform(0.62, 0.72), radius=2)
    levels = rng.normal(158, 7) + 3 * _clouds(rng, 150) + rng.lognormal(0.1, _CONTRAST_VARIETY) * surface
    return np.asarray(levels.clip(0, 255), np.uint8)


def write_cork(
    folder: Path, seed: int = 0, *, tinted: bool = True, progress: Callable[[int, int], None] | None = None
) -> list[Path]:
    """Write the 335 synthetic images as PNGs in a folder for each class: in cork's colour, or else grey."""

    def write(place: int, name: str, number: int) -> Path:
        image = Image.fromarray(cork_image(CORKS[name], np.random.default_rng([seed, place, number])))
        if tinted:
            image.putpalette(_TINT.astype(np.uint8).tobytes())
        path = folder / name / f"synthetic_{name.lower()}_{number:02}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, compress_level=1)
        return path

    jobs = [delayed(write)(i, name, n + 1) for i, (name, kind) in enumerate(CORKS.items()) for n in range(kind.images)]
    paths = []
    for path in Parallel(-1, backend="threading", return_as="generator")(jobs):
        paths.append(path)
        if progress:
            progress(len(paths), len(jobs))
    return paths


def write_photographs(folder: Path) -> None:
    """Write the three 512x512 photographs that come with scikit-image, each in its class folder."""
    from skimage import data

    for name in PHOTOGRAPHS:
        (folder / name).mkdir(parents=True, exist_ok=True)
        Image.fromarray(getattr(data, name)()).save(folder / name / f"{name}.png", compress_level=1)
