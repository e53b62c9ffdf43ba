"""Commands that give a study's results."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from .terminal import SettingOption, StudyArgument, WorkspaceOption, opened, say

if TYPE_CHECKING:
    from ..core.studies.study import Study
    from ..core.workspace import Session

Format = Literal["table", "json", "csv", "markdown", "latex"]


def results(
    study: StudyArgument, format: Annotated[Format, Option()] = "table", workspace: WorkspaceOption = None
) -> None:
    """Print a row of scores for each setting."""
    from ..core.studies.study import open_study

    ws = opened(workspace)
    print_results(ws, open_study(ws, study), format)


def print_results(ws: "Session", study: "Study", format: Format) -> None:
    from ..core import tables
    from ..core.analysis.cautions import study_cautions
    from ..core.analysis.results import study_results

    table = study_results(study).table
    if format == "json":
        print(table.to_json(orient="records", indent=1, force_ascii=False, double_precision=12))
    elif format == "csv":
        sys.stdout.write(tables.to_csv(table))
    else:
        write = {"table": tables.to_text, "markdown": tables.to_markdown, "latex": tables.to_latex}[format]
        sys.stdout.write(write(tables.brief(table)))
    sys.stdout.flush()
    for caution in study_cautions(ws, study):
        say(f"Note: {caution}")


def predictions(
    study: StudyArgument,
    setting: SettingOption = None,
    format: Annotated[Literal["csv", "parquet"], Option()] = "csv",
    workspace: WorkspaceOption = None,
) -> None:
    """Print what every run predicted for every test image."""
    from ..core.analysis.predictions import prediction_tables
    from ..core.studies.study import open_study
    from ..core.tables import write_tables

    found = open_study(opened(workspace), study)
    chosen = None if setting is None else [found.find_setting(setting)]
    write_tables(prediction_tables(found, chosen), format, sys.stdout.buffer)


def report(
    study: StudyArgument,
    output: Annotated[Path, Option(metavar="FILE.html")],
    setting: Annotated[
        list[str] | None, Option(help="A setting to show side by side, by number or name; up to four.")
    ] = None,
    notes: Annotated[str | None, Option(help="Your words for the reader; the study's note unless given.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Write one HTML file that opens offline, in which an expert can also review the labels."""
    from ..api import Workspace

    Workspace(workspace).report(study, output, settings=setting or (), notes=notes)
    say(f"Wrote {output} ({output.expanduser().stat().st_size / 1e6:.1f} MB).")


def export(
    study: StudyArgument,
    what: Annotated[Literal["study", "methods"], Argument()] = "study",
    setting: SettingOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Print the study file for `run --from`, or a methods paragraph."""
    from ..api import Workspace

    ws = Workspace(workspace)
    print(ws.study_file(study) if what == "study" else ws.methods(study, setting))
