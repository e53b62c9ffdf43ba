"""What every classifier provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from time import thread_time
from typing import Self

from ..arrays import Array, Floats, Ints
from ..setting import Setting

UNCLASSIFIED = -1


@dataclass(frozen=True, eq=False)
class Training:
    """Preprocessed rows (float32 or float64) and their class codes in 0..n_classes-1. A class may be absent."""

    X: Floats
    y: Ints
    n_classes: int


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry for each row. No entry depends on the other rows, and all are finite."""

    label: Ints
    """A class code, or UNCLASSIFIED."""
    node: Ints
    """The winning map node, template or category; -1 where the classifier has none."""
    distance: Floats
    """How far the row is from the winner."""
    novelty: Floats
    """Larger for rows less like the training rows."""
    support: Floats
    """(rows, n_classes), each row summing to 1: how strongly each class is favoured. Not a probability."""


class Classifier(ABC):
    """A fitted classifier: a frozen dataclass of numeric arrays and JSON scalars, so that a model file can hold it."""

    @classmethod
    @abstractmethod
    def fit(cls, training: Training, setting: Setting, seed: int) -> Self:
        """Fit on the training rows. The result depends on nothing but the arguments."""

    @classmethod
    def fit_each(cls, training: Training, settings: Sequence[Setting], seed: int) -> Iterator[tuple[Self, float]]:
        """`fit` for each setting in order, with the processor seconds it would take alone. May share work."""
        for setting in settings:
            start = thread_time()
            fitted = cls.fit(training, setting, seed)
            yield fitted, thread_time() - start

    @abstractmethod
    def predict(self, X: Floats) -> Prediction:
        """Classify preprocessed rows."""

    def sketch(self) -> dict[str, Array]:
        """Small arrays, stored with every run, from which its picture is drawn."""
        return {}

    def quality(self) -> dict[str, float]:
        """Measures of the fit on its training rows, such as `quantization_error` and `topographic_error`."""
        return {}
