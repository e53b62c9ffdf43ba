"""Presets: a base setting and its sweeps."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from typing import Any

from .errors import InputError
from .limits import MAX_SETTINGS
from .recommended import RECOMMENDED
from .setting import Setting, Value, make_setting

Sweep = Mapping[str, Sequence[Value]]
"""Values for some factors. Their lists multiply."""


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    base: Mapping[str, Value]
    repeats: int
    sweeps: Sequence[Sweep] = ({},)

    def settings(self, sweep: Sweep | None = None) -> list[Setting]:
        """The base under the user's own sweep if there is one, else under the preset's."""
        if sweep and (count := prod(map(len, sweep.values()))) > MAX_SETTINGS:
            raise InputError(f"These values multiply to {count:,} settings; the limit is {MAX_SETTINGS:,}.")
        return [
            make_setting(**{**self.base, **dict(zip(one, values, strict=True))})
            for one in ([sweep] if sweep else self.sweeps)
            for values in product(*one.values())
        ]


_FOUR = ("none", "zscore", "pca", "lda")

PRESETS = {
    "recommended": Preset(
        "Recommended",
        "One setting for most images: multi-scale features, regularised discriminants and a map sized to the data.",
        RECOMMENDED.factors,
        repeats=20,
    ),
    "petrov": Preset(
        "Petrov et al.",
        "The whole study of Petrov, Georgieva and Jordanov: 34 features, four preprocessings, and sweeps of epochs, "
        "topology and components.",
        Setting().factors,
        repeats=50,
        sweeps=(
            {"preprocess": _FOUR, "epochs": (50, 100, 250, 500, 1000, 2500, 5000, 7500)},
            {"preprocess": _FOUR, "topology": ("3x20", "5x12", "6x10", "6x20", "10x12", "12x10")},
            {"preprocess": ("pca",), "components": range(1, 11)},
            {"preprocess": ("lda",), "components": range(1, 35)},
        ),
    ),
    "akhmetshin": Preset(
        "Akhmetshin and Mikhalev",
        "Third-order cumulants with a Hamming net, at 64 and 32 lags, beside ten SGLD features with a 20-node map.",
        {"features": "cumulants", "preprocess": "none", "classifier": "hamming", "topology": "5x4"},
        repeats=20,
        sweeps=({"lags": (64, 32)}, {"features": ("sgld",), "preprocess": ("zscore",), "classifier": ("som",)}),
    ),
}


def parse_sweep(factors: Mapping[str, object]) -> dict[str, list[Value]]:
    """A sweep from users' values: each a list, one value, text with commas between several, or None for not given."""
    sweep: dict[str, list[Value]] = {}
    for name, given in factors.items():
        if isinstance(given, str):
            sweep[name] = [value.strip() for value in given.split(",") if value.strip()]
        elif name == "topology" and isinstance(given, tuple) and all(isinstance(side, int) for side in given):
            sweep[name] = [_plain(name, given)]
        elif given is not None:
            values = list(islice(given, MAX_SETTINGS + 1)) if isinstance(given, Iterable) else [given]
            if len(values) > MAX_SETTINGS:
                raise InputError(f"{name} has too many values; the limit is {MAX_SETTINGS:,} settings.")
            sweep[name] = [_plain(name, value) for value in values]
    return sweep


def _plain(name: str, value: Any) -> Value:
    if isinstance(value, tuple):
        return "x".join(map(str, value))
    plain = value.tolist() if hasattr(value, "tolist") else value  # NumPy's scalars
    if not isinstance(plain, Value):
        raise InputError(f"{name} cannot be {value!r}: its values are words or numbers.")
    return plain


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[name]
