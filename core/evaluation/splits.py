"""The training and test images of each repeat."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cache

import numpy as np

from ..arrays import Ints
from ..packing import pack, unpack
from .folds import assign_folds
from .protocols import ProtocolName


def _indices(*values: int) -> Ints:
    return np.array(values, np.int32)


@dataclass(frozen=True, eq=False)
class Split:
    """Positions among the study's images, ascending. Each is used once for each of its side's quarter turns."""

    train: Ints
    test: Ints
    train_turns: Ints = field(default_factory=lambda: _indices(0))
    test_turns: Ints = field(default_factory=lambda: _indices(0))
    beside: Ints = field(default_factory=_indices)
    """Unturned held-out images, scored beside a test that is something else."""
    unknown: Ints = field(default_factory=_indices)
    """Classes that are deliberately absent from training."""

    @property
    def tested(self) -> Ints:
        """The image behind each test row: all of them at the first turn, then all at the next."""
        return np.tile(self.test, len(self.test_turns))

    @property
    def trained(self) -> Ints:
        return np.tile(self.train, len(self.train_turns))

    def packed(self) -> bytes:
        return pack({part.name: getattr(self, part.name).astype(np.int32) for part in fields(self)})

    @classmethod
    def unpacked(cls, packed: bytes) -> "Split":
        return cls(**unpack(packed))


def make_splits(protocol: ProtocolName, y: Ints, units: Ints, folds: int, seed: int, repeats: range) -> Iterator[Split]:
    """Each repeat's split, which depends only on its number, the seed and the images in hash order."""
    n_classes = int(y.max()) + 1

    @cache
    def fold_of(round_: int) -> Ints:
        return assign_folds(y, units, folds, np.random.default_rng([seed, round_]))

    for repeat in repeats:
        if protocol == "training-images":
            rng = np.random.default_rng([seed, repeat])
            drawn = np.sort([rng.choice(np.flatnonzero(y == label)) for label in range(n_classes)])
            turns = _indices(0, 1, 2, 3)
            yield Split(drawn, drawn, turns, turns, beside=np.flatnonzero(~np.isin(units, units[drawn])))
        elif protocol == "unknown-class":
            visit, unknown = divmod(repeat, n_classes)
            fold = fold_of(visit // folds)
            usable = np.unique(fold[y == unknown])
            tested = fold == usable[(visit + unknown) % len(usable)]
            yield Split(np.flatnonzero(~tested & (y != unknown)), np.flatnonzero(tested), unknown=_indices(unknown))
        else:
            round_, turn = divmod(0 if protocol == "one-split" else repeat, folds)
            train, test = np.flatnonzero(fold_of(round_) != turn), np.flatnonzero(fold_of(round_) == turn)
            if protocol == "rotation":
                yield Split(train, test, test_turns=_indices(1, 2, 3), beside=test)
            else:
                yield Split(train, test)


def fit_seed(seed: int, repeat: int) -> int:
    """The seed of a repeat's training. All settings share it, so that one training can serve several."""
    return int(np.random.SeedSequence([seed, repeat, 1]).generate_state(1)[0] >> 1)
