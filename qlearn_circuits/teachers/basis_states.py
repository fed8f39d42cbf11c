"""Run a circuit on many basis states at once, at any width.

An oracle is a classical function made of quantum gates, so at any moment few of its qubits are in
superposition. Those are *open*, and held as a small tensor. Each other qubit is a plain bit.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from qiskit.circuit import ControlledGate, Operation
from qiskit.circuit import library as lib

from ..gates.adoption import lowering_for
from ..gates.base import BoxGate, DiagonalRule, StructuredGate
from ..gates.table import TablePhaseGate
from ..support.arrays import Bools, Numbers
from ..synthesis.cost_models import FewestGates
from ..synthesis.lowering import opened_by_qiskit
from ..synthesis.sketch import Sketch
from ..synthesis.standard import is_standard

MAX_OPEN = 12
"""With more qubits in superposition, Aer is the faster."""
_MAX_ENTRIES = 2**22
"""A tensor of 64 MB."""
_FEW_OPEN = 4
"""A Toffoli in elementary gates opens one qubit. More than this may be copies of one another."""
_NEGLIGIBLE = 1e-4
"""An amplitude that rounded angles leave behind. It is dropped, and missed in the final norm."""
_RULE_WORK = 300
"""Asking a rule about one point, in Python, takes as long as this many steps on an array."""


class TooEntangled(Exception):
    """More than ``MAX_OPEN`` qubits are in superposition."""


class _TooLarge(Exception):
    """There are too many inputs at once for so many open qubits."""


class Images(NamedTuple):
    """For each input, the likeliest basis state that comes out, and its amplitude."""

    bits: Bools
    """By qubit, then input."""
    amplitudes: Numbers


@dataclass
class _Step:
    """A gate on several qubits, and the product of the one-qubit gates that follow on each."""

    action: Numbers | DiagonalRule | None
    targets: Sequence[int] = ()
    controls: Sequence[tuple[int, bool]] = ()
    after: dict[int, Numbers] = field(default_factory=dict)


class BasisSimulator:
    """A sketch, prepared for runs on basis states."""

    def __init__(self, sketch: Sketch) -> None:
        self._steps = [_Step(None)]
        self._latest: dict[int, _Step] = {}
        self._phase, self._width = 0.0, sketch.width
        self.angles = 0
        """How many of the gates' parameters could have been rounded."""
        self._add(sketch, range(sketch.width), sketch.width)
        self.work = 0
        """The array entries that the latest run went through, for each input."""
        self._batch = 2**16

    def run(self, inputs: Bools) -> Images:
        """``inputs`` is by qubit, then input. Further qubits start in |0⟩."""
        parts, done = [], 0
        while done < inputs.shape[1]:
            try:
                parts.append(self._run(inputs[:, done : done + self._batch]))
                done += self._batch
            except _TooLarge:
                self._batch //= 4
        bits, amplitudes = (np.concatenate(part, axis=-1) for part in zip(*parts, strict=True))
        return Images(bits, amplitudes * np.exp(1j * self._phase))

    def _run(self, inputs: Bools) -> Images:
        state = _State(np.pad(inputs, ((0, self._width - len(inputs)), (0, 0))))
        waiting: dict[int, Numbers] = {}
        for step in self._steps:
            for qubit in (*step.targets, *(qubit for qubit, _ in step.controls)):
                if qubit in waiting:
                    state.apply(waiting.pop(qubit), [qubit])
            if isinstance(step.action, DiagonalRule):
                state.apply_rule(step.action, step.targets)
            elif step.action is not None:
                state.apply(step.action, step.targets, step.controls)
            for qubit, matrix in step.after.items():
                # A gate that would open its qubit waits until the qubit is next used.
                if qubit in state.open or _keeps_basis(matrix):
                    state.apply(matrix, [qubit])
                else:
                    waiting[qubit] = matrix
        for qubit, matrix in waiting.items():
            state.apply(matrix, [qubit])
        self.work = state.work
        return state.likeliest()

    def _add(self, sketch: Sketch, wires: Sequence[int], free: int) -> None:
        """Add gates on ``wires``. Any work qubits that they lack are taken from ``free`` on."""
        lacking = max(sketch.width - len(wires), 0)
        wires, free = [*wires, *range(free, free + lacking)], free + lacking
        self._phase, self._width = self._phase + sketch.phase, max(self._width, free)
        for op, places in sketch.ops:
            on = [wires[place] for place in places]
            self.angles += len(op.params) if is_standard(op) else 0
            if len(on) == 1 and is_standard(op):
                after = self._latest.get(on[0], self._steps[0]).after
                matrix = op.to_matrix()
                after[on[0]] = matrix @ after[on[0]] if on[0] in after else matrix
            elif step := _as_step(op, on):
                self._steps.append(step)
                self._latest.update(dict.fromkeys(on, step))
            else:
                self._add(_opened(op), on, free)


