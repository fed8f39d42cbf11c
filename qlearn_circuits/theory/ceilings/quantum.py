"""Choose a solver, run it, and have the checker say what its dual point proves.

Work is estimated beforehand, in arithmetic operations, of which one core does about 3e10 a second.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...support.arrays import Bools, Ints, Reals
from ...support.checks import LimitError, within_limit
from ..symmetry import Symmetry, WeightSymmetry
from . import checker, fourier
from .automorphisms import Orbits, find_orbits
from .dense import solve_dense
from .reduced import solve_reduced
from .table import Table

MAX_WORK = 1e13
"""About five minutes."""
MAX_CONCEPTS = 2048
MAX_ENTRIES = 2**23
MAX_ONE_QUERY_SHIFTS = 2**20
MAX_FLOATS = 2**28
"""Two gigabytes, for a solver's largest arrays."""
TOLERANCE = 1e-6
"""How near to the optimum the solvers go. Rounding stalls them a digit or two later."""
_STEPS = 25
"""A typical number of interior-point steps."""
_BLOCK_WORK = 70
_CALL_WORK = 2e7
"""In one step, a matrix of order n costs this many n³, and a stack of them this much overhead."""


@dataclass(frozen=True)
class TableProof:
    """Γ_t is ``entries[t − 1][pattern]``. It bounds the average success under ``prior``."""

    pattern: Ints
    entries: Reals
    prior: Reals

    def check(self, rows: Bools, answers: Ints) -> float:
        """The bound that this proves for a table."""
        matrices = (entries[self.pattern] for entries in self.entries)
        return checker.check_table(rows, answers, self.prior, matrices)


@dataclass(frozen=True)
class FourierProof:
    """Γ_t has the eigenvalues ``diagonals[t − 1]``, by frequency or by its Hamming weight."""

    diagonals: Reals

    def check(self, symmetry: Symmetry) -> float:
        """The bound that this proves for a class with this symmetry."""
        accepted = symmetry.signs < 0
        if isinstance(symmetry, WeightSymmetry):
            return checker.check_distances(accepted, self.diagonals)
        return checker.check_shifts(accepted.reshape(symmetry.shape), self.diagonals)


@dataclass(frozen=True)
class QuantumBound:
    """A checked bound, and what the solver saw of the learners that come near it."""

    value: float
    """No learner's success is higher."""
    attainable: float
    """The solver's estimate of the optimum, from below. It is not proved."""
    proof: TableProof | FourierProof | None
    """None where the bound is 1."""
    prior: Reals | None = None
    """For a table: the given prior, or the hardest one."""
    grams: list[Reals] | None = None
    """For a table solved without symmetry: for each query, the Gram matrix of the part of the
    state that is idle, and of the part that asks each point."""
    masses: Reals | None = None
    """For a shift class: the weight on each frequency orbit after 0 … k queries."""
    idle: Reals | None = None
    """The part of :attr:`masses` that sits out the next query."""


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
    check_table_size(*rows.shape)
    table = Table(rows, answers, prior)
    checking = queries * (table.size**2 * (8 * table.size + 300) + 3e6) * len(table.signs) / 3
    _afford(checking, work)
    dense, reduced = _dense_work(table, queries), math.inf
    if symmetry:
        orbits = find_orbits(table)
        reduced = _reduced_work(table, orbits, queries)
    _afford(checking + min(dense, reduced), work)
    grams = None
    if reduced < dense:
        found = solve_reduced(table, orbits, queries, TOLERANCE, goal)
    else:
        found = solve_dense(table, queries, TOLERANCE, goal)
    if found.grams is not None:
        grams = [np.zeros((1 + rows.shape[1], table.size, table.size)) for _ in found.grams]
        for whole, distinct in zip(grams, found.grams, strict=True):
            whole[[0, *(1 + table.points)]] = distinct
    hardest = found.weights / found.weights.sum() if prior is None else prior
    proof = TableProof(found.pattern, found.entries, hardest)
    value = proof.check(rows, table.answers) if _worth_checking(found.attainable, goal) else 1.0
    return QuantumBound(value, found.attainable, proof if value < 1 else None, hardest, grams)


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
    within_limit("shifts for a ceiling", size, MAX_ONE_QUERY_SHIFTS, "use a smaller class")
    if queries == 1:
        found = fourier.solve_one_query(symmetry)
    elif isinstance(symmetry, WeightSymmetry):
        # Some three rounds, with a dozen blocks of a third of the largest's cost.
        _afford(_STEPS * (queries - 1) * 36 * (_BLOCK_WORK * size**3 / 3 + _CALL_WORK), work)
        found = fourier.solve_weights(symmetry, queries, TOLERANCE, goal)
    else:
        halved = max(symmetry.shape) > 2 and fourier.mirror(symmetry) is not None
        cubes = size**3 / 4 if halved else size**3
        _afford(_STEPS * (queries - 0.5) * (_BLOCK_WORK * cubes + 3 * _CALL_WORK), work)
        found = fourier.solve_group(symmetry, queries, TOLERANCE, goal)
    proof = FourierProof(found.diagonals)
    value = proof.check(symmetry) if _worth_checking(found.attainable, goal) else 1.0
    kept = proof if value < 1 else None
    return QuantumBound(value, found.attainable, kept, masses=found.masses, idle=found.idle)


def check_table_size(size: int, points: int) -> None:
    """Refuse a table that is too large to solve, whatever its symmetry."""
    within_limit("concepts for a solved ceiling", size, MAX_CONCEPTS, "use a smaller class")
    within_limit("table entries for a solved ceiling", size * points, MAX_ENTRIES, "use fewer")


def _worth_checking(attainable: float, goal: float | None) -> bool:
    return attainable < min(1 - TOLERANCE, goal or 1)


def _afford(needed: float, work: float) -> None:
    if needed > work:
        raise LimitError(
            f"this ceiling takes over {work:.0e} operations or {MAX_FLOATS >> 27} GB to solve; "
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
