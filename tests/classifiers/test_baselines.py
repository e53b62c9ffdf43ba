import numpy as np
import pytest
from classifiers.samples import blobs
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from texsom.core.classifiers import baselines
from texsom.core.classifiers.registry import CLASSIFIERS
from texsom.core.setting import Setting

PEERS = {
    "majority": DummyClassifier(),
    "nearest": KNeighborsClassifier(1),
    "lda": LinearDiscriminantAnalysis(),
    "svm": SVC(C=10, break_ties=True),
}


def assert_agrees(name, codes):
    training, test = (blobs(300, 6, codes, seed=seed, gap=0.6) for seed in (0, 1))
    fitted = CLASSIFIERS[name].load().fit(training, Setting(classifier=name), 0)
    expected = PEERS[name].fit(training.X.astype(float), training.y).predict(test.X)
    assert np.mean(fitted.predict(test.X).label == expected) >= 0.99


@pytest.mark.parametrize("codes", [(3, 7, 7), (1, 3, 3, 3, 7, 8, 12)])
@pytest.mark.parametrize("name", PEERS)
def test_overlapping_uneven_classes_get_scikit_learns_labels(name, codes):
    assert_agrees(name, codes)


def test_the_machine_is_the_same_when_its_kernel_table_is_too_large(monkeypatch):
    monkeypatch.setattr(baselines, "_MOST_PAIRS", 20_000)
    assert_agrees("svm", (3, 7, 12))
