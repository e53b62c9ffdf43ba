"""The `texsom` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

import typer

from .commands import data, models, results, studies, workspace
from .commands.terminal import say
from .core.errors import TexsomError

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": workspace.serve,
    "import": data.import_,
    "demo": data.demo,
    "run": studies.run,
    "resume": studies.resume,
    "cancel": studies.cancel,
    "results": results.results,
    "predictions": results.predictions,
    "report": results.report,
    "export": results.export,
    "features": data.features,
    "review": data.review,
    "fit": models.fit,
    "predict": models.predict,
    "list": workspace.list_,
    "delete": workspace.delete,
    "backup": workspace.backup,
    "reclaim": workspace.reclaim,
    "tokens": workspace.tokens,
}

app = typer.Typer(
    help="Classify texture images with self-organizing maps. With no command, open the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for _name, _command in COMMANDS.items():
    app.command(_name)(_command)


def command_first(arguments: list[str]) -> list[str]:
    """`serve` where no command is named, and a leading `--workspace DIR` moved behind the command."""
    first = arguments[0] if arguments else ""
    lead = 2 if first == "--workspace" else int(first.startswith("--workspace="))
    rest = arguments[lead:]
    if rest and rest[0] in ("-h", "--help"):
        return rest[:1]
    if rest and not rest[0].startswith("-"):
        return [rest[0], *arguments[:lead], *rest[1:]]
    return ["serve", *arguments]


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing the libraries makes a million lasting objects. Searching them for garbage slows both start and exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] == ["--version"]:
        from importlib.metadata import version

        print(f"texsom {version('texsom')}")
        return
    try:
        try:
            app(command_first(sys.argv[1:]), prog_name="texsom")
        finally:
            sys.stdout.flush()  # Left to the interpreter's exit, a closed pipe or a full disk would print a traceback.
    except TexsomError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        say("Error: There is not enough memory. Try fewer --jobs, or a smaller feature set.")
        sys.exit(1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            say(f"Error: {error.filename or 'a file'}: {error.strerror or error}.")
        os._exit(1)  # Whatever standard output still holds cannot be written either.
