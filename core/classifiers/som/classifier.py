"""A self-organizing map whose nodes carry class labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import thread_time
from typing import Self

import numpy as np

from ...arrays import Array, Bools, Floats, Ints
from ...setting import Setting
from ..base import UNCLASSIFIED, Classifier, Prediction, Training
from ..pairs import pair_distances
from ..search import nearest
from ..votes import count_hits, hit_support
from .labelling import majority_labels
from .lattice import edges
from .quality import map_errors
from .supervision import Supervised, Vote, supervise, vote
from .training import Recipe, train_each


@dataclass(frozen=True, eq=False)
class LabelledMap(Classifier):
    weights: Floats
    """(nodes, features), in the units of the input."""
    node_labels: Ints
    """A class code for each node; UNCLASSIFIED for an empty one."""
    hits: Ints
    """(nodes, classes): the training rows that each node wins."""
    shape: Sequence[int]
    lattice: str
    empty_nodes: str
    quantization_error: float
    topographic_error: float
    variance: float | None = None
    """Within classes, along one axis. Only the supervised labelling has it."""

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        return next(cls.fit_each(training, [setting], seed))[0]

    @classmethod
    def fit_each(cls, training: Training, settings: Sequence[Setting], seed: int) -> Iterator[tuple[Self, float]]:
        recipes = [Recipe(one.trainer, one.shape, one.lattice, one.epochs) for one in settings]
        for setting, (weights, seconds) in zip(settings, train_each(training.X, recipes, seed), strict=True):
            start = thread_time()
            fitted = cls.from_weights(weights, training, setting)
            yield fitted, seconds + thread_time() - start

    @classmethod
    def from_weights(cls, weights: Floats, training: Training, setting: Setting) -> Self:
        """Label a trained map."""
        shape, lattice = setting.shape, setting.lattice
        labels = variance = None
        if setting.labelling == "supervised":
            weights, labels, variance = supervise(weights, training)
        found = nearest(training.X, weights, runner_up=True)
        hits = count_hits(found.node, training.y, len(weights), training.n_classes)
        if labels is None:
            labels = majority_labels(hits, shape, lattice)
        errors = map_errors(found, shape, lattice)
        return cls(weights, labels, hits, shape, lattice, setting.empty_nodes, *errors, variance)

    def predict(self, X: Floats) -> Prediction:
        """`node` and `distance` are the winner's. Novelty and support come from the nearest labelled node."""
        node, distance, _ = nearest(X, self.weights)
        strays = self.node_labels[node] == UNCLASSIFIED
        if self.variance is None:
            voter, novelty, support = self._majority_vote(X, node, distance, strays)
        else:
            supervised = Supervised(self.weights, self.node_labels, self.variance)
            voter, novelty, support = vote(X, supervised, self.hits.sum(axis=0))
            # The vote can prefer a slightly farther node. It then wins, so that a row has its node's class.
            node, distance = np.where(strays, node, voter), np.where(strays, distance, novelty)
        label = self.node_labels[voter if self.empty_nodes == "nearest" else node]
        return Prediction(label, node, distance, novelty, support)

    def _majority_vote(self, X: Floats, node: Ints, distance: Floats, strays: Bools) -> Vote:
        voter, reach = node.copy(), distance.copy()
        if strays.any():
            labelled = np.flatnonzero(self.node_labels != UNCLASSIFIED)
            other, reach[strays], _ = nearest(X[strays], self.weights[labelled])
            voter[strays] = labelled[other]
        return Vote(voter, reach, hit_support(self.hits, self.node_labels)[voter])

    def sketch(self) -> dict[str, Array]:
        pairs = edges((self.shape[0], self.shape[1]), self.lattice)
        return {"node_labels": self.node_labels.astype(np.int16), "edge_distances": pair_distances(self.weights, pairs)}

    def quality(self) -> dict[str, float]:
        return {"quantization_error": self.quantization_error, "topographic_error": self.topographic_error}
