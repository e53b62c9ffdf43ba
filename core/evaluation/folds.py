"""Stratified folds that keep each group of images whole."""

import numpy as np

from ..arrays import Ints


def assign_folds(y: Ints, groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """A fold in 0..folds-1 for each image, giving every fold about the same share of every class.

    scikit-learn's StratifiedGroupKFold places groups in a fixed order and shuffles only ties, so with a few dozen
    specimens its rounds are nearly the same. Here the order is random, with larger groups tending to go first.
    """
    _, group = np.unique(groups, return_inverse=True)
    _, y = np.unique(y, return_inverse=True)
    sizes, class_sizes = np.bincount(group), np.bincount(y)
    filled = np.zeros((folds, len(class_sizes)))
    fold = np.empty(len(y), np.int64)

    members = np.split(np.argsort(group, kind="stable"), np.cumsum(sizes)[:-1])
    several = np.flatnonzero(sizes > 1)
    for g in several[np.argsort(-sizes[several] * rng.random(len(several)), kind="stable")]:
        counts = np.bincount(y[members[g]], minlength=len(class_sizes))
        # The growth in the sum of squared class shares, which is least in the fold that most lacks these classes.
        crowding = (filled * (counts / class_sizes**2)).sum(axis=1)
        fold[members[g]] = best = np.lexsort((rng.random(folds), filled.sum(axis=1), crowding))[0]
        filled[best] += counts

    alone = rng.permutation(np.flatnonzero(sizes[group] == 1))
    for label in rng.permutation(len(class_sizes)):
        images = alone[y[alone] == label]
        order = np.lexsort((rng.random(folds), filled.sum(axis=1)))
        # Every free place, by the number of this class that its fold would then hold; the lowest are taken.
        places = (filled[order, label] + np.arange(len(images))[:, None]).ravel()
        fold[images] = order[np.argsort(places, kind="stable")[: len(images)] % folds]
        filled[:, label] += np.bincount(fold[images], minlength=folds)
    return fold
