from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.metrics import confusion_matrix
from studies.quick import finished

from texsom.core.analysis.exploring import class_means, separation
from texsom.core.analysis.maps import Nodes
from texsom.core.analysis.methods_text import methods_paragraph
from texsom.core.analysis.predictions import (
    disagreements,
    image_history,
    images_in_cell,
    pooled_confusion,
    prediction_tables,
    runs_of,
)
from texsom.core.analysis.refitting import refit
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.features.extraction import feature_names


def test_matrices_cells_and_histories_agree_with_the_exported_predictions(study):
    runs, table = list(runs_of(study, 0).values()), next(prediction_tables(study, [0])).fillna({"predicted": "?"})
    classes, files = list(study.design.classes), [image.file for image in study.cohort.images]
    counts = pooled_confusion(runs)
    assert counts.tolist() == confusion_matrix(table["label"], table["predicted"], labels=[*classes, "?"])[:-1].tolist()
    for actual, predicted in np.argwhere(counts):
        cell = table[(table["label"] == classes[actual]) & (table["predicted"] == [*classes, "?"][predicted])]
        found = images_in_cell(runs, actual, predicted if predicted < len(classes) else -1)
        assert {files[i]: times for i, times in found.items()} == {
            f: (n, 2) for f, n in cell["file"].value_counts().items()
        }
    own = table[table["file"] == files[7]]
    assert [(r + 1, [*classes, "?"][c]) for r, c in image_history(runs, 7)] == list(
        zip(own["repeat"], own["predicted"], strict=True)
    )


def test_disagreements_count_the_repeats_in_which_answers_differ(study):
    first, second = (table.fillna("?") for table in prediction_tables(study, [0, 11]))
    expected = first["file"][first["predicted"] != second["predicted"]].value_counts()
    found = disagreements(runs_of(study, 0), runs_of(study, 11))
    assert len(expected) > 0
    assert {study.cohort.images[i].file: n for i, n in found["times"].items()} == expected.to_dict()
    assert found["times"].is_monotonic_decreasing
    assert disagreements(runs_of(study, 0), runs_of(study, 0)).empty


def test_a_stored_map_agrees_with_its_refitted_weights(study):
    run = runs_of(study, 4)[3]
    nodes, fitted = Nodes(run), refit(run)
    weights, train = fitted.pipeline.classifier.weights, run.split.train
    distances = np.linalg.norm(fitted.points[:, None] - weights, axis=2)
    winners = distances.argmin(axis=1)
    assert fitted.exact
    assert nodes.training_hits.sum(axis=1).tolist() == np.bincount(winners[train], minlength=12).tolist()
    assert nodes.test_hits.sum() == len(run.split.test)
    for node, typical in fitted.typical_images().items():
        members = train[winners[train] == node]
        assert typical == members[distances[members, node].argmin()]
        assert nodes.images_on(node)[0].tolist() == members.tolist()
        assert nodes.purity[node] == np.bincount(study.cohort.y[members]).max() / len(members)
    adjacent = np.isclose(np.linalg.norm(nodes.positions[:, None] - nodes.positions, axis=2), 1)
    means = (np.linalg.norm(weights[:, None] - weights, axis=2) * adjacent).sum(axis=1) / adjacent.sum(axis=1)
    assert nodes.u_matrix == pytest.approx(means / means.mean(), rel=1e-5)


def test_planes_are_in_the_features_own_units_under_every_preprocessing(study):
    name = feature_names(study.settings[0])[0]
    for number in (2, 5, 8, 11):
        fitted = refit(runs_of(study, number)[0])
        values = fitted.table.rows(study.settings[number], fitted.run.split.train)[:, 0]
        occupied = fitted.plane(name)[np.unique(fitted.run.arrays["train_node"])]
        assert values.min() * 0.999 <= occupied.min() < occupied.max() <= values.max() * 1.001
    assert fitted.plane("Discriminant 2").tolist() == fitted.pipeline.classifier.weights[:, 1].tolist()
    assert fitted.plane("Principal component 1") is None


@pytest.mark.parametrize("mirror", [(1, -1), (-1, 1), (-1, -1)])
def test_a_mirrored_map_is_turned_back_to_face_the_first(study, mirror):
    nodes = Nodes(runs_of(study, 4)[0])
    assert replace(nodes, mirror=mirror).facing(nodes).mirror == (1, 1)


@pytest.mark.parametrize("protocol", ["held-out", "rotation", "unknown-class", "training-images"])
def test_every_classifier_refits_to_its_stored_predictions(ws, protocol):
    study = finished(ws, protocol, classifier=",".join(CLASSIFIERS), protocol=protocol, repeats=1)
    assert [refit(runs_of(study, number)[0]).exact for number in range(len(CLASSIFIERS))] == [True] * len(CLASSIFIERS)


def test_separation_and_intervals_agree_with_scikit_learn_and_scipy():
    rng = np.random.default_rng(0)
    y = rng.choice([3, 7, 12], 60)
    points = rng.normal(size=(60, 4)) + np.outer(y, [0, 0.1, 1, 0])
    f = f_classif(points, y)[0]
    assert separation(points, y) == pytest.approx(2 * f / (2 * f + 57))
    assert separation(np.full((60, 1), 0.1), y) == [0]
    mean, reach = class_means(points, y)[7]
    low, high = stats.ttest_1samp(points[y == 7], 0).confidence_interval()
    assert mean - reach == pytest.approx(low)
    assert mean + reach == pytest.approx(high)


def test_the_methods_paragraph_is_written_from_the_stored_setting(study):
    paragraph = methods_paragraph(study, 6, "grains")
    for words in (
        "40 images in 3 classes",
        "8 repeats from seed 0",
        "(5 kept)",
        "4x3 hexagonal",
        "for 20 epochs",
        "16 settings",
    ):
        assert words in paragraph
