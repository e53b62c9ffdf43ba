import numpy as np
import pytest

from texsom.core.classifiers.base import UNCLASSIFIED, Training
from texsom.core.classifiers.som import supervision
from texsom.core.classifiers.som.classifier import LabelledMap
from texsom.core.setting import Setting


def chain(weights, values, codes, empty_nodes="nearest"):
    setting = Setting(topology=(len(weights), 1), labelling="supervised", empty_nodes=empty_nodes)
    training = Training(np.array(values, float)[:, None], np.array(codes), 13)
    return LabelledMap.from_weights(np.array(weights, float)[:, None], training, setting)


def test_a_node_moves_to_the_mean_of_its_rows_and_four_at_the_class_mean():
    fitted = chain([-1, 3, 50, 99], [-2, -1, 6, 100, 102], [3, 3, 3, 7, 7])
    assert fitted.node_labels.tolist() == [3, 3, UNCLASSIFIED, 7]
    np.testing.assert_allclose(fitted.weights[:, 0], [(-3 + 4) / 6, (6 + 4) / 5, 50, 101])


@pytest.mark.parametrize(("strays", "label"), [(2, 3), (9, 7)])
def test_a_few_wrong_labels_do_not_capture_a_node_but_many_rows_do(strays, label):
    fitted = chain([0, 1, 10], [0] * 50 + [1] * strays + [10] * 50, [3] * 50 + [7] * (strays + 50))
    assert fitted.node_labels[1] == label


def test_a_rare_class_is_given_a_node():
    fitted = chain([0, 10, 20], [-1, 1] * 10 + [3] + [20] * 5, [3] * 20 + [12] + [7] * 5)
    assert fitted.node_labels.tolist() == [3, 12, 7]
    assert fitted.predict(np.array([[3.5]])).label.tolist() == [12]


def test_a_map_too_small_for_every_class_keeps_the_largest():
    assert chain([0], [0, 0, 5, 9], [7, 7, 3, 12]).node_labels.tolist() == [7]


def test_the_boundary_between_two_nodes_is_bayes_rule():
    fitted = chain([0, 4], [-1, 1] * 8 + [3, 5], [3] * 16 + [7] * 2)
    boundary = 2 + np.log(8) / 4
    found = fitted.predict(np.array([[boundary - 0.01], [boundary + 0.01], [-1]]))
    assert (found.label.tolist(), found.node.tolist()) == ([3, 7, 3], [0, 1, 0])
    np.testing.assert_allclose(found.distance, [boundary - 0.01, 3.99 - boundary, 1])
    np.testing.assert_allclose(found.support[:2, [3, 7]], 0.5, atol=0.01)
    assert found.support.argmax(axis=1).tolist() == [3, 7, 3]
    assert found.support[2, 3] > 0.99


@pytest.mark.parametrize(("empty_nodes", "label"), [("nearest", 7), ("unclassified", UNCLASSIFIED)])
def test_a_row_on_an_empty_node_stays_there(empty_nodes, label):
    found = chain([0, 5, 10], [-1, 1, 9, 11], [3, 3, 7, 7], empty_nodes).predict(np.array([[6.0]]))
    assert (found.label[0], found.node[0], found.distance[0], found.novelty[0]) == (label, 1, 1, 4)


def test_rows_are_judged_alike_in_batches_of_any_size(monkeypatch):
    fitted, rows = chain([0, 2, 10], [-1, 2, 9, 11], [3, 3, 7, 7]), np.linspace(-3, 14, 11)[:, None]
    whole = fitted.predict(rows)
    monkeypatch.setattr(supervision, "_TABLE", 7)
    np.testing.assert_equal(vars(fitted.predict(rows)), vars(whole))
