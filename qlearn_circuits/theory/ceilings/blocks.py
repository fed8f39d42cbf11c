"""Split the matrices that follow a pattern into small blocks.

A pattern gives each entry a colour. Refined until the matrices that are constant on each colour
are closed under products, it is a coherent configuration. They then act on copies of a few small
subspaces, and one of them is positive exactly when it is positive on one copy of each.
"""

import numpy as np

from ...support.arrays import Ints, Reals
from .table import ranks

_SAME_EIGENVALUE = 1e-10
_NO_OVERLAP = 1e-7
"""Relative sizes between rounding, about 1e-14, and the gaps and overlaps of a random matrix."""
_IMAGES = 4
"""A subspace meets each eigenspace in 1, 2 or 4 dimensions: real, complex or quaternionic."""


def coherent(pattern: Ints, marks: Ints) -> Ints:
    """The coarsest coherent configuration finer than ``pattern`` and the ``marks`` of its rows."""
    random = np.random.default_rng(0)
    kinds = int(marks.max()) + 1
    colours = ranks((pattern * kinds + marks[:, None]) * kinds + marks)
    while (count := int(colours.max()) + 1) < colours.size:
        # Sums of products of 20-bit numbers are exact, so equal counts of paths give equal sums.
        left, right = random.integers(2**20, size=(2, count)).astype(float)[:, colours]
        sums = (left @ right).astype(np.int64)
        sample = np.zeros(count, dtype=np.int64)
        sample[colours] = sums
        if np.array_equal(sample[colours], sums):
            break
        colours = ranks(sums % 2**38 * count + colours)
    return colours


def subspaces(colours: Ints) -> list[Reals]:
    """Orthonormal columns for one copy of each irreducible subspace of a configuration."""
    size, count = len(colours), int(colours.max()) + 1
    if count == colours.size:
        return [np.eye(size)]
    generic = np.random.default_rng(0).normal(size=(_IMAGES + 1, count))[:, colours]
    values, vectors = np.linalg.eigh(generic[0] + generic[0].T)
    scale = np.abs(values).max()
    edges = np.flatnonzero(np.diff(values) > _SAME_EIGENVALUE * scale) + 1
    waiting = np.split(np.arange(size), edges)
    found = []
    while waiting:
        images = vectors.T @ (generic[1:] @ vectors[:, waiting[0][0]]).T
        columns: list[Reals] = []
        others = []
        for eigenspace in waiting:
            if columns and np.abs(images[eigenspace]).max() < _NO_OVERLAP * scale:
                others.append(eigenspace)
                continue
            directions, lengths, _ = np.linalg.svd(images[eigenspace], full_matrices=False)
            columns.append(vectors[:, eigenspace] @ directions[:, lengths > _NO_OVERLAP * scale])
        found.append(np.hstack(columns))
        waiting = others
    return found
