"""The nearest node to each row, as a float64 search finds it, at the speed of a float32 matrix product.

Rows and nodes are centred, scaled and rounded to float32. A node's score for a row is |w|^2 / 2 - x.w, which ranks
nodes as distance does. Where the two lowest scores are closer than their rounding error, the nodes in doubt are
compared again in float64. Ties go to the lowest node.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernels.compiling import doubles, inner, kernel, reduction
from ..kernels.lanes import filled, greater, if_less, lesser, load, multiply_add, store
from .blocks import BLOCK, aligned
from .pairs import check_width, squared_distance

BEST, SECOND, WINNER = range(3)
"""The rows of the array that `rank` fills."""


class Nearest(NamedTuple):
    node: Ints
    distance: Floats
    runner_up: Ints
    """The second nearest node; -1 where it was not asked for or there is only one node."""


def nearest(rows: Floats, nodes: Floats, runner_up: bool = False) -> Nearest:
    """The Euclidean winner among `nodes` for each of `rows`."""
    check_width(rows, nodes.shape[1])
    nodes = doubles(nodes)
    count, width = nodes.shape
    found = Nearest(np.empty(len(rows), np.int64), np.empty(len(rows)), np.empty(len(rows), np.int64))
    centre, shadow, halves = np.empty(width), np.empty((count, width), np.float32), np.empty(count, np.float32)
    scratch = aligned(width + count + 4, BLOCK)
    # Wide float32 rows are never all held as float64.
    step = max(2**22 // width // BLOCK, 4) * BLOCK
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        results = found.node[part], found.distance[part], found.runner_up[part]
        _nearest(doubles(rows[part]), nodes, runner_up, centre, shadow, halves, scratch, np.arange(count), *results)
    return found


@kernel
def _nearest(
    rows: Floats,
    nodes: Floats,
    want_second: bool,
    centre: Floats,
    shadow: Floats,
    halves: Floats,
    scratch: Floats,
    everyone: Ints,
    winners: Ints,
    distances: Floats,
    seconds: Ints,
) -> None:
    width = len(centre)
    block, scores, top, norms = scratch[:width], scratch[width:-4], scratch[-4:-1], scratch[-1]
    scale = frame(nodes, centre)
    for k in everyone:
        halves[k] = round_node(nodes[k], centre, scale, shadow[k])
    for start in range(0, len(rows), BLOCK):
        count = min(BLOCK, len(rows) - start)
        for lane in range(BLOCK):
            norms[lane] = round_row(rows[start + min(lane, count - 1)], centre, scale, block, lane)
        score(block, shadow, halves, everyone, scores)
        rank(scores, everyone, top)
        for lane in range(count):
            row = rows[start + lane]
            winner, second = decide(row, nodes, everyone, scores, top, lane, norms[lane]), -1
            if want_second:
                second = settle(
                    row, nodes, everyone, scores, lane, doubt(top[SECOND, lane], norms[lane], width), winner
                )
            winners[start + lane], seconds[start + lane] = winner, second
            distances[start + lane] = np.sqrt(squared_distance(row, nodes[winner]))


@kernel
def frame(points: Floats, centre: Floats) -> float:
    """Put the points' mean in `centre`, and return the factor that brings their spread about it to 1."""
    for f in range(len(centre)):
        centre[f] = 0.0
    for i in range(len(points)):
        for f in range(len(centre)):
            centre[f] += points[i, f]
    for f in range(len(centre)):
        centre[f] /= len(points)
    spread = 0.0
    for i in range(len(points)):
        spread += squared_distance(points[i], centre)
    return float(np.sqrt(len(points) / spread)) if spread > 1e-300 else 1.0


@reduction
def round_node(node: Floats, centre: Floats, scale: float, shadow: Floats) -> float:
    """Put -w in `shadow` and return |w|^2 / 2, for the centred and scaled node w."""
    total = 0.0
    for f in range(len(centre)):
        value = (centre[f] - node[f]) * scale
        shadow[f] = value
        total += value * value
    return total / 2


