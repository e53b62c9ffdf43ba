import numpy as np
import pytest

from texsom.core.demos import import_demo
from texsom.core.errors import InputError
from texsom.core.images.demo import CORKS, cork_image
from texsom.core.workspace import open_workspace
from texsom.store import datasets, labels


@pytest.mark.parametrize(
    ("key", "word", "shape", "counts", "sources"),
    [
        ("cork", "Synthetic", (230, 340), [27, 36, 38, 45, 51, 66, 72], 335),
        ("photographs", "grass", (64, 64), [64, 64, 64], 3),
    ],
)
def test_demos(tmp_path, key, word, shape, counts, sources):
    ws, shares = open_workspace(tmp_path), []
    dataset = datasets.find_dataset(ws.db, import_demo(ws, key, lambda done, total: shares.append(done / total)))
    images = datasets.images(ws.db, dataset.id).values()
    names = [label.name for label in labels.labels(ws.db, dataset.id, dataset.version).values()]
    assert word in dataset.name
    assert {(image.rows, image.columns) for image in images} == {shape}
    assert sorted(map(names.count, set(names))) == counts
    assert len({image.copy_group for image in images}) == sources
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_cork_depends_only_on_its_seed():
    first, again, other = (cork_image(CORKS["Veined"], np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_demo_lists_the_choices(tmp_path):
    with pytest.raises(InputError, match="cork or photographs"):
        import_demo(open_workspace(tmp_path), "marble")
