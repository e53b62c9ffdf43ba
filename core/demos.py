"""The two datasets that a new workspace can start with."""

from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

from ..store.files import explained
from .errors import InputError
from .images.demo import write_cork, write_photographs
from .importing import ImportOptions, Progress, import_images
from .workspace import Session


class Demo(NamedTuple):
    name: str
    description: str


DEMOS = {
    "cork": Demo("Synthetic cork", "335 computer-made images that resemble cork tiles, in 7 classes of uneven size."),
    "photographs": Demo(
        "Brick, grass and gravel", "192 tiles of 64x64 pixels, cut from three scikit-image photographs."
    ),
}


def import_demo(ws: Session, key: str, progress: Progress | None = None) -> str:
    """Import a demo dataset and return its name. Doing so again adds nothing."""
    ws.require_owner()
    if key not in DEMOS:
        raise InputError(f"There is no demo {key!r}. Choose {' or '.join(DEMOS)}.")
    demo = DEMOS[key]

    def half(which: int) -> Progress | None:
        return (lambda done, total: progress(which * total + done, 2 * total)) if progress else None

    with explained(Path(gettempdir())), TemporaryDirectory(prefix="texsom-demo-") as scratch:
        if key == "cork":
            write_cork(Path(scratch), progress=half(0))
            import_images(ws, scratch, demo.name, progress=half(1), note=demo.description)
        else:
            write_photographs(Path(scratch))
            import_images(ws, scratch, demo.name, ImportOptions(tile=64), progress, demo.description)
    return demo.name
