"""Short names for settings, made of the factors in which they differ."""

from collections.abc import Sequence

from .setting import FACTORS, Setting, Value

_PHRASES = {
    "lags": "{} lags",
    "segment": "segments of {}",
    "levels": "{} levels",
    "components": "k={}",
    "trainer": "{} rule",
    "epochs": "{} epochs",
    "empty_nodes": "empty nodes {}",
    "labelling": "{} labels",
    "turns": "{} turns",
    "vigilance": "vigilance {}",
    "novelty": "novelty {}",
    "false_alarms": "{}% false alarms",
}
_UNCLEAR_ALONE = {("preprocess", "none"): "no preprocessing", ("classifier", "lda"): "lda classifier"}
_ESSENTIAL = ("features", "preprocess", "classifier")
_READABLE = 5


def phrase(factor: str, value: Value) -> str:
    return _UNCLEAR_ALONE.get((factor, str(value))) or _PHRASES.get(factor, "{}").format(value)


def differing(settings: Sequence[Setting]) -> list[str]:
    """The factors that have several values among the settings to which they apply."""
    factors = [setting.factors for setting in settings]
    return [name for name in FACTORS if len({each[name] for each in factors if name in each}) > 1]


def setting_name(setting: Setting, shown: Sequence[str] = FACTORS) -> str:
    return " · ".join(phrase(name, value) for name, value in setting.factors.items() if name in shown)


def telling(settings: Sequence[Setting]) -> list[str]:
    """The differing factors; where those are too many to read, less some that only vary together with the others."""
    factors, kept = [setting.factors for setting in set(settings)], differing(settings)
    # Of factors that only vary together, the one that readers know best is tried last, and so stays.
    for name in sorted(reversed(kept), key=lambda name: name in ("epochs", "topology", "components")):
        if len(kept) <= _READABLE:
            break
        rest = [other for other in kept if other != name]
        if name not in _ESSENTIAL and len({tuple(map(each.get, rest)) for each in factors}) == len(factors):
            kept = rest
    return kept


def setting_names(settings: Sequence[Setting]) -> list[str]:
    """Different settings get different names."""
    shown = telling(settings) or _ESSENTIAL
    return [setting_name(setting, shown) for setting in settings]
