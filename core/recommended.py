"""The setting used when the user chooses nothing. docs/recommended.md gives the reason for each part."""

from math import ceil, sqrt

from .limits import MAX_NODES
from .setting import Setting

RECOMMENDED = Setting(
    features="multiscale",
    preprocess="shrinkage-lda",
    trainer="kohonen",
    topology="auto",
    epochs=32,
    empty_nodes="nearest",
    labelling="supervised",
)


def auto_topology(n_training_images: int, n_classes: int) -> str:
    """A map about half as wide again as it is tall, of 3 sqrt(images) nodes but at least 6 for each class.

    >>> auto_topology(600, 10)
    '11x7'
    """
    nodes = min(max(3 * sqrt(n_training_images), 6 * n_classes), 0.9 * MAX_NODES)
    second = max(2, round(sqrt(nodes / 1.5)))
    return f"{max(2, ceil(nodes / second))}x{second}"