@inner
def round_row(row: Floats, centre: Floats, scale: float, block: Floats, lane: int) -> float:
    """Put the centred and scaled row in one lane of a (features, BLOCK) block and return its squared length."""
    for f in range(len(centre)):
        block[f, lane] = (row[f] - centre[f]) * scale
    return squared_distance(row, centre) * scale * scale


@inner
def score(block: Floats, shadow: Floats, halves: Floats, chosen: Ints, scores: Floats) -> None:
    """Fill `scores[k]` for each chosen node k and a block of rows. Four nodes share each load of the block."""
    last = len(chosen) - 1
    for n in range(0, len(chosen), 4):
        a, b, c, d = chosen[n], chosen[min(n + 1, last)], chosen[min(n + 2, last)], chosen[min(n + 3, last)]
        node_a, node_b, node_c, node_d = shadow[a], shadow[b], shadow[c], shadow[d]
        sum_a, sum_b = filled(halves[a], BLOCK), filled(halves[b], BLOCK)
        sum_c, sum_d = filled(halves[c], BLOCK), filled(halves[d], BLOCK)
        for f in range(len(block)):
            x = load(block, f * BLOCK, BLOCK)
            sum_a = multiply_add(x, node_a[f], sum_a)
            sum_b = multiply_add(x, node_b[f], sum_b)
            sum_c = multiply_add(x, node_c[f], sum_c)
            sum_d = multiply_add(x, node_d[f], sum_d)
        store(scores, a * BLOCK, sum_a)
        store(scores, b * BLOCK, sum_b)
        store(scores, c * BLOCK, sum_c)
        store(scores, d * BLOCK, sum_d)


@inner
def rank(scores: Floats, chosen: Ints, top: Floats) -> None:
    """For each lane, the two lowest scores among the chosen nodes and the node that has the lowest."""
    best = second = filled(np.float32(np.inf), BLOCK)
    winner = filled(np.float32(0), BLOCK)
    for n in range(len(chosen)):
        value = load(scores, chosen[n] * BLOCK, BLOCK)
        second = lesser(greater(best, value), second)
        winner = if_less(value, best, filled(np.float32(chosen[n]), BLOCK), winner)
        best = lesser(value, best)
    store(top, BEST * BLOCK, best)
    store(top, SECOND * BLOCK, second)
    store(top, WINNER * BLOCK, winner)


@inner
def doubt(best: float, norm: float, width: int) -> float:
    """The highest score that may belong to a node as near as the one that scored `best`.

    Rounding error is in proportion to the row's squared length plus its squared distance, which is 2 (norm + best),
    and grows as the root of the number of terms. A row too large for float32 puts every node in doubt.
    """
    return float(best + 5e-7 * (2 + np.sqrt(width)) * (norm + abs(norm + 2.0 * best)) / 2 + 1e-35)


@inner
def settle(row: Floats, nodes: Floats, chosen: Ints, scores: Floats, lane: int, limit: float, skip: int) -> int:
    """The nearest in float64 of the chosen nodes, other than `skip`, whose score is not above the limit."""
    winner, least = -1, np.inf
    for n in range(len(chosen)):
        k = chosen[n]
        if not scores[k, lane] > limit and k != skip:
            distance = squared_distance(row, nodes[k])
            if distance < least or winner < 0:
                winner, least = k, distance
    return winner


@inner
def decide(row: Floats, nodes: Floats, chosen: Ints, scores: Floats, top: Floats, lane: int, norm: float) -> int:
    """The winner for one lane of a ranked block."""
    limit = doubt(top[BEST, lane], norm, len(row))
    if top[SECOND, lane] > limit:
        return int(top[WINNER, lane])
    return settle(row, nodes, chosen, scores, lane, limit, int(np.int64(-1)))


@kernel
def pack(rows: Floats, order: Ints, centre: Floats, scale: float, blocks: Floats, norms: Floats) -> None:
    """Round the rows, in that order, into (blocks, features, BLOCK). The last row fills the spare lanes."""
    for place in range(len(blocks) * BLOCK):
        row = rows[order[min(place, len(order) - 1)]]
        norms[place] = round_row(row, centre, scale, blocks[place // BLOCK], place % BLOCK)
