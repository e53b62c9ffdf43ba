"""The study that goes with a demo dataset."""

from ..demos import import_demo
from ..presets import PRESETS
from ..workspace import Session
from .managing import free_name, launch_study
from .planning import Request, baselines_for, plan_study
from .study import Study

REPEATS = 12


def launch_demo(ws: Session, key: str) -> Study:
    """Import a demo, and start Petrov's four preprocessings at a few epoch counts, the default and the baselines."""
    dataset = import_demo(ws, key)
    paper = PRESETS["petrov"].settings({"preprocess": ("none", "zscore", "pca", "lda"), "epochs": (50, 100, 250, 500)})
    settings = [*paper, *PRESETS["recommended"].settings(), *baselines_for(paper[:1])]
    plan = plan_study(ws, Request(dataset, "petrov", settings=settings, repeats=REPEATS))
    return launch_study(ws, plan, free_name(ws, f"{dataset} demo"))
