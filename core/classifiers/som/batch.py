"""The batch rule that P1's and Kohonen's trainers share: each node becomes a weighted mean of the rows."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..compiling import inner, kernel
from ..lanes import LANES, aligned
from ..search import BEST, SECOND, WINNER, doubt, frame, rank, round_node, round_row, score, settle
from .lattice import Shape
from .neighbourhoods import Neighbourhood, add_scaled, clear, spread

_ALWAYS = 2**32
_KEPT_SCORES = 2**21
"""Up to this many scores are kept between epochs, so that only nodes that moved are scored again."""


class _Search(NamedTuple):
    """The float32 side of training, as `search` describes it."""

    centre: Floats
    scale: float
    blocks: Floats
    """(blocks, features, LANES): the rows."""
    norms: Floats
    shadow: Floats
    halves: Floats
    scores: Floats
    """(blocks or 1, nodes, LANES)."""
    top: Floats
    everyone: Ints


class Batch:
    """A map in training. However its epochs are divided among calls of `run`, the weights are the same."""

    def __init__(self, rows: Floats, start: Floats, shape: Shape, keep: float = 1.0, seed: int = 0) -> None:
        """Each row takes part in each epoch with probability `keep`. Both arrays are contiguous float64."""
        self.weights = start.copy()
        self.epoch = 0
        self._rows, self._mask = rows, (np.uint64(seed % 2**64), np.uint64(keep * _ALWAYS))
        (count, width), nodes = rows.shape, len(start)
        centre, blocks, norms = np.empty(width), aligned(-(-count // LANES), width, LANES), np.empty(count, np.float32)
        self._search = _Search(
            centre,
            _pack(rows, centre, blocks, norms),
            blocks,
            norms,
            shadow=np.empty((nodes, width), np.float32),
            halves=np.empty(nodes, np.float32),
            scores=aligned(len(blocks) if count * nodes <= _KEPT_SCORES else 1, nodes, LANES),
            top=aligned(3, LANES),
            everyone=np.arange(nodes),
        )
        sums = np.empty((2, nodes, width + 1))
        sheets = sums.reshape(2, shape[1], -1)
        by_row, by_node = np.empty((3, count), np.int64), np.empty((2, nodes + 1), np.int64)
        self._scratch = by_row, by_node, sums, sheets, np.empty(sheets.shape[2])

    def run(self, neighbourhood: Neighbourhood, until: int) -> None:
        """Train with one neighbourhood until that many epochs are done in all."""
        if until > self.epoch:
            _run(self._rows, self.weights, neighbourhood, self.epoch, until, *self._mask, self._search, *self._scratch)
            self.epoch = until


@kernel
def _pack(rows: Floats, centre: Floats, blocks: Floats, norms: Floats) -> float:
    scale = frame(rows, centre)
    for place in range(len(blocks) * LANES):
        i = min(place, len(rows) - 1)
        norms[i] = round_row(rows[i], centre, scale, blocks[place // LANES], place % LANES)
    return scale


@inner
def _draw(seed: np.uint64, number: int) -> np.uint64:
    """Output `number` of SplitMix64, cut to 32 bits. It needs no state, so any epoch's mask can be drawn alone."""
    z = seed + np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z >> np.uint64(32)


@inner
def _find_winners(rows: Floats, weights: Floats, moved: Ints, search: _Search, winners: Ints) -> None:
    centre, scale, blocks, norms, shadow, halves, scores, top, everyone = search
    for k in moved:
        halves[k] = round_node(weights[k], centre, scale, shadow[k])
    kept = len(scores) == len(blocks)
    for b in range(len(blocks)):
        table = scores[b if kept else 0]
        score(blocks[b], shadow, halves, moved if kept else everyone, table)
        rank(table, everyone, top)
        for lane in range(min(LANES, len(rows) - b * LANES)):
            i = b * LANES + lane
            winners[i] = np.int64(top[WINNER, lane])
            limit = doubt(top[BEST, lane], norms[i], len(centre))
            if not top[SECOND, lane] > limit:
                winners[i] = settle(rows[i], weights, everyone, table, lane, limit, np.int64(-1))


@kernel
def _run(
    rows: Floats,
    weights: Floats,
    neighbourhood: Neighbourhood,
    first: int,
    until: int,
    seed: np.uint64,
    threshold: np.uint64,
    search: _Search,
    by_row: Ints,
    by_node: Ints,
    sums: Floats,
    sheets: Floats,
    line: Floats,
) -> None:
    """`sums[0]` holds each node's total of rows and then their number; `sheets` is `sums` by rows of the map."""
    (count, width), nodes = rows.shape, len(weights)
    winners, members, listed = by_row[0], by_row[1], by_row[2]
    touched, changed = by_node[0], by_node[1]
    alone = len(neighbourhood.across) == 0
    totals, blended = sums[0], sums[0 if alone else 1]
    moved = search.everyone
    for i in range(count):
        members[i] = nodes
    for epoch in range(first, until):
        _find_winners(rows, weights, moved, search, winners)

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
            return  # With no mask, every further epoch would be this one again.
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
        moved = changed[:n_moved]
