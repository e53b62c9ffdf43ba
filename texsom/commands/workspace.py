"""Commands for the workspace as a whole."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .terminal import WorkspaceOption, opened, say


def serve(
    port: Annotated[int, Option(min=1, max=65_535)] = 8501,
    host: Annotated[str, Option(help="Any address but loopback demands a token.")] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    token: Annotated[bool, Option("--token", help="Demand the token on loopback too.")] = False,
    allowed_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A proxy's host name; may be repeated. Implies --token.")
    ] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the dashboard."""
    from ..dashboard import server

    server.serve(opened(workspace), host, port, token=token, hosts=allowed_host or [], browser=not no_browser, say=say)


def list_(workspace: WorkspaceOption = None) -> None:
    """List the datasets, and their studies with each one's state."""
    from ..core.datasets import list_datasets
    from ..core.studies.launching import study_status
    from ..core.studies.study import list_studies

    ws = opened(workspace)
    if not (datasets := list_datasets(ws)):
        say(f"The workspace {ws.files.root} is empty. Try `texsom demo` or `texsom import`.")
    for dataset in datasets:
        print(f"{dataset.name}: {dataset.images:,} images, label version {dataset.version}")
        for study in list_studies(ws, dataset.id):
            status = study_status(study)
            failed = f", {status.failed:,} failed" if status.failed else ""
            print(f"  {study.name}: {status.state}, {status.done:,} of {status.total:,} runs{failed}")


def delete(
    kind: Annotated[Literal["study", "dataset"], Argument()], name: str, workspace: WorkspaceOption = None
) -> None:
    """Delete a study, or a dataset that no study uses."""
    from ..core.datasets import delete_dataset
    from ..core.studies.managing import delete_study

    (delete_study if kind == "study" else delete_dataset)(opened(workspace), name)
    say(f"Deleted the {kind} {name}. `texsom reclaim` gives its space back.")


def backup(folder: Path, workspace: WorkspaceOption = None) -> None:
    """Copy the workspace to a new folder, even while it is in use."""
    from ..core.upkeep import back_up

    back_up(opened(workspace), folder)
    say(f"Backed up. To use the copy: texsom --workspace {folder}")


def reclaim(workspace: WorkspaceOption = None) -> None:
    """Free the space of cached features and deleted things."""
    from ..core.upkeep import reclaim_space

    say(f"Freed {reclaim_space(opened(workspace)) / 1e6:,.1f} MB.")


def tokens(
    replace: Annotated[bool, Option("--replace", help="End every link given out so far.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Print the tokens of the owner's and the reviewers' links."""
    from ..core import access

    secret = access.tokens(opened(workspace), replace=replace)
    print(f"owner {secret.owner}\nreviewer {secret.reviewer}")
