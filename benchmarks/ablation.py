"""What each ingredient of the recommended setting adds, and how the setting compares with DINOv2.

    TEXSOM_TEST_DATA=FOLDER python -m benchmarks.ablation [--rounds 12] [--seed 1000]

The folder holds neu/ and kth-tips/ (a folder for each class), uhcs/ (images/ and labels.csv) and dinov2/ (for each
set an .npz file with the `paths` of its images and their `embedding`).
"""

import argparse
import csv
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from texsom.core.arrays import Array, Bools, Floats, Ints
from texsom.core.evaluation.folds import assign_folds
from texsom.core.evaluation.statistics import paired_difference
from texsom.core.features.extraction import describe
from texsom.core.features.multiscale import FAMILIES
from texsom.core.features.registry import parts
from texsom.core.images.picture import Picture
from texsom.core.pipeline import Examples, Pipeline, fit_settings
from texsom.core.recommended import RECOMMENDED, auto_topology
from texsom.core.setting import Setting

from . import stress_sets

FOLDS = 4
SETS = {"neu": "NEU", "kth-tips": "KTH-TIPS", "uhcs": "UHCS"}
VARIANTS = {
    **{
        f"without `{name}`": RECOMMENDED.but(features="+".join(other for other in FAMILIES if other != name))
        for name in FAMILIES
    },
    "with `clbp` too": RECOMMENDED.but(features="multiscale+clbp"),
    "`--preprocess lda`": RECOMMENDED.but(preprocess="lda"),
    "`--preprocess zscore`": RECOMMENDED.but(preprocess="zscore"),
    "`--labelling majority`": RECOMMENDED.but(labelling="majority"),
    "`--empty-nodes unclassified`": RECOMMENDED.but(empty_nodes="unclassified"),
    "`--trainer petrov --epochs 250`": RECOMMENDED.but(trainer="petrov", epochs=250),
    "`--classifier lda`": RECOMMENDED.but(classifier="lda"),
    "`--classifier nearest`": RECOMMENDED.but(classifier="nearest"),
    "`--classifier svm`": RECOMMENDED.but(classifier="svm"),
}


@dataclass(frozen=True)
class Collection:
    pixels: Sequence[Array]
    features: dict[str, Floats]
    y: Ints
    specimens: Ints
    tests: list[Bools]
    """The test images of each repeat."""

    def matrix(self, setting: Setting) -> Floats:
        return np.hstack([self.features[part] for part in parts(setting.features)])

    def fit(self, X: Floats, train: Bools, setting: Setting, seed: int) -> Pipeline:
        y = self.y[train]
        setting = setting.but(topology=auto_topology(len(y), len(np.unique(y))))
        examples = Examples(X[train], y, self.specimens[train], self.y.max() + 1)
        return next(fit_settings(examples, [setting], seed)).pipeline


@dataclass(frozen=True)
class Outcome:
    accuracies: Floats
    macro_f1: float
    topographic_error: float | None = None

    @classmethod
    def of(cls, images: Collection, predicted: list[Ints], topographic_error: float | None = None) -> "Outcome":
        truths = [images.y[test] for test in images.tests]
        accuracies = np.array([100 * np.mean(truth == given) for truth, given in zip(truths, predicted, strict=True)])
        pooled = f1_score(
            np.concatenate(truths), np.concatenate(predicted), labels=np.unique(images.y), average="macro"
        )
        return cls(accuracies, pooled, topographic_error)

    def __str__(self) -> str:
        return f"{self.accuracies.mean():.2f} ({self.macro_f1:.3f})"


def load(folder: Path, name: str, seeds: range) -> tuple[Collection, Floats]:
    """A public set, and DINOv2's embedding of each image."""
    with np.load(folder / "dinov2" / f"{name}.npz") as peer:
        paths, embedding = [Path(path) for path in peer["paths"]], peer["embedding"]
    labels, specimens = [path.parent.name for path in paths], [str(path) for path in paths]
    if (sheet := folder / name / "labels.csv").exists():
        rows = {row["file"]: row for row in csv.DictReader(sheet.read_text().splitlines())}
        labels, specimens = ([rows[path.name][column] for path in paths] for column in ("label", "specimen"))
    y, groups = (np.unique(names, return_inverse=True)[1] for names in (labels, specimens))
    return collect([np.array(Image.open(folder / name / path)) for path in paths], y, groups, seeds), embedding


