"""One image in full: its label, its history over the repeats, its nearest training images and its place on maps."""

import json
from collections.abc import Callable, Mapping

import streamlit as st

from ...core.analysis.maps import Nodes
from ...core.analysis.predictions import image_history, runs_of
from ...core.analysis.refitting import refit
from ...core.datasets import Dataset, read_picture
from ...core.images.thumbnails import thumbnail
from ...core.review.edits import comments
from ...core.workspace import Session
from ...store.records import ImageRecord
from ..figures.maps import class_map
from ..pictures import sheet_of
from . import text
from .charts import chart
from .gallery import Tile, file_name, gallery
from .marking import label_words, marking_controls
from .pickers import study_classes

LISTED_REPEATS = 12


def show_image(
    ws: Session, dataset: Dataset, image_hash: str, runs: Mapping[str, Nodes], look_at: Callable[[str], None]
) -> None:
    image = dataset.images[image_hash]
    picture, about = st.columns([5, 6], gap="medium")
    picture.image(thumbnail(read_picture(ws, image, dataset.recipe), 1100), width="stretch")
    with about:
        text.heading(image.file)
        facts = {"Label": label_words(dataset.label(image_hash)), "Specimen": image.specimen or "not known"}
        facts |= {
            "Size": f"{image.columns} x {image.rows} pixels, {'colour' if image.colour else 'grey'}, {image.depth}"
        }
        facts |= {name: value for name, value in json.loads(image.extras).items() if value and name not in facts}
        text.caption("\n".join(f"{name}: {value}" for name, value in facts.items()))
        said = [c for c in comments(ws, dataset) if c.hash == image_hash]
        text.notes([f"{c.who}, {text.when(c.at)}: {c.text}" for c in said], "info")
        marking_controls(ws, dataset, image_hash, "viewer")
    for place, (name, nodes) in enumerate(runs.items()):
        _trace(ws, image, name, nodes, f"trace{place}", look_at)


def _trace(ws: Session, image: ImageRecord, name: str, nodes: Nodes, key: str, look_at: Callable[[str], None]) -> None:
    run, study = nodes.run, nodes.run.study
    images, classes = study.cohort.images, study_classes(ws, study)
    position = next((i for i, other in enumerate(images) if other.hash == image.hash), None)
    with st.container(border=True):
        text.heading(name)
        if position is None:
            text.caption("This image is not in that study.")
            return
        history, nearest, place = st.columns([3, 5, 4])
        with history:
            by_class: dict[int, list[int]] = {}
            for repeat, label in (tests := image_history(list(runs_of(study, run.number).values()), position)):
                by_class.setdefault(label, []).append(repeat + 1)
            text.caption(f"Tested {text.count(len(tests), 'time')}, and given:" if tests else "Never tested.")
            for label, repeats in sorted(by_class.items(), key=lambda item: -len(item[1])):
                listed = ", ".join(map(str, repeats[:LISTED_REPEATS])) + (
                    ", …" if len(repeats) > LISTED_REPEATS else ""
                )
                text.heading(
                    classes.names[label] if label >= 0 else "No class",
                    f"{len(repeats)} of {len(tests)} (repeats {listed})",
                )
        with nearest:
            text.caption(f"Nearest training images in repeat {run.repeat + 1}")
            tiles = [
                Tile(
                    images[i],
                    [classes.short[study.cohort.y[i]], file_name(images[i])],
                    classes.colours[study.cohort.y[i]],
                )
                for i in refit(run).nearest_training(position, 4).tolist()
            ]
            gallery(ws, tiles, key, look_at, side=90)
        with place:
            if nodes.labelled:
                node = nodes.node_of.get(position, int(refit(run).placed.node[position]))
                text.caption(f"Its place, as a {'training' if position in run.split.train else 'held-out'} image")
                sheet = sheet_of(nodes, classes, 340, [node] if node >= 0 else [])
                chart(class_map(sheet, nodes.labels, classes.colours), f"{key}.map")
