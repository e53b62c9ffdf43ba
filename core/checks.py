"""Warnings about a dataset that bear on whether its scores can be trusted."""

from functools import lru_cache

from .datasets import Dataset
from .evaluation.shortcuts import find_shortcuts
from .evaluation.units import find_units


@lru_cache(maxsize=8)
def check_dataset(dataset: Dataset) -> list[str]:
    sample = dataset.sample
    if len(sample.classes) < 2:
        return []
    units, _ = find_units(sample.images, sample.y, regions=4)
    return [str(shortcut) for shortcut in find_shortcuts(sample.images, sample.y, units)]
