"""A dataset at a glance: Petrov's figures 1 and 2, and what may make its scores misleading."""

from collections import defaultdict

import streamlit as st

from ...core.checks import check_dataset
from ...core.datasets import Dataset, delete_dataset
from ...core.workspace import Session
from ..figures.features import class_distribution
from ..parts import choices, text
from ..parts.charts import chart
from ..parts.gallery import NO_CLASS, Tile, file_name, gallery, one_page
from ..parts.pickers import dataset_classes
from ..parts.viewer import Viewer, image_opener

SAMPLES = 6
CLASSES_A_PAGE = 8
_LEFT_OUT = {
    "unlabelled": "without a label (name them on the Discover page)",
    "excluded": "excluded",
    "conflict": "in conflict, where identical images had different labels (settle them under Review, All images)",
}


def show_dataset(ws: Session, dataset: Dataset) -> None:
    classes, record = dataset_classes(ws, dataset), dataset.record
    specimens = len({image.specimen for image in dataset.images.values()} - {None})
    sizes = {(image.columns, image.rows) for image in dataset.images.values()}
    facts = [
        text.count(len(classes.names), "class", "classes"),
        text.count(specimens, "specimen") if specimens else "specimens not known",
        "{} x {} pixels".format(*min(sizes)) if len(sizes) == 1 else f"{len(sizes)} sizes",
        f"label version {record.version}",
        *(f"{depth} from {black:g} to {white:g}" for depth, black, white in dataset.recipe.scales),
    ]
    text.heading(text.count(record.images, "image"), " · ".join(facts))
    text.caption(record.note)
    left_out = [
        f"Left out of studies: {text.count(n, 'image')} {_LEFT_OUT[why]}." for why, n in dataset.left_out.items()
    ]
    text.notes([*check_dataset(dataset), *left_out])

    by_class = defaultdict(list)
    for image in dataset.usable:
        by_class[dataset.label(image.hash).name].append(image)
    colours: dict[str | None, str] = {**dict(zip(classes.names, classes.colours, strict=True)), None: NO_CLASS}

    def open_class(code: int) -> None:
        name = classes.names[code]
        tiles = [
            Tile(image, [file_name(image)], colours[name]) for image in sorted(by_class[name], key=lambda i: i.file)
        ]
        Viewer(record.id, name, {"Images": tiles}).open()

    counts, samples = st.columns([2, 3], gap="large")
    with counts:
        if classes.names:
            chart(class_distribution(list(dataset.class_sizes.values()), classes), "classes", open_class)
            text.caption("Click a bar for all the images of its class.")
        if ws.owner:
            _delete(ws, dataset)
    with samples:
        for name in one_page([name for name in colours if by_class[name]], "samples", CLASSES_A_PAGE):
            with st.container(gap="xxsmall"):
                text.heading("No label" if name is None else name, text.count(len(by_class[name]), "image"))
                tiles = [
                    Tile(image, colour=colours[name]) for image in by_class[name][: SAMPLES if classes.names else 24]
                ]
                gallery(ws, tiles, f"samples{list(colours).index(name)}", image_opener(record.id), side=108)


def _delete(ws: Session, dataset: Dataset) -> None:
    with st.popover("Delete this dataset", icon=":material/delete:", type="tertiary"):
        text.caption("Its labels and their history go too. The files that it was imported from are not touched.")
        if st.button("Delete for good", type="primary"):
            with text.errors_shown():
                delete_dataset(ws, dataset.record.id)
                choices.forget("dataset", "study")
                text.flash(f"Deleted the dataset {dataset.record.name}.")
                st.rerun()