def _as_step(op: Operation, on: list[int]) -> _Step | None:
    if isinstance(op, DiagonalRule):
        return _Step(op, on[: op.data_qubits])
    if isinstance(op, lib.DiagonalGate):
        return _Step(TablePhaseGate(len(on), np.angle(op.params)), on)
    if isinstance(op, lib.UnitaryGate):
        return _Step(op.to_matrix(), on)
    # CU has a phase that its base gate lacks.
    controlled = isinstance(op, ControlledGate) and not isinstance(op, lib.CUGate)
    if controlled and len(on) == op.num_ctrl_qubits + 1 and is_standard(op.base_gate):
        controls = [(qubit, bool(op.ctrl_state >> i & 1)) for i, qubit in enumerate(on[:-1])]
        return _Step(op.base_gate.to_matrix(), on[-1:], controls)
    return None


def _opened(op: Operation) -> Sketch:
    if isinstance(op, BoxGate):
        return op.body
    if isinstance(op, StructuredGate):
        return lowering_for(FewestGates()).lower(op, op.num_qubits - op.data_qubits)
    return opened_by_qiskit(op, FewestGates())


def _keeps_basis(matrix: Numbers) -> bool:
    """Whether a one-qubit gate turns each basis state into a basis state."""
    return len(matrix) == 2 and min(abs(matrix[0, 0]), abs(matrix[1, 0])) < _NEGLIGIBLE


