"""What the papers' features see in one image."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.analysis.insides import SIDE, cooccurrences, energy_maps, middle, normalised, turned_cumulants
from ...core.datasets import Dataset, read_picture
from ...core.workspace import Session
from ..figures.arrays import cumulant_contours, panels
from ..parts import choices, text
from ..parts.charts import PAGE_WIDTH, chart

VIEWS = {"laws": "Energy maps", "glcm": "Co-occurrence", "cumulants": "Cumulants"}
OFFERED_IMAGES = 2000


def show_image_features(ws: Session, dataset: Dataset, controls: DeltaGenerator) -> None:
    with controls:
        classes = {str(i): name for i, name in enumerate(dataset.sample.classes)}
        name = classes.get(choices.pick("Class", {"any": "Any class"} | classes, "class", width=220))
        images = [i for i in dataset.images.values() if name in (None, dataset.label(i.hash).name)][:OFFERED_IMAGES]
        files = {image.hash: image.file for image in sorted(images, key=lambda image: image.file)}
        image = dataset.images[choices.pick("Image", files, "image")]
        view = choices.segments("Features", VIEWS, "inside")
    whole = read_picture(ws, image, dataset.recipe)
    picture = middle(whole)

    original, derived = st.columns([1, 3], gap="medium")
    with original:
        chart(
            panels([picture.grey, normalised(picture)], ["Grey levels", "Less the 15x15 local mean"], 1, width=300),
            "normalised",
        )
        if picture.pixels.shape != whole.pixels.shape:
            text.caption(f"Only the middle {SIDE} pixels a side are shown and used here.")
    width = 3 * PAGE_WIDTH // 4
    with derived:
        if view == "laws":
            maps = energy_maps(picture)
            chart(panels(list(maps.values()), list(maps), 5, width=width), "energies")
            text.caption(
                "Laws' energies, each on its own scale. L is level, E edge, S spot, R ripple and W wave; vertical "
                "first."
            )
        elif view == "glcm":
            matrices = cooccurrences(picture)
            chart(panels(list(matrices.values()), list(matrices), 4, width=width, shared=True), "cooccurrence")
            text.caption(
                "How often each pair of the 8 grey levels occurs, white for most often, on one square-root scale."
            )
        else:
            turns = turned_cumulants(picture)
            chart(cumulant_contours(list(turns.values()), list(turns), width), "contours")
            chart(
                panels([(matrix >= 0)[::-1] for matrix in turns.values()], list(turns), 4, width=width, shared=True),
                "bits",
            )
            text.caption(
                "Third-order cumulants with 64 lags at each quarter turn: level lines of their cube roots, red for "
                "positive, and below them the bits that a Hamming net compares, white for zero or more."
            )
