"""Finding facts about images, other than their texture, that give the class away."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...store.records import ImageRecord
from ..arrays import Ints

BINS = 20
LEAST_GAIN = 0.1
"""The share of the majority guess's errors that a fact must remove to be worth a warning."""


@dataclass(frozen=True)
class Shortcut:
    fact: str
    accuracy: float
    guess: float
    """The accuracy of always naming the commonest class. Both are in per cent."""

    def __str__(self) -> str:
        return (
            f"{self.fact} alone gets {self.accuracy:.0f} % of the classes right, against {self.guess:.0f} % for always "
            "naming the commonest. A classifier may learn that instead of the texture."
        )


def find_shortcuts(images: Sequence[ImageRecord], y: Ints, units: Ints) -> list[Shortcut]:
    """Each image is given the commonest class among the images of other specimens that share its value."""
    extras = [json.loads(image.extras) for image in images]
    facts = {
        "Image size": [f"{image.columns}x{image.rows}" for image in images],
        "Bit depth": [image.depth for image in images],
        "Being in colour or grey": [str(image.colour) for image in images],
    }
    codes: dict[str, Ints] = {fact: np.unique(values, return_inverse=True)[1] for fact, values in facts.items()}
    codes["Image area"] = _binned([str(image.rows * image.columns) for image in images])
    for column in dict.fromkeys(name for extra in extras for name in extra):
        codes[f"The sheet's column {column!r}"] = _binned([extra.get(column, "") for extra in extras])

    guessed = y == np.bincount(y).argmax()
    found = {}
    for fact, code in codes.items():
        right = _left_out_vote(code, y, units) == y
        gained, lost = np.sum(right & ~guessed), np.sum(guessed & ~right)
        # The second bound is a sign test, which keeps chance from raising a warning on a small dataset.
        if gained - lost > max(LEAST_GAIN * np.sum(~guessed), 3 * np.sqrt(gained + lost)):
            found[fact] = Shortcut(fact, 100 * float(right.mean()), 100 * float(guessed.mean()))
    if "Image size" in found:
        found.pop("Image area", None)
    return list(found.values())


def _binned(values: Sequence[str]) -> Ints:
    """A code for each value. Numbers with many different values are put in bins."""
    distinct, code = np.unique(values, return_inverse=True)
    if len(distinct) <= BINS:
        return code
    try:
        numbers = np.array([float(value.replace(",", ".") or "-inf") for value in distinct.tolist()])[code]
    except ValueError:
        return code
    return np.searchsorted(np.sort(numbers), numbers) * min(BINS, len(code) // 5) // len(code)


def _left_out_vote(code: Ints, y: Ints, units: Ints) -> Ints:
    n_classes = int(y.max()) + 1
    votes = np.full(len(y), np.bincount(y).argmax())
    order = np.argsort(code, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(code[order])) + 1):
        if len(members) == 1 or len(members) == len(y):
            continue
        _, unit = np.unique(units[members], return_inverse=True)
        own = np.bincount(unit * n_classes + y[members], minlength=(unit.max() + 1) * n_classes).reshape(-1, n_classes)
        if len(own) > 1:
            votes[members] = (own.sum(axis=0) - own).argmax(axis=1)[unit]
    return votes
