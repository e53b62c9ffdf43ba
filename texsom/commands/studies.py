"""Commands that run studies."""

import inspect
import os
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from ..core.errors import InputError
from ..core.evaluation.protocols import PROTOCOLS
from ..core.presets import PRESETS, parse_sweep
from ..core.setting import Setting, choices
from ..core.wording import count
from .terminal import DatasetArgument, JobsOption, StudyArgument, WorkspaceOption, opened, say, status_line

if TYPE_CHECKING:
    from ..core.studies.study import Study
    from ..core.workspace import Session

ClusterOption = Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler.")]


def run(
    dataset: DatasetArgument,
    name: Annotated[str, Option(metavar="STUDY", help="A new name for the study.")],
    preset: Annotated[str | None, Option(help=f"{', '.join(PRESETS)}; the first unless given.")] = None,
    baselines: Annotated[bool, Option("--baselines", help="Add the four baselines on the same splits.")] = False,
    repeats: Annotated[int | None, Option(metavar="N", help="The preset's number unless given.")] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Each repeat tests one of this many parts; 4.")] = None,
    protocol: Annotated[str | None, Option(help=f"{', '.join(PROTOCOLS)}; the first unless given.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="0 unless given.")] = None,
    study_file: Annotated[Path | None, Option("--from", metavar="FILE", help="Repeat an exported study.")] = None,
    other_data: Annotated[bool, Option("--other-data", help="With --from: allow other images or labels.")] = False,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    workspace: WorkspaceOption = None,
    **factors: str | None,
) -> None:
    """Run a study and print its results.

    A factor's option takes values separated by commas. Giving one drops the preset's sweeps; lists multiply.
    """
    from dataclasses import replace

    from ..core.studies.managing import create_study
    from ..core.studies.planning import Request, plan_study
    from ..core.studies.study_file import read_study_file
    from ..core.user_files import read_input
    from ..core.workers import check_workers

    ws = opened(workspace)
    sweep = parse_sweep(factors)
    request = Request(dataset, "recommended" if preset is None else preset, sweep)
    if study_file:
        if sweep or preset:
            raise InputError("A study file holds its settings. Leave out --preset and the factors, or --from.")
        request = read_study_file(ws, read_input(study_file), dataset, other_data=other_data)
    given: dict[str, Any] = {"repeats": repeats, "folds": folds, "protocol": protocol, "seed": seed}
    plan = plan_study(ws, replace(request, baselines=baselines, **{k: v for k, v in given.items() if v is not None}))
    check_workers(jobs, cluster)
    study = create_study(ws, plan, name)
    size = f"{count(len(plan.settings), 'setting')} x {count(plan.repeats, 'repeat')}"
    say(f"{study.name}: {size} on {plan.design.images:,} images")
    for note in plan.unused:
        say(note)
    _run(ws, study, jobs, cluster)


def _factor_option(name: str) -> inspect.Parameter:
    text = f"{Setting.model_fields[name].description} {', '.join(choices(name))}".strip()
    option = Option(f"--{name.replace('_', '-')}", metavar="A,B,..", help=text)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )


# An option for each factor, so that a new one needs no change here.
run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [*list(inspect.signature(run).parameters.values())[:-1], *map(_factor_option, Setting.model_fields)]
)


def resume(
    study: StudyArgument,
    add_repeats: Annotated[int, Option(metavar="N", min=0, help="Add this many repeats first.")] = 0,
    baselines: Annotated[bool, Option("--baselines", help="Add the baselines first.")] = False,
    jobs: JobsOption = None,
    cluster: ClusterOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Compute a study's missing and failed runs."""
    from ..core.studies.managing import extend_study
    from ..core.studies.study import open_study

    ws = opened(workspace)
    if add_repeats or baselines:
        extend_study(ws, study, repeats=add_repeats, baselines=baselines)
    _run(ws, open_study(ws, study), jobs, cluster)


def cancel(study: StudyArgument, workspace: WorkspaceOption = None) -> None:
    """Stop a running study. Its finished runs are kept."""
    from ..core.studies.launching import cancel_study
    from ..core.studies.study import open_study

    ws = opened(workspace)
    say("It stops in a moment." if cancel_study(ws, open_study(ws, study)) else "It is not running.")


def _run(ws: "Session", study: "Study", jobs: int | None, cluster: str | None) -> None:
    from ..core.analysis.results import failures
    from ..core.studies.job import CancelledError, run_study
    from ..core.studies.launching import describe_progress
    from .results import print_results

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with status_line() as show:
            run_study(
                ws, study, workers=jobs, cluster=cluster, watch=lambda p: show(describe_progress(p), p.done, p.total)
            )
    except (KeyboardInterrupt, CancelledError):
        say(f"Cancelled. The finished runs are kept; `texsom resume` with the name {study.name!r} carries on.")
        os._exit(130)  # Does not wait for the runs that are under way.
    print_results(ws, study, "table")
    if failures(study):
        raise Exit(1)
