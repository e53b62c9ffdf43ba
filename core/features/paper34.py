"""Petrov's 34 features: 8 of co-occurrence, 25 of Laws and the entropy, all from one normalised image."""

import numpy as np

from ..arrays import Floats
from ..images.picture import Picture
from . import entropy, glcm, laws
from .normalise import remove_local_mean


def compute(picture: Picture) -> Floats:
    normalised = remove_local_mean(picture.grey)
    return np.concatenate((glcm.statistics(normalised), laws.energies(normalised), (entropy.bits(normalised),)))


def names() -> list[str]:
    return glcm.names() + laws.names() + entropy.names()
