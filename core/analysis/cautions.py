"""What the reader of a study's scores should know."""

from ..checks import check_dataset
from ..datasets import open_dataset
from ..studies.launching import study_status
from ..studies.managing import is_outdated
from ..studies.study import Study
from ..workspace import Session
from .results import failures

OUTDATED = "The dataset's images or labels have changed since this study ran. It keeps the ones that it started with."
MANY_SETTINGS = 3
LISTED_FAILURES = 5


def optimism(settings: int) -> str | None:
    """The warning that goes with the best of several settings."""
    if settings < MANY_SETTINGS:
        return None
    return (
        f"The best of {settings:,} settings is an optimistic figure, since it was picked on the images that it is "
        "scored on. Confirm it on new images."
    )


def study_cautions(ws: Session, study: Study, compared: int | None = None) -> list[str]:
    """`compared` is the number of settings that the best was picked from, if not the study's own."""
    status = study_status(study)
    cautions = [
        f"{count:,} runs of {setting} failed: {reason}" for setting, reason, count in failures(study)[:LISTED_FAILURES]
    ]
    if status.done < status.total:
        cautions.append(f"The study is {status.state}, with {status.done:,} of its {status.total:,} runs.")
    if study.design.protocol != "held-out":
        cautions.append(f"{study.protocol.title}. {study.protocol.meaning}")
    cautions += study.design.notes
    if is_outdated(ws, study):
        cautions.append(OUTDATED)
    else:
        cautions += check_dataset(open_dataset(ws, study.record.dataset))
    if warning := optimism(len(study.settings) if compared is None else compared):
        cautions.append(warning)
    return cautions
