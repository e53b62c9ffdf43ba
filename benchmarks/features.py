"""The papers' features beside other libraries, on one core: `python -m benchmarks.features`.

texsom starts from 8-bit pixels each time. The peers work in float32 where that is accurate enough.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from skimage import data
from threadpoolctl import threadpool_limits

from texsom.core.arrays import Array, Floats
from texsom.core.features import cumulants, paper34, sgld
from texsom.core.images.picture import Picture

from . import reference_features as reference
from .timing import HEADER, Row, best_time


def gravel(height: int, width: int) -> Array:
    """scikit-image's photograph of gravel, mirrored or cropped to that size."""
    photograph = data.gravel()[:height, :width]
    return np.pad(photograph, ((0, height - photograph.shape[0]), (0, width - photograph.shape[1])), "symmetric")


def _paper34_rows(height: int, width: int) -> Iterator[Row]:
    pixels = gravel(height, width)

    def ours() -> Floats:
        return paper34.compute(Picture(pixels))

    for against, peer, target in (
        ("scikit-image + SciPy", reference.paper34, 25),
        ("the same with OpenCV's filters", reference.paper34_opencv, 3),
    ):
        theirs = partial(peer, pixels.astype(np.float32))
        np.testing.assert_allclose(ours(), theirs(), rtol=1e-3, atol=1e-3)
        yield Row(f"Petrov's 34 features, {height}x{width}", against, best_time(ours), best_time(theirs), target)


def _cumulant_rows() -> Iterator[Row]:
    pixels = gravel(128, 128)

    def ours() -> Floats:
        return cumulants.matrix(Picture(pixels), 64, 128)

    for against, batch, target in (("one float64 matrix product", None, 4), ("the same, 2 segments at a time", 2, 4)):
        theirs = partial(reference.cumulants, pixels, 64, 128, batch)
        np.testing.assert_array_equal(np.sign(ours()), np.sign(theirs()))
        yield Row("Cumulants, 128x128, 64 lags", against, best_time(ours), best_time(theirs), target)


def _sgld_row(height: int, width: int) -> Row:
    pixels = gravel(height, width)

    def ours() -> Floats:
        return sgld.compute(Picture(pixels), 256)

    times = {}
    for name, peer in (("scikit-image", reference.sgld_skimage), ("mahotas", reference.sgld_mahotas)):
        np.testing.assert_allclose(ours(), peer(pixels), rtol=1e-9)
        times[name] = best_time(partial(peer, pixels))
    quicker, slower = sorted(times, key=times.__getitem__)
    return Row(f"SGLD, {height}x{width}", f"{quicker} (quicker than {slower})", best_time(ours), times[quicker], 3)


def rows() -> Iterator[Row]:
    import cv2

    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for shape in ((64, 64), (230, 340), (2048, 2048)):
            yield from _paper34_rows(*shape)
        yield from _cumulant_rows()
        for shape in ((128, 128), (230, 340), (2048, 2048)):
            yield _sgld_row(*shape)


if __name__ == "__main__":
    print(HEADER)
    for row in rows():
        print(row, flush=True)
