"""The launch form. Its fields come from the setting's factors, so a new factor or value appears by itself."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
import streamlit as st

from ...core.classifiers.registry import CLASSIFIERS
from ...core.datasets import Dataset
from ...core.errors import InputError
from ...core.evaluation.protocols import PROTOCOLS
from ...core.features.registry import FEATURE_SETS
from ...core.limits import MAX_REPEATS
from ...core.naming import setting_names
from ...core.preprocessing.registry import PREPROCESSINGS
from ...core.presets import PRESETS, Preset
from ...core.setting import FACTORS, Setting, choices, make_setting
from ...core.studies.planning import Plan, Request, fit_to_design
from ...core.studies.study import Study
from ..parts import text
from ..parts.charts import table

_SUGGESTED: Mapping[str, Sequence[object]] = {
    "lags": (16, 32, 64),
    "segment": (64, 128, 256),
    "levels": (8, 32, 64, 256),
    "components": range(1, 11),
    "topology": ("auto", "5x4", "6x10", "10x12", "15x8", "20x15", "3x20"),
    "epochs": (10, 50, 100, 250, 500, 1000, 2500),
    "turns": (1, 4),
    "vigilance": (0.95, 0.98, 0.99, 0.995, 0.998),
    "false_alarms": (1.0, 5.0, 10.0),
}
_TITLES: Mapping[str, Mapping[str, Any]] = {
    "features": FEATURE_SETS,
    "preprocess": PREPROCESSINGS,
    "classifier": CLASSIFIERS,
}


def _field(name: str, default: object) -> dict[str, Any]:
    """The arguments of a widget whose value lasts for the visit, and which `fill_from` can set."""
    st.session_state.setdefault(f"launch.{name}", default)
    return {"key": f"launch.{name}", "persist_state": "session"}


def fill_from(study: Study) -> None:
    """Set the form to a study's choices, to be edited and launched anew."""
    design, preset = study.design, study.design.preset
    sweep = design.sweep
    own = [
        s
        for s in study.settings
        if not CLASSIFIERS[s.classifier].baseline or s.classifier in sweep.get("classifier", ())
    ]
    if not sweep and own != fit_to_design(PRESETS[preset].settings(), design, clip=True):
        # Its settings were given one by one. The nearest that the form comes is every value that they use.
        sweep = {name: list(dict.fromkeys(s.factors[name] for s in own if name in s.factors)) for name in FACTORS}
        sweep["components"] = []
    values = {
        "preset": preset,
        "own": bool(sweep),
        "baselines": len(own) < len(study.settings),
        f"{preset}.repeats": study.record.repeats,
        **design.model_dump(include={"protocol", "folds", "seed"}),
        **{f"{preset}.{name}": list(map(str, sweep.get(name) or _base(PRESETS[preset], name))) for name in FACTORS},
    }
    st.session_state.update({f"launch.{name}": value for name, value in values.items()})


def ask_request(dataset: Dataset) -> Request:
    name = (
        st.segmented_control(
            "Preset",
            list(PRESETS),
            format_func=lambda key: PRESETS[key].title,
            required=True,
            **_field("preset", "recommended"),
        )
        or "recommended"
    )
    text.caption(PRESETS[name].description)
    with st.container(horizontal=True, gap="large"):
        own = st.toggle(
            "Choose the values myself", help="Several values for a factor multiply.", **_field("own", False)
        )
        baselines = st.toggle(
            "Add baselines",
            help="Majority class, nearest neighbour, LDA and SVM, on the same splits.",
            **_field("baselines", False),
        )
    sweep = _ask_sweep(name) if own else {}

    with st.container(horizontal=True):
        protocol = st.selectbox(
            "Protocol",
            list(PROTOCOLS),
            format_func=lambda key: PROTOCOLS[key].title,
            width=270,
            **_field("protocol", "held-out"),
        )
        repeats = st.number_input("Repeats", 1, MAX_REPEATS, **_field(f"{name}.repeats", PRESETS[name].repeats))
        folds = st.number_input(
            "Folds", 2, 100, help="Each repeat tests one fold: 4 gives 75/25.", **_field("folds", 4)
        )
        seed = st.number_input(
            "Seed", 0, 2**32 - 1, help="Studies with one seed share their splits.", **_field("seed", 0)
        )
    text.caption(PROTOCOLS[protocol].meaning)
    return Request(dataset.record.id, name, sweep, (), baselines, protocol, repeats, folds, seed)


def _base(preset: Preset, factor: str) -> list[str]:
    value = preset.base.get(factor, Setting.model_fields[factor].default)
    return [] if value is None else [str(value)]


def _ask_sweep(name: str) -> dict[str, list[str]]:
    """A list of values for each factor that applies to what has been chosen so far."""
    preset, sweep = PRESETS[name], {}
    applicable = set(Setting(classifier="majority").applicable)
    grid = st.container(border=True).grid(3, min_column_width=200)
    # Features, preprocessing and classifier come first, since they decide which other factors apply.
    for factor in sorted(FACTORS, key=lambda factor: factor not in _TITLES):
        if factor not in applicable:
            continue
        field, base = Setting.model_fields[factor], _base(preset, factor)
        state = _field(f"{name}.{factor}", base)
        offered = [*choices(factor), *map(str, _SUGGESTED.get(factor, ())), *base, *st.session_state[state["key"]]]
        meanings = [f"- `{key}`: {kind.title}" for key, kind in _TITLES.get(factor, {}).items()]
        values = grid.multiselect(
            field.title or factor,
            list(dict.fromkeys(offered)),
            help="\n".join([field.description or "", *meanings]),
            placeholder=base[0] if base else "Automatic",
            accept_new_options=factor == "features" or not choices(factor),
            **state,
        )
        if values := values or base:
            sweep[factor] = values
        for value in values:
            with suppress(InputError):  # The plan says what is wrong with it.
                applicable.update(make_setting(**{"classifier": "majority", factor: value}).applicable)
    return sweep


def ask_workers() -> tuple[int | None, str | None]:
    with st.expander("Where it runs"), st.container(horizontal=True):
        workers = st.number_input("Workers", 1, value=None, placeholder=f"All {os.cpu_count()} cores")
        cluster = st.text_input("Dask cluster", placeholder="tcp://scheduler:8786", help="Leave empty to run here.")
    return workers, cluster.strip() or None


def show_settings(plan: Plan) -> None:
    with st.expander("The settings"):
        table(pd.DataFrame({"Setting": setting_names(plan.settings)}), most=8)
