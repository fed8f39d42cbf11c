"""Shots of a wide noisy circuit, each as a state vector that meets errors of its own.

This is the quantum-jump method, so it is exact for any channel. It is here because Aer starts
every shot afresh and takes each channel alone. Shots share one state until their errors differ,
and the channels between errors are applied many at a time.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from qiskit.quantum_info import Kraus, SuperOp

from ...support.arrays import Numbers, Reals
from .channels import Channel, Qubits

_GROUP_QUBITS = 5
"""A wider matrix takes longer to apply than the passes over the state that it saves."""


class _State(NamedTuple):
    """Amplitudes with an axis for each of ``qubits``. All other qubits are still in |0⟩."""

    amplitudes: Numbers
    qubits: Qubits

    def rows(self, on: Qubits) -> tuple[Numbers, Qubits]:
        """A matrix with a row for each value of ``on``, and the qubits of its columns."""
        rest = tuple(qubit for qubit in self.qubits if qubit not in on)
        known = [qubit for qubit in on[::-1] if qubit in self.qubits]
        tensor = self.amplitudes.reshape((2,) * len(self.qubits))
        tensor = tensor.transpose([self.qubits.index(qubit) for qubit in (*known, *rest)])
        if len(known) < len(on):
            padded = np.zeros((2,) * (len(on) + len(rest)), tensor.dtype)
            padded[tuple(slice(None) if qubit in known else 0 for qubit in on[::-1])] = tensor
            tensor = padded
        return tensor.reshape(2 ** len(on), -1), rest

    def after(self, matrix: Numbers, on: Qubits) -> "_State":
        rows, rest = self.rows(on)
        return _State(matrix @ rows, (*on[::-1], *rest))

    @property
    def weight(self) -> float:
        return float(np.vdot(self.amplitudes, self.amplitudes).real)


class _Step(NamedTuple):
    """A channel as its likeliest Kraus operator, and the others, which are its errors."""

    usual: Numbers
    errors: Numbers
    qubits: Qubits


class _Group(NamedTuple):
    """The product of the usual operators of the steps before ``end``."""

    matrix: Numbers
    qubits: Qubits
    end: int


class _Branch(NamedTuple):
    """Shots that have had the same errors, and their state before the step ``start``."""

    state: _State
    start: int
    shots: int


class Trajectories:
    """Channels, arranged once for any number of shots."""

    def __init__(self, channels: Sequence[Channel]) -> None:
        self._steps: list[_Step] = []
        self._groups: dict[int, _Group] = {}
        for members in _grouped(channels):
            steps, start = [_step(channel) for channel in members], len(self._steps)
            self._steps += steps
            self._groups[start] = _Group(*_product(steps), len(self._steps))

    def sample(
        self, measured: Qubits, shots: int, rng: np.random.Generator, done: Callable[[int], None]
    ) -> Counter[int]:
        """Counts of the words in which bit i is ``measured[i]``. ``done`` hears of progress."""
        counts: Counter[int] = Counter()

        def follow(branch: _Branch) -> None:
            # A shot meets its next error once the state's weight has fallen to its threshold.
            # The last branch to split off takes this one's place, so few states are held.
            while True:
                left = branch.shots
                for outcome in self._run(branch, np.sort(rng.random(branch.shots)), rng):
                    left -= outcome.shots
                    if outcome.start > len(self._steps):
                        counts.update(_measure(outcome.state, measured, outcome.shots, rng))
                        done(counts.total())
                    elif left:
                        follow(outcome)
                if outcome.start > len(self._steps):
                    return
                branch = outcome

        follow(_Branch(_State(np.ones(1, np.complex64), ()), 0, shots))
        return counts

    def _run(
        self, branch: _Branch, thresholds: Reals, rng: np.random.Generator
    ) -> Iterator[_Branch]:
        """The shots that meet an error, as new branches, and then those that reach the end."""
        state, at, shots = branch
        while shots and at < len(self._steps):
            if group := self._groups.get(at):
                following = state.after(group.matrix, group.qubits)
                if following.weight > thresholds[shots - 1]:
                    state, at = following, group.end
                    continue
            step, at = self._steps[at], at + 1
            following = state.after(step.usual, step.qubits)
            spared = int(np.searchsorted(thresholds[:shots], following.weight))
            if spared < shots and len(step.errors):
                yield from _errors(state, step, at, shots - spared, rng)
                shots = spared
            state = following
        if shots:
            yield _Branch(state, at + 1, shots)


def _errors(
    state: _State, step: _Step, start: int, shots: int, rng: np.random.Generator
) -> Iterator[_Branch]:
    """Share shots among a step's errors, by the weight that each would leave."""
    rows, rest = state.rows(step.qubits)
    reduced = rows @ rows.conj().T
    weights = np.einsum("kab,bc,kac->k", step.errors, reduced, step.errors.conj()).real
    weights = np.maximum(weights.astype(float), 1e-30)  # rounding can leave one below zero
    shares = rng.multinomial(shots, weights / weights.sum())
    for error in np.flatnonzero(shares):
        matrix = step.errors[error] / np.float32(np.sqrt(weights[error]))
        yield _Branch(_State(matrix @ rows, (*step.qubits[::-1], *rest)), start, int(shares[error]))


