"""Fitting models, and keeping them in the workspace."""

from dataclasses import replace

import numpy as np

from ...store import models
from ...store.records import ModelRecord
from ..analysis.results import study_results
from ..arrays import Floats
from ..datasets import open_dataset
from ..errors import NotFoundError
from ..feature_loading import load_features
from ..feature_table import needed_columns
from ..naming import setting_name
from ..pipeline import CrossFit, cross_fit, fit_settings
from ..studies.planning import check_classes, check_images, environment, units_of
from ..studies.study import Study
from ..workers import Workers, one_blas_thread
from ..workspace import Session, checked_name
from .model import Model, ModelCard


def fit_model(ws: Session, study: Study, setting: int | None = None, workers: int | None = None) -> Model:
    """Fit one of a study's settings, its best unless one is given, on the whole dataset with today's labels."""
    ws.require_owner()
    chosen = study.settings[study_results(study).best() if setting is None else setting]
    dataset = open_dataset(ws, study.record.dataset)
    check_classes(dataset, 2)
    check_images(dataset, chosen.features)
    sample, seed = dataset.sample, study.design.seed
    units, _ = units_of(dataset, study.design.folds)
    table = load_features(ws.files, sample.images, dataset.recipe, needed_columns([chosen]), Workers(workers))
    examples = table.examples([chosen], np.arange(len(units)), sample.y, units)

    plain = chosen.but(novelty="off")
    with one_blas_thread():
        check = cross_fit(examples, [plain], seed)[plain]
        pipeline = next(fit_settings(examples, [plain], seed)).pipeline
    flagging = chosen if chosen.novelty != "off" else chosen.but(novelty="flag")
    support, confidence = confidence_curve(check)
    card = ModelCard(
        dataset=dataset.record.name,
        label_version=dataset.record.version,
        images=len(sample.images),
        classes=sample.classes,
        recipe=dataset.recipe,
        cross_fitted_accuracy=100 * float(check.right.mean()),
        support=tuple(support.tolist()),
        confidence=tuple(confidence.tolist()),
        environment=environment(),
    )
    return Model(card, replace(pipeline, setting=flagging, threshold=check.threshold(flagging.false_alarms)))


def confidence_curve(check: CrossFit) -> tuple[Floats, Floats]:
    """Rising levels of support, and the share of held-out images that were right at each (isotonic regression)."""
    from scipy.optimize import isotonic_regression

    support, level, counts = np.unique(check.support, return_inverse=True, return_counts=True)
    right = np.bincount(level, check.right)
    starts = isotonic_regression(right / counts, weights=counts).blocks[:-1]
    sizes = np.add.reduceat(counts, starts)
    # Half an image each way keeps a finite sample from ever claiming certainty.
    shares = isotonic_regression((np.add.reduceat(right, starts) + 0.5) / (sizes + 1), weights=sizes).x
    return np.add.reduceat(support * counts, starts) / sizes, shares


def keep_model(ws: Session, model: Model, name: str) -> ModelRecord:
    ws.require_owner()
    summary = f"{model.card.dataset}: {setting_name(model.pipeline.setting, ('features', 'preprocess', 'classifier'))}"
    return models.add_model(ws.db, checked_name(name, "model"), summary, model.to_bytes())


def list_models(ws: Session) -> list[ModelRecord]:
    return models.all_models(ws.db)


def model_file(ws: Session, record: ModelRecord) -> bytes:
    try:
        return ws.files.model(record.id).read_bytes()
    except FileNotFoundError:
        raise NotFoundError(f"The file of the model {record.name!r} is gone. Fit the model again.") from None


def delete_model(ws: Session, record: ModelRecord) -> None:
    ws.require_owner()
    models.delete_model(ws.db, record)
