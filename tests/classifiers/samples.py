"""Rows for the classifiers' tests."""

import numpy as np

from texsom.core.classifiers.base import Training
from texsom.core.classifiers.som.lattice import hops, positions


def blobs(rows=90, features=6, codes=(3, 7, 12), n_classes=14, seed=0, gap=4.0):
    """Round classes. The seed changes the rows but not the classes' centres."""
    centres = gap * np.random.default_rng(99).normal(size=(len(codes), features))
    places = np.arange(rows) % len(codes)
    X = (centres - centres.mean(axis=0))[places] + np.random.default_rng(seed).normal(size=(rows, features))
    return Training(X.astype(np.float32), np.array(codes)[places], n_classes)


def raw_energies(rows=200, seed=0):
    """Like unscaled Laws' energies beside co-occurrence statistics: skewed, and from 1e-2 to beyond 1e14."""
    random = np.random.default_rng(seed)
    contrast = np.exp(2.5 * random.normal(size=(rows, 1)))
    return (contrast * np.logspace(-2, 14, 12) * random.uniform(0.8, 1.2, (rows, 12))).astype(np.float32)


def distances(rows, nodes):
    return np.linalg.norm(np.asarray(rows, float)[:, None] - nodes, axis=2)


def link_distances(shape, lattice):
    """(nodes, nodes): the fewest steps from one node to another."""
    x, row = positions(shape, lattice)[:, 0], np.arange(shape[0] * shape[1]) // shape[0]
    return hops(x[:, None] - x, row[:, None] - row, lattice).astype(int)
