"""From a user's wishes to a checked plan, refusing what cannot run before anything is launched."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import version

import numpy as np

from ..arrays import Ints
from ..classifiers.registry import CLASSIFIERS
from ..datasets import Dataset, Sample, open_dataset
from ..errors import InputError
from ..evaluation.protocols import PROTOCOLS
from ..evaluation.units import find_units
from ..feature_table import Column, columns
from ..features.extraction import check_size, feature_names
from ..limits import MAX_CLASSES, MAX_REPEATS, MAX_RUNS
from ..preprocessing.registry import MAX_COMPONENTS, PREPROCESSINGS
from ..presets import Sweep, find_preset
from ..recommended import auto_topology
from ..setting import Setting
from ..workspace import Session
from .study import Design

DEFAULT_COMPONENTS = 5


@dataclass(frozen=True)
class Request:
    dataset: str
    preset: str = "recommended"
    sweep: Sweep = field(default_factory=dict)
    settings: Sequence[Setting] = ()
    """Given in full, in place of preset and sweep."""
    baselines: bool = False
    protocol: str = "held-out"
    repeats: int | None = None
    folds: int = 4
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset
    design: Design
    settings: list[Setting]
    repeats: int
    units: Ints

    @property
    def runs(self) -> int:
        return len(self.settings) * self.repeats

    @property
    def unused(self) -> list[str]:
        """A sentence for each thing that the user gave and the study does not use."""
        used = {name for setting in self.settings for name in setting.factors}
        notes = [f"{name} applies to none of the settings." for name in self.design.sweep if name not in used]
        if left := self.dataset.left_out.total():
            notes.append(f"Images left out as unlabelled, excluded or in conflict: {left:,}.")
        return notes


def plan_study(ws: Session, request: Request) -> Plan:
    preset = find_preset(request.preset)
    if request.protocol not in PROTOCOLS:
        raise InputError(f"There is no protocol {request.protocol!r}. Choose from {', '.join(PROTOCOLS)}.")
    protocol = request.protocol
    if not 2 <= request.folds <= 100:
        raise InputError(f"folds must be from 2 to 100, not {request.folds}.")
    if not 0 <= request.seed < 2**32:
        raise InputError(f"seed must be from 0 to {2**32 - 1}, not {request.seed}.")
    for name, values in request.sweep.items():
        if not values:
            raise InputError(f"Give at least one value for {name}.")
    wished = list(request.settings) or preset.settings(request.sweep)

    dataset = open_dataset(ws, request.dataset)
    sample = dataset.sample
    check_classes(dataset, 3 if protocol == "unknown-class" else 2)
    units, divided = units_of(dataset, request.folds)
    notes = _split_notes(sample, units, divided)
    if protocol != "training-images":
        _check_splittable(sample, units, request.folds)

    design = Design(
        preset=request.preset,
        sweep={name: list(values) for name, values in request.sweep.items()},
        protocol=protocol,
        folds=request.folds,
        seed=request.seed,
        recipe=dataset.recipe,
        classes=sample.classes,
        images=len(sample.images),
        specimens=len({image.specimen for image in sample.images} - {None}),
        notes=tuple(notes if protocol != "training-images" else ()),
        environment=environment(),
    )
    if request.baselines:
        wished += baselines_for(wished)
    settings = fit_to_design(wished, design, clip=not (request.sweep or request.settings))
    for features in {setting.features for setting in settings}:
        check_images(dataset, features)
    repeats = whole_repeats(preset.repeats if request.repeats is None else request.repeats, design)
    check_runs(len(settings), repeats)
    return Plan(dataset, design, settings, repeats, units)


@lru_cache(maxsize=8)
def units_of(dataset: Dataset, folds: int) -> tuple[Ints, list[int]]:
    return find_units(dataset.sample.images, dataset.sample.y, folds)


def check_classes(dataset: Dataset, least: int) -> None:
    count = len(dataset.sample.classes)
    if count < least:
        advice = (
            "Import it with labels, or name groups of its images on the Discover page."
            if count < 2
            else "Choose another protocol."
        )
        raise InputError(f"This needs at least {least} classes, and {dataset.record.name!r} has {count}. {advice}")
    if count > MAX_CLASSES:
        raise InputError(f"{dataset.record.name!r} has {count:,} classes; the limit is {MAX_CLASSES:,}.")


def check_images(dataset: Dataset, features: str) -> None:
    smallest = min(dataset.sample.images, key=lambda image: min(image.rows, image.columns))
    check_size(features, smallest.rows, smallest.columns, smallest.file)


def check_runs(settings: int, repeats: int) -> None:
    if repeats > MAX_REPEATS:
        raise InputError(f"That makes {repeats:,} repeats; the limit is {MAX_REPEATS:,}.")
    if settings * repeats > MAX_RUNS:
        raise InputError(f"That makes {settings * repeats:,} runs; the limit for one study is {MAX_RUNS:,}.")


def whole_repeats(repeats: int, design: Design) -> int:
    """Where each class takes a turn at being unknown, repeats are rounded up so that none is missed."""
    if repeats < 1:
        raise InputError(f"repeats must be at least 1, not {repeats}.")
    step = len(design.classes) if design.protocol == "unknown-class" else 1
    return -(-repeats // step) * step


def baselines_for(settings: Sequence[Setting]) -> list[Setting]:
    """Every baseline classifier on the z-scores of each feature set in use."""
    return [
        setting.but(preprocess="zscore", classifier=name, novelty="off")
        for setting in settings
        for name, entry in CLASSIFIERS.items()
        if entry.baseline
    ]


def fit_to_design(settings: Sequence[Setting], design: Design, *, clip: bool = False) -> list[Setting]:
    """Each setting once, with open values made numbers. Impossible ones are dropped if `clip`, else refused."""
    classes, images = len(design.classes), design.images * (design.folds - 1) // design.folds
    if design.protocol == "unknown-class":
        classes -= 1
    elif design.protocol == "training-images":
        images = 4 * classes
    fitted: dict[Setting, None] = {}
    for setting in dict.fromkeys(settings):
        changes: dict[str, object] = {}
        if design.protocol == "unknown-class" and setting.novelty == "off":
            changes["novelty"] = "flag"
        if design.protocol == "training-images" and setting.novelty != "off":
            raise InputError("Novelty cannot be calibrated on one image a class. Choose another protocol.")
        if setting.topology == "auto":
            changes["topology"] = auto_topology(images, classes)
        if kind := PREPROCESSINGS[setting.preprocess].components:
            most, reason = _most_components(setting, kind, images, classes)
            if setting.components is None:
                changes["components"] = most if kind == "discriminant" else min(most, DEFAULT_COMPONENTS)
            elif setting.components > most:
                if clip:
                    continue
                raise InputError(f"{setting.preprocess} cannot give {setting.components} components: {reason}.")
        fitted[setting.but(**changes) if changes else setting] = None
    return list(fitted)


def _most_components(setting: Setting, kind: str, images: int, classes: int) -> tuple[int, str]:
    count = feature_count(setting)
    limits = [(count, f"{setting.features} has {count} features, so the limit is {count}")]
    if kind == "discriminant":
        limits.append((classes - 1, f"with {classes} classes in training the limit is {classes - 1}"))
    else:
        limits.append((max(images - 1, 1), f"with {images} training images the limit is {max(images - 1, 1)}"))
        limits.append((MAX_COMPONENTS, f"the limit is {MAX_COMPONENTS}"))
    return min(limits)


def feature_count(setting: Setting) -> int:
    return sum(_width(column, setting.preprocess) for column in columns(setting))


@cache
def _width(column: Column, preprocess: str) -> int:
    return len(feature_names(column.setting.but(preprocess=preprocess)))


def _class_units(sample: Sample, units: Ints) -> Mapping[str, Ints]:
    return {name: np.unique(units[sample.y == code]) for code, name in enumerate(sample.classes)}


def _check_splittable(sample: Sample, units: Ints, folds: int) -> None:
    for code, name in enumerate(sample.classes):
        members = [sample.images[i] for i in np.flatnonzero(sample.y == code).tolist()]
        pictures = {image.copy_group for image in members}
        if len(pictures) == 1 and len(np.unique(units[sample.y == code])) == 1:
            raise InputError(
                f"The class {name!r} is too small to split: it has 1 image, not counting copies, and needs at least 2. "
                "Add images, cut them into tiles, or exclude the class on the Review page."
            )
    if (count := int(units.max()) + 1) < folds:
        advice = "Use fewer folds." if count > 1 else "Check the specimen column or pattern, or add other specimens."
        raise InputError(f"{folds} folds need at least {folds} specimens, and there are {count}. {advice}")


def _split_notes(sample: Sample, units: Ints, divided: Sequence[int]) -> list[str]:
    notes = []
    if divided:
        notes.append(
            f"Only one specimen was photographed for {_listed([sample.classes[code] for code in divided])}, so it is "
            "split by region or picture. The score shows how well other parts of the same specimen are recognised. "
            "It cannot show how a new specimen would fare."
        )
    if whole := [name for name, own in _class_units(sample, units).items() if len(own) == 1]:
        notes.append(
            f"All images of {_listed(whole)} come from one specimen that holds other classes too. Whenever it is "
            "tested the class is missing from training, and its images count as errors."
        )
    if all(image.specimen is None for image in sample.images):
        notes.append(
            "No specimens are known, so each image counts as its own. If several show the same physical piece, "
            "the score is higher than new pieces would get."
        )
    return notes


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name) for name in names[:5])
    return shown if len(names) <= 5 else f"{shown} and {len(names) - 5} more classes"


@cache
def environment() -> dict[str, str]:
    """What a result may depend on in its last digits."""
    from llvmlite.binding import get_host_cpu_name

    libraries = ("texsom", "numpy", "scipy", "numba", "scikit-learn", "scikit-image", "minisom")
    processor = f"{platform.machine()} {get_host_cpu_name()}"
    return {"python": platform.python_version(), **{name: version(name) for name in libraries}, "processor": processor}
