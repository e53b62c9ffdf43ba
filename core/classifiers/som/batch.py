"""The batch rule that P1's and Kohonen's trainers share: each node becomes a weighted mean of the rows."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...kernels.compiling import inner, kernel
from .lattice import Shape
from .neighbourhoods import Neighbourhood, add_scaled, clear, spread
from .winners import BoundedSearch, Rounded, rescore

_KEPT_SCORES = 2**19
"""Up to this many scores are kept between epochs. Beyond it, bounds save more."""
_ALWAYS = 2**32
_SETTLED = -1


class _State(NamedTuple):
    rows: Floats
    weights: Floats
    seed: np.uint64
    threshold: np.uint64
    winners: Ints
    members: Ints
    """The node that each row last counted for."""
    listed: Ints
    touched: Ints
    changed: Ints
    sums: Floats
    """(2, nodes, features + 1): each node's total of rows and their number, before and after spreading."""
    sheets: Floats
    """`sums` by rows of the map."""
    line: Floats


class Batch:
    """A map in training. However its epochs are divided among calls of `run`, the weights are the same."""

    def __init__(self, rows: Floats, start: Floats, shape: Shape, keep: float = 1.0, seed: int = 0) -> None:
        """Each row takes part in each epoch with probability `keep`. Both arrays are contiguous float64."""
        self.weights = start.copy()
        self.epoch = 0
        (count, width), nodes = rows.shape, len(start)
        small = count * nodes <= _KEPT_SCORES
        self._rounded = Rounded.of(rows, nodes, keep_scores=small)
        self._bounded = None if small else BoundedSearch(rows, self._rounded)
        sums = np.empty((2, nodes, width + 1))
        self._state = _State(
            rows,
            self.weights,
            seed=np.uint64(int(seed) % 2**64),
            threshold=np.uint64(keep * _ALWAYS),
            winners=np.empty(count, np.int64),
            members=np.empty(count, np.int64),
            listed=np.empty(count, np.int64),
            touched=np.empty(nodes + 1, np.int64),
            changed=np.empty(nodes + 1, np.int64),
            sums=sums,
            sheets=sums.reshape(2, shape[1], -1),
            line=np.empty(shape[0] * (width + 1)),
        )

    def run(self, neighbourhood: Neighbourhood, until: int) -> None:
        """Train with one neighbourhood until that many epochs are done in all."""
        if until <= self.epoch:
            return
        self._state.members.fill(len(self.weights))
        if self._bounded is None:
            _run(self._state, self._rounded, neighbourhood, self.epoch, until)
        else:
            for epoch in range(self.epoch, until):
                self._bounded.find(self.weights, self._state.winners)
                if _update(self._state, neighbourhood, epoch) == _SETTLED:
                    break
        self.epoch = until


@kernel
def _run(state: _State, rounded: Rounded, neighbourhood: Neighbourhood, first: int, until: int) -> None:
    moved = rounded.everyone
    for epoch in range(first, until):
        rescore(state.rows, state.weights, moved, rounded, state.winners)
        n_moved = _update(state, neighbourhood, epoch)
        if n_moved == _SETTLED:
            break
        moved = state.changed[:n_moved]


@inner
def _draw(seed: np.uint64, number: int) -> np.uint64:
    """Output `number` of SplitMix64, cut to 32 bits. It needs no state, so any epoch's mask can be drawn alone."""
    z = seed + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z >> np.uint64(32)


@kernel
def _update(state: _State, neighbourhood: Neighbourhood, epoch: int) -> int:
    """Move the nodes, list those that moved in `changed` and count them; _SETTLED if none will move again."""
    rows, weights, seed, threshold, winners, members, listed, touched, changed, sums, sheets, line = state
    (count, width), nodes = rows.shape, len(weights)
    alone = len(neighbourhood.across) == 0
    totals, blended = sums[0], sums[0 if alone else 1]

    # A row that sits this epoch out is a member of a node past the last. The mask is random, so branches on it
    # would be mispredicted: lists are built by counting instead.
    for k in range(nodes):
        touched[k] = not alone
    switches = 0
    for i in range(count):
        member = winners[i] if _draw(seed, epoch * count + i) < threshold else nodes
        listed[i] = members[i] if member != members[i] else -1
        switches += member != members[i]
        members[i] = member
    if switches == 0 and threshold == _ALWAYS:
        return _SETTLED
    if alone:
        # A node that has the members it had before is their mean already.
        for i in range(count):
            touched[members[i] if listed[i] >= 0 else nodes] = 1
            touched[listed[i] if listed[i] >= 0 else nodes] = 1
    touched[nodes] = 0
    n_touched = n_listed = n_moved = 0
    for k in range(nodes):
        changed[n_touched] = k
        n_touched += touched[k]
    for i in range(count):
        listed[n_listed] = i
        n_listed += touched[members[i]]

    for k in changed[:n_touched]:
        clear(totals[k])
    for i in listed[:n_listed]:
        add_scaled(totals[members[i]], rows[i], 1.0)
        totals[members[i], width] += 1
    if not alone:
        spread(sheets[0], width + 1, neighbourhood, line, sheets[1])
    for k in changed[:n_touched]:
        total, weight = blended[k], weights[k]
        mass = total[width]
        if mass > 0:
            for f in range(width):
                weight[f] = total[f] / mass
            changed[n_moved] = k
            n_moved += 1
    return n_moved
