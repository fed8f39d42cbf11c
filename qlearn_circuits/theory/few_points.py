"""A few weighted points at which one query tells as much as at all of them.

One query leaves states with the Gram matrix Σ w(x)·d(x)·d(x)ᵀ, where d(x) holds the concepts'
signs at x and w(x) is its weight in the superposition. By Carathéodory's theorem, no more points
are needed for that sum than its terms have dimensions: about K²/2 for K concepts.
"""

import math

import numpy as np
import scipy

from ..support.arrays import Bools, Ints, Reals
from ..support.progress import report

_MOST_POINTS = 1024
"""A round takes about a second at this size, and eight times that at twice the size."""
_SPARE_EQUATIONS = 16
"""A square random system is often ill-conditioned, and a slightly taller one is not."""
_ROUNDING = 1e-13


def few_points(rows: Bools) -> tuple[Ints, Reals] | None:
    """Points and weights with the Gram matrix of equal weights on all points, if few will do.

    Each round cuts the points into groups and finds weights under which at most half of the
    groups do the work of all (the recombination of Litterer and Lyons).
    """
    # A column and its negation add the same term.
    columns = np.packbits(rows ^ rows[0], axis=0)
    _, points, copies = np.unique(columns, axis=1, return_index=True, return_counts=True)
    weights = copies / rows.shape[1]
    equations = min(math.comb(len(rows), 2) + 1, _MOST_POINTS) + _SPARE_EQUATIONS
    # Matrices that are equal in this many random directions are all but sure to be equal.
    directions = np.random.default_rng(0).normal(size=(equations, len(rows)))
    distinct = (points, weights) if len(points) <= _MOST_POINTS else None
    whole = _gram(rows[:, points], weights)
    while True:
        report(f"choosing query points: {len(points):,} left")
        groups = np.array_split(np.arange(len(points)), min(2 * equations, len(points)))
        terms = np.transpose(
            [(directions @ (1 - 2.0 * rows[:, points[g]])) ** 2 @ weights[g] for g in groups]
        )
        try:
            scales = scipy.optimize.nnls(terms, terms.sum(axis=1))[0]
        except RuntimeError:  # it ran out of iterations
            return distinct
        is_last = len(groups) == len(points)
        weights = weights * np.repeat(scales, [len(group) for group in groups])
        kept = weights > _ROUNDING / _MOST_POINTS
        points, weights = points[kept], weights[kept] / weights[kept].sum()
        if np.abs(_gram(rows[:, points], weights) - whole).max() > _ROUNDING:
            return distinct
        if is_last:
            return points, weights


def _gram(rows: Bools, weights: Reals) -> Reals:
    signs = 1 - 2.0 * rows
    return signs * weights @ signs.T
