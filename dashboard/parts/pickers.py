"""Choosing the dataset and the study that a page is about."""

from collections.abc import Mapping
from typing import NoReturn

from ...core.datasets import Dataset, class_colours, list_datasets, open_dataset
from ...core.studies.study import Study, list_studies
from ...core.workspace import Session
from ..figures.style import Classes
from . import choices, text
from .visit import end_page, go

OF_A_STUDY = ("settings", "repeat", "filter")


def require_dataset(ws: Session) -> None:
    """End the page if the workspace is empty, and say so if the link names something that has been deleted."""
    datasets = {dataset.id for dataset in list_datasets(ws)}
    known = {"dataset": datasets, "study": {study.record.id for study in list_studies(ws)}}
    if gone := [key for key, ids in known.items() if choices.wanted(key) not in (None, *ids)]:
        text.notice(f"The {gone[0]} that this link shows has been deleted, or is in another workspace.", "warning")
        choices.forget(*gone, *OF_A_STUDY)
    if not datasets:
        end_page("There are no images yet. Import a folder, or try a demo.", "datasets", "Go to Datasets")


def pick_dataset(ws: Session, width: int = 280) -> Dataset:
    options = {dataset.id: dataset.name for dataset in list_datasets(ws)}
    chosen = choices.pick("Dataset", options, "dataset", resets=("study", *OF_A_STUDY), width=width)
    choices.remember(dataset=chosen)
    return open_dataset(ws, chosen)


def pick_study(ws: Session, dataset: Dataset, width: int = 320) -> Study | None:
    """The newest unless another is chosen; None if the dataset has none."""
    studies: Mapping[str, Study] = {study.record.id: study for study in list_studies(ws, dataset.record.id)}
    if not studies:
        return None
    names = {key: study.name for key, study in studies.items()}
    return studies[choices.pick("Study", names, "study", resets=OF_A_STUDY, width=width)]


def open_comparison(study: Study, **view: str) -> NoReturn:
    choices.forget("adding", *OF_A_STUDY)
    go("compare", dataset=study.record.dataset, study=study.record.id, **view)


def study_classes(ws: Session, study: Study) -> Classes:
    return Classes.of(study.design.classes, class_colours(ws, study.record.dataset))


def dataset_classes(ws: Session, dataset: Dataset) -> Classes:
    return Classes.of(dataset.sample.classes, class_colours(ws, dataset.record.id))
