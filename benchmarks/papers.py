"""The two papers' experiments on public images. `python -m benchmarks.papers` needs TEXSOM_TEST_DATA."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from texsom import Workspace
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.tables import brief, to_markdown

DATASETS = ("neu", "kth-tips", "uhcs")


def petrov(workspace: Workspace) -> None:
    results = {name: workspace.run(name, f"{name} petrov", preset="petrov") for name in DATASETS}
    rows = []
    for preprocess in ("none", "zscore", "pca", "lda"):
        for epochs in (50, 100, 250, 500, 7500):
            row = {"preprocess": preprocess, "epochs": epochs}
            for name, table in results.items():
                same = table[
                    (table["preprocess"] == preprocess) & (table["epochs"] == epochs) & (table["topology"] == "15x8")
                ]
                row[name] = f"{same['accuracy_mean'].iloc[0]:.1f} ± {same['accuracy_sd'].iloc[0]:.1f}"
            rows.append(row)
    print(to_markdown(pd.DataFrame(rows)))


def akhmetshin(workspace: Workspace, data: Path) -> None:
    """On tiles of the five largest classes of UHCS, as the paper has five classes of 128x128 micrographs."""
    labels = pd.read_csv(data / "uhcs" / "labels.csv", dtype=str)
    labels[labels["label"].isin(labels["label"].value_counts().index[:5])].to_csv(
        workspace.path / "five.csv", index=False
    )
    workspace.import_images(data / "uhcs", "tiles", labels=workspace.path / "five.csv", tile=128)
    for protocol in ("training-images", "held-out"):
        print(
            protocol,
            to_markdown(brief(workspace.run("tiles", protocol, preset="akhmetshin", protocol=protocol))),
            sep="\n",
        )


def rotation(workspace: Workspace) -> None:
    turned = workspace.run("kth-tips", "turned", features="paper34,glcm,sgld,multiscale", protocol="rotation")
    print("rotation", to_markdown(brief(turned)), sep="\n")


def false_alarms(workspace: Workspace) -> None:
    every = workspace.run("neu", "flags", classifier=list(CLASSIFIERS), novelty="flag", repeats=4)
    print("false alarms", to_markdown(brief(every)), sep="\n")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        data, workspace = Path(os.environ["TEXSOM_TEST_DATA"]), Workspace(scratch)
        for name in DATASETS:
            workspace.import_images(data / name, name)
        petrov(workspace)
        akhmetshin(workspace, data)
        rotation(workspace)
        false_alarms(workspace)
