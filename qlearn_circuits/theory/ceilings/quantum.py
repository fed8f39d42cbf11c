"""Choose a solver, run it, and have the checker say what its dual point proves.

Work is estimated beforehand, in arithmetic operations, of which one core does about 3e10 a second.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...support.arrays import Bools, Ints, Reals
from ...support.checks import LimitError, within_limit
from ...support.threads import one_thread
from ..symmetry import Symmetry, WeightSymmetry
from . import fourier, proofs
from .automorphisms import Orbits, find_orbits
from .dense import solve_dense
from .proofs import FourierProof, TableProof
from .reduced import solve_reduced
from .table import Table

MAX_WORK = 1e13
"""Five to ten minutes."""
QUICK_WORK = 4e11
"""Five to ten seconds."""
MAX_FLOATS = 2**28
"""Two gigabytes, for a solver's largest arrays."""
TOLERANCE = 1e-6
"""How near to the optimum the solvers go. Rounding stalls them a digit or two later."""
_SUBCLASS_BITS = 64
_QUICK_SUBCLASS_BITS = 32
"""A larger class by distance is bounded by its concepts that differ in only so many bits, which
takes three seconds or half of one. For MAJORITY both rule out success 0.99 in three queries."""
_SUBCLASS_QUERIES = 8
_SUBCLASS_RULES = 64
"""Beyond these the subclass takes long, and its ceiling is nearly always 1."""
_SUBCLASS_TOLERANCE = 1e-3
"""The subclass is much easier than its class, so more digits would tell nothing."""
_OTHER_MACHINES = 1 + 5e-8
"""Another processor rounds differently, and the bound must hold when it checks the proof."""
_STEPS = 25
"""A typical number of interior-point steps."""
_BLOCK_WORK = 70
_CALL_WORK = 2e7
"""In one step, a matrix of order n costs this many n³, and a stack of them this much overhead."""


@dataclass(frozen=True)
class QuantumBound:
    """A checked bound on the success of every quantum learner."""

    value: float
    """No learner's success is higher."""
    attainable: float
    """The solver's estimate of the optimum, from below. It is not proved."""
    proof: TableProof | FourierProof | None = None
    """None where the bound is 1, or comes from a formula."""
    refusal: str | None = None
    """The limit that the class's own program is past, if this bound stands in for it."""


@one_thread()
def table_ceiling(
    rows: Bools,
    queries: int,
    answers: Ints | None = None,
    prior: Reals | None = None,
    *,
    goal: float | None = None,
    symmetry: bool = True,
    work: float = MAX_WORK,
) -> QuantumBound:
    """The best success of any quantum learner on a table, from above.

    Args:
        rows: Whether each concept accepts each point.
        queries: The number of membership queries, from 1.
        answers: Each concept's answer, if that is not the concept itself.
        prior: Each concept's probability. Without it, success is that of the worst concept.
        goal: Stop as soon as the optimum is known to be below this, or above it.
        symmetry: Whether to look for symmetry, and use it.
        work: Raise LimitError if the estimated operations are more than this.
    """
    proofs.check_table_size(*rows.shape)
    _check_queries(queries)
    table = Table(rows, answers, prior)
    checking = queries * (table.size**2 * (8 * table.size + 300) + 3e6) * len(table.signs) / 3
    _afford(checking, work)
    dense, reduced = _dense_work(table, queries), math.inf
    if symmetry:
        orbits = find_orbits(table)
        reduced = _reduced_work(table, orbits, queries)
    _afford(checking + min(dense, reduced), work)
    if reduced < dense:
        found = solve_reduced(table, orbits, queries, TOLERANCE, goal)
    else:
        found = solve_dense(table, queries, TOLERANCE, goal)
    if not _worth_checking(found.attainable, goal):
        return QuantumBound(1.0, found.attainable)
    hardest = found.weights / found.weights.sum() if prior is None else prior
    proof = TableProof(found.pattern, found.entries, hardest)
    return _bound(proof.check(rows, table.answers), found.attainable, proof)


