"""The best learner for a class with a shift symmetry.

Each frequency has a small workspace, which a unitary of its own turns between queries. The
learner commutes with shifts, so target 0 stands for all. A turn keeps the length of a frequency's
vector and can give it any direction, so the directions are the search's variables.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...support.arrays import Numbers, Reals
from ...support.progress import report
from ..descent import Scaling, by_curvature
from .orbits import Orbits, PointedWeights
from .search import Effort, aim, descend
from .steering import even_pointer, steer, steering
from .turns import Layer, apply, turn

MAX_WORK = 2**21
"""The limit on orbits × workspace states × queries, at which a step takes a fifth of a second."""

_DESCENT_WORK = 300 * MAX_WORK
"""One descent ends after about a minute, however large the learner."""
_MAX_STEPS = 3000
"""Descents that converge at all do so in a few hundred."""
_NOISE = 0.5
"""The start is moved this far from patient learning's, which is a saddle point."""
_DAMPING = (1e-4, 1e-2)
"""The range in which damping follows the loss. The last of the error sits on faint frequencies."""
_TINY = 1e-150
"""Keeps the length of an empty frequency above 0, with a square that is still a float."""


class Size(NamedTuple):
    """The room that a learner has."""

    orbits: Orbits
    workspace: int
    """The workspace states in which it asks. They are a power of two."""
    idles: bool
    """Whether one more qubit lets part of the state sit out a query, which takes the bit form."""

    @property
    def states(self) -> int:
        """The values of all its extra qubits. The asking ones are the last."""
        return 2 * self.workspace if self.idles else self.workspace

    @property
    def points(self) -> bool:
        """Whether the workspace is a pointer, of which the search sees just two states."""
        return isinstance(self.orbits, PointedWeights)

    @property
    def gates(self) -> int:
        """About how many CX one turn takes, apart from the transform or the counters."""
        entries = math.prod(1 << (order - 1).bit_length() for order in self.orbits.shape)
        if self.points:  # each round fetches a bit, and has a table that also reads a flag
            bits = self.orbits.size - 1
            return (math.isqrt(bits) + 1) * (8 * bits + entries * self.states)
        return entries * (3 if self.idles and self.workspace == 1 else 4 * self.states - 3)

    def work(self, queries: int) -> int:
        """The time of one step of the search."""
        return self.orbits.work * self.workspace * queries


class Turn(NamedTuple):
    """The transform after one query."""

    layers: list[Layer]
    steering: Reals | None = None
    """With a pointer: the rounds that come before the layers."""


@dataclass(frozen=True, eq=False)
class ShiftLearner:
    """A finished learner, and what its layers achieve."""

    size: Size
    opening: float
    """Before the first query, the state idles with its cosine and asks with its sine."""
    turns: list[Turn]
    state: Numbers
    """Target 0's final state, on orbits of labels and on workspace states."""

    @property
    def success(self) -> float:
        return min(1.0, float(np.sum(np.abs(self.state[0]) ** 2)))

    def distribution(self, target: int) -> Reals:
        """The probability of each label."""
        orbits = self.size.orbits.of_labels(target)
        return (np.sum(np.abs(self.state) ** 2, axis=1) / np.bincount(orbits))[orbits]


