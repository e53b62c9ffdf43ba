"""Every command on small and large synthetic datasets, each in a new process: seconds and peak memory.

`python -m benchmarks.width` runs on Linux and macOS.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.features.registry import FEATURE_SETS
from texsom.core.preprocessing.registry import PREPROCESSINGS

SIDE = 128


def write_textures(folder: Path, images: int, classes: int) -> Path:
    """Thresholded noise whose grain, direction and cover depend on the class."""
    rng = np.random.default_rng(0)
    for label in range(classes):
        (folder / f"class {label}").mkdir(parents=True)
        grain, cover = np.exp(rng.uniform(-0.5, 1.5, 2)), rng.uniform(-1, 1)
        for image in range(images // classes):
            field = gaussian_filter(rng.normal(size=(SIDE, SIDE)), grain * np.exp(rng.normal(0, 0.04)))
            grey = 128 + 70 * np.tanh(2 * (field / field.std() - cover)) + rng.normal(0, 8, field.shape)
            Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(
                folder / f"class {label}" / f"{image}.png", compress_level=1
            )
    return folder


def measure(command: str, folder: Path, **environment: str) -> str:
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "texsom", *command.split()],
        cwd=folder,
        env=os.environ | {"TEXSOM_WORKSPACE": "workspace"} | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{perf_counter() - start:.1f} s, {usage.ru_maxrss / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB"


def commands() -> list[str]:
    once = "run data --repeats 1 --name"
    return [
        "--help",
        "import images --name data",
        "run data --name default",
        "results default",
        "predictions default",
        "report default --output report.html",
        "fit default --output model",
        "predict model one.png",
        "predict model half",
        *(f"{once} features-{name} --features {name}" for name in FEATURE_SETS if name != "multiscale"),
        *(f"{once} {name} --preprocess {name}" for name in PREPROCESSINGS if name != "shrinkage-lda"),
        *(f"{once} classifier-{name} --classifier {name}" for name in CLASSIFIERS if name != "som"),
        f"{once} akhmetshin --preset akhmetshin",
        f"{once} petrov --preset petrov",
    ]


if __name__ == "__main__":
    sizes = ((2_000, 10), (20_000, 10), (2_400, 200))
    with TemporaryDirectory() as scratch:
        folders = [Path(scratch) / f"{images}-{classes}" for images, classes in sizes]
        for folder, (images, classes) in zip(folders, sizes, strict=True):
            write_textures(folder / "images", images, classes)
            (folder / "one.png").symlink_to("images/class 0/0.png")
            (folder / "half").mkdir()
            for label in range(classes // 2):
                (folder / "half" / str(label)).symlink_to(folder / "images" / f"class {label}")
        print("| Command |", " | ".join(f"{images:,} images, {classes} classes" for images, classes in sizes), "|")
        print("|---" * (len(sizes) + 1) + "|")
        for command in commands():
            print(f"| `{command}` |", " | ".join(measure(command, folder) for folder in folders), "|", flush=True)
        first = measure("run data --name first --seed 1 --repeats 1", folders[0], NUMBA_CACHE_DIR=f"{scratch}/compiled")
        print(f"\nOne repeat of `recommended` with nothing compiled yet: {first}")
