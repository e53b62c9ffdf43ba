"""P1's node labels: the majority of the training rows that a node wins."""

import numpy as np

from ...arrays import Ints
from ...kernels.compiling import kernel
from ..base import UNCLASSIFIED
from .lattice import Shape, neighbours


def majority_labels(hits: Ints, shape: Shape, lattice: str) -> Ints:
    """A class code for each node from its (nodes, classes) hits; UNCLASSIFIED for a node with none.

    Tied classes are compared by their hits within one link, then two, and so on. The lowest class wins a tie that
    the whole map leaves open.
    """
    nodes, classes = hits.shape
    labels = np.empty(nodes, np.int64)
    _label(hits, neighbours(shape, lattice), np.empty(classes, np.int64), np.full((2, nodes), -1), labels)
    return labels


@kernel
def _label(hits: Ints, adjacent: Ints, votes: Ints, scratch: Ints, labels: Ints) -> None:
    """Search outward ring by ring. A class that falls behind gets -1 votes and stays out."""
    queue, seen_from = scratch[0], scratch[1]
    for node in range(len(hits)):
        for c in range(len(votes)):
            votes[c] = 0
        queue[0] = seen_from[node] = node
        start, end = 0, 1
        while start < end:
            most = leaders = 0
            for c in range(len(votes)):
                if votes[c] >= 0:
                    for other in queue[start:end]:
                        votes[c] += hits[other, c]
                    most = max(most, votes[c])
            for c in range(len(votes) - 1, -1, -1):
                if votes[c] == most:
                    labels[node] = c if most else UNCLASSIFIED
                    leaders += 1
                else:
                    votes[c] = -1
            if leaders == 1 or most == 0:
                break
            ring, start = queue[start:end], end
            for other in ring:
                for beyond in adjacent[other]:
                    if beyond >= 0 and seen_from[beyond] != node:
                        seen_from[beyond], queue[end] = node, beyond
                        end += 1
