"""Commands for datasets."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..core.errors import InputError
from .terminal import DatasetArgument, WorkspaceOption, counter, opened, say

LISTED = 20


def import_(
    path: Annotated[Path, Argument(help="A folder, a ZIP file or one image. It is only read.")],
    name: Annotated[str, Option(metavar="DATASET", help="A new dataset, or one to add to.")],
    labels: Annotated[Path | None, Option(metavar="SHEET", help="A CSV, TSV or Excel sheet of labels.")] = None,
    labels_from: Annotated[Literal["auto", "folders", "names", "none"], Option(help="Without a sheet.")] = "auto",
    label_pattern: Annotated[
        str | None, Option(metavar="REGEX", help="Its first group in the path is the label.")
    ] = None,
    specimen_pattern: Annotated[str | None, Option(metavar="REGEX", help="Likewise for the specimen.")] = None,
    include: Annotated[str | None, Option(metavar="GLOB", help="Take only the paths that match.")] = None,
    tile: Annotated[int | None, Option(metavar="PIXELS", help="Cut each image into squares of this side.")] = None,
    crop: Annotated[str, Option(metavar="T,B,L,R", help="Margins to cut off, such as a data bar.")] = "0,0,0,0",
    full_scale: Annotated[float | None, Option(help="The value that means white above 8 bits.")] = None,
    file_column: Annotated[str | None, Option(help="The sheet's column of file names.")] = None,
    label_column: Annotated[str | None, Option(help="The sheet's column of labels.")] = None,
    specimen_column: Annotated[str | None, Option(help="The sheet's column of specimens, or none.")] = None,
    worksheet: Annotated[str | None, Option(help="The worksheet, in a workbook with several.")] = None,
    sheet_encoding: Annotated[str | None, Option(help="Such as cp1252, where it cannot be told.")] = None,
    keep_masks: Annotated[bool, Option("--keep-masks", help="Import files that look like masks too.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the outcome as JSON.")] = False,
    list_all: Annotated[bool, Option("--list", help="Name every duplicate, ignored and rejected file.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Copy images into the workspace as a dataset."""
    from ..core.checks import check_dataset
    from ..core.datasets import open_dataset
    from ..core.importing import ImportOptions, import_images

    try:
        top, bottom, left, right = map(int, crop.split(","))
    except ValueError:
        raise InputError(f"--crop takes four margins, top,bottom,left,right, such as 0,60,0,0; not {crop!r}.") from None
    options = ImportOptions(
        labels=labels,
        labels_from=labels_from,
        label_pattern=label_pattern,
        specimen_pattern=specimen_pattern,
        include=include,
        tile=tile,
        crop=(top, bottom, left, right),
        full_scale=full_scale,
        file_column=file_column,
        label_column=label_column,
        specimen_column=specimen_column,
        worksheet=worksheet,
        sheet_encoding=sheet_encoding,
        keep_masks=keep_masks,
    )
    ws = opened(workspace)
    with counter("files") as progress:
        report = import_images(ws, path, name, options, progress)
    summary = report.summary()
    if as_json:
        print(json.dumps(summary, indent=1, ensure_ascii=False))
    else:
        counts = (
            f"{summary['imported']:,} imported, {summary['duplicates']:,} duplicates, {summary['ignored']:,} ignored"
        )
        print(f"{summary['found']:,} files found: {counts}, {len(report.rejected):,} rejected")
        for label, count in report.classes.items():
            print(f"{count:>8,}  {label}")
    lists = {"Rejected": report.rejected} | (
        {"Duplicate": report.duplicates, "Ignored": report.ignored} if list_all else {}
    )
    for kind, files in lists.items():
        for skipped in files if list_all else files[:LISTED]:
            say(f"{kind}: {skipped.file}: {skipped.reason}")
    if len(report.rejected) > LISTED and not list_all:
        say(f"... and {len(report.rejected) - LISTED:,} more; --list names them all.")
    for note in (*report.notes, *check_dataset(open_dataset(ws, name.strip()))):
        say(f"Note: {note}")


def demo(
    which: Annotated[
        Literal["cork", "photographs"], Argument(help="Synthetic cork, or tiles of three photographs.")
    ] = "cork",
    workspace: WorkspaceOption = None,
) -> None:
    """Add a demo dataset and print its name."""
    from ..core.demos import import_demo

    with counter("images") as progress:
        name = import_demo(opened(workspace), which, progress)
    print(name)


def features(
    dataset: DatasetArgument,
    features: Annotated[str, Option(help="A feature set; a+b joins two.")] = "paper34",
    format: Annotated[Literal["csv", "parquet"], Option()] = "csv",
    workspace: WorkspaceOption = None,
) -> None:
    """Print the features of every image."""
    from ..api import Workspace
    from ..core.tables import write_tables

    write_tables([Workspace(workspace).features(dataset, features)], format, sys.stdout.buffer)


def review(
    dataset: DatasetArgument,
    file: Annotated[Path | None, Argument(help="A review file saved from a report.")] = None,
    accept: Annotated[bool, Option("--accept", help="Accept all the open proposals as a new label version.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Import an expert's review, and print the proposed changes as CSV."""
    from ..api import Workspace
    from ..core.tables import to_csv

    ws = Workspace(workspace)
    proposals = ws.import_review(dataset, file) if file else ws.proposals(dataset)
    sys.stdout.write(to_csv(proposals.drop(columns="id")))
    if accept:
        ws.accept(dataset, proposals["id"])
    say(f"{len(proposals):,} proposals accepted." if accept else "Nothing has changed yet; --accept applies them all.")
