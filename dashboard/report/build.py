"""Putting the report's words, figures, images and scripts into one page."""

import base64
import hashlib
import math
import re
from collections.abc import Sequence
from datetime import date
from importlib.resources import files
from statistics import median

from jinja2 import Environment, FunctionLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from ...core.analysis.cautions import study_cautions
from ...core.analysis.comparison import leaderboard
from ...core.analysis.methods_text import describe_setting, methods_paragraph
from ...core.analysis.predictions import runs_of
from ...core.analysis.results import on_training
from ...core.classifiers.registry import CLASSIFIERS
from ...core.datasets import class_colours, open_dataset
from ...core.review.edits import FLATTERY
from ...core.studies.study import Study
from ...core.wording import count
from ...core.workspace import Session
from ...store.records import ImageRecord
from ..figures.style import CONFIG, Classes
from .catalogue import catalogue_of
from .finding import finding_of
from .glossary import short_names
from .panels import chosen_entries, panels_of
from .plots import accuracy_plots, ranked
from .thumbnails import Thumbnails, fit_thumbnails

MAX_BYTES = 19_900_000
MIN_IMAGE_BYTES = 2_000_000
"""Kept for images even where the lists of a huge dataset fill the file by themselves."""
SCRIPTS = ("elements.js", "marks.js", "controls.js", "viewer.js", "review.js", "figures.js")
_NOTICE_BYTES = 2000
_PATH = re.compile(r"""(?<![^\s'"(])(?:[A-Za-z]:\\+|/)(?:[^\s'"/\\]+[/\\]+)+[^\s'"]*""")


def build_report(ws: Session, study: Study, settings: Sequence[int] = (), notes: str | None = None) -> str:
    """The page. `settings` are up to four places in `study.settings`; `notes` replaces the study's own note."""
    board = leaderboard(study)
    entries = chosen_entries(board, settings)
    dataset = open_dataset(ws, study.record.dataset)
    colours = class_colours(ws, dataset.record.id)
    classes = Classes.of(study.design.classes, colours)
    best_runs = list(runs_of(study, board.best.number).values())
    catalogue = catalogue_of(ws, dataset, best_runs, colours)
    scripts = [get_plotlyjs(), "\n".join(map(_asset, SCRIPTS))]
    content = {
        "study": study,
        "dataset": dataset.record,
        "classes": classes,
        "board": board,
        "today": date.today(),
        "notes": (study.record.note if notes is None else notes).strip(),
        "finding": finding_of(board, best_runs),
        "cautions": [_without_paths(ws, caution) for caution in study_cautions(ws, study)],
        "ranked": ranked(board),
        "plots": accuracy_plots(board),
        "panels": panels_of(ws, board, entries, classes),
        "catalogue": catalogue,
        "method": methods_paragraph(study, board.best.number, dataset.record.name),
        "words": short_names(board),
        "on_training": on_training(study),
        "shape": _usual_shape(study.cohort.images),
        "scripts": scripts,
        "policy": _policy(scripts),
    }
    template = _TEMPLATES.get_template("report.html")
    # The images get whatever room the rest of the page leaves.
    images = study.cohort.images
    bare = template.render(content, thumbnails=Thumbnails([""] * len(images), 0))
    room = max(MAX_BYTES - len(bare.encode()) - _NOTICE_BYTES, MIN_IMAGE_BYTES)
    thumbnails = fit_thumbnails(ws, images, study.design.recipe, catalogue.featured, catalogue.others, room)
    return template.render(content, thumbnails=thumbnails)


def _asset(name: str) -> str:
    return (files(__package__) / "page" / name).read_text(encoding="utf-8")


def _usual_shape(images: Sequence[ImageRecord]) -> float:
    """Width over height of the frames in which images are shown whole."""
    return min(max(median(image.columns / image.rows for image in images), 0.75), 2)


def _policy(scripts: Sequence[str]) -> str:
    """The browser runs these scripts and no others, and fetches nothing."""
    hashes = " ".join(f"'sha256-{base64.b64encode(hashlib.sha256(s.encode()).digest()).decode()}'" for s in scripts)
    return (
        f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data: blob:; "
        "base-uri 'none'; form-action 'none'"
    )


def _without_paths(ws: Session, text: str) -> str:
    """The reason why a run failed may name a file on the server."""
    return _PATH.sub("(a file)", text.replace(str(ws.files.root), "/workspace/"))


def _percent(value: float, digits: int = 1) -> str:
    return "–" if math.isnan(value) else f"{value:.{digits}f}\N{NO-BREAK SPACE}%"


_TEMPLATES = Environment(
    loader=FunctionLoader(_asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters.update(percent=_percent, counted=count)
_TEMPLATES.globals.update(
    classifiers=CLASSIFIERS, config=CONFIG, describe=describe_setting, flattery=FLATTERY, nan=math.nan
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
