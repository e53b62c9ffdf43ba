"""A dataset's features before any classifier: their values, their power to part the classes, and their components."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ...store.files import Files
from ..arrays import Bools, Floats, Ints
from ..datasets import Dataset
from ..errors import InputError
from ..evaluation.folds import assign_folds
from ..feature_loading import load_features
from ..feature_table import needed_columns
from ..features.extraction import check_size, feature_names
from ..preprocessing.registry import PREPROCESSINGS
from ..preprocessing.transform import fit_transform
from ..setting import Setting
from ..studies.planning import units_of
from ..workers import Workers, one_blas_thread
from .refitting import component_names


@lru_cache(maxsize=2)
def dataset_features(files: Files, dataset: Dataset, setting: Setting) -> Floats:
    """A row for each of `dataset.usable`."""
    if not dataset.usable:
        raise InputError(f"Every image of {dataset.record.name!r} is left out. Restore some on the Review page.")
    for image in dataset.usable:
        check_size(setting.features, image.rows, image.columns, image.file)
    table = load_features(files, dataset.usable, dataset.recipe, needed_columns([setting]), Workers())
    return table.rows(setting, np.arange(len(dataset.usable)))


def feature_frame(files: Files, dataset: Dataset, setting: Setting) -> pd.DataFrame:
    """File, specimen, label and every feature."""
    about = {
        "file": [image.file for image in dataset.usable],
        "specimen": [image.specimen for image in dataset.usable],
        "label": [dataset.label(image.hash).name for image in dataset.usable],
    }
    values = pd.DataFrame(dataset_features(files, dataset, setting), columns=feature_names(setting))
    # Joined sets may share a feature, and Parquet allows a name only once.
    return pd.concat([pd.DataFrame(about, dtype="str"), values.loc[:, ~values.columns.duplicated()]], axis=1)


@dataclass(frozen=True, eq=False)
class Space:
    """The labelled images as points."""

    points: Floats
    names: list[str]
    held_out: Bools
    """The images that had no say in the components."""
    shares: Floats | None
    y: Ints

    @cached_property
    def separation(self) -> Floats:
        return separation(self.points, self.y)

    @cached_property
    def ranking(self) -> list[int]:
        """The columns, from the one that best parts the classes."""
        return list(np.argsort(-self.separation, kind="stable").tolist())


@lru_cache(maxsize=4)
def feature_space(files: Files, dataset: Dataset, setting: Setting) -> Space:
    """The features, or the components that the setting's preprocessing finds in three quarters of the images."""
    labelled = np.array([dataset.label(image.hash).name is not None for image in dataset.usable])
    X, y = dataset_features(files, dataset, setting)[labelled], dataset.sample.y
    if not (kind := PREPROCESSINGS[setting.preprocess].components):
        return Space(X, feature_names(setting), np.ones(len(y), bool), None, y)
    held_out = assign_folds(y, units_of(dataset, 4)[0], 4, np.random.default_rng(0)) == 0
    with one_blas_thread():
        transform = fit_transform(setting.preprocess, X[~held_out], y[~held_out])
        points = transform.apply(X)
    return Space(points, component_names(kind, points.shape[1]), held_out, transform.shares, y)


def separation(points: Floats, y: Ints) -> Floats:
    """For each column, the share of its variance that lies between the classes (eta squared)."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    between = sum(centred[y == label].sum(axis=0) ** 2 / np.sum(y == label) for label in np.unique(y))
    total = np.einsum("ij,ij->j", centred, centred)
    return np.asarray(np.divide(between, total, out=np.zeros_like(total), where=np.ptp(points, axis=0) > 0))


def class_means(points: Floats, y: Ints) -> dict[int, tuple[Floats, Floats]]:
    """For each class, its mean and the half-width of that mean's 95 % interval (Student's t)."""
    from scipy.special import stdtrit

    means = {}
    for label in np.unique(y).tolist():
        own = points[y == label].astype(np.float64)
        reach = (
            stdtrit(len(own) - 1, 0.975) * own.std(axis=0, ddof=1) / np.sqrt(len(own)) if len(own) > 1 else 0 * own[0]
        )
        means[label] = own.mean(axis=0), reach
    return means
