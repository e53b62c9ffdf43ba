"""What stored runs said about each image."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...store import runs
from ..arrays import Array, Bools, Ints
from ..evaluation.scores import confusion
from ..evaluation.splits import Split
from ..packing import unpack
from ..setting import Setting
from ..studies.study import Study
from .results import study_results


@dataclass(frozen=True, eq=False)
class Run:
    """One finished run. Arrays have an entry for each test row, unless they say otherwise."""

    study: Study
    number: int
    repeat: int
    packed: bytes

    @cached_property
    def arrays(self) -> dict[str, Array]:
        """`predicted`, `node`, `distance`, `novelty`, `margin`; `flagged` with novelty; `train_node` with a sketch."""
        return unpack(self.packed)

    @cached_property
    def split(self) -> Split:
        return self.study.cohort.split(self.repeat)

    @property
    def setting(self) -> Setting:
        return self.study.settings[self.number]

    @cached_property
    def images(self) -> Ints:
        """Positions among the study's images."""
        return self.split.tested

    @property
    def actual(self) -> Ints:
        return self.study.cohort.y[self.images]

    @property
    def predicted(self) -> Ints:
        return self.arrays["predicted"]

    @property
    def scored(self) -> Bools:
        """False for the images of a class that was deliberately unknown."""
        return self.actual != self.split.unknown[0] if len(self.split.unknown) else np.ones(len(self.images), bool)

    def sketch(self, name: str) -> Array:
        return self.arrays[f"sketch.{name}"]


def runs_of(study: Study, setting: int) -> dict[int, Run]:
    """One setting's finished runs, by repeat."""
    runs.ingest(study.db)
    stored = runs.arrays(study.db, study.record.id, setting)
    return {
        repeat: Run(study, setting, repeat, packed)
        for repeat, packed in stored.items()
        if repeat < study.record.repeats
    }


def outcomes(some: Sequence[Run]) -> tuple[Ints, Ints, Ints]:
    """(image, actual, predicted) for every scored test row of these runs."""
    image = np.concatenate([run.images[run.scored] for run in some])
    return image, some[0].study.cohort.y[image], np.concatenate([run.predicted[run.scored] for run in some])


def pooled_confusion(some: Sequence[Run]) -> Ints:
    _, actual, predicted = outcomes(some)
    return confusion(actual, predicted, len(some[0].study.design.classes))


def prediction_tables(study: Study, settings: Sequence[int] | None = None) -> Iterator[pd.DataFrame]:
    """A table for each setting that has runs, with a row for every test image of every repeat."""
    study_results(study).best()  # Refuses a study that has no runs yet.
    images = study.cohort.images
    files, specimens = pd.Index([i.file for i in images]), pd.Index([i.specimen for i in images], dtype="str")
    turned = study.design.protocol in ("rotation", "training-images")
    with_novelty = any(setting.novelty != "off" for setting in study.settings)
    for number in range(len(study.settings)) if settings is None else settings:
        if not (some := list(runs_of(study, number).values())):
            continue
        image = np.concatenate([run.images for run in some])
        table = {
            "setting": study.setting_names[number],
            "repeat": np.concatenate([np.full(len(run.images), run.repeat + 1) for run in some]),
            "file": files[image],
            "specimen": specimens[image],
            "label": named(study.design.classes, study.cohort.y[image]),
            "predicted": named(study.design.classes, np.concatenate([run.predicted for run in some])),
        }
        if turned:
            table["degrees"] = np.concatenate([np.repeat(90 * r.split.test_turns, len(r.split.test)) for r in some])
        if with_novelty:
            table["novelty"] = np.concatenate([run.arrays["novelty"] for run in some])
            flags = np.concatenate([run.arrays.get("flagged", np.full(len(run.images), None)) for run in some])
            table["unlike_training"] = pd.array(flags, "boolean")
        yield pd.DataFrame(table)


def named(classes: Sequence[str], codes: Ints) -> pd.Index:
    """Class names for codes; missing for unclassified."""
    return pd.Index([*classes, None], dtype="str")[codes]


def images_in_cell(some: Sequence[Run], actual: int, predicted: int) -> dict[int, tuple[int, int]]:
    """For each image in a cell of the pooled matrix: how often it fell there and was tested. Most often first."""
    image, truth, given = outcomes(some)
    tested = np.bincount(image)
    inside, times = np.unique(image[(truth == actual) & (given == predicted)], return_counts=True)
    return {int(inside[i]): (int(times[i]), int(tested[inside[i]])) for i in np.argsort(-times, kind="stable")}


def image_history(some: Sequence[Run], image: int) -> list[tuple[int, int]]:
    """(repeat, predicted class) for each time that the image was tested."""
    return [(run.repeat, label) for run in some for label in run.predicted[run.images == image].tolist()]


def disagreements(first: Mapping[int, Run], second: Mapping[int, Run]) -> pd.DataFrame:
    """For two settings on the same splits, a row for each image that they ever gave different classes.

    `times` counts those tests, out of `tested`; `first` and `second` are each one's commonest answer in them.
    """
    shared = sorted(first.keys() & second.keys())
    if not shared:
        return pd.DataFrame(columns=["times", "tested", "first", "second"])
    image, _, one = outcomes([first[repeat] for repeat in shared])
    _, _, other = outcomes([second[repeat] for repeat in shared])
    rows = pd.DataFrame({"image": image, "first": one, "second": other})[one != other]
    table = rows.value_counts().reset_index().drop_duplicates("image").set_index("image")[["first", "second"]]
    table = table.assign(times=rows["image"].value_counts(), tested=np.bincount(image)[table.index])
    return table.sort_index().sort_values("times", ascending=False, kind="stable")
