"""A study file: all that is needed to repeat a study, except the images."""

from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from ..datasets import open_dataset
from ..errors import InputError
from ..evaluation.protocols import ProtocolName
from ..limits import MAX_SETTINGS
from ..setting import Value, make_setting
from ..workspace import Session
from .planning import Request
from .study import Study


class StudyFile(BaseModel):
    format: Literal["texsom-study"] = "texsom-study"
    version: Literal[1] = 1
    name: str
    fingerprint: str
    """Of the images, their grey scale, labels and specimens."""
    preset: str
    protocol: ProtocolName
    repeats: int
    folds: int
    seed: int
    environment: dict[str, str]
    settings: list[dict[str, Value]] = Field(min_length=1, max_length=MAX_SETTINGS)


def write_study_file(study: Study) -> str:
    design = study.design
    return StudyFile(
        name=study.name,
        fingerprint=study.record.fingerprint,
        repeats=study.record.repeats,
        settings=[setting.factors for setting in study.settings],
        **design.model_dump(include={"preset", "protocol", "folds", "seed", "environment"}),
    ).model_dump_json(indent=1)


def read_study_file(ws: Session, content: bytes, dataset: str, *, other_data: bool = False) -> Request:
    """The request that repeats the study. Different images or labels are refused unless `other_data`."""
    try:
        file = StudyFile.model_validate_json(content)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("version",):
            raise InputError(
                f"The study file has format {first['input']}; this texsom reads format 1. Upgrade texsom."
            ) from None
        raise InputError(
            f"This is not a study file that this texsom can read ({'.'.join(map(str, first['loc']))} {first['msg']})."
        ) from None
    if not other_data and open_dataset(ws, dataset).fingerprint != file.fingerprint:
        raise InputError(
            f"The study {file.name!r} ran on other images, labels or specimens than {dataset!r} has now, so it would "
            "not give the same results. Add --other-data to run its settings here all the same."
        )
    settings = [make_setting(**factors) for factors in file.settings]
    return Request(dataset, file.preset, {}, settings, False, file.protocol, file.repeats, file.folds, file.seed)
