"""Small studies, and ways to wait for them and compare them."""

import time

from texsom.core.analysis.predictions import runs_of
from texsom.core.presets import parse_sweep
from texsom.core.studies.job import run_study
from texsom.core.studies.launching import study_status
from texsom.core.studies.managing import create_study
from texsom.core.studies.planning import Request, plan_study
from texsom.store import jobs

SMALL = {"topology": "4x3", "epochs": 20}
ENDLESS = {"trainer": "minisom", "epochs": 100_000, "repeats": 50}
DEADLINE = 180


def plan(ws, dataset="grains", protocol="held-out", repeats=4, seed=0, folds=4, baselines=False, **factors):
    sweep = parse_sweep(SMALL | factors)
    return plan_study(ws, Request(dataset, "petrov", sweep, (), baselines, protocol, repeats, folds, seed))


def planned(ws, name="study", **wishes):
    return create_study(ws, plan(ws, **wishes), name)


def finished(ws, name="study", workers=1, **wishes):
    study = planned(ws, name, **wishes)
    run_study(ws, study, workers=workers)
    return study


def outcomes(study):
    """Every stored array of every finished run, by setting and repeat."""
    return {
        (setting, repeat): run.packed
        for number, setting in enumerate(study.settings)
        for repeat, run in runs_of(study, number).items()
    }


def wait_for(condition):
    deadline = time.monotonic() + DEADLINE
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.03)
    return found


def ended(study):
    return wait_for(lambda: not (status := study_status(study)).active and status)


def progress(study):
    """Unlike its status, this can be had while the database is held."""
    return jobs.read_progress(study.db.files, study.record.id) or jobs.Progress("starting")
