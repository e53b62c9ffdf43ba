"""A small dataset whose classes and files have names that mean something to HTML, Markdown or JavaScript."""

import csv

import numpy as np
from made_up import texture
from PIL import Image

import texsom

NAMES = ["α+β <5%_x", "__init__", "=1+1", "![a](b)", "</script>", "<!--", "__proto__", "Unclassified"]
NOTES = "<b>Bold</b> <img src=x> &amp; </script>\n{{ 6 * 7 }}"
QUICK = {"preset": "petrov", "topology": "5x3", "epochs": 20, "jobs": 1}


def awkward_workspace(folder):
    """The dataset `awkward`, with 8 images a class, and the study `maps`, with two settings."""
    source = folder / "source"
    source.mkdir()
    rows = [("file", "label")]
    for kind, name in enumerate(NAMES):
        for index in range(8):
            # A file cannot have a slash in its name, so `</script>` is a folder `<` that holds `script>…`.
            path = source / f"{name} {index}.png"
            path.parent.mkdir(exist_ok=True)
            Image.fromarray(texture(kind, np.random.default_rng([kind, index]))[:36]).save(path)
            rows.append((f"{name} {index}.png", name))
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows(rows)
    workspace = texsom.Workspace(folder / "workspace")
    workspace.import_images(source, "awkward", labels=folder / "labels.csv")
    workspace.run("awkward", "maps", preprocess="zscore,pca", repeats=8, **QUICK)
    return workspace
