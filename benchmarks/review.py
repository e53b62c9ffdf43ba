"""Finding wrong labels, and finding classes without labels. `python -m benchmarks.review` needs TEXSOM_TEST_DATA."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from texsom import Workspace
from texsom.core.datasets import open_dataset
from texsom.core.review.discovery import agreement, discover
from texsom.core.workspace import open_workspace

WRONG = 0.05


def share_found(workspace: Workspace, folder: Path, seed: int) -> float:
    """Change 5 % of the labels at random; the per cent of those images in as many first places of the queue."""
    workspace.import_images(folder, "true")
    images, rng = workspace.images("true"), np.random.default_rng(seed)
    classes = images["label"].unique().tolist()
    changed = rng.choice(len(images), round(WRONG * len(images)), replace=False)
    for row in changed:
        images.loc[row, "label"] = rng.choice([name for name in classes if name != images["label"][row]])
    sheet, name = workspace.path / "changed.csv", f"changed {seed}"
    images[["file", "label"]].to_csv(sheet, index=False)
    workspace.import_images(folder, name, labels=sheet)
    workspace.run(name, name, seed=seed)
    return 100 * float(images["file"][changed].isin(workspace.suspects(name)["file"][: len(changed)]).mean())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for seed in range(5):
            share = share_found(Workspace(scratch), Path(os.environ["TEXSOM_TEST_DATA"]) / "neu", seed)
            print(f"seed {seed}: {share:.1f} % of the changed labels are in the first 5 % of the queue")
        for name in ("neu", "kth-tips", "uhcs"):
            Workspace(scratch).import_images(Path(os.environ["TEXSOM_TEST_DATA"]) / name, name)
            dataset = open_dataset(ws := open_workspace(scratch), name)
            found = discover(ws.files, dataset, "multiscale")
            groups = found.groups(found.suggested_groups)[found.node]
            print(f"{name}: {found.suggested_groups} groups, {agreement(dataset, groups)}")
