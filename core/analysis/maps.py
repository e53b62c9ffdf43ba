"""What a stored run says about each node of its map."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..classifiers.som.lattice import edges, positions
from .predictions import Run


@dataclass(frozen=True, eq=False)
class Nodes:
    """A run's map nodes, templates or categories. A mirrored map keeps its node numbers."""

    run: Run
    mirror: tuple[int, int] = (1, 1)

    @property
    def labelled(self) -> bool:
        """Whether the classifier has nodes or categories with classes, as the rest of this record needs."""
        return "sketch.node_labels" in self.run.arrays

    @property
    def word(self) -> str:
        return "Node" if self.run.setting.classifier == "som" else "Category"

    @cached_property
    def labels(self) -> Ints:
        return self.run.sketch("node_labels")

    @property
    def on_its_side(self) -> bool:
        """The longer side is drawn across: it fits a screen, and follows the same axis of the data on every map."""
        return self.run.setting.shape[1] > self.run.setting.shape[0]

    @cached_property
    def positions(self) -> Floats:
        upright = positions(self.run.setting.shape, self.run.setting.lattice)
        return np.asarray((upright[:, ::-1] if self.on_its_side else upright) * np.array(self.mirror))

    @cached_property
    def training_hits(self) -> Ints:
        """(nodes, classes)."""
        return self._hits(self.run.arrays["train_node"], self.run.split.trained)

    @cached_property
    def test_hits(self) -> Ints:
        return self._hits(self.run.arrays["node"], self.run.images)

    def _hits(self, nodes: Ints, images: Ints) -> Ints:
        study = self.run.study
        hits = np.zeros((len(self.labels), len(study.design.classes)), np.int64)
        np.add.at(hits, (nodes[nodes >= 0], study.cohort.y[images][nodes >= 0]), 1)
        return hits

    @property
    def purity(self) -> Floats:
        """The share of a node's training images that are of its commonest class; NaN for an empty node."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.training_hits.max(axis=1) / self.training_hits.sum(axis=1))

    @property
    def u_matrix(self) -> Floats:
        """Each node's mean distance to its neighbours, as a multiple of the map's mean, so that maps share a scale."""
        pairs = edges(self.run.setting.shape, self.run.setting.lattice).ravel()
        sums = np.bincount(pairs, np.repeat(self.run.sketch("edge_distances"), 2), len(self.labels))
        means = sums / np.maximum(np.bincount(pairs, minlength=len(self.labels)), 1)
        return np.asarray(means / (means.mean() or 1))

    @cached_property
    def node_of(self) -> dict[int, int]:
        """Each image's node, in training or in the test."""
        images = np.concatenate([self.run.split.trained, self.run.images])[::-1]
        nodes = np.concatenate([self.run.arrays["train_node"], self.run.arrays["node"]])[::-1]
        return dict(zip(images.tolist(), nodes.tolist(), strict=True))

    def images_on(self, node: int) -> tuple[Ints, Ints]:
        """The training images and the test images that a node won."""
        run = self.run
        return np.unique(run.split.trained[run.arrays["train_node"] == node]), np.unique(
            run.images[run.arrays["node"] == node]
        )

    def facing(self, other: "Nodes") -> "Nodes":
        """This map, mirrored along each axis on which its images run the opposite way to the other's."""

        def places(nodes: Nodes) -> dict[str, Floats]:
            images = nodes.run.study.cohort.images
            return {images[image].hash: nodes.positions[node] for image, node in nodes.node_of.items()}

        ours, theirs = places(self), places(other)
        if not (shared := [(place, theirs[image]) for image, place in ours.items() if image in theirs]):
            return self
        centred = np.array(shared) - np.mean(shared, axis=0)
        flip = np.where((centred[:, 0] * centred[:, 1]).sum(axis=0) < 0, -1, 1) * self.mirror
        return replace(self, mirror=(int(flip[0]), int(flip[1])))