@one_thread()
def symmetric_ceiling(
    symmetry: Symmetry, queries: int, *, goal: float | None = None, work: float = MAX_WORK
) -> QuantumBound:
    """The best chance of naming a concept of a class with a shift symmetry, from above.

    Args:
        symmetry: The class.
        queries: The number of membership queries, from 1.
        goal: Stop as soon as the optimum is known to be below this, or above it.
        work: Raise LimitError if the estimated operations are more than this.
    """
    size = symmetry.signs.size
    within_limit("shifts for a ceiling", size, proofs.MAX_ONE_QUERY_SHIFTS, "use a smaller class")
    _check_queries(queries)
    if queries == 1:
        found = fourier.solve_one_query(symmetry)
    elif isinstance(symmetry, WeightSymmetry):
        # Three times the usual steps, with a dozen blocks of a third of the largest's cost.
        _afford(_STEPS * (queries - 1) * 36 * (_BLOCK_WORK * size**3 / 3 + _CALL_WORK), work)
        found = fourier.solve_weights([symmetry], queries, TOLERANCE, goal)
    else:
        halved = max(symmetry.shape) > 2 and fourier.mirror(symmetry) is not None
        cubes = size**3 / 4 if halved else size**3
        _afford(_STEPS * (queries - 0.5) * (_BLOCK_WORK * cubes + 3 * _CALL_WORK), work)
        found = fourier.solve_group(symmetry, queries, TOLERANCE, goal)
    if not _worth_checking(found.attainable, goal):
        return QuantumBound(1.0, found.attainable)
    proof = FourierProof(found.diagonals)
    return _bound(proof.check(symmetry), found.attainable, proof)


@lru_cache(maxsize=32)
@one_thread()
def subclass_ceiling(symmetry: WeightSymmetry, queries: int, work: float) -> QuantumBound:
    """A weaker bound for a class by distance of any size: that for a learner who knows most bits.

    A query's other bits add to the distance, so its rule on the unknown bits can be any stretch
    of the class's. Negating a rule or reversing it changes nothing for the learner.
    """
    bits = _SUBCLASS_BITS if work > QUICK_WORK else _QUICK_SUBCLASS_BITS
    if symmetry.bits <= bits or not 1 < queries <= _SUBCLASS_QUERIES:
        return QuantumBound(1.0, 0.0)
    stretches = np.lib.stride_tricks.sliding_window_view(symmetry.signs, bits + 1)
    distinct = {max(tuple(s * s[0]), tuple(s[::-1] * s[-1])) for s in np.unique(stretches, axis=0)}
    if len(distinct) > _SUBCLASS_RULES:
        return QuantumBound(1.0, 0.0)
    rules = [WeightSymmetry(np.array(signs) < 0) for signs in sorted(distinct)]
    rules.sort(key=lambda rule: -rule.amplitude)
    found = fourier.solve_weights(rules, queries, _SUBCLASS_TOLERANCE, None)
    if found.attainable > 1 - _SUBCLASS_TOLERANCE:
        return QuantumBound(1.0, 0.0)
    proof = FourierProof(found.diagonals)
    return _bound(proof.check(symmetry), 0.0, proof)


def _bound(checked: float, attainable: float, proof: TableProof | FourierProof) -> QuantumBound:
    value = checked * _OTHER_MACHINES
    return QuantumBound(value, attainable, proof) if value < 1 else QuantumBound(1.0, attainable)


def _worth_checking(attainable: float, goal: float | None) -> bool:
    return attainable < min(1 - TOLERANCE, goal or 1)


def _check_queries(queries: int) -> None:
    within_limit("queries for a solved ceiling", queries, proofs.MAX_QUERIES, "use fewer")


def _afford(needed: float, work: float) -> None:
    if needed > work:
        raise LimitError(
            f"its program takes over {work:.0e} operations or {MAX_FLOATS >> 27} GB to solve; "
            "use a smaller class or fewer queries"
        )


def _dense_work(table: Table, queries: int) -> float:
    points = len(table.signs)
    ranks = [1]
    for done in range(1, queries + 1):
        ranks.append(min(table.size, ranks[-1] + math.comb(points - 1, min(done, table.size))))
    variables = np.array(ranks, dtype=float) ** 2 / 2
    stacks = np.array([points] * queries + [table.answers.max() + 1])
    if 2 * variables @ variables + 24 * stacks @ variables > MAX_FLOATS:
        return math.inf
    factoring = (variables**3).sum() / 3 + 2 * (variables[:-1] ** 2 * variables[1:]).sum()
    assembling = (variables**2).sum() * (24 * points + 600)
    blocks = _BLOCK_WORK * stacks @ np.array(ranks, dtype=float) ** 3
    return _STEPS * float(factoring + assembling + blocks + queries * _CALL_WORK)


def _reduced_work(table: Table, orbits: Orbits, queries: int) -> float:
    variables = 2.0 * (orbits.pairs.max() + 1)
    # Fixing one of n alike points or answers splits each orbit of pairs at most n ways.
    points, answers = (
        np.minimum(table.size**2, variables * np.bincount(labels))
        for labels in (orbits.points, orbits.answers)
    )
    entries = queries * (variables + points.sum()) + answers.sum()
    if variables * max(entries, table.size * math.sqrt(answers.max())) > MAX_FLOATS / 2:
        return math.inf
    splitting = (1 + len(points) + len(answers)) * table.size**2 * (20 * table.size + 1e4)
    step = variables * entries * (variables + 8 * table.size**0.5) + 10 * queries * _CALL_WORK
    return float(splitting + _STEPS * (step + queries * variables**3))