class _State:
    """``tensor`` has an axis for each open qubit, and a last one for the terms.

    There is a term for each input, until a split makes two of each: one for each value of a qubit.
    """

    def __init__(self, bits: Bools) -> None:
        self.bits, self.open = bits, list[int]()
        self.tensor: Any = np.ones(bits.shape[1], dtype=complex)
        self.inputs, self.work = bits.shape[1], 0

    def apply(
        self, matrix: Numbers, targets: Sequence[int], controls: Sequence[tuple[int, bool]] = ()
    ) -> None:
        keeps_basis = _keeps_basis(matrix)
        flips = keeps_basis and abs(matrix[0, 0]) < _NEGLIGIBLE
        entangles = targets[0] in self.open or any(qubit in self.open for qubit, _ in controls)
        if mixes := not keeps_basis or (flips and entangles):
            self._split_copies()
            for qubit in targets:
                self._open(qubit)
        active: Any = True
        for qubit, value in controls:
            active = active & (self._value(qubit) == value)
        self.work += self.tensor.size // self.inputs * (len(matrix) ** 2 if mixes else 1)

        if mixes:
            axes = [self.open.index(qubit) for qubit in reversed(targets)]
            front = np.moveaxis(self.tensor, axes, range(len(axes)))
            turned = (matrix @ front.reshape(len(matrix), -1)).reshape(front.shape)
            self.tensor = np.where(active, np.moveaxis(turned, range(len(axes)), axes), self.tensor)
            for qubit in targets:
                self._close(qubit)
            return
        on_zero, on_one = (matrix[1, 0], matrix[0, 1]) if flips else matrix.diagonal()
        if on_zero != 1 or on_one != 1:
            self.tensor *= np.where(active, np.where(self._value(targets[0]), on_one, on_zero), 1)
        if flips:
            self.bits[targets[0]] ^= active

    def apply_rule(self, rule: DiagonalRule, qubits: Sequence[int]) -> None:
        is_table = isinstance(rule, TablePhaseGate)
        kind = np.int64 if is_table else object  # Python's integers have any width
        points = sum(self._value(qubit).astype(kind) << i for i, qubit in enumerate(qubits))
        if isinstance(rule, TablePhaseGate):
            angles = rule.angles[points]
        else:
            angles = np.vectorize(rule.angle_at, otypes=[float])(points)
        self.tensor *= np.exp(1j * angles)
        self.work += (len(qubits) + (0 if is_table else _RULE_WORK)) * (
            self.tensor.size // self.inputs
        )

    def likeliest(self) -> Images:
        """Add up the terms with the same basis state, and take the largest for each input."""
        while self.open:
            self._split()
        if len(self.tensor) == self.inputs:
            return Images(self.bits, self.tensor)
        terms = np.flatnonzero(np.abs(self.tensor) > _NEGLIGIBLE / 2**MAX_OPEN)
        keys = np.column_stack([terms % self.inputs, np.packbits(self.bits[:, terms], axis=0).T])
        keys, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        sums = np.zeros(len(keys), dtype=complex)
        np.add.at(sums, group.ravel(), self.tensor[terms])
        order = np.lexsort((-np.abs(sums), keys[:, 0]))
        best = order[np.searchsorted(keys[:, 0], np.arange(self.inputs))]
        return Images(self.bits[:, terms[first[best]]], sums[best])

    def _close(self, qubit: int) -> None:
        """Make an open qubit a plain bit, if it is one in every term."""
        zero, one = np.moveaxis(self.tensor, self.open.index(qubit), 0)
        sizes = [np.abs(half).reshape(-1, self.bits.shape[1]).max(axis=0) for half in (zero, one)]
        if np.minimum(*sizes).max() < _NEGLIGIBLE:
            self.bits[qubit] = sizes[1] > sizes[0]
            self.tensor = np.where(self.bits[qubit], one, zero)
            self.open.remove(qubit)

    def _open(self, qubit: int) -> None:
        if qubit in self.open:
            return
        if self.tensor.size >= self.inputs * 2**MAX_OPEN:
            raise TooEntangled
        if self.tensor.size >= _MAX_ENTRIES:
            raise _TooLarge
        self.tensor = np.stack([self.tensor * ~self.bits[qubit], self.tensor * self.bits[qubit]])
        self.open.insert(0, qubit)

    def _split(self) -> None:
        """Make the qubit that has been open longest a plain bit, in twice as many terms."""
        qubit, terms = self.open[-1], self.bits.shape[1]
        self.bits, self.open = np.tile(self.bits, 2), self.open[:-1]
        self.bits[qubit] = np.arange(2 * terms) >= terms
        self.tensor = self.tensor.reshape(*self.tensor.shape[:-2], 2 * terms)

    def _split_copies(self) -> None:
        """Split, where many qubits are open only because they were computed from one of them."""
        if len(self.open) <= _FEW_OPEN:
            return
        trial = copy.copy(self)
        trial._split()
        for qubit in list(trial.open):
            trial._close(qubit)
        if len(trial.open) <= len(self.open) - _FEW_OPEN:
            self.bits, self.open, self.tensor = trial.bits, trial.open, trial.tensor

    def _value(self, qubit: int) -> Any:
        """The qubit's value, in a shape that broadcasts against the tensor."""
        if qubit not in self.open:
            return self.bits[qubit]
        later_axes = len(self.open) - self.open.index(qubit)
        return np.array([False, True]).reshape(2, *[1] * later_axes)
