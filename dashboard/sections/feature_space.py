"""The classes among the features or components: Petrov's figures 3 to 6, and a ranking."""

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...core.analysis.exploring import class_means, feature_frame, feature_space
from ...core.datasets import Dataset
from ...core.preprocessing.registry import PREPROCESSINGS
from ...core.setting import Setting
from ...core.workspace import Session
from ..figures import features as figures
from ..parts import choices, text
from ..parts.charts import chart
from ..parts.pickers import dataset_classes
from ..parts.viewer import image_opener
from .export import data_downloads

SPACES = {"none": "Features", **{name: kind.title for name, kind in PREPROCESSINGS.items() if kind.components}}
OFFERED_AXES = 500
POINTS = 4000
RANKED = 25
SHARES = 10


def show_scatter(ws: Session, dataset: Dataset, setting: Setting, controls: DeltaGenerator) -> None:
    with controls:
        preprocess = choices.pick("Axes from", SPACES, "space", width=260)
    with st.spinner("Computing the features"):
        space = feature_space(ws.files, dataset, setting.but(preprocess=preprocess))
    order = space.ranking[:OFFERED_AXES] if space.shares is None else range(len(space.names))
    names = {str(i): space.names[i] for i in order}
    with controls:
        x = int(choices.pick("Across", names, f"across-{preprocess}"))
        y = int(choices.pick("Up", names, f"up-{preprocess}", list(names)[:2][-1]))
    training = space.shares is not None and choices.switch(
        "Show the training images instead of the held-out ones", "training", False
    )

    rows = np.flatnonzero(space.held_out != training)
    sample, classes = dataset.sample, dataset_classes(ws, dataset)
    points, axes = space.points[:, [x, y]], [space.names[x], space.names[y]]
    shown, look_at = rows[:POINTS], image_opener(dataset.record.id)
    scatter, means = st.columns(2)
    with scatter:
        figure = figures.feature_scatter(
            points[shown], sample.y[shown], shown, [sample.images[i].file for i in shown.tolist()], classes, axes
        )
        chart(figure, "scatter", lambda row: look_at(sample.images[row].hash))
        text.caption(
            f"{text.count(len(shown), 'image')}{f' of {len(rows):,}' if len(rows) > POINTS else ''}. Click a point "
            "for its image."
        )
    with means:
        chart(figures.class_means(class_means(points[rows], sample.y[rows]), classes, axes), "means")
        text.caption("Class means with 95 % intervals, which count each image as independent.")
    text.legend(classes)
    if space.shares is not None:
        of = "variance" if PREPROCESSINGS[preprocess].components == "principal" else "separation"
        with st.columns(2)[0]:
            chart(figures.component_shares(space.shares[:SHARES], of), "shares")
            text.caption("The components were fitted on three quarters of the images; the rest are held out.")


def show_ranking(ws: Session, dataset: Dataset, setting: Setting, controls: DeltaGenerator) -> None:
    with st.spinner("Computing the features"):
        space = feature_space(ws.files, dataset, setting.but(preprocess="none"))
    top = space.ranking[:RANKED]
    chart(figures.feature_ranking([space.names[i] for i in top], space.separation[top]), "ranking")
    text.caption(
        f"The best {len(top)} of {len(space.names):,} features, each judged alone by the share of its variance that "
        "lies between the classes. Features that are weak alone can still be strong together."
    )
    text.heading("Every image's features")
    data_downloads(lambda: [feature_frame(ws.files, dataset, setting)], f"{dataset.record.name}-{setting.features}")
