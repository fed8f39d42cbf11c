"""Servedio and Gortler's γ (the paper's §8), and the lower bounds on queries that follow.

A query splits a set of concepts by their answers. The set's *split* is the largest share that
any query puts on the smaller side, and γ is the least split of any set of two or more.
"""

import math
from fractions import Fraction

import numpy as np

from ..support.arrays import Bools, Ints, Numbers
from ..support.checks import integer, within_limit
from ..support.progress import report

MAX_EXACT_CONCEPTS = 24
"""Going through all 2²⁴ sets of concepts takes about a second."""
MAX_CONCEPTS = 4096
MAX_ENTRIES = 2048 * 2048

_BLOCK = 2**16
"""The sets of concepts handled at once, so that their arrays stay in the processor's cache."""
_RANDOM_STARTS = 8
_LARGEST_GROWN_SET = 48
"""The effort of the search for a badly split set. More could only narrow γ's interval."""


def gamma_interval(rows: Bools) -> tuple[Fraction, Fraction]:
    """Return proved lower and upper ends for the γ of a table with one row per concept.

    They are equal for up to ``MAX_EXACT_CONCEPTS`` concepts, and may be for more.
    """
    rows = np.asarray(rows, dtype=bool)
    if rows.ndim != 2 or len(rows) < 2:
        raise ValueError(f"rows must be a table of at least 2 concepts, not of shape {rows.shape}")
    within_limit("concepts for γ", len(rows), MAX_CONCEPTS, "use a smaller class")
    within_limit("table entries for γ", rows.size, MAX_ENTRIES, "use a smaller class")
    table = _distinct_queries(rows)
    signs = 1 - 2 * table.astype(np.float32)
    distances = ((table.shape[1] - signs @ signs.T) / 2).astype(np.int64)
    if np.count_nonzero(distances == 0) > len(rows):
        first, second = np.argwhere(np.triu(distances == 0, 1))[0]
        raise ValueError(f"rows must be distinct, but rows {first} and {second} are equal")
    if len(rows) <= MAX_EXACT_CONCEPTS:
        gamma = _enumerate(table, _least_split(table))
        return gamma, gamma
    # nearest[c, m − 1] is the least total distance from c to the others in a set of m.
    nearest = np.sort(distances, axis=1).cumsum(axis=1)
    return _averaging_bound(nearest, table.shape[1]), _search(table, distances, nearest)


def classical_lower_bound(gamma_upper: Fraction, size: int) -> int:
    """Membership queries that a deterministic, always right learner needs for some target.

    It is the larger of two bounds, for a class of ``size`` concepts with γ ≤ ``gamma_upper``:

    - log₂ size, because each answer is one bit.
    - 1/γ − 1. Take a set of m concepts whose split is γ, so that γm ≥ 1, and answer as most of
      them do. Each answer rules out at most γm of them, and m − 1 must go.
    """
    size = _checked_size(gamma_upper, size)
    return max((size - 1).bit_length(), math.ceil(1 / gamma_upper) - 1)