def make_stress_sets(neu: Collection, kth: Collection, seeds: range) -> dict[str, Collection]:
    rng = np.random.default_rng(seeds[0])
    made = {
        "Turned": stress_sets.turned([*kth.pixels, *neu.pixels], np.r_[kth.y, neu.y + kth.y.max() + 1], rng),
        "Colour tiles": stress_sets.colour_tiles(),
        "Defects": stress_sets.defects(kth.pixels, rng),
    }
    columns = {name: zip(*labelled, strict=True) for name, labelled in made.items()}
    return {name: collect(pixels, np.array(y), np.arange(len(y)), seeds) for name, (pixels, y) in columns.items()}


def collect(pixels: Sequence[Array], y: Ints, groups: Ints, seeds: range) -> Collection:
    features = {
        part: np.array([describe(Picture(image), Setting(features=part)) for image in pixels])
        for part in ("multiscale", "clbp")
    }
    ends = np.cumsum([len(family.names()) for family in FAMILIES.values()])
    features |= zip(FAMILIES, np.split(features["multiscale"], ends[:-1], axis=1), strict=True)
    rounds = [assign_folds(y, groups, FOLDS, np.random.default_rng(seed)) for seed in seeds]
    return Collection(pixels, features, y, groups, [folds == k for folds in rounds for k in range(FOLDS)])


def evaluate(images: Collection, setting: Setting) -> Outcome:
    X, predicted, errors = images.matrix(setting), [], []
    for repeat, test in enumerate(images.tests):
        pipeline = images.fit(X, ~test, setting, repeat)
        predicted.append(pipeline.predict(X[test]).label)
        errors.append(pipeline.classifier.quality().get("topographic_error"))
    return Outcome.of(images, predicted, None if None in errors else float(np.mean(errors)))


def evaluate_peer(images: Collection, X: Floats) -> Outcome:
    peer = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return Outcome.of(images, [peer.fit(X[~test], images.y[~test]).predict(X[test]) for test in images.tests])


def novelty_auroc(images: Collection) -> float:
    """The mean over classes, each held out in turn from one round and told from the other classes' test images."""
    X, areas = images.matrix(RECOMMENDED), []
    for unknown in (images.y == label for label in np.unique(images.y)):
        for repeat, test in enumerate(images.tests[:FOLDS]):
            novelty = images.fit(X, ~test & ~unknown, RECOMMENDED, repeat).predict(X[test | unknown]).novelty
            areas.append(roc_auc_score(unknown[test | unknown], novelty))
    return float(np.mean(areas))


def line(title: str, cells: Iterable[str]) -> str:
    return f"| {' | '.join([title, *cells])} |"


def comparison(sets: Sequence[Collection], embeddings: Sequence[Floats]) -> Iterator[str]:
    ours, peers = [evaluate(images, RECOMMENDED) for images in sets], list(map(evaluate_peer, sets, embeddings))
    gaps = [paired_difference(a.accuracies - b.accuracies, 1 / (FOLDS - 1)) for a, b in zip(ours, peers, strict=True)]
    yield line("Measure", SETS.values())
    yield "|---" * (len(sets) + 1) + "|"
    yield line("`recommended`: accuracy % (macro-F1)", map(str, ours))
    yield line("DINOv2-small + logistic regression", map(str, peers))
    yield line("Paired difference, 95 % interval", [f"{d.mean:+.2f} ({d.low:+.2f} to {d.high:+.2f})" for d in gaps])
    yield line("Topographic error", [f"{outcome.topographic_error:.2f}" for outcome in ours])
    yield line("AUROC for a held-out class", [f"{novelty_auroc(images):.3f}" for images in sets])


def ablation(sets: dict[str, Collection]) -> Iterator[str]:
    yield line("Change", [*sets, "Topographic error"])
    yield "|---" * (len(sets) + 2) + "|"
    for title, setting in {"none": RECOMMENDED, **VARIANTS}.items():
        outcomes = [evaluate(images, setting) for images in sets.values()]
        errors = [f"{one.topographic_error:.2f}" for one in outcomes if one.topographic_error is not None]
        yield line(title, [*map(str, outcomes), ", ".join(errors)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=12, help="rounds of 4 folds")
    parser.add_argument("--seed", type=int, default=1000, help="the first round's seed")
    options = parser.parse_args()
    if not (folder := os.environ.get("TEXSOM_TEST_DATA")):
        parser.error("set TEXSOM_TEST_DATA to the folder of public test images")
    seeds = range(options.seed, options.seed + options.rounds)
    with threadpool_limits(1):
        sets, embeddings = zip(*(load(Path(folder), name, seeds) for name in SETS), strict=True)
        print(*comparison(sets, embeddings), "", sep="\n", flush=True)
        print(*ablation(dict(zip(SETS.values(), sets, strict=True))), "", sep="\n", flush=True)
        print(*ablation(make_stress_sets(sets[0], sets[1], seeds)), sep="\n")


if __name__ == "__main__":
    main()
