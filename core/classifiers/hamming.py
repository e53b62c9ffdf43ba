"""P2's Hamming net: the class whose binary template shares the most bits with the row wins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Floats, Ints
from ..setting import Setting
from .base import Classifier, Prediction, Training
from .pairs import check_width
from .votes import softmax_support

_CHUNK = 2**18
"""Values handled at a time, so that wide rows are never all copied."""


def _unit(rows: Floats) -> Floats:
    rows = np.array(rows, np.float64, order="C")
    lengths = np.sqrt(np.square(rows).sum(axis=1, keepdims=True))
    rows /= np.where(lengths > 0, lengths, 1)
    return rows


def _words(packed: Array) -> Array:
    """Packed bits as 64-bit words, padded with zeros."""
    padded = np.zeros((len(packed), -(-packed.shape[1] // 8) * 8), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)


def _chunks(rows: int, width: int) -> list[slice]:
    step = max(_CHUNK // width, 1)
    return [slice(start, start + step) for start in range(0, rows, step)]


@dataclass(frozen=True, eq=False)
class HammingNet(Classifier):
    templates: Array
    """(class codes, bytes): the packed bits. An absent class has zeros and never wins."""
    bits: int
    classes: Ints
    """The class codes seen in training."""

    @classmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        bits, classes = training.X.shape[1], np.unique(training.y)
        templates = np.zeros((training.n_classes, -(-bits // 8)), np.uint8)
        for code in classes:
            members = np.flatnonzero(training.y == code)
            # Cumulants grow with the cube of contrast: unscaled, one harsh image would be the template.
            total = sum(_unit(training.X[members[part]]).sum(axis=0) for part in _chunks(len(members), bits))
            templates[code] = np.packbits(total >= 0)
        return cls(templates, bits, classes)

    def differing_bits(self, X: Floats) -> Ints:
        """(rows, classes seen): the Hamming distance from each row's signs to each template."""
        check_width(X, self.bits)
        templates = _words(self.templates[self.classes])
        differing = np.empty((len(X), len(templates)), np.int64)
        for part in _chunks(len(X), max(templates.size, self.bits // 8)):
            words = _words(np.packbits(X[part] >= 0, axis=1))
            differing[part] = np.bitwise_count(words[:, None] ^ templates).sum(axis=2, dtype=np.uint32)
        return differing

    def predict(self, X: Floats) -> Prediction:
        """`distance` counts the bits that differ. Novelty adds a fraction that orders rows with equal counts."""
        differing = self.differing_bits(X)
        label, distance = self.classes[differing.argmin(axis=1)], differing.min(axis=1).astype(np.float64)
        cosine = np.empty(len(X))
        for part in _chunks(len(X), self.bits):
            signs = 2 * np.unpackbits(self.templates[label[part]], axis=1, count=self.bits).view(np.int8) - 1
            cosine[part] = (_unit(X[part]) * signs).sum(axis=1) / np.sqrt(self.bits)
        # Between unrelated patterns the count has a deviation of sqrt(bits) / 2.
        support = softmax_support(-2 * differing / np.sqrt(self.bits), self.classes, len(self.templates))
        return Prediction(label, label, distance, distance + (1 - cosine) / 2, support)

    def sketch(self) -> dict[str, Array]:
        return {"templates": self.templates, "bits": np.array(self.bits)}
