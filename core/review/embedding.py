"""A space in which unlabelled images fall into groups."""

import numpy as np
from scipy.linalg import eigh
from scipy.spatial.distance import cdist

from ..arrays import Floats
from ..preprocessing.transform import fit_transform

FIT_IMAGES = 3000
COMPONENTS = 60
NEIGHBOURS = 10
DIRECTIONS = 12


def embed(X: Floats) -> Floats:
    """Discriminants without labels: an image's nearest neighbours stand in for its class.

    Among the principal components, the directions are kept along which images spread most compared with how neighbours
    differ. Rows then get unit length, so that a class with a wide spread does not take most of the map.
    """
    sample = X[:FIT_IMAGES]  # Images are in hash order, so this is a random sample.
    transform = fit_transform("pca", sample, np.zeros(len(sample), np.int64)).first(
        min(COMPONENTS, max(2, len(sample) // 5))
    )
    points = np.concatenate(
        [transform.apply(X[i : i + FIT_IMAGES]) for i in range(0, len(X), FIT_IMAGES)], dtype=np.float64
    )
    own = points[:FIT_IMAGES]
    if points.shape[1] < 3 or not own.any():
        return points

    distances = cdist(own, own, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    count = int(np.clip(len(own) // 10, 1, NEIGHBOURS))
    steps = (own[:, None] - own[np.argpartition(distances, count - 1)[:, :count]]).reshape(-1, own.shape[1])
    spread = own.T @ own / len(own)
    _, axes = eigh(spread, steps.T @ steps / len(steps) + 1e-6 * np.trace(spread) * np.eye(len(spread)))
    points = points @ axes[:, -DIRECTIONS:]
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12))
