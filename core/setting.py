"""A setting: one choice of features, preprocessing, classifier and their parameters.

Each field is a factor. The command line's options and the launch form are made from these fields.
"""

import re
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from .classifiers.registry import CLASSIFIERS
from .errors import InputError
from .features.registry import FEATURE_SETS, parts
from .limits import MAX_EPOCHS, MAX_NODES
from .preprocessing.registry import PREPROCESSINGS

Value = str | int | float


class Setting(BaseModel):
    """Frozen, validated and hashable. A factor that does not apply is reset, so equal work gives equal settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    features: str = Field("paper34", title="Features", description="Feature set; a+b joins two.")
    lags: int = Field(64, ge=1, le=128, title="Lags", description="Largest lag of the cumulants.")
    segment: int = Field(128, ge=2, le=65_536, title="Segment", description="Pixels in a segment of the cumulants.")
    levels: int = Field(256, ge=2, le=256, title="Grey levels", description="Grey levels of the SGLD matrix.")
    preprocess: str = Field("zscore", title="Preprocessing", description="Fitted on the training part only.")
    components: int | None = Field(
        None, ge=1, title="Components", description="5 for PCA and one fewer than the classes for LDA, unless given."
    )
    classifier: str = Field("som", title="Classifier", description="What gives each image a class.")
    trainer: Literal["petrov", "kohonen", "minisom"] = Field(
        "petrov", title="Trainer", description="Petrov's batch rule, Kohonen's batch rule or MiniSom's online rule."
    )
    topology: str = Field("15x8", title="Topology", description="The map's size, such as 15x8, or auto.")
    lattice: Literal["hex", "rect"] = Field("hex", title="Lattice", description="How the map's nodes adjoin.")
    epochs: int = Field(500, ge=1, le=MAX_EPOCHS, title="Epochs", description="Passes over the training images.")
    empty_nodes: Literal["unclassified", "nearest"] = Field(
        "unclassified", title="Empty nodes", description="What an image gets on a node that no training image hit."
    )
    labelling: Literal["majority", "supervised"] = Field(
        "majority", title="Labelling", description="By the majority of a node's images, or also moving it to its class."
    )
    turns: int = Field(4, title="Turns", description="Quarter turns that a Hamming template averages: 1 or 4.")
    vigilance: float = Field(0.99, gt=0, lt=1, title="Vigilance", description="Higher makes ART2 form more categories.")
    novelty: Literal["off", "flag", "reject"] = Field(
        "off", title="Novelty", description="Flag images unlike the training images, or also leave them unclassified."
    )
    false_alarms: float = Field(
        5.0, gt=0, le=50, title="False alarms", description="Per cent of ordinary images that novelty may flag."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _reset_idle_factors(cls, data: Any, validate: Any) -> Self:
        setting: Self = validate(data)
        if idle := setting.model_fields_set - set(setting.applicable):
            setting.__dict__.update({name: cls.model_fields[name].default for name in idle})
        return setting

    @field_validator("features")
    @classmethod
    def _known_features(cls, value: str) -> str:
        return "+".join(parts(value))

    @field_validator("preprocess", "classifier")
    @classmethod
    def _registered(cls, value: str, info: Any) -> str:
        if value not in (known := choices(info.field_name)):
            raise InputError(f"There is no {info.field_name} {value!r}. Choose from {', '.join(known)}.")
        return value

    @field_validator("turns")
    @classmethod
    def _one_or_four(cls, value: int) -> int:
        if value not in (1, 4):
            raise InputError(f"turns must be 1 or 4, not {value}.")
        return value

    @field_validator("topology", mode="before")
    @classmethod
    def _two_sides(cls, value: object) -> str:
        text = "x".join(map(str, value)) if isinstance(value, tuple) else str(value).strip().lower()
        if text == "auto":
            return text
        if not (sides := re.fullmatch(r"0*([1-9]\d{0,9}) ?[x×] ?0*([1-9]\d{0,9})", text)):
            raise InputError(f"A topology is two positive whole numbers, such as 15x8, or auto; not {value!r}.")
        if (nodes := int(sides[1]) * int(sides[2])) > MAX_NODES:
            raise InputError(f"A {text} map has {nodes:,} nodes; the limit is {MAX_NODES:,}.")
        return f"{sides[1]}x{sides[2]}"

    @cached_property
    def applicable(self) -> tuple[str, ...]:
        """The factors that can change this setting's result, in field order."""
        used = {"features", "preprocess", "classifier", "novelty", *CLASSIFIERS[self.classifier].factors}
        used.update(name for part in parts(self.features) for name in FEATURE_SETS[part].factors)
        if PREPROCESSINGS[self.preprocess].components:
            used.add("components")
        if self.novelty != "off":
            used.add("false_alarms")
        return tuple(name for name in FACTORS if name in used)

    @property
    def factors(self) -> dict[str, Value]:
        """The applicable factors and their values."""
        return {name: value for name in self.applicable if (value := getattr(self, name)) is not None}

    @property
    def shape(self) -> tuple[int, int]:
        """The map's nodes along its first and second side. Planning a study replaces `auto` with numbers."""
        first, second = self.topology.split("x")
        return int(first), int(second)

    def but(self, **changes: object) -> "Setting":
        """This setting with some factors changed."""
        return make_setting(**{**self.factors, **changes})


FACTORS = tuple(Setting.model_fields)


def choices(factor: str) -> tuple[str, ...]:
    """The named values of a factor; none for a number or a topology."""
    registries = {"features": FEATURE_SETS, "preprocess": PREPROCESSINGS, "classifier": CLASSIFIERS}
    if factor in registries:
        return tuple(registries[factor])  # type: ignore[arg-type]
    values = getattr(Setting.model_fields[factor].annotation, "__args__", ())
    return tuple(value for value in values if isinstance(value, str))


def make_setting(**factors: object) -> Setting:
    """A setting from a user's values, refusing bad ones in plain words."""
    try:
        return Setting.model_validate(factors)
    except ValidationError as error:
        first = error.errors()[0]
        if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
            raise cause from None
        if first["type"] == "extra_forbidden":
            raise InputError(f"There is no factor {first['loc'][0]!r}. Choose from {', '.join(FACTORS)}.") from None
        rule = first["msg"].replace("Input should", "it should", 1)
        raise InputError(f"{first['loc'][0]} cannot be {first['input']!r}: {rule}.") from None
