"""Proposing classes without labels: a map of all the images, whose nodes are clustered into groups."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...store.files import Files
from ..analysis.exploring import dataset_features
from ..analysis.refitting import nearest_on_each
from ..arrays import Floats, Ints
from ..classifiers.base import Training
from ..classifiers.registry import CLASSIFIERS
from ..datasets import Dataset
from ..errors import InputError
from ..setting import Setting
from ..workers import one_blas_thread
from .embedding import embed

MOST_GROUPS = 40


@dataclass(frozen=True)
class Agreement:
    """Between the groups and the labels, on the images that have one."""

    images: int
    adjusted_rand: float
    """1 for the same grouping, 0 for chance."""
    purity: float
    """The per cent of images whose label is the commonest in their group."""


@dataclass(frozen=True, eq=False)
class Discovery:
    """Arrays over images follow `dataset.usable`."""

    setting: Setting
    weights: Floats
    node: Ints
    distance: Floats

    @cached_property
    def occupied(self) -> Ints:
        return np.unique(self.node)

    @cached_property
    def _tree(self) -> Floats:
        from scipy.cluster.hierarchy import ward

        return np.asarray(ward(self.weights[self.occupied]))

    @property
    def most_groups(self) -> int:
        return min(MOST_GROUPS, len(self.occupied))

    def groups(self, count: int) -> Ints:
        """A group for each node, numbered from the largest, by Ward's clustering; -1 for an empty node."""
        from scipy.cluster.hierarchy import fcluster

        groups = np.full(len(self.weights), -1)
        groups[self.occupied] = fcluster(self._tree, count, "maxclust") - 1
        rank = np.argsort(np.argsort(-np.bincount(groups[self.node]), kind="stable"))
        groups[self.occupied] = rank[groups[self.occupied]]
        return groups

    @cached_property
    def suggested_groups(self) -> int:
        """The number of groups whose nodes have the best mean silhouette."""
        from scipy.spatial.distance import cdist
        from sklearn.metrics import silhouette_score

        between = cdist(self.weights[self.occupied], self.weights[self.occupied])
        counts = range(2, min(self.most_groups, len(self.occupied) // 2) + 1)
        return max(
            counts,
            key=lambda k: silhouette_score(between, self.groups(k)[self.occupied], metric="precomputed"),
            default=2,
        )

    @cached_property
    def typical(self) -> dict[int, int]:
        """For each occupied node, the image nearest to it."""
        return nearest_on_each(self.node, self.distance, np.arange(len(self.node)))

    def members(self, nodes: Ints) -> Ints:
        """The images on these nodes, the most typical first."""
        inside = np.flatnonzero(np.isin(self.node, nodes))
        return inside[np.argsort(self.distance[inside], kind="stable")]


def discover(files: Files, dataset: Dataset, features: str) -> Discovery:
    """Labels play no part, so naming groups does not move the map."""
    return _discover(files, _Unlabelled(dataset), features)


class _Unlabelled:
    """A dataset that equals any other with the same images."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.key = dataset.record.recipe, tuple(image.hash for image in dataset.usable)

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Unlabelled) and other.key == self.key


@lru_cache(maxsize=4)
def _discover(files: Files, images: _Unlabelled, features: str) -> Discovery:
    if (count := len(images.dataset.usable)) < 4:
        raise InputError(f"Finding groups needs at least 4 images, and there are {count}.")
    rows = int(np.clip(round(np.sqrt(3 * np.sqrt(count) / 1.6)), 2, 14))
    setting = Setting(features=features, trainer="kohonen", topology=f"{round(1.6 * rows)}x{rows}", epochs=60)
    X, nothing = dataset_features(files, images.dataset, Setting(features=features)), np.zeros(count, np.int64)
    with one_blas_thread():
        points = embed(X)
        som = CLASSIFIERS["som"].load().fit(Training(points, nothing, 1), setting, seed=0)
        placed = som.predict(points)
    if len(np.unique(placed.node)) < 2:
        raise InputError(f"The {features} features are the same for all these images, so they form no groups.")
    return Discovery(setting, som.weights, placed.node, placed.distance)  # type: ignore[attr-defined]


def agreement(dataset: Dataset, image_groups: Ints) -> Agreement | None:
    """None unless two classes are labelled."""
    from sklearn.metrics import adjusted_rand_score
    from sklearn.metrics.cluster import contingency_matrix

    if len(dataset.sample.classes) < 2:
        return None
    groups, y = image_groups[[dataset.label(image.hash).name is not None for image in dataset.usable]], dataset.sample.y
    purity = 100 * contingency_matrix(y, groups).max(axis=0).sum() / len(y)
    return Agreement(len(y), float(adjusted_rand_score(y, groups)), float(purity))
