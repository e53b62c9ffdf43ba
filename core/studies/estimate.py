"""A rough time for a study before it is launched, from the size of its work. Once it runs, its own pace is used."""

from collections import defaultdict

from joblib import cpu_count

from ..feature_table import ALL_TURNS, columns, needed_columns
from ..setting import Setting
from ..workspace import Session
from .planning import Plan, feature_count
from .study import list_studies

# Seconds on one core of a desktop processor of 2025.
START = 1.5
RUN = 0.0003
DECODE_PIXEL = 8e-9
FEATURE_PIXEL = {"cumulants": 4e-8, "multiscale": 5e-8}
OTHER_FEATURE_PIXEL = 6e-9
PRODUCT = 2.4e-11
"""One multiplication and addition within a matrix product."""
MINISOM_STEP = 3e-5
ORDERING_EPOCHS = 100
SETTLED_SHARE = 0.25
"""What an epoch of Petrov's rule costs after the ordering phase, when few winners change."""


def estimate_seconds(ws: Session, plan: Plan, workers: int | None = None) -> float:
    design = plan.design
    turns = ALL_TURNS if design.protocol in ("rotation", "training-images") else (0,)
    earlier = {setting for study in list_studies(ws, plan.dataset.record.id) for setting in study.settings}
    uncached = set(needed_columns(plan.settings, turns)) - set(needed_columns(earlier))
    pixels = sum(image.rows * image.columns for image in plan.dataset.sample.images)
    per_pixel = sum(FEATURE_PIXEL.get(column.part, OTHER_FEATURE_PIXEL) for column in uncached)
    features = pixels * (per_pixel + DECODE_PIXEL) if uncached else 0

    n = 4 * len(design.classes) if design.protocol == "training-images" else design.images * (1 - 1 / design.folds)
    # Settings that share a preprocessing or a training pay for it once.
    work: dict[object, float] = defaultdict(float)
    for setting in plan.settings:
        width, fits = feature_count(setting), 1 if setting.novelty == "off" else 5
        solving = n * width * min(n, width) * 3 if setting.components else n * width * 100
        for key, seconds in (
            ((columns(setting), setting.preprocess), solving * PRODUCT),
            (
                setting.but(epochs=1) if setting.trainer == "petrov" else setting,
                _training(setting, n, setting.components or width),
            ),
        ):
            work[key] = max(work[key], fits * seconds)
    runs = plan.runs * RUN + plan.repeats * sum(work.values())
    return START + (features + runs) / min(workers or cpu_count(), cpu_count())


def _training(setting: Setting, n: float, width: int) -> float:
    if setting.classifier != "som":
        return n * (n if setting.classifier in ("svm", "nearest", "art2") else 50) * (width + 100) * PRODUCT
    search = n * setting.shape[0] * setting.shape[1] * (width + 8) * PRODUCT
    if setting.trainer == "minisom":
        return setting.epochs * (n * MINISOM_STEP + 60 * search)
    if setting.trainer == "petrov":
        return search * (
            min(setting.epochs, ORDERING_EPOCHS) + SETTLED_SHARE * max(setting.epochs - ORDERING_EPOCHS, 0)
        )
    return search * setting.epochs
