"""From a search's states to a circuit's transforms: which basis state each slot is.

Usually a slot is a point on the query register and a value of the workspace. Where a learner
uses few of many points, slots are numbered on the workspace alone, and each query looks its
point up.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Ints, Numbers, Reals
from .problem import IDLE, Problem
from .search import polish, reaches
from .tables import MAX_QUBITS, TableTrial

_LOOKUP_QUBITS = 7
"""Transforms narrower than this are too cheap for a lookup to be worth its further qubits."""
_NEGLIGIBLE = 1e-11
"""A direction with a smaller amplitude than this need not be carried along."""
_SPARE_SUCCESS = 1e-6
"""What may be given up for a last transform that is a qubit narrower."""


class Transform(NamedTuple):
    """It takes each of the orthonormal columns of ``basis`` to that column of ``images``."""

    basis: Numbers
    images: Numbers


@dataclass(frozen=True, eq=False)
class TableLearner:
    """A finished learner, and what its transforms achieve.

    A transform's qubits are, from the least significant up, the point's, the workspace's and one
    that is 0 to idle. The last transform has ``outcome_qubits`` more after the point's, and writes
    the answer on the first of them all.
    """

    point_qubits: int
    workspace_qubits: int
    outcome_qubits: int
    idles: bool
    lookups: list[Ints] | None
    """For each query, the point of each workspace state. Transforms then have no other qubits."""
    transforms: list[Transform]
    """One before each query, and one at the end."""
    chances: Reals
    """The probability of each word, with a column for each concept."""


def finished(trial: TableTrial, goal: float) -> TableLearner:
    """The smallest circuit found for a trial. It keeps ``goal`` if the trial has reached it."""
    problem = trial.problem
    point_qubits = _bits(problem.rows.shape[1]) if trial.queries else 0
    idles = any(IDLE in points for points in trial.slots)
    copies = max((np.bincount(points[points != IDLE]).max() for points in trial.slots), default=1)
    workspace_qubits = _bits(int(copies))
    qubits = point_qubits + workspace_qubits + int(idles)
    thin = _thinned(trial, qubits, min(goal, trial.success)) if qubits >= _LOOKUP_QUBITS else trial
    polish(thin)
    if thin is trial:
        lookups = None
        places = [_places(points, problem, point_qubits, qubits, idles) for points in trial.slots]
    else:
        lookups, places = thin.slots, [np.arange(len(points)) for points in thin.slots]
        idles = any(IDLE in points for points in lookups)
        point_qubits, qubits = 0, _bits(max(map(len, lookups)))
        workspace_qubits = qubits

    *states, final = thin.states()
    transforms = []
    state, before = np.ones((1, len(problem.rows))), np.zeros(1, dtype=np.int64)
    for wanted, points, after in zip(states, thin.slots, places, strict=True):
        (basis, images), state = _nearest(state, wanted)
        transforms.append(Transform(_spread(basis, before, qubits), _spread(images, after, qubits)))
        state, before = problem.signs[points] * state, after

    enough = max(min(goal, thin.success), thin.success - _SPARE_SUCCESS)
    (basis, images), after, chances = _measurement(problem, state, final, qubits, enough)
    more = max(_bits(after.max() + 1), _bits(problem.words), 1, qubits) - qubits
    high, low = np.divmod(before, 2**point_qubits)
    basis = _spread(basis, low + (high << point_qubits + more), qubits + more)
    transforms.append(Transform(basis, _spread(images, after, qubits + more)))
    return TableLearner(point_qubits, workspace_qubits, more, idles, lookups, transforms, chances)


def _thinned(trial: TableTrial, qubits: int, goal: float) -> TableTrial:
    """Halve the slots for as long as the goal is kept, or the transforms are too wide."""
    qubits = min(qubits, _bits(max(map(len, trial.slots))) + 1)
    while qubits > 1 and (qubits > MAX_QUBITS or trial.problem.capacity(2 ** (qubits - 1)) >= goal):
        *states, final = trial.states()
        pairs = zip(trial.slots, states, strict=True)
        slots, guesses = zip(*(_heaviest(*pair, 2 ** (qubits - 1)) for pair in pairs), strict=True)
        smaller = TableTrial(trial.problem, list(slots), [*guesses, final])
        if not reaches(smaller, goal) and qubits <= MAX_QUBITS:
            break
        trial, qubits = smaller, qubits - 1
    return trial


def _heaviest(points: Ints, state: Numbers, count: int) -> tuple[Ints, Numbers]:
    """The slots that hold most of a state, once each point's share is on as few as can be."""
    state = state.copy()
    values, repeats = np.unique(points, return_counts=True)
    for point in values[repeats > 1]:
        state[points == point] = _concentrated(state[points == point])
    kept = np.argsort(-np.linalg.norm(state, axis=1), kind="stable")[:count]
    return points[kept], state[kept]


def _concentrated(rows: Numbers) -> Numbers:
    """Rows with the same Gram matrix, each as heavy as it can be in turn."""
    return np.linalg.svd(rows)[0].conj().T @ rows


def _places(points: Ints, problem: Problem, point_qubits: int, qubits: int, idles: bool) -> Ints:
    """The basis state of each slot. Points past the class's own stay empty."""
    asking, width = points[points != IDLE], problem.rows.shape[1]
    copy = np.arange(len(asking)) // len(np.unique(asking))
    idle_copy, idle_point = np.divmod(np.arange(len(points) - len(asking)), width)
    asks = 2 ** (qubits - 1) if idles else 0
    return np.append(
        asks + (copy << point_qubits) + asking, (idle_copy << point_qubits) + idle_point
    )


def _measurement(
    problem: Problem, state: Numbers, final: Numbers, qubits: int, enough: float
) -> tuple[Transform, Ints, Reals]:
    """The last transform, the basis states of its rows, and each word's chances.

    Each answer gets as few rows as keep the success. They differ in qubits that are not read.
    """
    count, words = len(problem.rows), problem.words
    blocks = [_concentrated(final[problem.answers == word]) for word in range(words)]
    most = max(map(len, blocks))
    rows = min(most, max(2**qubits >> _bits(words), 1))
    while True:
        wanted = np.zeros((rows, words, count), dtype=complex)
        for word, block in enumerate(blocks):
            wanted[: len(block), word] = block[:rows]
        if rows * words >= min(state.shape):
            transform, reached = _nearest(state, wanted.reshape(-1, count))
            chances = np.sum(np.abs(reached.reshape(wanted.shape)) ** 2, axis=0)
            if rows >= most or problem.score(chances[problem.answers, range(count)]) >= enough:
                places = np.add.outer(np.arange(rows) << max(_bits(words), 1), np.arange(words))
                return transform, places.ravel(), chances
        rows *= 2


def _nearest(state: Numbers, wanted: Numbers) -> tuple[Transform, Numbers]:
    """The isometry that takes ``state`` closest to ``wanted``, and where it does take it."""
    basis, sizes, _ = np.linalg.svd(state, full_matrices=False)
    basis = basis[:, sizes > _NEGLIGIBLE]
    inner = basis.conj().T @ state
    # With rows of unit length, faint directions are placed as precisely as strong ones.
    images = scipy.linalg.polar(wanted @ inner.conj().T / sizes[: len(inner)])[0]
    return Transform(basis, images), images @ inner


def _spread(rows: Numbers, places: Ints, qubits: int) -> Numbers:
    spread = np.zeros((2**qubits, rows.shape[1]), dtype=complex)
    spread[places] = rows
    return spread


def _bits(states: int) -> int:
    return int(states - 1).bit_length()
