"""The best learner for a class with a shift symmetry.

Each frequency has a small workspace, which a unitary of its own turns between queries. The
learner commutes with shifts, so target 0 stands for all. A turn keeps the length of a frequency's
vector and can give it any direction, so the directions are the search's variables.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...support.arrays import Numbers, Reals
from ...support.progress import report
from ..descent import Scaling, by_curvature
from ..symmetry import Symmetry, WeightSymmetry
from .orbits import Frequencies, Orbits, PartWeights
from .search import FLAWLESS, Effort, descend
from .turns import Layer, apply, turn

MAX_WORK = 2**21
"""The limit on orbits × workspace states × queries, at which a step takes a fifth of a second."""
MAX_FULL_BITS = 8
"""Up to here, a class by Hamming distance may give each of its frequencies a turn of its own."""
MAX_WORKSPACE = 32
"""An optimum needs at most √N workspace states on N frequencies."""

_DESCENT_WORK = 300 * MAX_WORK
_MAX_STEPS = 3000
_NOISE = 0.5
_TINY = 1e-150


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
    def gates(self) -> int:
        """About how many CX the tables of one turn take."""
        entries = math.prod(1 << (order - 1).bit_length() for order in self.orbits.shape)
        return entries * (3 if self.idles and self.workspace == 1 else 4 * self.states - 3)


@dataclass(frozen=True, eq=False)
class ShiftLearner:
    """A finished learner, and what its layers achieve."""

    size: Size
    opening: Reals
    """The rotation of the qubit that idles on 0 and asks on 1, before the first query."""
    turns: list[list[Layer]]
    """The transform after each query."""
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

    def __init__(self, size: Size, queries: int, random: np.random.Generator) -> None:
        self.size, self.queries, self.success = size, queries, 0.0
        # One idle column is enough, as a query does nothing to tell two apart. It comes first.
        self._asking = slice(-size.workspace, None)
        shape = (queries, size.orbits.size, 2 * (size.workspace + int(size.idles)))
        self._point: Reals = random.normal(0, _NOISE / math.sqrt(queries * size.workspace), shape)
        self._point.view(complex)[:, :, -size.workspace] += 1
        # Before the first query all is on frequency 0, and a workspace has nothing to record.
        self._free = np.zeros(shape[2])
        self._free[[0, -2 * size.workspace]] = 1
        self._point[0] = np.abs(self._point[0]) * self._free

    def improve(self, goal: float, effort: Effort) -> None:
        orbits, workspace, _ = self.size
        report(f"optimal learning: {self.queries} queries, {orbits.size * workspace:,} states")
        steps = min(_MAX_STEPS, _DESCENT_WORK // _work(self.size, self.queries))
        target = 1 - math.sqrt(min(goal + 1e-12, FLAWLESS))
        self._point = descend(self._loss, self._point, target, effort, steps)
        self.success = min(1.0, (1 - self._loss(self._point)[0]) ** 2)

    def learner(self) -> ShiftLearner:
        """Write the turns as layers, and simulate those."""
        orbits, workspace, idles = self.size
        directions = self._point.view(complex)
        idle, asks = directions[0, 0, :2].real if idles else (0.0, 1.0)
        opening = np.array([[idle, -asks], [asks, idle]]) / math.hypot(idle, asks)
        state = np.zeros((orbits.size, self.size.states), dtype=complex)
        state[0, 0], state[0, -workspace] = opening[:, 0]
        turns = []
        for index in range(1, self.queries + 1):
            state[:, self._asking] = orbits.query(state[:, self._asking])
            end = np.zeros_like(state)
            if index == self.queries:
                end[:, 0] = 1
            else:
                end[:, self._asking] = directions[index, :, self._asking]
                if idles:  # the idle phase is free, and this one saves a layer
                    phases = 1j * np.exp(1j * np.angle(end[:, -workspace]))
                    end[:, 0] = np.abs(directions[index, :, 0]) * phases
            turns.append(turn(state, end))
            state = apply(turns[-1], state)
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
        gradient[0] *= self._free
        loss = 1 - float(np.sum(uniform * lengths[-1]))
        # The last of the error sits on faint frequencies, which damping would hold back.
        return loss, gradient, by_curvature(curvature, min(max(loss, 1e-4), 1e-2))


def shift_ladder(
    symmetry: Symmetry, queries: int, *, bit_form: bool = True, seed: int = 0
) -> Iterator[ShiftTrial]:
    """Trials of every size within the limit, the smallest circuit first."""
    random = np.random.default_rng(seed)
    sizes = [size for size in _sizes(symmetry, queries) if bit_form or not size.idles]
    for size in sorted(sizes, key=lambda size: size.gates):
        if _work(size, queries) <= MAX_WORK:
            yield ShiftTrial(size, queries, random)


def _sizes(symmetry: Symmetry, queries: int) -> Iterator[Size]:
    # Nothing is known before the first query, so a single one gains from idling alone.
    most = MAX_WORKSPACE if queries > 1 else 1
    if not isinstance(symmetry, WeightSymmetry):
        yield from _with_workspaces(Frequencies(symmetry.shape, symmetry.signs), most)
        return
    bits = symmetry.bits
    yield from _with_workspaces(PartWeights((bits,), symmetry.signs), 1)
    if queries == 1:
        return
    for parts in _splits(bits):
        # A workspace gains little until the parts are as even as they can be.
        workspace = 2 if 4 * parts[-1] + 4 > bits else 1
        sizes = _with_workspaces(PartWeights(parts, symmetry.signs), workspace)
        yield from (size for size in sizes if size.gates <= _polynomial_gates(bits))
    if bits <= MAX_FULL_BITS:
        signs = symmetry.signs[symmetry.orbits(0)]
        yield from _with_workspaces(Frequencies(symmetry.shape, signs), most)


def _with_workspaces(orbits: Orbits, most: int) -> Iterator[Size]:
    for qubits in range(most.bit_length()):
        if 4**qubits < 4 * orbits.size:
            yield from (Size(orbits, 2**qubits, idles) for idles in (False, True))


def _splits(bits: int) -> Iterator[tuple[int, ...]]:
    """Ways to cut the register. All parts but the first have 2^b − 1 bits, to fill a counter."""
    lengths = [2**width - 1 for width in range(2, bits.bit_length())]
    yield from ((bits - length, length) for length in lengths if 2 * length <= bits)
    for count in (3, 4):
        if length := max((length for length in lengths if count * length <= bits), default=0):
            yield (bits - (count - 1) * length, *[length] * (count - 1))


def _polynomial_gates(bits: int) -> int:
    """The most CX in one turn: enough for three parts on 128 bits."""
    return 32 * max(bits, 16) ** 2


def _work(size: Size, queries: int) -> int:
    return size.orbits.work * size.workspace * queries


def _lengths(rows: Reals) -> Reals:
    return np.sqrt(np.einsum("...i,...i", rows, rows))[..., np.newaxis] + _TINY
