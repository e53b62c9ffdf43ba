"""The images to review: the queue of suspect labels, and all of them by class or state."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.analysis.maps import Nodes
from ...core.analysis.predictions import runs_of
from ...core.analysis.results import on_training, study_results
from ...core.datasets import Dataset, class_colours
from ...core.review.edits import FLATTERY, conflicting_labels, open_proposals
from ...core.review.suspects import find_suspects, steady_examples, unreviewed
from ...core.workspace import Session
from ..figures.style import abridged, colour
from ..parts import choices, text
from ..parts.gallery import NO_CLASS, Tile, file_name, gallery, one_page
from ..parts.marking import label_words, marking_controls
from ..parts.pickers import pick_study, study_classes
from ..parts.viewer import image_opener
from ..parts.visit import end_page

SUSPECTS_A_PAGE = 5
EXAMPLES = 3
STATES = {
    "all": "Any state",
    "unlabelled": "Unlabelled",
    "conflict": "In conflict",
    "excluded": "Excluded",
    "confirmed": "Confirmed",
}


def show_suspects(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    with controls:
        study = pick_study(ws, dataset)
    if study is None or not study_results(study).ranking:
        end_page(
            "Suspect labels are found from a study's held-out answers, and there are none yet.",
            "launch",
            "Launch a study",
        )
    if on_training(study):
        end_page("This study tested on its training images. Choose one with held-out images.")
    results = study_results(study)
    best, classes = results.best(), study_classes(ws, study)
    proposed = {p.hash for p in open_proposals(ws, dataset) if p.action != "comment" and p.who == ws.who}
    queue = [
        suspect for suspect in unreviewed(find_suspects(study, best), dataset) if suspect.image.hash not in proposed
    ]
    if not queue:
        text.notice("No suspect labels are left in this study. Any image can be checked under All images.", "success")
        return
    text.caption(
        f"{text.count(len(queue), 'image')} got another class when held out, under {study.setting_names[best]}. The "
        f"steadiest come first. {FLATTERY}"
    )

    examples, colours = steady_examples(study, best, EXAMPLES), dict(zip(classes.names, classes.colours, strict=True))
    look_at = image_opener(
        dataset.record.id, {study.setting_names[best]: Nodes(runs_of(study, best)[results.median_repeat(best)])}
    )
    for suspect in one_page(queue, "suspects", SUSPECTS_A_PAGE):
        key = suspect.image.hash
        with st.container(border=True):
            image, rest = st.columns([1, 4])
            with image:
                gallery(
                    ws,
                    [Tile(suspect.image, [file_name(suspect.image)], colours[suspect.label])],
                    key,
                    look_at,
                    side=160,
                )
            with rest:
                sides = {"its label": suspect.label, f"given {suspect.tally}": suspect.suggested}
                for i, ((words, name), column) in enumerate(zip(sides.items(), st.columns(2), strict=True)):
                    with column, st.container(gap="xxsmall"):
                        text.heading(name, f"{words}, typically like these")
                        tiles = [Tile(one, colour=colours[name]) for one in examples[name] if one.hash != key]
                        gallery(ws, tiles, f"{key}.{i}", look_at, side=125)
                marking_controls(ws, dataset, key, "queue", suspect.suggested)


def show_all_images(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    with controls:
        classes = {str(i): name for i, name in enumerate(dataset.sample.classes)}
        name = classes.get(choices.pick("Class", {"any": "Any class"} | classes, "class", width=220))
        state = choices.pick("State", STATES, "state", "conflict" if dataset.left_out["conflict"] else None, width=150)
        search = st.text_input("File name has", width=170).casefold()
    places, disputed = (
        class_colours(ws, dataset.record.id),
        conflicting_labels(ws, dataset) if dataset.left_out["conflict"] else {},
    )
    short: dict[str | None, str] = dict(zip(dataset.sample.classes, abridged(dataset.sample.classes, 26), strict=True))
    tiles = [
        Tile(
            image,
            [
                " or ".join(disputed.get(image.hash, ()))
                or label_words(label._replace(name=short.get(label.name, label.name))),
                file_name(image),
            ],
            colour(places[label.name]) if label.name else NO_CLASS,
        )
        for image in dataset.images.values()
        for label in [dataset.label(image.hash)]
        if name in (None, label.name) and search in image.file.casefold()
        if state in ("all", label.status) or (state == "unlabelled" and label == (None, "given"))
    ]
    text.caption(
        f"{text.count(len(tiles), 'image')}, in no order, so that a page is a random sample. Click one to change its "
        "label."
    )
    gallery(ws, tiles, "all", image_opener(dataset.record.id), side=130, size=27)
