"""Turning winners and scores into class counts and support."""

import numpy as np

from ..arrays import Floats, Ints


def count_hits(winners: Ints, y: Ints, nodes: int, n_classes: int) -> Ints:
    """(nodes, classes): how many rows of each class each node wins."""
    return np.bincount(winners * n_classes + y, minlength=nodes * n_classes).reshape(nodes, n_classes)


def hit_support(hits: Ints, labels: Ints) -> Floats:
    """Each node's shares of hits, with one more vote for its label so that the label leads a tie."""
    votes = hits.astype(np.float64)
    votes[np.arange(len(votes)), labels] += 1
    votes /= votes.sum(axis=1, keepdims=True)
    return votes


def softmax_support(scores: Floats, classes: Ints, n_classes: int) -> Floats:
    """(rows, n_classes) support from log-scale scores of the classes that were present in training."""
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    support = np.zeros((len(scores), n_classes))
    support[:, classes] = weights / weights.sum(axis=1, keepdims=True)
    return support
