import numpy as np
import pytest

from texsom.core.analysis.trends import Line
from texsom.core.classifiers.som.lattice import positions
from texsom.dashboard.figures import accuracy, confusion, maps
from texsom.dashboard.figures.style import Classes, colour, shortened
from texsom.dashboard.pictures import held_fixed

NAMES = ["<b>$x$</b>", "Unclassified", "a" * 40 + "1" + "z" * 40, "a" * 40 + "2" + "z" * 40]
CLASSES = Classes.of(NAMES, {})


def named(figure, name):
    return next(trace for trace in figure.data if trace.name == name)


def test_names_stay_plain_and_distinct():
    counts = np.arange(20).reshape(4, 5)
    figure = confusion.confusion_matrix(counts, CLASSES)
    ticks = figure.layout.xaxis.ticktext
    assert ticks[0] == "&lt;b&gt;&#36;x&#36;&lt;/b&gt;"
    assert len({tick.removeprefix("<i>").removesuffix("</i>") for tick in ticks}) == 5
    assert not any("<b>" in text for text in named(figure, "targets").hovertext)
    batches = [f"Hot-rolled steel of batch {number} etched in nital" for number in (7, 12)]
    assert shortened(["short", *batches], 20) == ["short", "… batch 7 …", "… batch 12 …"]


def test_a_caption_names_each_fixed_value_once():
    fixed = {"zscore": ("som", "15x8", "hex"), "pca": ("k=5", "som", "15x8", "hex"), "lda": ("k=5", "som", "6x10")}
    caption = held_fixed([Line(name, {}, values, 0) for name, values in fixed.items()])
    assert caption == "Held fixed: som; 15x8 · hex (for zscore, pca); k=5 (for pca, lda); 6x10 (for lda)."
    assert held_fixed([Line("zscore", {}, (), 0)]) == ""


def test_a_cell_reports_its_own_classes_when_only_some_are_shown():
    counts = np.diag([9, 9, 9, 9, 0])[:4]
    counts[3, 1], counts[1, 4] = 4, 2
    assert confusion.most_confused(counts, 2) == [1, 3]
    targets = named(confusion.confusion_matrix(counts, CLASSES, only=[1, 3]), "targets")
    cells = {(int(x), int(y)): list(data) for x, y, data in zip(targets.x, targets.y, targets.customdata, strict=True)}
    assert cells == {(0, 0): [1, 1], (1, 0): [1, 3], (2, 0): [1, -1], (0, 1): [3, 1], (1, 1): [3, 3], (2, 1): [3, -1]}


def test_a_difference_is_blue_where_the_first_does_better():
    two = Classes.of(["a", "b"], {})
    figure = confusion.confusion_difference(np.array([[9, 1, 0], [5, 5, 0]]), np.array([[5, 5, 0], [3, 7, 0]]), two)
    assert np.asarray(figure.data[1].z).tolist() == [[1, 1, 0], [-0.5, -0.5, 0]]


@pytest.mark.parametrize(("lattice", "on_its_side"), [("hex", False), ("hex", True), ("rect", False)])
def test_neighbouring_cells_share_an_edge(lattice, on_its_side):
    places = positions((8, 15), lattice)[:, :: -1 if on_its_side else 1]
    sheet = maps.Sheet(places, lattice, [""] * 120, on_its_side=on_its_side)
    corners = [
        {(round(float(x), 3), round(float(y), 3)) for x, y in zip(cell["x"][:-1], cell["y"][:-1], strict=True)}
        for cell in (sheet.outlines([node], 1.0) for node in (0, 1, 8))
    ]
    assert [len(corners[0] & other) for other in corners[1:]] == [2, 2]


def test_a_map_has_a_trace_for_each_colour_and_a_target_for_each_node():
    labels = np.random.default_rng(0).integers(-1, 4, 2500)
    figure = maps.class_map(maps.Sheet(positions((50, 50), "hex"), "hex", [""] * 2500), labels, CLASSES.colours)
    assert len(figure.data) == 6
    assert [trace.fillcolor for trace in figure.data[1:5]] == list(CLASSES.colours)
    assert np.isnan(figure.data[1].x).sum() == np.sum(labels == 0)
    assert [data[0] for data in named(figure, "targets").customdata] == list(range(2500))


def test_lines_show_means_and_sample_deviations():
    series = accuracy.Series("lda", {50: np.array([80.0, 90]), 500: np.array([96.0])}, {50: "a", 500: "b"}, 3)
    behind, means = accuracy.accuracy_lines([series], "Epochs", [50, 100, 500]).data
    assert (list(means.x), list(means.y), list(behind.y)) == ([0, 2], [85, 96], [80, 90, 96])
    assert list(means.error_y.array) == pytest.approx([50**0.5, 0])


def test_two_hundred_classes_get_two_hundred_colours():
    assert len({colour(place) for place in range(200)}) == 200