def _measure(state: _State, measured: Qubits, shots: int, rng: np.random.Generator) -> list[int]:
    totals = np.cumsum(np.abs(state.amplitudes.ravel()) ** 2, dtype=float)
    found = np.searchsorted(totals, rng.random(shots) * totals[-1])
    words = np.zeros(shots, dtype=np.int64)
    for bit, qubit in enumerate(measured):
        if qubit in state.qubits:
            words |= (found >> state.qubits[::-1].index(qubit) & 1) << bit
    return words.tolist()


def _step(channel: Channel) -> _Step:
    operators = np.array(Kraus(SuperOp(channel.matrix)).data, dtype=np.complex64)
    likeliest = int(np.argmax(np.linalg.norm(operators, axis=(1, 2))))
    return _Step(operators[likeliest], np.delete(operators, likeliest, axis=0), channel.qubits)


def _product(steps: Sequence[_Step]) -> tuple[Numbers, Qubits]:
    """The usual operators of these steps as one matrix, and its qubits."""
    qubits = tuple({qubit for step in steps for qubit in step.qubits})
    columns = tuple(range(-len(qubits), 0))  # axes that no step touches
    state = _State(np.eye(2 ** len(qubits), dtype=np.complex64), (*qubits[::-1], *columns))
    for step in steps:
        state = state.after(step.usual, step.qubits)
    return state.rows(qubits)[0], qubits


def _grouped(channels: Sequence[Channel]) -> Iterator[list[Channel]]:
    """The channels in an order that means the same, in long groups on few qubits."""
    waiting: defaultdict[int, deque[int]] = defaultdict(deque)
    for number, channel in enumerate(channels):
        for qubit in channel.qubits:
            waiting[qubit].append(number)

    def ready(qubits: set[int]) -> list[int]:
        """Those next on these qubits, with the fewest further qubits first."""
        heads = {waiting[qubit][0] for qubit in qubits if waiting[qubit]}
        free = (n for n in heads if all(waiting[q][0] == n for q in channels[n].qubits))
        return sorted(free, key=lambda n: (len(qubits.union(channels[n].qubits)), n))

    while any(waiting.values()):
        group: list[Channel] = []
        qubits: set[int] = set()
        choices = [min(queue[0] for queue in waiting.values() if queue)]
        while choices and len(qubits.union(channels[choices[0]].qubits)) <= _GROUP_QUBITS:
            group.append(channels[choices[0]])
            qubits.update(group[-1].qubits)
            for qubit in group[-1].qubits:
                waiting[qubit].popleft()
            choices = ready(qubits) or ready(qubits | _partners(qubits, channels, waiting))
        yield group


def _partners(
    qubits: set[int], channels: Sequence[Channel], waiting: dict[int, deque[int]]
) -> set[int]:
    """The qubits that these are waiting for."""
    return {
        other for qubit in qubits if waiting[qubit] for other in channels[waiting[qubit][0]].qubits
    }
