"""Options that many commands take, and what they show on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from ..core.workspace import Session

WorkspaceOption = Annotated[
    Path | None,
    Option("--workspace", metavar="DIR", help="Else TEXSOM_WORKSPACE, else the platform's data folder."),
]
StudyArgument = Annotated[str, Argument(metavar="STUDY", help="The study's name.")]
DatasetArgument = Annotated[str, Argument(metavar="DATASET", help="The dataset's name.")]
JobsOption = Annotated[int | None, Option("--jobs", metavar="N", help="Workers; all cores unless given.")]
SettingOption = Annotated[
    str | None, Option("--setting", help="A setting's number or name, as `texsom results` lists them.")
]

LOG_SECONDS = 5


def opened(workspace: Path | None) -> "Session":
    from ..core.workspace import open_workspace

    return open_workspace(workspace)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def status_line() -> Iterator[Callable[[str, int, int], None]]:
    """Shows (text, done, total) as a bar in a terminal, and as a line every few seconds in a log."""
    if not sys.stderr.isatty():
        last = monotonic() - LOG_SECONDS + 1

        def log(text: str, done: int, total: int) -> None:
            nonlocal last
            if monotonic() - last >= LOG_SECONDS:
                last = monotonic()
                say(text)

        yield log
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda text, done, total: bar.update(task, description=text, completed=done, total=total or None)


@contextmanager
def counter(things: str) -> Iterator[Callable[[int, int], None]]:
    with status_line() as show:
        yield lambda done, total: show(f"{done:,} of {total:,} {things}", done, total)
