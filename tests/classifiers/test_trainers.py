import numpy as np
import pytest
from classifiers.samples import blobs, distances, link_distances, raw_energies
from hypothesis import given
from hypothesis import strategies as st
from minisom import MiniSom

from texsom.core.classifiers.search import nearest
from texsom.core.classifiers.som import batch
from texsom.core.classifiers.som.batch import Batch
from texsom.core.classifiers.som.lattice import positions
from texsom.core.classifiers.som.neighbourhoods import WINNER_ONLY, bubble, gaussian
from texsom.core.classifiers.som.quality import map_errors
from texsom.core.classifiers.som.start import Cloud
from texsom.core.classifiers.som.trainers import kohonen_schedule
from texsom.core.classifiers.som.training import Recipe, train, train_each
from texsom.core.classifiers.som.winners import BoundedSearch

X = blobs(150, 5, gap=1.5).X.astype(float)
shapes = st.tuples(st.integers(1, 9), st.integers(1, 9))
lattices = st.sampled_from(["hex", "rect"])


def masks(seed, epochs, rows):
    """SplitMix64's outputs in order."""
    z = np.uint64(seed) + np.arange(1, epochs * rows + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9
    z = (z ^ z >> 27) * 0x94D049BB133111EB
    return (z >> 32 < int(0.9 * 2**32)).reshape(epochs, rows)


def batch_step(rows, weights, influence):
    h = influence[:, distances(rows, weights).argmin(axis=1)]
    mass = h.sum(axis=1, keepdims=True)
    return np.divide(h @ rows, mass, out=weights.copy(), where=mass > 0)


def petrov_influence(links, t):
    return (links <= max(1 + 2 * (1 - t / 100), 0)) + np.eye(len(links))


def gaussian_influence(shape, lattice, sigma):
    places = positions(shape, lattice)
    steps = np.abs(places[:, None] - places)
    return np.exp(-np.square(steps).sum(axis=2) / (2 * sigma**2)) * (steps.max(axis=2) <= 4 * sigma + 1e-9)


def test_one_step_on_a_chain():
    chain = Batch(np.array([[0.0], [2], [9]]), np.array([[0.0], [1], [10]]), (3, 1))
    chain.run(bubble(1, "hex"), 1)
    np.testing.assert_allclose(chain.weights.ravel(), [2 / 3, 3.25, 20 / 3])


@given(shapes, lattices, st.integers(1, 3), st.floats(0.3, 4))
def test_one_step_with_any_neighbourhood(shape, lattice, radius, sigma):
    start = np.random.default_rng(0).normal(size=(shape[0] * shape[1], 5))
    for neighbourhood, influence in [
        (bubble(radius, lattice), (link_distances(shape, lattice) <= radius) + np.eye(len(start))),
        (gaussian(sigma, lattice), gaussian_influence(shape, lattice, sigma)),
    ]:
        som = Batch(X[:20], start, shape)
        som.run(neighbourhood, 1)
        np.testing.assert_allclose(som.weights, batch_step(X[:20], start, influence), atol=1e-12)


def test_petrovs_rule_without_its_mask_agrees_with_minisom():
    shape, rows = (5, 4), X[:80]
    links, start = link_distances(shape, "hex"), Cloud.of(rows).sheet(shape, "hex", 0, off_centre=True)
    oracle = MiniSom(20, 1, 5, sigma=0.5, learning_rate=1, decay_function=lambda rate, t, total: 1)
    oracle._weights = start[:, None].copy()
    oracle._sigma_decay_function = lambda sigma, t, total: t
    oracle.neighborhood = lambda winner, t: petrov_influence(links, t)[:, winner[0], None]
    oracle.train_batch_offline(rows, 110)
    som = Batch(rows, start, shape)
    for neighbourhood, end in [(bubble(3, "hex"), 1), (bubble(2, "hex"), 51), (bubble(1, "hex"), 101)]:
        som.run(neighbourhood, end)
    som.run(WINNER_ONLY, 110)
    np.testing.assert_allclose(som.weights, oracle.get_weights()[:, 0], atol=1e-10)


@pytest.fixture(params=["scores kept", "scores bounded"])
def either_search(request, monkeypatch):
    if request.param == "scores bounded":
        monkeypatch.setattr(batch, "_KEPT_SCORES", 0)


@pytest.mark.parametrize(
    ("rows", "shape", "lattice"),
    [(X, (8, 5), "hex"), (X, (3, 9), "rect"), (X, (1, 10), "hex"), (raw_energies().astype(float), (4, 3), "hex")],
)
def test_petrov_follows_the_plain_rule_through_every_phase(rows, shape, lattice, either_search):
    counts, links = [1, 2, 51, 52, 101, 102, 250], link_distances(shape, lattice)
    ours = dict(zip(counts, train_each(rows, [Recipe("petrov", shape, lattice, n) for n in counts], 7), strict=True))
    weights = Cloud.of(rows).sheet(shape, lattice, 7, off_centre=True)
    for t, kept in enumerate(masks(7, 250, len(rows))):
        weights = batch_step(rows[kept], weights, petrov_influence(links, t))
        if t + 1 in ours:
            np.testing.assert_allclose(ours[t + 1][0], weights, rtol=1e-9, atol=1e-12)


def test_the_mask_keeps_nine_rows_in_ten_and_depends_on_the_seed():
    kept = []
    for seed in (0, 1):
        som = Batch(np.eye(1000), np.zeros((1, 1000)), (1, 1), keep=0.9, seed=seed)
        for epoch in (1, 2):
            som.run(WINNER_ONLY, epoch)
            kept.append(som.weights[0] > 0)
    np.testing.assert_allclose(np.mean(kept, axis=1), 0.9, atol=0.03)
    assert np.abs(np.corrcoef(kept) - np.eye(4)).max() < 0.12


@pytest.mark.parametrize("epochs", [1, 7, 200])
@pytest.mark.parametrize("rows", [X, blobs(400, 70, range(20), gap=2).X.astype(float)])
def test_kohonen_follows_the_plain_rule(rows, epochs, either_search):
    shape, done = (4, 7), 0
    weights = Cloud.of(rows).sheet(shape, "hex", 0)
    for sigma, end in kohonen_schedule(shape, epochs):
        influence = gaussian_influence(shape, "hex", sigma)
        for _ in range(done, end):
            weights = batch_step(rows, weights, influence)
        done = end
    assert done == epochs
    np.testing.assert_allclose(train(rows, Recipe("kohonen", shape, "hex", epochs), 0), weights, atol=1e-9)


@pytest.mark.parametrize("trainer", ["kohonen", "minisom"])
@pytest.mark.parametrize(("shape", "lattice"), [((8, 4), "hex"), ((4, 8), "hex"), ((1, 10), "rect")])
def test_gaussian_trainers_end_ordered_and_close(trainer, shape, lattice):
    strip = 1e6 * np.random.default_rng(0).uniform(size=(300, 2)) * shape + 1e9
    weights = train(strip, Recipe(trainer, shape, lattice, 16), 0)
    quantization, topographic = map_errors(nearest(strip, weights, runner_up=True), shape, lattice)
    # A node in the middle of each unit square would give 0.38.
    assert quantization < 0.4e6 and topographic < 0.1


def test_minisom_sees_every_row_once_in_each_epoch(monkeypatch):
    seen = []
    monkeypatch.setattr(MiniSom, "update", lambda som, row, winner, t, total: seen.append((t, row.tobytes())))
    train(X, Recipe("minisom", (3, 2), "hex", 3), 0)
    assert len(seen) == len(set(seen)) == 3 * len(X)


def test_shared_training_equals_training_alone(either_search):
    recipes = [Recipe("petrov", (15, 8), "hex", epochs) for epochs in (500, 50, 101, 130, 50)]
    recipes[1:1] = [Recipe(trainer, (8, 15), "rect", n) for trainer in ("kohonen", "petrov") for n in (30, 20)]
    together = list(train_each(X, recipes, 3))
    for recipe, (weights, _) in zip(recipes, together, strict=True):
        np.testing.assert_array_equal(weights, train(X, recipe, 3))
    seconds = {recipe.epochs: spent for recipe, (_, spent) in zip(recipes, together, strict=True)}
    assert seconds[50] <= seconds[101] <= seconds[130] <= seconds[500]


@pytest.mark.parametrize("shape", [(5, 3), (3, 5)])
def test_the_start_spans_the_principal_axes(shape):
    rows = 10 + np.vstack([np.diag([1.0, 4, 2]), -np.diag([1.0, 4, 2])]) * np.sqrt(3)
    sheet = Cloud.of(rows).sheet(shape, "rect", 0, off_centre=True)
    np.testing.assert_allclose(np.unique(sheet[:, 1].round(9)), [0, 5, 10, 15, 20], atol=1e-9)
    np.testing.assert_allclose(np.unique(sheet[:, 2].round(9)), [5, 10, 15])
    np.testing.assert_allclose(sheet[:, 0], 7.5)
    np.testing.assert_allclose(Cloud.of(rows).sheet(shape, "rect", 0).mean(axis=0), 10)


def test_wide_rows_train_as_they_would_in_full():
    rows = blobs(30, 200).X.astype(float)
    cloud = Cloud.of(rows)
    assert cloud.rows.shape == (30, 30)
    full = cloud.restore(cloud.sheet((3, 2), "hex", 0))
    for sigma, _ in kohonen_schedule((3, 2), 5):
        full = batch_step(rows, full, gaussian_influence((3, 2), "hex", sigma))
    np.testing.assert_allclose(train(rows, Recipe("kohonen", (3, 2), "hex", 5), 0), full, atol=1e-9)


@pytest.mark.parametrize("trainer", ["petrov", "kohonen"])
@pytest.mark.parametrize("shape", [(1, 1), (100, 100), (1, 10_000), (10_000, 1)])
def test_the_smallest_and_largest_maps(trainer, shape):
    weights = train(X[:9], Recipe(trainer, shape, "hex", 20), 0)
    assert weights.shape == (shape[0] * shape[1], 5) and np.isfinite(weights).all()
    winners = weights[nearest(X[:9], weights).node]
    assert (winners >= X[:9].min(axis=0) - 1e-9).all() and (winners <= X[:9].max(axis=0) + 1e-9).all()


def test_map_errors_by_hand():
    found = nearest(np.array([[1.0], [7.0]]), np.array([[0.0], [10.0], [3.0]]), runner_up=True)
    assert map_errors(found, (3, 1), "rect") == (2.0, 0.5)


@pytest.mark.parametrize("trainer", ["petrov", "kohonen"])
@pytest.mark.parametrize("rows", [blobs(1500, 8, range(30), gap=3).X, raw_energies(1500)])
def test_bounds_skip_nodes_and_change_no_bit(trainer, rows, monkeypatch):
    recipe, searches = Recipe(trainer, (14, 11), "hex", 140), []
    monkeypatch.setattr(batch, "_KEPT_SCORES", np.inf)
    expected = train(rows, recipe, 0)
    monkeypatch.setattr(batch, "_KEPT_SCORES", 0)
    monkeypatch.setattr(batch, "BoundedSearch", lambda *given: searches.append(BoundedSearch(*given)) or searches[0])
    np.testing.assert_array_equal(train(rows, recipe, 0), expected)
    assert np.mean(searches[0]._slack > 0) > 0.3
