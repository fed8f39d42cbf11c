"""Ceilings in closed form, for classes of any size. Most are weaker than the solved ones."""

import math
from fractions import Fraction

import numpy as np

from ...support.arrays import Ints, Reals

_ROUNDING = 1 + 1e-12
"""Covers the few floating-point operations in a formula."""


def hybrid_ceiling(guess: float, split: float, queries: int) -> float:
    """sin²(arcsin √guess + 2·queries·arcsin √split): Zalka's bound, for any class.

    Compare the run with one whose oracle always gives the majority's answer. Averaged over the
    prior, a query turns the two apart by at most the angle 2·arcsin √split, and that other run
    can only guess. Grover's search attains the bound.

    Args:
        guess: The probability of the likeliest answer.
        split: The largest probability of the minority's answer at any one point.
        queries: The number of membership queries.
    """
    least = math.ulp(0.0)  # a share that is too small for a float was rounded down by less
    start, turn = (
        math.asin(math.sqrt(min(1, share * _ROUNDING + least))) for share in (guess, split)
    )
    angle = Fraction(start) + 2 * queries * Fraction(turn)
    return min(1.0, math.sin(min(angle, Fraction(math.pi / 2))) ** 2 * _ROUNDING)


def dimension_ceiling(size: int, points: int, queries: int) -> float:
    """The average chance of naming one of ``size`` equally likely concepts, at most.

    Amplitudes are multilinear of degree ``queries`` in the concept's answers. So the final states
    span Σ C(points, i) dimensions for i ≤ queries, and the concepts' successes sum to no more.
    """
    term = dimensions = 1
    for done in range(min(queries, points)):
        term = term * (points - done) // (done + 1)
        dimensions += term
        if dimensions >= size:
            return 1.0
    return min(1.0, dimensions / size * _ROUNDING + math.ulp(0.0))


def search_ceiling(items: int, queries: int) -> float:
    """Høyer, Neerbek and Shi's bound on finding one of ``items`` places in an ordered list.

    Weigh the overlap of the states for places a < b by 1/(b − a). The sum starts at
    items·(H − 1), where H is the harmonic number. By Hilbert's inequality a query lowers it by at
    most π·items, and success p leaves at most the share 2·√(p·(1 − p)) of it.
    """
    start = math.log(items) + np.euler_gamma - 1  # H is a little more
    if queries >= start / math.pi:
        return 1.0
    lost = math.pi * queries / start
    return min(1.0, (1 + math.sqrt(lost * (2 - lost))) / 2 * _ROUNDING)


def even_prior(answers: Ints) -> Reals:
    """The prior that makes all answers equally likely, and all concepts that share one."""
    _, places, counts = np.unique(answers, return_inverse=True, return_counts=True)
    return 1 / (len(counts) * counts[places])


def reachable_leaves(size: int, split: int, membership: int, equivalence: int = 0) -> int:
    """The most concepts that a deterministic classical learner can end up naming rightly.

    Follow the majority's answers, which end with ``equivalence`` + 1 guesses. A branch that leaves
    with i membership queries to go holds at most ``split`` concepts, and can name one for each
    sequence of answers that it may still hear.
    """
    leaves = equivalence + 1
    doublings = min(membership, split.bit_length())
    leaves += sum(min(split, (equivalence + 1) << i) for i in range(doublings))
    return min(size, leaves + (membership - doublings) * split)
