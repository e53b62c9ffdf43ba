"""The map as scikit-learn estimators."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ...arrays import Array, Floats, Ints
from ...errors import InputError
from ...setting import Setting, make_setting
from ..base import UNCLASSIFIED, Training
from ..pairs import squared_distances
from ..search import nearest
from .classifier import LabelledMap
from .lattice import Shape
from .quality import map_errors
from .training import Recipe, train

_FLOATS = (np.float64, np.float32)


class _Map(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        topology: Shape | str = (15, 8),
        epochs: int = 500,
        random_state: Any = 0,
        lattice: str = "hex",
        trainer: str = "petrov",
    ) -> None:
        self.topology = topology
        self.epochs = epochs
        self.random_state = random_state
        self.lattice = lattice
        self.trainer = trainer

    def _setting(self, **more: object) -> Setting:
        topology = tuple(self.topology) if np.ndim(self.topology) == 1 else self.topology
        setting = make_setting(
            topology=topology, epochs=self.epochs, lattice=self.lattice, trainer=self.trainer, **more
        )
        if setting.topology == "auto":
            raise InputError("Only a study can choose a topology. Give two whole numbers, such as (15, 8).")
        return setting

    def _seed(self) -> int:
        drawn = check_random_state(self.random_state).randint(2**31 - 1)
        return int(self.random_state if isinstance(self.random_state, Integral) else drawn)

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        rows: Floats = validate_data(self, X, dtype=_FLOATS, reset=False)
        return rows


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Map):  # type: ignore[misc]
    """A self-organizing map. It does not scale the features: put a scaler before it.

    `topology` is the number of nodes along each side, `lattice` is "hex" or "rect", and `trainer` is "petrov",
    "kohonen" or "minisom". Fitting gives `weights_` (nodes x features; node k is in column `k % topology[0]`),
    and `quantization_error_` and `topographic_error_` on the training rows.

    >>> SOM(topology=(2, 1)).fit([[0.0], [0.0], [8.0], [8.0]]).weights_.tolist()
    [[0.0], [8.0]]
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        setting = self._setting()
        rows = validate_data(self, X, dtype=_FLOATS)
        self.weights_ = train(
            rows, Recipe(setting.trainer, setting.shape, setting.lattice, setting.epochs), self._seed()
        )
        found = nearest(rows, self.weights_, runner_up=True)
        self.quantization_error_, self.topographic_error_ = map_errors(found, setting.shape, setting.lattice)
        self._n_features_out = len(self.weights_)
        return self

    def predict(self, X: ArrayLike) -> Ints:
        """Each row's winning node."""
        return nearest(self._rows(X), self.weights_).node

    def transform(self, X: ArrayLike) -> Floats:
        """(rows, nodes): the distance from each row to each node."""
        return np.sqrt(squared_distances(self._rows(X), self.weights_))


class SOMClassifier(ClassifierMixin, _Map):  # type: ignore[misc]
    """A `SOM` whose nodes take the majority class of the training rows that they win.

    A row that lands on an empty node gets the class of the nearest labelled node. With
    `empty_nodes="unclassified"`, as in P1, it gets None in an array of objects, and `score` counts it as wrong.
    Fitting also gives `classes_` and `node_labels_` (places in `classes_`; -1 for an empty node).
    """

    def __init__(
        self,
        topology: Shape | str = (15, 8),
        epochs: int = 500,
        random_state: Any = 0,
        lattice: str = "hex",
        trainer: str = "petrov",
        empty_nodes: str = "nearest",
    ) -> None:
        super().__init__(topology, epochs, random_state, lattice, trainer)
        self.empty_nodes = empty_nodes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        setting = self._setting(empty_nodes=self.empty_nodes)
        rows, labels = validate_data(self, X, y, dtype=_FLOATS)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.map_ = LabelledMap.fit(Training(rows, codes, len(self.classes_)), setting, self._seed())
        self.weights_, self.node_labels_ = self.map_.weights, self.map_.node_labels
        self.quantization_error_, self.topographic_error_ = self.map_.quantization_error, self.map_.topographic_error
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Each row's class."""
        rows = self._rows(X)
        codes = self.map_.predict(rows).label
        labels: Array = self.classes_[codes]
        if self.map_.empty_nodes == "unclassified":
            labels = labels.astype(object)
            labels[codes == UNCLASSIFIED] = None
        return labels

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: Floats | None = None) -> float:
        """The share of rows given their own class. scikit-learn's accuracy would refuse the unclassified."""
        predicted = self.predict(X)
        return float(np.average(predicted == np.reshape(y, predicted.shape), weights=sample_weight))
