"""The best learner for any table of concepts, with any answers and any prior.

A state has one column for each concept and one row for each *slot*: a basis state of the learner,
which asks about one point or is idle. Between queries, a unitary can turn the state into any
other with the same Gram matrix G. Those are V·√G for an isometry V, so the isometries are the
search's variables. The last one's rows are the outcomes.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Ints, Numbers, Reals
from ...support.progress import report
from ..ceilings.formulas import even_prior
from ..descent import Scaling
from .factors import PullBack, gram_factor, orthonormal, orthonormal_gradient
from .problem import IDLE, Problem
from .search import Effort, aim, descend

MAX_WORK = 2**28
"""The limit on slots × concepts² × queries, at which a step takes about a quarter of a second."""
MAX_QUERIES = 64
MAX_ENTRIES = 2**24
MAX_QUBITS = 10
"""The widest transforms, as dense matrices on more qubits are not turned into gates."""

_DESCENT_WORK = 200 * MAX_WORK
"""The descents on one learner end after about a minute, however large it is."""
_MAX_STEPS = 2000
"""Certainty on the very edge of the possible has taken up to 900."""
_ROUNDS = 12
"""Of reweighting. Three or four usually level the concepts' errors."""
_SHARPNESS = 4.0
"""A concept whose error is a quarter above the mean gains a factor e in weight."""
_WIDE_WORK = MAX_WORK // 4
"""A wide table keeps as many of its points as this affords, which leaves room for a workspace."""
_MANY_POINTS = 256
"""Among fewer, a repeated point is worth keeping: it is room that costs no qubit."""
_ROUNDING = 1e-14
"""No concept's weight falls below this, so that it can grow again."""


class _Step(NamedTuple):
    """One transform on the way forward, and what the way back needs of it."""

    isometry: Numbers
    inverse: Numbers
    factor: Numbers
    pull_back: PullBack
    state: Numbers


