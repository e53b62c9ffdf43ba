"""Training maps on one set of rows, sharing what can be shared."""

from collections.abc import Iterator, Sequence
from time import thread_time
from typing import NamedTuple

from ...arrays import Floats
from .lattice import Shape
from .start import Cloud
from .trainers import TRAINERS


class Recipe(NamedTuple):
    trainer: str
    shape: Shape
    lattice: str
    epochs: int


def train_each(X: Floats, recipes: Sequence[Recipe], seed: int) -> Iterator[tuple[Floats, float]]:
    """For each recipe in order, its (nodes, features) weights and the processor seconds it would take alone."""
    began = thread_time()
    cloud = Cloud.of(X)
    shared = thread_time() - began
    ready: dict[Recipe, tuple[Floats, float]] = {}
    last_use = {recipe: place for place, recipe in enumerate(recipes)}
    for place, recipe in enumerate(recipes):
        if recipe not in ready:
            family = (
                [other for other in last_use if other[:3] == recipe[:3]] if recipe.trainer == "petrov" else [recipe]
            )
            family.sort()
            began = thread_time()
            maps = TRAINERS[recipe.trainer](cloud, recipe.shape, recipe.lattice, [one.epochs for one in family], seed)
            for member, weights in zip(family, maps, strict=True):
                ready[member] = weights, shared + thread_time() - began
        yield ready.pop(recipe) if last_use[recipe] == place else ready[recipe]


def train(X: Floats, recipe: Recipe, seed: int) -> Floats:
    """One map's (nodes, features) weights, in the units of X."""
    return next(train_each(X, [recipe], seed))[0]
