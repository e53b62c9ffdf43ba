import json

import numpy as np
import pytest
from evaluation.records import image

from texsom.core.evaluation.shortcuts import find_shortcuts

Y = np.arange(120) % 2
ALONE = np.arange(120)


@pytest.mark.parametrize(
    ("fact", "changes"),
    [
        ("Image size", lambda i: {"rows": 100 + 50 * Y[i]}),
        ("Image area", lambda i: {"rows": 100 + 500 * Y[i] + i}),
        ("Bit depth", lambda i: {"depth": ("uint8", "uint16")[Y[i]]}),
        ("Being in colour or grey", lambda i: {"colour": bool(Y[i])}),
        ("The sheet's column 'zoom'", lambda i: {"extras": json.dumps({"zoom": ("low", "high")[Y[i]]})}),
        ("The sheet's column 'µm'", lambda i: {"extras": json.dumps({"µm": f"{9 * Y[i]},{i:03}"})}),
    ],
)
def test_a_fact_that_gives_the_class_away_is_named(fact, changes):
    (found,) = find_shortcuts([image(i, **changes(i)) for i in range(120)], Y, ALONE)
    assert (found.fact, found.accuracy, found.guess) == (fact, 100, 50)


def test_noise_hardly_ever_raises_a_warning():
    warned = 0
    for rng in map(np.random.default_rng, range(100)):
        count, classes = rng.integers(12, 200), rng.integers(2, 7)
        images = [
            image(i, rows=rng.integers(50, 400), extras=json.dumps({"id": f"n{i}", "heat": str(rng.integers(5))}))
            for i in range(count)
        ]
        warned += bool(find_shortcuts(images, np.arange(count) % classes, np.arange(count)))
    assert warned <= 2


def test_a_column_that_only_names_the_specimen_gives_nothing_away():
    specimens = np.arange(120) % 12
    images = [image(i, extras=json.dumps({"piece": f"p{specimens[i]}"})) for i in range(120)]
    assert find_shortcuts(images, Y, specimens) == []
    assert len(find_shortcuts(images, Y, ALONE)) == 1
