"""The groups that a map proposes, as a mosaic and one by one, each to be named."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st

from ...core.classifiers.som.lattice import positions
from ...core.datasets import Dataset, read_thumbnail
from ...core.review.discovery import Discovery, agreement
from ...core.review.edits import class_names, name_images
from ...core.workspace import Session
from ...store.records import ImageRecord
from ..figures.maps import Sheet, mosaic
from ..figures.style import Classes, abridged, colour
from ..parts import text, viewer
from ..parts.charts import chart
from ..parts.gallery import Tile, file_name, gallery, one_page

GROUPS_A_PAGE = 6
SAMPLES = 6


def show_groups(ws: Session, dataset: Dataset, found: Discovery, count: int) -> None:
    groups, images = found.groups(count), dataset.usable
    classes = Classes([f"Group {g + 1}" for g in range(groups.max() + 1)], [colour(g) for g in range(groups.max() + 1)])

    short = dict(zip(dataset.sample.classes, abridged(dataset.sample.classes, 24), strict=True))

    def open_images(title: str, nodes: Sequence[int]) -> None:
        members = [images[i] for i in found.members(np.array(nodes)).tolist()]
        tiles = [
            Tile(image, [dataset.label(image.hash).name or "no label", file_name(image)], colour(groups[nodes[0]]))
            for image in members
        ]
        naming = partial(_naming, ws, dataset, members, "viewer") if members else None
        viewer.Viewer(dataset.record.id, title, {"Images": tiles}, above=naming).open()

    left, right = st.columns([11, 9], gap="medium")
    with left:
        hits = np.bincount(found.node, minlength=len(groups))
        hover = [
            f"Node {node + 1}, {classes.escaped[g] if g >= 0 else 'empty'}: {hits[node]} images"
            for node, g in enumerate(groups)
        ]
        sheet = Sheet(positions(found.setting.shape, found.setting.lattice), found.setting.lattice, hover, 690)
        typical = {node: read_thumbnail(ws, images[i]) for node, i in found.typical.items()}
        chart(
            mosaic(sheet, groups, classes.colours, typical),
            "discovered",
            lambda node: open_images(f"Node {node + 1}", [node]),
        )
        if len(classes.names) <= text.LEGEND_CLASSES:
            text.legend(classes)
        text.caption(
            f"The {found.setting.topology} map of {text.count(len(images), 'image')}, trained without labels. Each "
            "node shows its most typical image, framed in its group's colour. Click a node to see or name just its "
            "images."
        )
        if agreed := agreement(dataset, groups[found.node]):
            text.notice(
                f"Agreement with the labels of {text.count(agreed.images, 'image')}: {agreed.purity:.0f} % have their "
                f"group's commonest label. The adjusted Rand index is {agreed.adjusted_rand:.2f} (1 is the same, 0 is "
                "chance)."
            )
        text.caption(
            "Labels made by naming groups come from these features, so a study will find them easy. Check them by eye."
        )
    with right:
        for group in one_page(range(len(classes.names)), "groups", GROUPS_A_PAGE):
            nodes = np.flatnonzero(groups == group)
            members = [images[i] for i in found.members(nodes).tolist()]
            labels = Counter(name for image in members if (name := dataset.label(image.hash).name))
            with st.container(border=True, gap="xsmall"):
                with st.container(horizontal=True, vertical_alignment="center"):
                    known = "".join(f", {n:,} {short[name]}" for name, n in labels.most_common(2))
                    text.heading(classes.names[group], text.count(len(members), "image") + known)
                    st.button(
                        "See all",
                        key=f"see.{group}",
                        type="tertiary",
                        on_click=open_images,
                        args=[classes.names[group], nodes.tolist()],
                    )
                # An even spread from the most typical to the least shows how mixed the group is.
                spread = members[:: max(1, len(members) // SAMPLES)][:SAMPLES]
                gallery(
                    ws,
                    [Tile(image, colour=classes.colours[group]) for image in spread],
                    f"group{group}",
                    viewer.image_opener(dataset.record.id),
                    side=72,
                )
                _naming(ws, dataset, members, f"group.{group}")


def _naming(ws: Session, dataset: Dataset, members: Sequence[ImageRecord], key: str) -> None:
    labelled = sum(dataset.label(image.hash).name is not None for image in members)
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.selectbox(
            "Class",
            class_names(ws, dataset),
            None,
            key=f"{key}.name",
            placeholder="Type or choose a class",
            accept_new_options=True,
            label_visibility="collapsed",
        )
        replace = bool(labelled) and st.checkbox(
            "Replace labels", key=f"{key}.replace", help="Else only unlabelled images are named."
        )
        count = len(members) - (0 if replace else labelled)
        clicked = st.button(f"Label {count:,}" if count else "Label", key=f"{key}.label", disabled=not (name and count))
    if clicked and name:
        with text.errors_shown():
            outcome = name_images(ws, dataset.record.id, [image.hash for image in members], name, replace=replace)
            text.flash(
                f"Labelled {text.count(outcome.applied, 'image')} as {name}."
                if ws.owner
                else "Your proposals have gone to the owner."
            )
            viewer.close()
            st.rerun()
