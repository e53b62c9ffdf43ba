"""The Python face of the commands. Tables come back as DataFrames, and mistakes raise TexsomError."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from .core import upkeep
from .core.analysis.cautions import study_cautions
from .core.analysis.comparison import leaderboard
from .core.analysis.exploring import feature_frame
from .core.analysis.methods_text import describe_setting, methods_paragraph
from .core.analysis.predictions import prediction_tables
from .core.analysis.results import failures, study_results
from .core.datasets import delete_dataset, list_datasets, open_dataset
from .core.errors import NotFoundError
from .core.models import model as model_format
from .core.models.classifying import classify_path
from .core.models.fitting import fit_model
from .core.presets import parse_sweep
from .core.review import edits
from .core.review.review_file import import_review
from .core.review.suspects import find_suspects, unreviewed
from .core.setting import make_setting
from .core.studies import managing
from .core.studies.job import run_study
from .core.studies.launching import cancel_study, describe_progress, study_status
from .core.studies.planning import Request, plan_study
from .core.studies.study import Study, list_studies, open_study
from .core.studies.study_file import write_study_file
from .core.user_files import read_input, write_output
from .core.workers import check_workers
from .core.workspace import open_workspace
from .store.jobs import Progress

if TYPE_CHECKING:
    from .core.importing import ImportReport


class Model:
    """A fitted setting that classifies new images, with no need of a workspace."""

    def __init__(self, fitted: model_format.Model) -> None:
        self._fitted = fitted

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        return cls(model_format.Model.from_bytes(read_input(path), str(path)))

    def save(self, path: str | Path) -> None:
        write_output(path, self._fitted.to_bytes())

    @property
    def classes(self) -> tuple[str, ...]:
        return self._fitted.card.classes

    @property
    def description(self) -> str:
        return describe_setting(self._fitted.pipeline.setting)

    def predict(self, path: str | Path, *, jobs: int | None = None) -> pd.DataFrame:
        """A row for each image in a file, folder or ZIP. Each file that cannot be used gives a warning."""
        classified = classify_path(self._fitted, path, workers=jobs)
        for rejected in classified.rejected:
            warnings.warn(f"{rejected.file} was not classified: {rejected.reason}", stacklevel=2)
        return classified.table


class Workspace:
    """A workspace folder, made if it is new. Where a `setting` is optional, the study's best is the default."""

    def __init__(self, path: str | Path | None = None) -> None:
        self._ws = open_workspace(path)
        self.path = self._ws.files.root

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def import_images(self, path: str | Path, name: str, **options: Any) -> "ImportReport":
        """`texsom import`; the options have its names, such as `labels`, `specimen_pattern` and `tile`."""
        from .core.importing import ImportOptions, import_images

        return import_images(self._ws, Path(path), name, ImportOptions(**options), None)

    def import_demo(self, which: str = "cork") -> str:
        """Add the demo `cork` (synthetic) or `photographs`, and return the dataset's name."""
        from .core.demos import import_demo

        return import_demo(self._ws, which, None)

    def datasets(self) -> pd.DataFrame:
        rows = [(d.name, d.images, d.version, d.created) for d in list_datasets(self._ws)]
        return pd.DataFrame(rows, columns=["name", "images", "label_version", "created"])

    def images(self, dataset: str) -> pd.DataFrame:
        """Every image with its current label."""
        data = open_dataset(self._ws, dataset)
        rows = [(i.file, i.specimen, *data.label(i.hash), i.columns, i.rows, i.hash) for i in data.images.values()]
        table = pd.DataFrame(rows, columns=["file", "specimen", "label", "status", "width", "height", "hash"])
        return table.sort_values("file", ignore_index=True)

    def features(self, dataset: str, features: str = "paper34", **factors: int) -> pd.DataFrame:
        return feature_frame(
            self._ws.files, open_dataset(self._ws, dataset), make_setting(features=features, **factors)
        )

    def run(
        self,
        dataset: str,
        name: str,
        *,
        preset: str = "recommended",
        baselines: bool = False,
        protocol: str = "held-out",
        repeats: int | None = None,
        folds: int = 4,
        seed: int = 0,
        jobs: int | None = None,
        cluster: str | None = None,
        **factors: object,
    ) -> pd.DataFrame:
        """`texsom run`; each factor takes a value or a list. Returns the results."""
        request = Request(dataset, preset, parse_sweep(factors), (), baselines, protocol, repeats, folds, seed)
        plan = plan_study(self._ws, request)
        check_workers(jobs, cluster)
        study = managing.create_study(self._ws, plan, name)
        for note in plan.unused:
            warnings.warn(note, stacklevel=2)
        return self.resume(study.record.id, jobs=jobs, cluster=cluster)

    def resume(
        self,
        study: str,
        *,
        add_repeats: int = 0,
        baselines: bool = False,
        jobs: int | None = None,
        cluster: str | None = None,
    ) -> pd.DataFrame:
        if add_repeats or baselines:
            managing.extend_study(self._ws, study, repeats=add_repeats, baselines=baselines)
        found = self._study(study)
        reasons = set()

        def tell_of_waiting(progress: Progress) -> None:
            if progress.phase == "queued" and (reason := describe_progress(progress)) not in reasons:
                reasons.add(reason)
                warnings.warn(reason, stacklevel=1)

        run_study(self._ws, found, workers=jobs, cluster=cluster, watch=tell_of_waiting)
        for setting, reason, count in failures(found):
            warnings.warn(f"{count} runs of {setting} failed: {reason}", stacklevel=2)
        return self.results(study)

    def cancel(self, study: str) -> bool:
        """Ask a running study to stop, and say whether it was running."""
        return cancel_study(self._ws, self._study(study))

    def studies(self) -> pd.DataFrame:
        names = {dataset.id: dataset.name for dataset in list_datasets(self._ws)}
        rows = [
            (study.name, names[study.record.dataset], status.state, status.done, status.failed, status.total)
            for study in list_studies(self._ws)
            for status in [study_status(study)]
        ]
        return pd.DataFrame(rows, columns=["name", "dataset", "state", "done", "failed", "runs"])

    def results(self, study: str) -> pd.DataFrame:
        """A row for each setting."""
        return study_results(self._study(study)).table.copy()

    def cautions(self, study: str) -> list[str]:
        """What a reader of the study's scores should know."""
        return study_cautions(self._ws, self._study(study))

    def compare(self, study: str, *others: str) -> pd.DataFrame:
        """The settings of these studies, best first, each with its paired difference from the best."""
        board = leaderboard(self._study(study), [self._study(other) for other in others])
        return board.table.reset_index(drop=True)

    def class_scores(self, study: str, setting: str | int | None = None) -> pd.DataFrame:
        found, number = self._setting(study, setting)
        return study_results(found).class_table(number)

    def predictions(self, study: str, setting: str | int | None = None) -> pd.DataFrame:
        """Every test image of every run; of one setting's runs if one is named."""
        found = self._study(study)
        chosen = None if setting is None else [found.find_setting(setting)]
        return pd.concat(prediction_tables(found, chosen), ignore_index=True)

    def methods(self, study: str, setting: str | int | None = None) -> str:
        found, number = self._setting(study, setting)
        return methods_paragraph(found, number, open_dataset(self._ws, found.record.dataset).record.name)

    def study_file(self, study: str) -> str:
        return write_study_file(self._study(study))

    def report(
        self,
        study: str,
        output: str | Path,
        *,
        settings: Sequence[str | int] | str | int = (),
        notes: str | None = None,
    ) -> None:
        from .dashboard.report.build import build_report

        found = self._study(study)
        chosen = [settings] if isinstance(settings, str | int) else settings
        page = build_report(self._ws, found, [found.find_setting(setting) for setting in chosen], notes)
        write_output(output, page.encode())

    def fit(
        self, study: str, output: str | Path | None = None, *, setting: str | int | None = None, jobs: int | None = None
    ) -> Model:
        model = Model(fit_model(self._ws, *self._setting(study, setting), jobs))
        if output:
            model.save(output)
        return model

    def suspects(self, study: str, setting: str | int | None = None) -> pd.DataFrame:
        """The queue of suspect labels, the most suspect first."""
        found, number = self._setting(study, setting)
        queue = unreviewed(find_suspects(found, number), open_dataset(self._ws, found.record.dataset))
        rows = [(s.image.file, s.label, s.suggested, s.times, s.tested, s.margin) for s in queue]
        return pd.DataFrame(rows, columns=["file", "label", "suggested", "times", "tested", "margin"])

    def import_review(self, dataset: str, file: str | Path) -> pd.DataFrame:
        """Add a review file's changes to the open proposals, and return those."""
        import_review(self._ws, dataset, read_input(file))
        return self.proposals(dataset)

    def proposals(self, dataset: str) -> pd.DataFrame:
        return edits.proposal_table(self._ws, open_dataset(self._ws, dataset))

    def accept(self, dataset: str, proposals: Iterable[str]) -> None:
        """Apply the proposals with these ids as one new label version."""
        ids = [proposals] if isinstance(proposals, str) else list(proposals)
        if unknown := set(ids) - set(self.proposals(dataset)["id"]):
            raise NotFoundError(f"{dataset!r} has no open proposal {min(map(repr, unknown))}.")
        edits.settle(self._ws, dataset, accept=ids)

    def delete_study(self, study: str) -> None:
        managing.delete_study(self._ws, study)

    def delete_dataset(self, dataset: str) -> None:
        delete_dataset(self._ws, dataset)

    def backup(self, folder: str | Path) -> None:
        upkeep.back_up(self._ws, Path(folder))

    def reclaim(self) -> int:
        """Returns the bytes freed."""
        return upkeep.reclaim_space(self._ws)

    def _study(self, name: str) -> Study:
        return open_study(self._ws, name)

    def _setting(self, study: str, setting: str | int | None) -> tuple[Study, int]:
        found = self._study(study)
        return found, study_results(found).best() if setting is None else found.find_setting(setting)
