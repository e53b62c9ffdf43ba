"""Commands that make and use models."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .terminal import JobsOption, SettingOption, StudyArgument, WorkspaceOption, counter, say


def fit(
    study: StudyArgument,
    output: Annotated[Path, Option(metavar="MODEL", help="The model file to write.")],
    setting: SettingOption = None,
    jobs: JobsOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Fit a study's best setting, or the one named, on the whole dataset and save it."""
    from ..api import Workspace

    model = Workspace(workspace).fit(study, output, setting=setting, jobs=jobs)
    say(f"Wrote {output}. {model.description}")


def predict(
    model: Annotated[Path, Argument(help="A file from `texsom fit`.")],
    path: Annotated[Path, Argument(help="An image, a folder or a ZIP file.")],
    jobs: JobsOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Classify new images and print CSV. It needs no workspace."""
    from ..core.models.classifying import classify_path
    from ..core.models.model import Model
    from ..core.tables import to_csv
    from ..core.user_files import read_input

    loaded = Model.from_bytes(read_input(model), str(model))
    with counter("files") as progress:
        classified = classify_path(loaded, path, workers=jobs, progress=progress)
    sys.stdout.write(to_csv(classified.table))
    for rejected in classified.rejected:
        say(f"Not classified: {rejected.file}: {rejected.reason}")
    if not classified.answers:
        raise Exit(1)
