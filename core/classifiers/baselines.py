"""Ordinary classifiers that show what the networks add. They keep arrays only, and predict without scikit-learn."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.compiling import doubles, kernel
from ..preprocessing.transform import fit_transform
from ..setting import Setting
from .base import Classifier, Prediction, Training
from .pairs import check_width, products, squared_distances
from .search import nearest
from .votes import softmax_support

_PENALTY = 10.0
_MOST_PAIRS = 2**24
"""The largest table of kernel values that is held at once."""


def _no_nodes(X: Floats) -> Ints:
    return np.full(len(X), -1)


def _class_means(X: Floats, y: Ints, classes: Ints) -> Floats:
    return np.array([X[y == code].mean(axis=0, dtype=np.float64) for code in classes])


@dataclass(frozen=True, eq=False)
class Majority(Classifier):
    """Always the largest class. Novelty is the distance from the training mean."""

    shares: Floats
    mean: Floats

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        shares = np.bincount(training.y, minlength=training.n_classes) / len(training.y)
        return cls(shares, training.X.mean(axis=0, dtype=np.float64))

    def predict(self, X: Floats) -> Prediction:
        distance = np.sqrt(squared_distances(X, self.mean[None])[:, 0])
        label = np.full(len(X), self.shares.argmax())
        return Prediction(label, _no_nodes(X), distance, distance, np.tile(self.shares, (len(X), 1)))


@dataclass(frozen=True, eq=False)
class NearestNeighbour(Classifier):
    """The class of the nearest training row. Support is shared with the second nearest, by inverse distance."""

    rows: Floats
    labels: Ints
    n_classes: int

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        return cls(training.X.copy(), training.y.astype(np.int64), training.n_classes)

    def predict(self, X: Floats) -> Prediction:
        first, distance, second = nearest(X, self.rows, runner_up=True)
        both = distance + np.sqrt(np.square(doubles(X) - self.rows[second]).sum(axis=1))
        # Just under a half at a tie, so that the label still leads.
        doubt = 0.999 * distance / np.where(both > 0, both, 1)
        support, everyone = np.zeros((len(X), self.n_classes)), np.arange(len(X))
        support[everyone, self.labels[first]] = 1 - doubt
        support[everyone, self.labels[second]] += doubt
        return Prediction(self.labels[first], _no_nodes(X), distance, distance, support)


@dataclass(frozen=True, eq=False)
class LinearDiscriminant(Classifier):
    """Gaussian classes with one covariance. Novelty is the distance to the nearest class mean on the discriminants."""

    origin: Floats
    axes: Floats
    """(discriminants, features), scaled so that each class has unit covariance along them."""
    means: Floats
    log_priors: Floats
    classes: Ints
    n_classes: int

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        X, y = training.X, training.y
        classes, sizes = np.unique(y, return_counts=True)
        origin = X.mean(axis=0, dtype=np.float64)
        if len(classes) == 1:
            axes = np.zeros((0, X.shape[1]))
        else:
            # A covariance estimated from fewer than two rows for each feature is mostly noise.
            scarce = len(X) - len(classes) < 2 * X.shape[1]
            transform = fit_transform("shrinkage-lda" if scarce else "lda", X - origin, y)
            assert transform.axes is not None and transform.scale is not None
            axes = doubles(transform.axes.T) / transform.scale
        means = products(_class_means(X, y, classes) - origin, axes)
        return cls(origin, axes, means, np.log(sizes / len(y)), classes, training.n_classes)

    def predict(self, X: Floats) -> Prediction:
        check_width(X, len(self.origin))
        centred = doubles(X - self.origin)
        if len(self.axes):
            squared = squared_distances(products(centred, self.axes), self.means)
        else:
            squared = np.square(centred).sum(axis=1, keepdims=True)
        scores = self.log_priors - squared / 2
        winner = scores.argmax(axis=1)
        distance, novelty = np.sqrt(squared[np.arange(len(X)), winner]), np.sqrt(squared.min(axis=1))
        support = softmax_support(scores, self.classes, self.n_classes)
        return Prediction(self.classes[winner], _no_nodes(X), distance, novelty, support)


@kernel
def _duel(similarity: Floats, owners: Ints, duals: Floats, intercepts: Floats, sums: Floats, votes: Floats) -> None:
    """Each pair of classes casts one vote. The summed margins add a fraction of a vote, which settles ties."""
    classes = len(sums)
    for row in range(len(similarity)):
        for a in range(classes):
            for b in range(classes - 1):
                sums[a, b] = 0.0
        for v in range(len(owners)):
            total, dual, value = sums[owners[v]], duals[v], similarity[row, v]
            for b in range(classes - 1):
                total[b] += value * dual[b]
        for a in range(classes):
            wins = margins = 0.0
            for b in range(classes):
                if a != b:
                    low, high = min(a, b), max(a, b)
                    pair = low * (2 * classes - low - 1) // 2 + high - low - 1
                    margin = sums[low, high - 1] + sums[high, low] + intercepts[pair]
                    wins += (margin >= 0) == (a == low)
                    margins += margin if a == low else -margin
            votes[row, a] = wins + margins / (3 * (abs(margins) + 1))


@dataclass(frozen=True, eq=False)
class SupportVectors(Classifier):
    """An RBF machine for each pair of classes. Novelty is the distance to the nearest support vector or class mean."""

    vectors: Floats
    owners: Ints
    """Each vector's place in `classes`."""
    duals: Floats
    """(vectors, classes - 1), as libsvm lays them out."""
    intercepts: Floats
    gamma: float
    means: Floats
    classes: Ints
    n_classes: int

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVC

        X = doubles(training.X)
        classes, y = np.unique(training.y, return_inverse=True)
        gamma = 1 / (X.shape[1] * float(X.var()) or 1.0)
        duals: Floats = np.zeros((0, 0))
        chosen, intercepts = np.zeros(0, np.int64), np.zeros(0)
        if len(classes) > 1:
            centred = X - X.mean(axis=0)
            if len(X) ** 2 <= _MOST_PAIRS:
                # One matrix product is far quicker than libsvm's own loop over wide rows.
                machine = SVC(C=_PENALTY, kernel="precomputed").fit(rbf_kernel(centred, gamma=gamma), y)
            else:
                machine = SVC(C=_PENALTY, gamma=gamma).fit(centred, y)
            sign = -1 if len(classes) == 2 else 1  # scikit-learn negates libsvm's values for two classes.
            chosen, duals, intercepts = (
                machine.support_,
                doubles(sign * machine.dual_coef_.T),
                sign * machine.intercept_,
            )
        means = _class_means(X, training.y, classes)
        return cls(training.X[chosen], y[chosen], duals, intercepts, gamma, means, classes, training.n_classes)

    def predict(self, X: Floats) -> Prediction:
        landmarks, classes = np.vstack([self.vectors, self.means]), len(self.classes)
        machines = self.owners, doubles(self.duals), doubles(self.intercepts), np.empty((classes, classes - 1))
        votes, distance = np.empty((len(X), classes)), np.empty(len(X))
        step = max(_MOST_PAIRS // 8 // len(landmarks), 1)
        for start in range(0, len(X), step):
            part = slice(start, start + step)
            squared = squared_distances(X[part], landmarks)
            distance[part] = np.sqrt(squared.min(axis=1))
            _duel(np.exp(-self.gamma * squared), *machines, votes[part])
        support = softmax_support(votes, self.classes, self.n_classes)
        return Prediction(self.classes[votes.argmax(axis=1)], _no_nodes(X), distance, distance, support)
