"""Labels worth a second look: images that are steadily given another class when held out."""

from dataclasses import dataclass

import numpy as np

from ...store.records import ImageRecord
from ..analysis.predictions import outcomes, runs_of
from ..datasets import Dataset
from ..studies.study import Study


@dataclass(frozen=True)
class Suspect:
    image: ImageRecord
    label: str
    suggested: str
    """The other class that it was given most often."""
    times: int
    """How often it was given any other class."""
    tested: int
    margin: float
    """By how much, on average, the class given was favoured over its label."""

    @property
    def tally(self) -> str:
        return f"{self.times} of {self.tested} time{'s' * (self.tested > 1)}"


def find_suspects(study: Study, setting: int) -> list[Suspect]:
    """The steadiest disagreements first, and among those the widest margins."""
    runs = list(runs_of(study, setting).values())
    if not runs or study.design.protocol == "training-images":
        return []
    cohort, classes = study.cohort, study.design.classes
    image, actual, predicted = outcomes(runs)
    margins = np.concatenate([run.arrays["margin"][run.scored] for run in runs])

    other = (predicted >= 0) & (predicted != actual)
    tested = np.bincount(image, minlength=len(cohort.y))
    disputed, row = np.unique(image[other], return_inverse=True)
    votes = np.zeros((len(disputed), len(classes)), int)
    np.add.at(votes, (row, predicted[other]), 1)
    times = votes.sum(axis=1)
    margin = np.bincount(row, margins[other], len(disputed)) / times
    return [
        Suspect(
            cohort.images[disputed[i]],
            classes[cohort.y[disputed[i]]],
            classes[votes[i].argmax()],
            int(times[i]),
            int(tested[disputed[i]]),
            float(margin[i]),
        )
        for i in np.lexsort((-margin, -times / tested[disputed]))
    ]


def steady_examples(study: Study, setting: int, count: int) -> dict[str, list[ImageRecord]]:
    """For each class, the images that were most often right when held out, and among those the nearest to a node."""
    runs, cohort = list(runs_of(study, setting).values()), study.cohort
    image, actual, predicted = outcomes(runs)
    distances = np.concatenate([run.arrays["distance"][run.scored] for run in runs])
    tested = np.maximum(np.bincount(image, minlength=len(cohort.y)), 1)
    right, distance = (
        np.bincount(image, values, len(cohort.y)) / tested for values in (actual == predicted, distances)
    )
    order = np.lexsort((distance, -right))
    return {
        name: [cohort.images[i] for i in order[cohort.y[order] == code][:count].tolist()]
        for code, name in enumerate(study.design.classes)
    }


def unreviewed(suspects: list[Suspect], dataset: Dataset) -> list[Suspect]:
    """Those that nobody has confirmed, excluded or relabelled since."""
    return [suspect for suspect in suspects if dataset.label(suspect.image.hash) == (suspect.label, "given")]
