"""Where training starts: a flat sheet of nodes across the two principal axes of the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats
from ...kernels.compiling import doubles
from .lattice import Shape, positions


@dataclass(frozen=True, eq=False)
class Cloud:
    """Training rows and their principal axes, which every map trained on them shares."""

    rows: Floats
    mean: Floats
    axes: Floats
    """(features, features): the principal axes, longest first, each as long as the standard deviation along it."""
    basis: Floats | None = None
    """Set where the features outnumber the rows: the input is then `rows @ basis.T + origin`."""
    origin: Floats | float = 0.0

    @classmethod
    def of(cls, X: Floats) -> Self:
        rows, basis = doubles(X), None
        origin: Floats | float = 0.0
        if rows.shape[1] > len(rows):
            # Nodes never leave the span of the rows, so coordinates within it give the same distances in fewer columns.
            origin = rows.mean(axis=0)
            basis, triangle = np.linalg.qr((rows - origin).T)
            rows = doubles(triangle.T)
        mean = rows.mean(axis=0)
        centred = rows - mean
        variances, vectors = np.linalg.eigh(centred.T @ centred / len(rows))
        axes = (vectors * np.sqrt(np.maximum(variances, 0))).T[::-1]
        # An eigenvector's sign is arbitrary. Each is turned so that its largest entry is positive.
        signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
        return cls(rows, mean, axes * signs[:, None], basis, origin)

    def restore(self, weights: Floats) -> Floats:
        """A copy of the weights in the units of the input."""
        return weights.copy() if self.basis is None else weights @ self.basis.T + self.origin

    def sheet(self, shape: Shape, lattice: str, seed: int, off_centre: bool = False) -> Floats:
        """Nodes within 2.5 deviations of the mean, with the map's longer side on the first axis.

        MATLAB's start is `off_centre`: it also moves the sheet by -2.5 deviations along every other axis.
        """
        places = positions(shape, lattice)
        places = np.where(np.array(shape) > 1, 2 * places / np.maximum(places.max(axis=0), 0.5) - 1, 0)
        if shape[1] > shape[0]:
            places = places[:, ::-1]
        plane = self.axes[:2]
        if len(plane) == 1:
            plane = np.vstack([plane, plane * np.random.default_rng(seed).uniform(-0.001, 0.001)])
        middle = self.mean - 2.5 * self.axes[2:].sum(axis=0) if off_centre else self.mean
        return doubles(middle + 2.5 * places @ plane)
