"""Making, extending, renaming and deleting studies."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ...store import jobs, studies
from ...store.database import now
from ...store.files import new_id
from ...store.records import Member, StudyRecord
from ..arrays import Ints
from ..datasets import open_dataset
from ..errors import InputError
from ..evaluation.splits import make_splits
from ..preprocessing.registry import PREPROCESSINGS
from ..setting import Setting
from ..workers import check_workers
from ..workspace import Session, checked_name
from .launching import is_alive, start_study
from .planning import Plan, Request, baselines_for, check_runs, fit_to_design, plan_study, whole_repeats
from .study import Design, Study, list_studies, open_study

DOUBLE_CLICK_SECONDS = 5


def create_study(ws: Session, plan: Plan, name: str, note: str = "") -> Study:
    """Store a plan under a new name, with its labels and splits frozen. Nothing runs yet."""
    ws.require_owner()
    dataset, sample = plan.dataset, plan.dataset.sample
    record = StudyRecord(
        id=new_id(),
        name=checked_name(name, "study"),
        dataset=dataset.record.id,
        created=now(),
        note=note,
        label_version=dataset.record.version,
        fingerprint=dataset.fingerprint,
        plan=plan.design.model_dump_json(),
        settings=len(plan.settings),
        repeats=plan.repeats,
    )
    members = [
        Member(image.hash, label, image.specimen, unit)
        for image, label, unit in zip(sample.images, sample.y.tolist(), plan.units.tolist(), strict=True)
    ]
    splits = _packed_splits(plan.design, sample.y, plan.units, range(plan.repeats))
    studies.add_study(ws.db, record, members, _as_json(plan.settings), splits)
    return open_study(ws, record.id)


def launch_study(
    ws: Session, plan: Plan, name: str, *, workers: int | None = None, cluster: str | None = None
) -> Study:
    """Store a plan and start it in its own process. The same plan again at once is a double click."""
    ws.require_owner()
    with ws.files.lock("launch"):
        for study in list_studies(ws, plan.dataset.record.id)[:1]:
            stored = study.record.fingerprint, study.design, study.settings, study.record.repeats
            recent = (now() - study.record.created).total_seconds() < DOUBLE_CLICK_SECONDS
            same = stored == (plan.dataset.fingerprint, plan.design, plan.settings, plan.repeats)
            if same and (recent or is_alive(ws.files, study.record.id)):
                return study
        check_workers(workers, cluster)
        study = create_study(ws, plan, name)
        start_study(ws, study, workers=workers, cluster=cluster)
    return study


def extend_study(ws: Session, name: str, *, repeats: int = 0, baselines: bool = False) -> Study:
    """Add repeats, or the baselines on the same splits. Resuming the study then computes them."""
    with _idle(ws, name) as study:
        design, before = study.design, study.record.repeats
        after = before + (whole_repeats(repeats, design) if repeats else 0)
        added = missing_baselines(study) if baselines else []
        check_runs(len(study.settings) + len(added), after)
        splits = _packed_splits(design, study.cohort.y, study.cohort.units, range(before, after))
        studies.extend_study(ws.db, study.record, _as_json(added), splits)
    return open_study(ws, study.record.id)


def missing_baselines(study: Study) -> list[Setting]:
    have = set(study.settings)
    one_each = {(s.features, s.lags, s.segment, s.levels): s for s in study.settings}.values()
    return [setting for setting in fit_to_design(baselines_for(list(one_each)), study.design) if setting not in have]


def is_outdated(ws: Session, study: Study) -> bool:
    """Whether the dataset's images or labels have changed since the launch."""
    return open_dataset(ws, study.record.dataset).fingerprint != study.record.fingerprint


def plan_again(ws: Session, study: Study) -> Plan:
    """The same settings, repeats and seed on the dataset as it now stands."""
    design, classes = study.design, len(open_dataset(ws, study.record.dataset).sample.classes)
    lost = design.protocol == "unknown-class"

    def carried(setting: Setting) -> Setting:
        """A setting that had every discriminant has every one again, though classes were added or merged."""
        if PREPROCESSINGS[setting.preprocess].components != "discriminant" or setting.components is None:
            return setting
        keeps_all = setting.components >= min(classes, len(design.classes)) - 1 - lost
        return setting.but(components=None) if keeps_all else setting

    request = Request(
        study.record.dataset,
        design.preset,
        design.sweep,
        [carried(setting) for setting in study.settings],
        protocol=design.protocol,
        repeats=study.record.repeats,
        folds=design.folds,
        seed=design.seed,
    )
    return plan_study(ws, request)


def describe_study(ws: Session, name: str, *, new_name: str | None = None, note: str | None = None) -> None:
    """Rename or annotate."""
    ws.require_owner()
    record = open_study(ws, name).record
    name = record.name if new_name is None else checked_name(new_name, "study")
    studies.describe_study(ws.db, record.id, name, record.note if note is None else note)


def delete_study(ws: Session, name: str) -> None:
    with _idle(ws, name) as study:
        studies.delete_study(ws.db, study.record.id)


def free_name(ws: Session, wish: str) -> str:
    """`wish`, with a number after it if a study has that name."""
    taken = {study.name for study in list_studies(ws)}
    names = (wish[:190] if n == 1 else f"{wish[:190]} {n}" for n in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


@contextmanager
def _idle(ws: Session, name: str) -> Iterator[Study]:
    """The study, kept from starting for as long as the owner changes it."""
    ws.require_owner()
    study = open_study(ws, name)
    running = InputError(f"The study {study.name!r} is running. Cancel it or let it finish first.")
    with ws.files.lock("start"):
        if is_alive(ws.files, study.record.id):
            raise running
        with jobs.holding(ws.files, study.record.id) as held:
            if not held:
                raise running
            yield study


def _as_json(settings: Iterable[Setting]) -> list[str]:
    return [json.dumps(setting.factors) for setting in settings]


def _packed_splits(design: Design, y: Ints, units: Ints, repeats: range) -> Sequence[bytes]:
    return [split.packed() for split in make_splits(design.protocol, y, units, design.folds, design.seed, repeats)]
