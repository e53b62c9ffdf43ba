"""Slices of a leaderboard in which one or two factors vary and the others stay fixed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
import pandas as pd

from ..naming import differing, phrase
from ..setting import Value, choices
from .comparison import Entry


@dataclass(frozen=True)
class Line:
    name: str
    points: dict[Value, Entry]
    """By the value of the factor along the axis, in order."""
    fixed: tuple[str, ...]
    """The values of the other factors, where the entries have several."""
    place: int
    """Its value's place among the choices of its factor, which gives it the same colour in every plot."""


def ordered(factor: str, values: Sequence[Value]) -> list[Value]:
    """Numbers rising, topologies by size, and named values as they are offered."""
    named = choices(factor)

    def place(value: Value) -> tuple[float, ...]:
        if not isinstance(value, str):
            return (value,)
        if factor == "topology":
            first, second = map(int, value.split("x"))
            return first * second, first
        return (named.index(value) if value in named else len(named),)

    return sorted(dict.fromkeys(values), key=place)


def lines(entries: Sequence[Entry], along: str, by: str | None) -> list[Line]:
    """A line for each value of `by`. Settings are never averaged together: every point is one setting.

    The other factors are held at the values that give the line the most points; among equals, at the most used ones.
    """
    factors = {entry: entry.setting.factors for entry in entries}
    varied = [name for name in differing([entry.setting for entry in entries]) if name not in (along, by)]
    used = Counter(pair for each in factors.values() for pair in each.items())
    usual = {e: (round(sum(log(used[pair]) for pair in each.items()), 6), e.number) for e, each in factors.items()}

    families: dict[Value, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=usual.__getitem__):
        if along in factors[entry]:
            families[factors[entry].get(by or "", "")].append(entry)

    found = []
    order: list[Value] = [*(ordered(by, [value for value in families if value != ""]) if by else ()), ""]
    places = [*(choices(by) if by and by != "features" else ()), *order]
    for value in filter(families.__contains__, order):
        family = families[value]
        held = [name for name in varied if all(name in factors[entry] for entry in family)]
        slices: dict[tuple[Value, ...], dict[Value, Entry]] = defaultdict(dict)
        for entry in family:
            slices[tuple(factors[entry][name] for name in held)][factors[entry][along]] = entry
        _, points = max(slices.items(), key=lambda item: (len(item[1]), max(map(usual.__getitem__, item[1].values()))))
        name = phrase(by, value) if by and value != "" else "other settings" if by else "accuracy"
        own = {name: [factors[e][name] for e in points.values() if name in factors[e]] for name in varied}
        fixed = tuple(" or ".join(phrase(name, v) for v in ordered(name, own[name])) for name in varied if own[name])
        found.append(Line(name, {x: points[x] for x in ordered(along, list(points))}, fixed, places.index(value)))
    return found


def spread_table(some: Sequence[Line], along: str) -> pd.DataFrame:
    """Petrov's tables: min, max, mean and SD of the accuracy, with a column for each value of the factor."""
    values = ordered(along, [value for line in some for value in line.points])
    rows = [
        {"setting": line.name, along: title}
        | {str(x): line.points[x].score[f"accuracy_{title.lower()}"] if x in line.points else np.nan for x in values}
        for line in some
        for title in ("Min", "Max", "Mean", "SD")
    ]
    return pd.DataFrame(rows)
