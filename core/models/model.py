"""A setting fitted on a whole dataset, and its file: a ZIP of one JSON header and NumPy arrays."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from ..arrays import Array
from ..classifiers.registry import CLASSIFIERS
from ..errors import InputError
from ..features.extraction import feature_names
from ..features.registry import FEATURE_SETS, parts
from ..images.recipe import Recipe
from ..limits import MAX_MODEL_BYTES
from ..pipeline import Pipeline
from ..preprocessing.transform import Transform
from ..setting import Setting, make_setting

FORMAT = "texsom-model"
VERSION = 1


class ModelCard(BaseModel):
    """What a model holds besides its fitted numbers."""

    model_config = ConfigDict(frozen=True)

    dataset: str
    label_version: int
    images: int
    classes: tuple[str, ...]
    recipe: Recipe
    cross_fitted_accuracy: float
    support: tuple[float, ...]
    confidence: tuple[float, ...]
    """The share of held-out training images that were right at each level of `support`."""
    environment: dict[str, str]


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    pipeline: Pipeline

    def to_bytes(self) -> bytes:
        setting = self.pipeline.setting
        header: dict[str, Any] = {
            "format": FORMAT,
            "version": VERSION,
            "card": self.card.model_dump(mode="json"),
            "setting": setting.factors,
            "formulas": _formulas(setting),
            "threshold": self.pipeline.threshold,
            "arrays": {},
        }
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for part in ("transform", "classifier"):
                fitted = getattr(self.pipeline, part)
                header[part], header["arrays"][part] = {}, []
                for name in (field.name for field in fields(fitted) if field.init):
                    if isinstance(value := getattr(fitted, name), np.ndarray):
                        with archive.open(f"{part}/{name}.npy", "w", force_zip64=True) as stream:
                            np.save(stream, value, allow_pickle=False)
                        header["arrays"][part].append(name)
                    else:
                        header[part][name] = value.item() if isinstance(value, np.generic) else value
            archive.writestr(zipfile.ZipInfo("model.json"), json.dumps(header, indent=1))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "The file") -> "Model":
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_MODEL_BYTES:
                    raise ValueError(f"it unpacks to more than {MAX_MODEL_BYTES / 2**30:g} GB, a model's limit")
                return _read(archive, name)
        except _OtherVersionError:
            raise
        except Exception as error:  # A damaged archive fails in too many ways to list.
            raise InputError(
                f"{name} is damaged, or is not a texsom model. Copy it again, or make it anew with `texsom fit`. "
                f"({str(error).splitlines()[0] if str(error) else type(error).__name__})"
            ) from None


class _OtherVersionError(InputError):
    pass


def _formulas(setting: Setting) -> dict[str, int]:
    return {part: FEATURE_SETS[part].version for part in parts(setting.features)}


def _read(archive: zipfile.ZipFile, name: str) -> Model:
    header = json.loads(archive.read("model.json"))
    if header["format"] != FORMAT:
        raise ValueError("its header names another format")
    if header["version"] > VERSION:
        raise _OtherVersionError(
            f"{name} has model format {header['version']}, from a newer texsom; this one reads up to format {VERSION}. "
            "Upgrade texsom."
        )
    try:
        setting = make_setting(**header["setting"])
    except InputError as error:
        raise _OtherVersionError(f"{name} needs something that this texsom lacks. Upgrade texsom. ({error})") from None
    for part, ours in _formulas(setting).items():
        if (theirs := header["formulas"][part]) != ours:
            advice = "Upgrade texsom." if theirs > ours else "Make it anew with `texsom fit`."
            raise _OtherVersionError(f"{name} uses version {theirs} of {part}, and this texsom has {ours}. {advice}")

    def arrays(part: str) -> dict[str, Array]:
        # The header names them, because no checksum covers a ZIP's own list, and a lost array need not show.
        contents = {array: archive.read(f"{part}/{array}.npy") for array in header["arrays"][part]}
        return {array: np.load(io.BytesIO(content), allow_pickle=False) for array, content in contents.items()}

    transform = Transform(**header["transform"], **arrays("transform"))
    classifier = CLASSIFIERS[setting.classifier].load()(**header["classifier"], **arrays("classifier"))
    model = Model(
        ModelCard.model_validate(header["card"]), Pipeline(setting, transform, classifier, header["threshold"])
    )
    trial = model.pipeline.predict(np.zeros((1, len(feature_names(setting))), np.float32))
    if trial.support.shape != (1, len(model.card.classes)):
        raise ValueError("its arrays do not fit its classes")
    return model
