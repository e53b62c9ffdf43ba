"""Fitting a stored run again, for the views that need its weights or its preprocessing."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Ints
from ..classifiers.base import Prediction
from ..evaluation.splits import fit_seed
from ..feature_loading import load_features
from ..feature_table import FeatureTable, needed_columns
from ..features.extraction import feature_names
from ..pipeline import Pipeline, fit_settings
from ..preprocessing.registry import PREPROCESSINGS
from ..setting import Setting
from ..studies.study import Study
from ..workers import Workers, one_blas_thread
from .predictions import Run, runs_of


@dataclass(frozen=True, eq=False)
class Refit:
    run: Run
    pipeline: Pipeline
    table: FeatureTable
    points: Floats
    """Every image of the study, unturned, as the classifier sees it."""
    placed: Prediction
    """The classifier's answer for each of `points`."""
    exact: bool
    """Whether it gives the stored predictions. Another processor or library version may not."""

    def nearest_training(self, image: int, count: int) -> Ints:
        train = self.run.split.train[self.run.split.train != image]
        distances = np.linalg.norm(self.points[train] - self.points[image], axis=1)
        return np.asarray(train[np.argsort(distances, kind="stable")[:count]])

    def typical_images(self) -> dict[int, int]:
        """For each node that has training images, the one nearest to it."""
        return nearest_on_each(self.placed.node, self.placed.distance, self.run.split.train)

    def plane(self, name: str) -> Floats | None:
        """A map's weights for a component, or for a feature in that feature's own units; None for any other name.

        Where the map sees only components, a feature's plane is its mean over each node's training images.
        """
        setting, transform = self.run.setting, self.pipeline.transform
        weights: Floats = self.pipeline.classifier.weights  # type: ignore[attr-defined]
        if name in (inputs := input_names(setting)[: weights.shape[1]]):
            column = inputs.index(name)
            if transform.axes is not None or transform.mean is None or transform.scale is None:
                return weights[:, column]
            # A constant feature may have been scaled away by an infinite scale.
            return np.asarray(
                weights[:, column] * np.nan_to_num(transform.scale[column], posinf=0) + transform.mean[column]
            )
        if name not in (features := feature_names(setting)):
            return None
        train, nodes = self.run.split.train, self.placed.node[self.run.split.train]
        values = self.table.rows(setting, train)[:, features.index(name)]
        with np.errstate(invalid="ignore"):
            return np.bincount(nodes, values, len(weights)) / np.bincount(nodes, minlength=len(weights))


def nearest_on_each(node: Ints, distance: Floats, images: Ints) -> dict[int, int]:
    """For each node that one of these images is on, the image nearest to it."""
    farthest_first = images[np.argsort(-distance[images], kind="stable")]
    return dict(zip(node[farthest_first].tolist(), farthest_first.tolist(), strict=True))


def input_names(setting: Setting) -> list[str]:
    """What the classifier's inputs are called."""
    if not (kind := PREPROCESSINGS[setting.preprocess].components):
        return feature_names(setting)
    return component_names(kind, setting.components or 0)


def component_names(kind: str, count: int) -> list[str]:
    return [f"{'Principal component' if kind == 'principal' else 'Discriminant'} {i + 1}" for i in range(count)]


def refit(run: Run) -> Refit:
    return _refit(run.study, run.number, run.repeat)


@lru_cache(maxsize=8)
def _refit(study: Study, number: int, repeat: int) -> Refit:
    run, cohort = runs_of(study, number)[repeat], study.cohort
    setting, split = run.setting.but(novelty="off"), run.split
    wanted = needed_columns([setting], {0, *split.train_turns.tolist(), *split.test_turns.tolist()})
    table = load_features(study.db.files, cohort.images, study.design.recipe, wanted, Workers())
    examples = table.examples([setting], split.train, cohort.y, cohort.units, split.train_turns.tolist())
    with one_blas_thread():
        pipeline = next(fit_settings(examples, [setting], fit_seed(study.design.seed, repeat))).pipeline
        again = pipeline.predict(table.rows(setting, split.test, split.test_turns))
        points = pipeline.transform.apply(table.rows(setting, np.arange(len(cohort.y))))
        placed = pipeline.classifier.predict(points)
    kept = run.predicted >= 0 if run.setting.novelty == "reject" else slice(None)
    exact = np.array_equal(again.node, run.arrays["node"]) and np.array_equal(again.label[kept], run.predicted[kept])
    return Refit(run, pipeline, table, points, placed, exact)
