"""Finding every row's winner again after an epoch, without scoring every pair of row and node again.

Both ways give the winners of `search.nearest`. A small problem keeps all its scores and renews those of the nodes
that moved. A large one keeps a bound for each block of rows and node.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ...kernels.compiling import inner, kernel
from ...kernels.lanes import filled, greater, least, load, multiply_add, root
from ..blocks import BLOCK, aligned
from ..pairs import squared_distance
from ..search import BEST, SECOND, WINNER, decide, doubt, frame, pack, rank, round_node, score

_SORT_AFTER = (1, 4, 16, 48, 128, 512)
"""Sorting the rows costs a full search, and the winners change less and less."""


class Rounded(NamedTuple):
    """Training rows and nodes in float32, as `search` describes them."""

    centre: Floats
    scale: float
    blocks: Floats
    norms: Floats
    shadow: Floats
    halves: Floats
    scores: Floats
    """(blocks or 1, nodes, BLOCK)."""
    top: Floats
    everyone: Ints

    @classmethod
    def of(cls, rows: Floats, nodes: int, keep_scores: bool) -> "Rounded":
        count, width = -(-len(rows) // BLOCK), rows.shape[1]
        centre, blocks, norms = np.empty(width), aligned(count, width, BLOCK), np.empty(count * BLOCK, np.float32)
        scale = frame(rows, centre)
        pack(rows, np.arange(len(rows)), centre, scale, blocks, norms)
        shadow, halves = np.empty((nodes, width), np.float32), np.empty(nodes, np.float32)
        scores = aligned(count if keep_scores else 1, nodes, BLOCK)
        return cls(centre, scale, blocks, norms, shadow, halves, scores, aligned(3, BLOCK), np.arange(nodes))


@inner
def rescore(rows: Floats, weights: Floats, moved: Ints, rounded: Rounded, winners: Ints) -> None:
    centre, scale, blocks, norms, shadow, halves, scores, top, everyone = rounded
    for k in moved:
        halves[k] = round_node(weights[k], centre, scale, shadow[k])
    for b in range(len(blocks)):
        table = scores[b]
        score(blocks[b], shadow, halves, moved, table)
        rank(table, everyone, top)
        # Most blocks hold no close call, and this loop vectorizes where `decide` cannot.
        block_winners, block_norms, doubtful = winners[b * BLOCK : (b + 1) * BLOCK], norms[b * BLOCK :], 0
        for lane in range(len(block_winners)):
            block_winners[lane] = int(top[WINNER, lane])
            doubtful += not top[SECOND, lane] > doubt(top[BEST, lane], block_norms[lane], len(centre))
        if doubtful:
            for lane in range(len(block_winners)):
                row = rows[b * BLOCK + lane]
                block_winners[lane] = decide(row, weights, everyone, table, top, lane, block_norms[lane])


class BoundedSearch:
    """A node's slack for a block is the least by which it is farther from one of the rows than that row's winner.

    By the triangle inequality an epoch takes from it at most the node's own step plus the longest step of those
    winners. A node with slack left cannot win, and is not scored.
    """

    def __init__(self, rows: Floats, rounded: Rounded) -> None:
        self._rows, self._rounded = rows, rounded
        self._order, self._searches = np.arange(len(rows)), 0
        self._slack = np.zeros((len(rounded.blocks), len(rounded.everyone)))
        self._before = np.zeros(rounded.shadow.shape)
        self._scratch = np.empty(len(rounded.everyone)), np.empty_like(rounded.everyone), aligned(2, BLOCK)

    def find(self, weights: Floats, winners: Ints) -> None:
        """Renew `winners`, which holds the last search's."""
        rounded, done = self._rounded, self._searches
        if done == 0:
            winners.fill(0)
        elif done in _SORT_AFTER:
            # A block has slack for most nodes only if its rows are alike, as those with adjacent winners are.
            self._order = np.argsort(winners.astype(np.uint16), kind="stable")
            pack(self._rows, self._order, rounded.centre, rounded.scale, rounded.blocks, rounded.norms)
            self._slack.fill(0)
        _search(self._rows, weights, self._before, self._order, rounded, self._slack, *self._scratch, winners)
        self._searches += 1


@kernel
def _search(
    rows: Floats,
    weights: Floats,
    before: Floats,
    order: Ints,
    rounded: Rounded,
    slacks: Floats,
    steps: Floats,
    candidates: Ints,
    limits: Floats,
    winners: Ints,
) -> None:
    centre, scale, blocks, norms, shadow, halves, scores, top, everyone = rounded
    table, floor, reach = scores[0], limits[0], limits[1]
    for k in everyone:
        halves[k] = round_node(weights[k], centre, scale, shadow[k])
        steps[k] = np.sqrt(squared_distance(weights[k], before[k])) * scale
        for f in range(len(centre)):
            before[k, f] = weights[k, f]
    for b in range(len(blocks)):
        members, slack = order[b * BLOCK : (b + 1) * BLOCK], slacks[b]
        longest, count = 0.0, 0
        for i in members:
            longest = max(longest, steps[winners[i]])
        for k in range(len(slack)):
            slack[k] -= steps[k] + longest
            candidates[count] = k
            count += not slack[k] > 0
        chosen = candidates[:count]
        score(blocks[b], shadow, halves, chosen, table)
        rank(table, chosen, top)
        for lane in range(len(members)):
            i = members[lane]
            winners[i] = decide(rows[i], weights, chosen, table, top, lane, norms[b * BLOCK + lane])
        # A squared distance is 2 score + norm. Rounding must never add slack, so both sides give way.
        for lane in range(BLOCK):
            best, norm = top[BEST, lane], norms[b * BLOCK + lane]
            limit = doubt(best, norm, len(centre))
            floor[lane] = 0.999 * (norm - 4 * (limit - best))
            reach[lane] = np.sqrt(max(2 * limit + norm, 0.0))
        floors, reaches, zeros = load(floor, 0, BLOCK), load(reach, 0, BLOCK), filled(np.float32(0), BLOCK)
        for k in chosen:
            squared = multiply_add(load(table, k * BLOCK, BLOCK), 1.998, floors)
            slack[k] = least(root(greater(squared, zeros)) - reaches)
