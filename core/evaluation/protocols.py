"""The ways in which a study can train and test."""

from dataclasses import dataclass
from typing import Literal

ProtocolName = Literal["held-out", "one-split", "rotation", "unknown-class", "training-images"]


@dataclass(frozen=True)
class Protocol:
    title: str
    meaning: str
    """What its accuracy measures, in a sentence for the user."""
    paired: bool = True
    """Whether repeats are fresh samples of held-out images, which the corrected t-test assumes."""


PROTOCOLS: dict[ProtocolName, Protocol] = {
    "held-out": Protocol(
        "Held-out images", "Each repeat has a new stratified split and is tested on images that it never saw."
    ),
    "one-split": Protocol(
        "One split, many seeds",
        "Petrov's likely protocol: all repeats share one split, so the spread shows only the training's own "
        "randomness and understates the uncertainty.",
        paired=False,
    ),
    "rotation": Protocol(
        "Turned held-out images",
        "Held-out images are tested after turning them by 90, 180 and 270 degrees. The held-out figure beside it is "
        "for the same images unturned.",
    ),
    "unknown-class": Protocol(
        "One class unknown",
        "Each class in turn is kept out of training, to see how many of its images are flagged as unlike the "
        "training images. Accuracy is for the other classes.",
    ),
    "training-images": Protocol(
        "Test on training images",
        "Akhmetshin's protocol: one image a class is drawn, and its four quarter turns are both trained on and "
        "tested. It says nothing about new images; the held-out figure beside it does.",
        paired=False,
    ),
}
