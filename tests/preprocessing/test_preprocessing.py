import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import StandardScaler

from texsom.core.preprocessing.registry import MAX_COMPONENTS, PREPROCESSINGS
from texsom.core.preprocessing.transform import fit_transform


def sample(rows=90, features=8, codes=(3, 7, 12, 13), seed=0):
    """Correlated features in very different units, in classes of uneven size."""
    shape, rng = np.random.default_rng(9), np.random.default_rng(seed)
    place = np.arange(rows) % (len(codes) + 1) % len(codes)
    centres, mixing = shape.normal(size=(len(codes), features)), shape.normal(size=(3, features))
    X = centres[place] + rng.normal(size=(rows, features)) + rng.normal(size=(rows, 3)) @ mixing
    return ((X + 5) * np.geomspace(1e-3, 1e20, features)).astype(np.float32), np.array(codes)[place]


def assert_same_axes(ours, theirs):
    np.testing.assert_allclose(ours, theirs * np.sign((ours * theirs).sum(axis=0)), atol=2e-3)


def residuals(Z, y):
    return Z - np.array([Z[y == label].mean(axis=0) for label in y])


def test_zscores_match_scikit_learn():
    (X, y), new = sample(), sample(seed=1)[0]
    expected = StandardScaler().fit(X.astype(float)).transform(new.astype(float))
    np.testing.assert_allclose(fit_transform("zscore", X, y).apply(new), expected, atol=1e-5)


@pytest.mark.parametrize("features", [8, 200])
def test_pca_matches_scikit_learn(features):
    X, y = sample(features=features)
    oracle, ours = PCA(6, svd_solver="full"), fit_transform("pca", X, y)
    assert_same_axes(ours.first(6).apply(X), oracle.fit_transform(StandardScaler().fit_transform(X.astype(float))))
    np.testing.assert_allclose(ours.shares[:6], oracle.explained_variance_ratio_, rtol=1e-4)


def test_pca_keeps_a_limited_number_of_axes():
    assert fit_transform("pca", *sample(300, 280)).axes.shape == (280, MAX_COMPONENTS)


def test_lda_matches_scikit_learn_and_has_unit_covariance_within_classes():
    X, y = sample()
    oracle, ours = LinearDiscriminantAnalysis(), fit_transform("lda", X, y)
    expected = oracle.fit_transform(StandardScaler().fit_transform(X.astype(float)), y)
    within = residuals(ours.apply(X), y)
    np.testing.assert_allclose(within.T @ within / (90 - 4), np.eye(3), atol=1e-4)
    assert_same_axes(within / within.std(axis=0), residuals(expected, y) / residuals(expected, y).std(axis=0))
    np.testing.assert_allclose(ours.shares, oracle.explained_variance_ratio_, rtol=1e-4)


@pytest.mark.parametrize("features", [8, 200])
def test_shrinkage_lda_is_scikit_learns_on_the_emphasised_zscores(features):
    X, y = sample(features=features)
    scores, freedom = StandardScaler().fit_transform(X.astype(float)), 90 - 4
    scores /= (((residuals(scores, y) ** 2).sum(axis=0) + 2) / (freedom + 2) + 0.01) ** 1.5
    ridge = 0.6 * features / (features + freedom)
    oracle = LinearDiscriminantAnalysis(solver="eigen")
    # Rows that add the ridge to the scatter within a class and leave its mean alone.
    size = np.sqrt(ridge * (residuals(scores, y) ** 2).sum() / features / 2)
    extra = scores[y == 3].mean(axis=0) + size * np.vstack([np.eye(features), -np.eye(features)])
    oracle.fit(np.vstack([scores, extra]), np.r_[y, [3] * len(extra)])
    # The extra rows change the classes' weights, which turns the axes within their span and keeps all distances.
    expected = scores @ oracle.scalings_[:, :3] * np.sqrt(freedom / (90 + len(extra)))
    ours = fit_transform("shrinkage-lda", X, y).apply(X)
    np.testing.assert_allclose(ours @ ours.T, expected @ expected.T, atol=2e-3)


def test_novelty_sees_what_the_axes_do_not():
    X, y = sample(200, 30, (3, 7))
    transform, ordinary = fit_transform("shrinkage-lda", X, y), sample(200, 30, (3, 7), seed=1)[0]
    blind = np.linalg.svd(transform.axes.T)[2][-1]
    strange = ordinary + 40 * transform.spread * blind * transform.scale
    np.testing.assert_allclose(transform.apply(strange), transform.apply(ordinary), atol=1e-2)
    usual, unusual = (transform.novelty(rows, np.zeros(200)) for rows in (ordinary, strange))
    assert np.sqrt(np.mean(usual**2)) == pytest.approx(1, abs=0.15)
    assert unusual.min() > 5 * usual.max()


@pytest.mark.parametrize("name", ["pca", "lda", "shrinkage-lda"])
def test_the_order_of_the_rows_changes_no_sign(name):
    X, y = sample()
    forwards, backwards = fit_transform(name, X, y).axes, fit_transform(name, X[::-1], y[::-1]).axes
    np.testing.assert_allclose(forwards, backwards, atol=1e-4)
    assert (forwards.max(axis=0) > -forwards.min(axis=0)).all()


X, Y = sample()
AWKWARD = {
    "constant column": (np.c_[X, np.full(90, 0.1, np.float32)], Y),
    "repeated columns": (np.c_[X, X], Y),
    "a column that is the class": (np.c_[X, Y].astype(np.float32), Y),
    "identical rows": (np.ones_like(X), Y),
    "one class": (X, np.full(90, 7)),
    "one row": (X[:1], Y[:1]),
    "one row a class": (X[:4], Y[:4]),
    "one feature": (X[:, :1], Y),
    "wide": sample(12, 16_641),
    "200 classes": sample(402, 40, range(200)),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", PREPROCESSINGS)
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_rows_give_finite_output(name, case):
    X, y = AWKWARD[case]
    transform, rows = fit_transform(name, X, y), np.vstack([X, X[:1] * 1.5])
    output = transform.apply(rows)
    assert output.dtype == np.float32
    assert np.isfinite(output).all()
    assert np.isfinite(transform.novelty(rows, np.ones(len(rows)))).all()
    if PREPROCESSINGS[name].components == "discriminant":
        assert output.shape[1] <= max(1, min(X.shape[1], len(set(y)) - 1))
