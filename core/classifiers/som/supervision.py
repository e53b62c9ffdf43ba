"""The `supervised` labelling: a last training step that uses the classes, and a winner that allows for class sizes.

A node wins only a handful of rows, too few to fix its place or its class. So it also counts PRIOR_ROWS imaginary
ones, from a model in which each class is a round cloud about its mean. Discriminant axes suit that model.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...kernels.compiling import doubles
from ..base import UNCLASSIFIED, Training
from ..pairs import squared_distances
from ..search import nearest
from ..votes import count_hits, softmax_support

PRIOR_ROWS = 4
_TABLE = 2**21
"""The most distances held at once."""


class Supervised(NamedTuple):
    weights: Floats
    labels: Ints
    variance: float
    """Of the rows about their class means, along one axis."""


def supervise(weights: Floats, training: Training) -> Supervised:
    """Label the nodes that win rows, and move each to the mean of its own class's rows, the imaginary ones included."""
    X = doubles(training.X)
    classes, y, sizes = np.unique(training.y, return_inverse=True, return_counts=True)
    means = _totals(X, y, len(classes)) / sizes[:, None]
    # The second term stands in where every class is a single point.
    variance = float(np.mean((X - means[y]) ** 2) + 1e-9 * X.var(axis=0).mean()) or 1.0

    winners, to_means = nearest(X, weights).node, squared_distances(weights, means)
    hits = count_hits(winners, y, len(weights), len(classes))
    likely = softmax_support(np.log(sizes) - to_means / (2 * variance), np.arange(len(classes)), len(classes))
    labels = np.where(hits.any(axis=1), (hits + PRIOR_ROWS * likely).argmax(axis=1), UNCLASSIFIED)
    _seat_every_class(labels, to_means, sizes)

    own = labels[winners] == y
    totals = _totals(X[own], winners[own], len(weights)) + PRIOR_ROWS * means[labels]
    moved = totals / (np.bincount(winners[own], minlength=len(weights)) + PRIOR_ROWS)[:, None]
    empty = labels == UNCLASSIFIED
    return Supervised(np.where(empty[:, None], weights, moved), np.where(empty, labels, classes[labels]), variance)


def _totals(X: Floats, groups: Ints, count: int) -> Floats:
    totals = np.zeros((count, X.shape[1]))
    np.add.at(totals, groups, X)
    return totals


def _seat_every_class(labels: Ints, to_means: Floats, sizes: Ints) -> None:
    """Give a class with no node the nearest one that is empty or that its class can spare, the largest class first."""
    missing = np.setdiff1d(np.arange(len(sizes)), labels)
    for label in missing[np.argsort(-sizes[missing], kind="stable")]:
        free = np.flatnonzero((labels == UNCLASSIFIED) | (np.bincount(labels + 1)[labels + 1] > 1))
        if len(free):
            labels[free[to_means[free, label].argmin()]] = label


class Vote(NamedTuple):
    node: Ints
    distance: Floats
    support: Floats


def vote(X: Floats, supervised: Supervised, class_sizes: Ints) -> Vote:
    """The labelled node with the least `distance^2 - 2 variance ln(class size)`: Bayes' rule for round clouds."""
    weights, labels, variance = supervised
    nodes = np.argsort(labels, kind="stable")[np.count_nonzero(labels == UNCLASSIFIED) :]
    classes, starts = np.unique(labels[nodes], return_index=True)
    handicaps = 2 * variance * np.log(class_sizes.max() / class_sizes[labels[nodes]])
    voters = weights[nodes]
    found = Vote(np.empty(len(X), np.int64), np.empty(len(X)), np.empty((len(X), len(class_sizes))))
    step = max(1, _TABLE // len(nodes))
    for start in range(0, len(X), step):
        part = slice(start, start + step)
        squares = squared_distances(X[part], voters)
        costs = squares + handicaps
        best = costs.argmin(axis=1)
        least = squares[np.arange(len(best)), best]
        # A row far from every node is judged as if the clouds were wider, so its support is less decided.
        width = 2 * (variance + least[:, None] / X.shape[1])
        scores = -np.minimum.reduceat(costs, starts, axis=1) / width
        found.node[part], found.distance[part] = nodes[best], np.sqrt(least)
        found.support[part] = softmax_support(scores, classes, len(class_sizes))
    return found
