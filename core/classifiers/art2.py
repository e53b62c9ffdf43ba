"""ART2 in its ART2-A form: a row that matches no category closely enough founds a new one."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..kernels.compiling import doubles, inner, kernel
from ..setting import Setting
from .base import UNCLASSIFIED, Classifier, Prediction, Training
from .pairs import check_width, dot
from .search import nearest
from .votes import count_hits, hit_support

_RATE = 0.1
"""Beta: how far a category turns towards a row that it accepts."""
_PASSES = 5
_AT_ONCE = 32
"""Rows whose matches come from one matrix product."""
_NOISE = 0.001
"""Theta, as a share of its upper limit 1 / sqrt(inputs). At the limit it would erase every below-average input."""


@inner
def _normalize(vector: Floats) -> None:
    length = np.sqrt(dot(vector, vector))
    if length > 0:
        for f in range(len(vector)):
            vector[f] /= length


@kernel
def suppress_noise(patterns: Floats, theta: float) -> None:
    """The input layer, in place: scale each row to unit length, zero what is below theta, and scale again."""
    for i in range(len(patterns)):
        pattern = patterns[i]
        _normalize(pattern)
        for f in range(len(pattern)):
            if pattern[f] < theta:
                pattern[f] = 0.0
        _normalize(pattern)


@kernel
def _present(
    patterns: Floats,
    matches: Floats,
    vigilance: float,
    theta: float,
    categories: Floats,
    stale: Bools,
    shared: Floats,
    homes: Ints,
) -> int:
    """Learn each pattern in turn and return the number of categories. `matches` holds until a category learns."""
    count: int = matches.shape[1]
    for i in range(len(patterns)):
        pattern, winner, best = patterns[i], 0, -1.0
        for j in range(count):
            match = dot(pattern, categories[j]) if stale[j] else matches[i, j]
            if match > best:
                winner, best = j, match
        if best < vigilance and count < len(categories):
            winner = count
            count += 1
            for f in range(len(pattern)):
                categories[winner, f] = pattern[f]
        else:
            category = categories[winner]
            for f in range(len(pattern)):
                shared[f] = pattern[f] if category[f] > theta else 0.0
            _normalize(shared)
            for f in range(len(pattern)):
                category[f] = _RATE * shared[f] + (1 - _RATE) * category[f]
            _normalize(category)
        homes[i], stale[winner] = winner, True
    return count


def learn_categories(patterns: Floats, vigilance: float, theta: float) -> Floats:
    """(categories, inputs) unit vectors, from passes over the input layer's patterns until none changes category."""
    patterns, vigilance, count = doubles(patterns), float(vigilance), 0
    categories, homes, shared = np.empty(patterns.shape), np.full(len(patterns), -1), np.empty(patterns.shape[1])
    for _ in range(_PASSES):
        before = homes.copy()
        for start in range(0, len(patterns), _AT_ONCE):
            part, stale = slice(start, start + _AT_ONCE), np.zeros(len(patterns), np.bool_)
            matches = patterns[part] @ categories[:count].T
            count = _present(patterns[part], matches, vigilance, theta, categories, stale, shared, homes[part])
        if np.array_equal(before, homes):
            break
    return categories[:count].copy()


def _theta(features: int) -> float:
    return float(_NOISE / np.sqrt(2 * features))


def _encode(X: Floats, low: Floats, span: Floats) -> Floats:
    """ART2 sees only direction and nothing negative, so a row becomes [x, 1 - x] on the training range."""
    check_width(X, len(low))
    scaled = (X - low) / span
    patterns = doubles(np.hstack([scaled, 1 - scaled]))
    suppress_noise(patterns, _theta(len(low)))
    return patterns


@dataclass(frozen=True, eq=False)
class Art2(Classifier):
    low: Floats
    span: Floats
    categories: Floats
    """(categories, 2 x features), unit vectors."""
    node_labels: Ints
    hits: Ints
    """(categories, classes): the training rows that each category wins."""
    vigilance: float

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        low = training.X.min(axis=0).astype(np.float64)
        span = training.X.max(axis=0) - low
        span[span == 0] = 1
        patterns = _encode(training.X, low, span)
        # Categories depend on the order of the rows, which may arrive sorted by class.
        order = np.random.default_rng(seed).permutation(len(patterns))
        categories = learn_categories(patterns[order], setting.vigilance, _theta(len(low)))
        hits = count_hits(nearest(patterns, categories).node, training.y, len(categories), training.n_classes)
        used = hits.any(axis=1)
        return cls(low, span, categories[used], hits[used].argmax(axis=1), hits[used], setting.vigilance)

    def predict(self, X: Floats) -> Prediction:
        """`distance` and `novelty` are 1 minus the match, which is the cosine between row and category."""
        node, chord, _ = nearest(_encode(X, self.low, self.span), self.categories)
        mismatch = chord**2 / 2
        label = np.where(1 - mismatch < self.vigilance, UNCLASSIFIED, self.node_labels[node])
        return Prediction(label, node, mismatch, mismatch, hit_support(self.hits, self.node_labels)[node])

    def sketch(self) -> dict[str, Array]:
        return {"node_labels": self.node_labels.astype(np.int16)}