class ShiftTrial:
    """The directions of one size of learner, from a seeded start near patient learning's."""

    polished = False

    def __init__(self, size: Size, queries: int, random: np.random.Generator) -> None:
        self.size, self.queries, self.success = size, queries, 0.0
        # One idle column is enough, as a query does nothing to tell two apart. It comes first.
        self._asking = slice(-size.workspace, None)
        shape = (queries, size.orbits.size, 2 * (size.workspace + int(size.idles)))
        self._point: Reals = random.normal(
            0, _NOISE / math.sqrt(queries * size.workspace or 1), shape
        )
        self._point.view(complex)[:, :, -size.workspace] += 1
        self._free = np.ones(shape)
        # Before the first query all is on frequency 0, and a workspace has nothing to record.
        self._free[:1] = 0
        self._free[:1, :, [0, -2 * size.workspace]] = 1
        if size.points:  # the lightest frequency has no ones, and the heaviest no zeros
            self._free[:, 0, -2:] = self._free[1:, -1, -4:-2] = 0
        self._point[:1] = np.abs(self._point[:1])
        self._point *= self._free

    def improve(self, goal: float, effort: Effort) -> None:
        orbits, workspace, _ = self.size
        if not self.queries:
            self.success = float(orbits.uniform[0]) ** 2
            return
        report(f"optimal learning: {self.queries} queries, {orbits.size * workspace:,} states")
        steps = min(_MAX_STEPS, int(effort.budget * _DESCENT_WORK / self.size.work(self.queries)))
        target = 1 - math.sqrt(aim(goal))
        self._point = descend(self._loss, self._point, target, effort, steps)
        self.success = min(1.0, (1 - self._loss(self._point)[0]) ** 2)

    def learner(self) -> ShiftLearner:
        """Write the turns as layers, and simulate those."""
        orbits, workspace, idles = self.size
        directions = self._point.view(complex)
        idle, asks = directions[0, 0, :2].real if idles else (0.0, 1.0)
        opening = math.atan2(asks, idle)
        state: Numbers = np.zeros((orbits.size, self.size.states), dtype=complex)
        state[0, 0], state[0, -workspace] = math.cos(opening), math.sin(opening)
        turns = []
        for index in range(1, self.queries + 1):
            state[:, self._asking] = orbits.query(state[:, self._asking])
            wanted = directions[index] if index < self.queries else None
            turning = _pointer_turn if self.size.points else _workspace_turn
            found, state = turning(state, wanted, self.size)
            turns.append(found)
        if self.size.points:  # it has ended in the equal superposition, whatever the frequency
            pairs = state.reshape(orbits.size, -1, 2)
            state = np.sum(pairs * even_pointer(orbits.size - 1)[:, np.newaxis], axis=-1)
        return ShiftLearner(self.size, opening, turns, orbits.fourier(state, inverse=True))

    def _query(self, state: Reals) -> Reals:
        """Query in place. Real and imaginary parts are columns side by side."""
        asking = state.view(complex)[:, self._asking]
        asking[:] = self.size.orbits.query(asking)
        return state

    def _loss(self, point: Reals) -> tuple[float, Reals, Scaling]:
        """1 − √success, its gradient by the adjoint method, and its scaling."""
        uniform = self.size.orbits.uniform[:, np.newaxis]
        norms = _lengths(point)
        directions = point / norms
        lengths: list[Reals] = [np.eye(len(uniform), 1)]
        queried = []
        for direction in directions:
            state = self._query(lengths[-1] * direction)
            lengths.append(_lengths(state))
            queried.append(state / lengths[-1])
        # The last turn aligns every frequency with the target's, so √success = Σ uniform·length.
        worth = uniform
        gradient, curvature = np.empty_like(point), np.empty_like(norms)
        for index in reversed(range(self.queries)):
            adjoint = self._query(worth * queried[index])
            worth = np.einsum("ij,ij->i", adjoint, directions[index])[:, np.newaxis]
            leverage = lengths[index] / norms[index]
            gradient[index] = leverage * (worth * directions[index] - adjoint)
            curvature[index] = leverage * _lengths(adjoint) / norms[index]
        loss = 1 - float(np.sum(uniform * lengths[-1]))
        return loss, gradient * self._free, by_curvature(curvature, float(np.clip(loss, *_DAMPING)))


def _workspace_turn(state: Numbers, wanted: Numbers | None, size: Size) -> tuple[Turn, Numbers]:
    """The turn to the ``wanted`` directions, or the last turn, and the state that it leaves."""
    end = np.zeros_like(state)
    if wanted is None:
        end[:, 0] = 1
    else:
        end[:, -size.workspace :] = wanted[:, -size.workspace :]
        if size.idles:  # the idle phase is free, and this one saves a layer
            end[:, 0] = 1j * np.abs(wanted[:, 0]) * np.exp(1j * np.angle(end[:, -size.workspace]))
    layers = turn(state, end)
    return Turn(layers), apply(layers, state)


def _pointer_turn(state: Numbers, wanted: Numbers | None, size: Size) -> tuple[Turn, Numbers]:
    """Steer the pointer, in the idle part too. What is left is a turn with no workspace."""
    pointer: Numbers = even_pointer(len(state) - 1)
    if wanted is not None:
        asking = np.linalg.norm(wanted[:, -2:], axis=1, keepdims=True)
        pointer, wanted = wanted[:, -2:] / asking, np.hstack([wanted[:, :-2], asking])
    pairs = state.reshape(len(state), -1, 2)
    phases = steering(pairs, pointer)
    pairs = steer(phases, pairs)
    along = np.sum(pairs * pointer[:, np.newaxis].conj(), axis=-1)
    layers = _workspace_turn(along, wanted, size._replace(workspace=1))[0].layers
    turned = np.stack([apply(layers, pairs[..., bit]) for bit in (0, 1)], axis=-1)
    return Turn(layers, phases), turned.reshape(state.shape)


def _lengths(rows: Reals) -> Reals:
    return np.sqrt(np.einsum("...i,...i", rows, rows))[..., np.newaxis] + _TINY