class TableTrial:
    """The isometries of a learner with given slots for each query."""

    polished = False

    def __init__(self, problem: Problem, slots: list[Ints], guesses: list[Numbers]) -> None:
        """``guesses`` are the states to start near: before each query, and then at the end."""
        self.problem, self.slots, self.queries, self.success = problem, slots, len(slots), 0.0
        self._signs = [problem.signs[points] for points in slots]
        count = len(problem.rows)
        prior = problem.prior
        self._weights: Reals = even_prior(problem.answers) if prior is None else prior
        self._sharpness, self._steps_left = 0.0, 0
        isometries, factor = [], np.ones((1, count))
        for index, guess in enumerate(guesses):
            isometries.append(scipy.linalg.polar(guess @ factor.conj().T)[0])
            if index < self.queries:
                factor = gram_factor(self._signs[index] * (isometries[-1] @ factor))[0]
        self._shapes = [isometry.shape for isometry in isometries]
        self._point = _packed(isometries)

    def states(self) -> list[Numbers]:
        """The state before each query, and at the end."""
        return [step.state for step in self._forward(self._point)]

    def improve(self, goal: float, effort: Effort) -> None:
        """For the worst case, descents alternate with giving more weight to neglected concepts."""
        widest = max(map(len, self.slots), default=1)
        report(f"optimal learning: {self.queries} queries, {widest:,} states")
        work = max(1, _work(len(self.problem.rows), widest, self.queries))
        steps, self._steps_left = _MAX_STEPS, int(effort.budget * _DESCENT_WORK / work)
        allowed = 1 - aim(goal)
        target, best = allowed, (self.success, self._point)
        for _ in range(_ROUNDS):
            # Half is kept back for the rounds that level the errors.
            steps = min(steps, self._steps_left // 2 + 1)
            self._point = descend(self._loss, self._point, target, effort, steps)
            self._point = _packed([orthonormal(each)[0] for each in self._unpacked(self._point)])
            errors = self._errors(self.states()[-1])
            best = max(best, (self.problem.score(1 - errors), self._point), key=lambda b: b[0])
            self._weights = self._tilted(errors)[1]
            mean, worst = float(self._weights @ errors), float(errors.max())
            if self.problem.prior is not None or best[0] >= goal or self._steps_left <= 0:
                break
            # At best the worst error comes down to the mean, which may itself be too high.
            if worst - mean < min(effort.gain, (mean - allowed) / 10):
                break
            self._sharpness, target = _SHARPNESS / mean, min(mean, allowed) * allowed / worst
            steps = steps * 2 // 3 + 1
        self.success, self._point = best

    def _errors(self, final: Numbers) -> Reals:
        return np.sum(np.abs(final) ** 2, axis=0, where=~self.problem.right)

    def _tilted(self, errors: Reals) -> tuple[float, Reals]:
        """A smooth maximum of the errors, and its gradient: the weights, tilted to the worst."""
        if not self._sharpness:
            return float(self._weights @ errors), self._weights
        tilted = self._weights * np.exp(self._sharpness * (errors - errors.max())) + _ROUNDING
        return errors.max() + math.log(tilted.sum()) / self._sharpness, tilted / tilted.sum()

    def _unpacked(self, point: Reals) -> list[Numbers]:
        ends = np.cumsum([math.prod(shape) for shape in self._shapes])
        pieces = np.split(point.view(complex)[0], ends[:-1])
        return [piece.reshape(shape) for piece, shape in zip(pieces, self._shapes, strict=True)]

    def _forward(self, point: Reals) -> list[_Step]:
        steps: list[_Step] = []
        queried: Numbers = np.ones((1, len(self.problem.rows)))
        for index, matrix in enumerate(self._unpacked(point)):
            (isometry, inverse), (factor, pull_back) = orthonormal(matrix), gram_factor(queried)
            steps.append(_Step(isometry, inverse, factor, pull_back, isometry @ factor))
            if index < self.queries:
                queried = self._signs[index] * steps[-1].state
        return steps

    def _loss(self, point: Reals) -> tuple[float, Reals, Scaling]:
        """The weighted error, and its gradient by the adjoint method. Scaling slows it down."""
        steps = self._forward(point)
        self._steps_left -= 1
        loss, weights = self._tilted(self._errors(steps[-1].state))
        adjoint = np.where(self.problem.right, -2 * weights * steps[-1].state, 0)
        gradients = []
        for index, step in reversed(list(enumerate(steps))):
            pull = adjoint @ step.factor.conj().T
            gradients.append(orthonormal_gradient(step.isometry, step.inverse, pull))
            if index:
                adjoint = self._signs[index - 1] * step.pull_back(step.isometry.conj().T @ adjoint)
        return loss, _packed(gradients[::-1]), np.copy


def table_ladder(
    problem: Problem, queries: int, goal: float, *, idles: bool, settle: bool, seed: int
) -> Iterator[TableTrial]:
    """Trials with ever more slots, up to the limit, but none that is too small for ``goal``.

    Args:
        problem: What is to be learned.
        queries: The number of queries.
        goal: The success that is sought.
        idles: Whether part of the state may sit out a query.
        settle: Whether to try the largest even if it is too small.
        seed: For the starting points.
    """
    random, count = np.random.default_rng(seed), len(problem.rows)
    rungs = list(_rungs(problem, queries, idles))
    for slots in rungs:
        room = min(len(slots[-1]), 2**MAX_QUBITS) if slots else count
        if problem.capacity(room) >= goal or (settle and slots is rungs[-1]):
            guesses = [_noise(random, len(each), count) for each in slots]
            yield TableTrial(problem, slots, [*guesses, np.eye(count, dtype=complex)])


def most_queries(concepts: int, points: int) -> int:
    """The most queries that the search takes on for a table of this shape."""
    if concepts * points > MAX_ENTRIES:
        return 0
    return min(MAX_QUERIES, MAX_WORK // _work(concepts, min(points, concepts), 1))


def _rungs(problem: Problem, queries: int, idles: bool) -> Iterator[list[Ints]]:
    """The points of each query's slots: every point once, twice, four times, and so on."""
    count, width = problem.rows.shape
    if queries == 0:
        yield []
        return
    points = np.arange(width)
    if width > _MANY_POINTS:
        points = problem.telling_points(max(count, _WIDE_WORK // _work(count, 1, queries)))
    # Nothing is known before the first query, so it has no use for a second slot on any point.
    doublings = (count - 1).bit_length() if queries > 1 else 0
    for power in range(doublings + 1):
        first, later = points, np.tile(points, 2**power)
        if idles:
            first = np.append(first, IDLE)
            later = np.append(later, np.full(min(count, len(later)), IDLE))
        slots = [first, *[later] * (queries - 1)]
        if power and _work(count, len(slots[-1]), queries) > MAX_WORK:
            return
        yield slots


def _noise(random: np.random.Generator, slots: int, concepts: int) -> Numbers:
    return random.normal(size=(slots, 2 * concepts)).view(complex)


def _work(concepts: int, slots: int, queries: int) -> int:
    return slots * concepts**2 * queries


def _packed(matrices: list[Numbers]) -> Reals:
    flat = np.concatenate([matrix.ravel() for matrix in matrices], dtype=complex)
    return flat.view(float)[np.newaxis]
