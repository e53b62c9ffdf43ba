import pytest
from studies.quick import finished


@pytest.fixture(scope="module")
def ws(stocked):
    return stocked()


@pytest.fixture(scope="module")
def study(ws):
    return finished(ws, preprocess="none,zscore,pca,lda", epochs="5,20,150", repeats=8, baselines=True)