def quantum_lower_bound(gamma_upper: Fraction, size: int, points: int) -> int:
    """Membership queries that a quantum learner needs to find every target with success 2/3.

    It is the least T that meets two conditions. Both hold for phase, bit-form and controlled
    queries, on a class of ``size`` concepts over ``points`` points with γ ≤ ``gamma_upper``:

    - (2T + 1)²·γ ≥ 2/3. Take a set of m ≥ 1/γ concepts whose split is γ, and a run whose oracle
      answers as most of them do. In root mean square over the set, that run outputs the target
      with amplitude at most 1/√m ≤ √γ, and each query moves the true run at most 2√γ from it.
    - D = Σ_{i ≤ T} C(points, i) ≥ 2/3·size. Amplitudes are multilinear of degree T in the
      target's answers, so the final states span at most D dimensions, and the successes of all
      targets sum to at most D.
    """
    size = _checked_size(gamma_upper, size)
    points = integer("points", points, (size - 1).bit_length())
    queries, term, dimensions = 0, 1, 1
    while 3 * dimensions < 2 * size:
        term = term * (points - queries) // (queries + 1)
        queries, dimensions = queries + 1, dimensions + term
    least_root = math.isqrt(math.ceil(Fraction(2, 3) / gamma_upper) - 1) + 1
    return max(queries, least_root // 2)


def _checked_size(gamma_upper: Fraction, size: int) -> int:
    if not 0 < gamma_upper <= Fraction(1, 2):
        raise ValueError(f"gamma_upper must be above 0 and at most 1/2, not {gamma_upper}")
    return integer("size", size, 2)


def _distinct_queries(rows: Bools) -> Bools:
    """One column for each way in which a query splits the class."""
    columns = (rows ^ rows[0]).T
    packed = np.ascontiguousarray(np.packbits(columns[columns.any(axis=1)], axis=1))
    width = packed.shape[1]
    distinct = np.unique(packed.view(f"V{width}")).view(np.uint8).reshape(-1, width)
    return np.ascontiguousarray(np.unpackbits(distinct, axis=1, count=len(rows)).T, dtype=bool)


def _least_ratio(minorities: Numbers, sizes: Numbers) -> Fraction:
    # Both are small integers, so floats order their ratios exactly.
    least = np.argmin(minorities / sizes)
    return Fraction(int(minorities[least]), int(sizes[least]))


def _least_split(table: Bools) -> Fraction:
    """The least split among the sets made of the first 2, 3, … rows."""
    accepted = table.cumsum(axis=0, dtype=np.int16)[1:]
    sizes = np.arange(2, len(table) + 1, dtype=np.int16)
    return _least_ratio(np.minimum(accepted, sizes[:, None] - accepted).max(axis=1), sizes)


def _enumerate(table: Bools, least: Fraction) -> Fraction:
    """γ, from one set's split ``least``. A set is dropped once a query splits it that well."""
    concepts = len(table)
    masks = ((1 << np.arange(concepts)) @ table).astype(np.uint32)
    # Even queries drop the most sets. The shuffle keeps similar ones apart.
    masks = np.random.default_rng(0).permutation(masks)
    masks = masks[np.argsort(np.abs(np.bitwise_count(masks) - concepts / 2), kind="stable")]
    for start in range(0, 2**concepts, _BLOCK):
        report(f"γ: {start:,} of {2**concepts:,} sets of concepts")
        sets = np.arange(start, min(start + _BLOCK, 2**concepts), dtype=np.uint32)
        sets = sets[np.bitwise_count(sets) > 1]
        minorities, done = np.zeros(len(sets), dtype=np.uint8), 0
        while len(sets) and done < len(masks):
            batch = masks[done : done + 4 * _BLOCK // len(sets), None]
            sizes, accepted = np.bitwise_count(sets), np.bitwise_count(sets & batch)
            minorities = np.maximum(minorities, np.minimum(accepted, sizes - accepted).max(axis=0))
            keep = minorities / sizes < float(least)
            sets, minorities, done = sets[keep], minorities[keep], done + len(batch)
        if len(sets):
            least = _least_ratio(minorities, np.bitwise_count(sets))
    return least


def _averaging_bound(nearest: Ints, points: int) -> Fraction:
    """A lower end for γ.

    A query that splits m concepts into b and m − b separates b(m − b) pairs. Over all queries
    these sum to the pairs' distances, and some query does at least as well as the mean.
    """
    sizes = np.arange(2, len(nearest) + 1)
    minorities = []
    for m in sizes.tolist():
        twice_distances = np.partition(nearest[:, m - 1], m - 1)[:m].sum()
        sides = np.arange(m // 2 + 1)
        minorities.append(np.searchsorted(2 * points * sides * (m - sides), twice_distances))
    return _least_ratio(np.array(minorities), sizes)


def _search(table: Bools, distances: Ints, nearest: Ints) -> Fraction:
    """An upper end for γ: the least split among neighbourhoods and greedily grown sets."""
    random = np.random.default_rng(0)
    # The centres of the tightest clusters, at every scale.
    starts = set(nearest[:, 2 ** np.arange((len(table) - 1).bit_length())].argmin(axis=0).tolist())
    starts.update(random.integers(len(table), size=_RANDOM_STARTS).tolist())
    weights = table.astype(np.float32)
    splits = []
    for done, start in enumerate(sorted(starts)):
        report(f"γ: searching from concept {done + 1} of {len(starts)}")
        splits.append(_least_split(table[np.argsort(distances[start], kind="stable")]))
        splits.append(_least_split(table[_grow(weights, start)]))
    return min(splits)


def _grow(table: Numbers, start: int) -> list[int]:
    """Add concepts one by one, each time the one that least helps the best queries."""
    members, accepted = [start], table[start].copy()
    for size in range(2, min(_LARGEST_GROWN_SET, len(table)) + 1):
        no, yes = (np.minimum(count, size - count) for count in (accepted, accepted + 1))
        # A soft maximum of the smaller sides is linear in the new concept's answers.
        top = max(no.max(), yes.max())
        costs = table @ (4 ** (yes - top) - 4 ** (no - top))
        costs[members] = np.inf
        members.append(int(costs.argmin()))
        accepted += table[members[-1]]
    return members
