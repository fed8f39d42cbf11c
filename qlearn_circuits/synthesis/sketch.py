"""A light list of gates on numbered qubits, in which constructions are written and compared."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from qiskit.circuit import Barrier, CircuitInstruction, Operation, QuantumCircuit
from qiskit.circuit import library as lib

from ..theory.windows import Error

TOLERANCE = 1e-13
"""Angles closer than this are equal: far below anything that moves a probability."""

_EXACT = Error()
_H, _X, _CX, _CZ, _RCCX = lib.HGate(), lib.XGate(), lib.CXGate(), lib.CZGate(), lib.RCCXGate()
_T, _S, _Z, _SDG, _TDG = lib.TGate(), lib.SGate(), lib.ZGate(), lib.SdgGate(), lib.TdgGate()
_EIGHTH_TURNS = ((), (_T,), (_S,), (_S, _T), (_Z,), (_Z, _T), (_SDG,), (_TDG,))


def wrapped(angles: Any) -> Any:
    """The same angles in (−π, π]."""
    return math.pi - (math.pi - angles) % math.tau


def off_eighths(angle: float) -> float:
    """How far an angle is from a multiple of π/4."""
    return abs(math.remainder(angle, math.pi / 4))


def turn(numerator: int, bits: int) -> float:
    """The angle 2π·numerator/2^bits, reduced in integers so that wide ones stay exact."""
    return math.tau * (numerator % 2**bits / 2**bits)


class Sketch:
    """Gates on qubits 0 … width − 1, and a global phase.

    Qubits taken with :meth:`work` start in |0⟩ and must be left so.
    """

    def __init__(self, width: int, phase: float = 0.0) -> None:
        self.width = width
        self.phase = phase
        self.ops: list[tuple[Operation, tuple[int, ...]]] = []
        self.error = _EXACT
        """That of the approximations made in this sketch, not inside its unlowered gates."""
        self.frame: list[range] = []
        """The places of gates that together do nothing without the others: they need no control."""
        self._twisted = 0

    @classmethod
    def of(cls, op: Operation) -> "Sketch":
        """One gate, on its data qubits."""
        width = getattr(op, "data_qubits", op.num_qubits)
        return cls(width).add(op, *range(width))

    @classmethod
    def from_circuit(cls, circuit: QuantumCircuit) -> "Sketch":
        """The gates of a circuit, without its barriers."""
        sketch = cls(circuit.num_qubits, float(circuit.global_phase))
        index = {qubit: i for i, qubit in enumerate(circuit.qubits)}
        sketch.ops = [
            (item.operation, tuple(index[qubit] for qubit in item.qubits))
            for item in circuit.data
            if not isinstance(item.operation, Barrier)
        ]
        return sketch

    def copy(self) -> "Sketch":
        return Sketch(self.width).extend(self)

    def work(self) -> int:
        """Take one more clean work qubit."""
        self.width += 1
        return self.width - 1

    def add(self, op: Operation, *qubits: int) -> "Sketch":
        self.ops.append((op, qubits))
        return self

    def h(self, *qubits: int) -> "Sketch":
        self.ops += [(_H, (qubit,)) for qubit in qubits]
        return self

    def x(self, *qubits: int) -> "Sketch":
        self.ops += [(_X, (qubit,)) for qubit in qubits]
        return self

    def flip(self, mask: int) -> "Sketch":
        """X on the qubits that are set in ``mask``."""
        return self.x(*set_bits(mask))

    def cx(self, control: int, target: int) -> "Sketch":
        return self.add(_CX, control, target)

    def cz(self, first: int, second: int) -> "Sketch":
        return self.add(_CZ, first, second)

    def toffoli(self, first: int, second: int, target: int) -> "Sketch":
        """A Toffoli up to relative phases (3 CX): exact once it is undone by :meth:`around`."""
        return self.add(_RCCX, first, second, target)

    def p(self, angle: float, *qubits: int) -> "Sketch":
        """A phase on |1⟩, in Clifford and T gates where it is a whole number of eighth turns."""
        if off_eighths(angle) < TOLERANCE:
            gates = _EIGHTH_TURNS[round(angle / (math.pi / 4)) % 8]
        else:
            gates = (lib.PhaseGate(float(angle)),)
        self.ops += [(gate, (qubit,)) for qubit in qubits for gate in gates]
        return self

    def extend(self, other: "Sketch", qubits: Sequence[int] | None = None) -> "Sketch":
        """Append ``other``, whose qubit i is ``qubits[i]`` here."""
        self.phase += other.phase
        self.error += other.error
        if other.frame:
            start = len(self.ops)
            self.frame += [range(start + run.start, start + run.stop) for run in other.frame]
        if qubits is None:
            self.width = max(self.width, other.width)
            self.ops += other.ops
        else:
            self.width = max(self.width, max(qubits[: other.width], default=-1) + 1)
            self.ops += [(op, tuple([qubits[q] for q in on])) for op, on in other.ops]
        return self

    def inverse(self) -> "Sketch":
        inverse = Sketch(self.width, -self.phase)
        distinct = {id(op): op for op, _ in self.ops}
        inverses = {key: _inverse(op) for key, op in distinct.items()}
        inverse.ops = [(inverses[id(op)], on) for op, on in reversed(self.ops)]
        end, inverse.error = len(self.ops), self.error
        inverse.frame = [range(end - run.stop, end - run.start) for run in self.frame]
        return inverse

    def twist(self, angle: float, qubit: int) -> "Sketch":
        """A phase that is no part of the frame. The gates since the last twist become frame."""
        self.frame.append(range(self._twisted, len(self.ops)))
        self._twisted = len(self.p(angle, qubit).ops)
        return self

    def framed(self) -> "Sketch":
        """A copy that is all frame. Its global phase must cancel against the rest of the frame."""
        sketch = self.copy()
        sketch.frame = [range(len(self.ops))]
        return sketch

    def around(self, middle: "Sketch") -> "Sketch":
        """This sketch, then ``middle``, then this sketch undone."""
        sketch = self.framed()
        undone = sketch.inverse()
        return sketch.extend(middle).extend(undone)

    def with_phase_in_gates(self) -> "Sketch":
        """The same unitary without a global phase, which OpenQASM 3 export would drop."""
        sketch = Sketch(self.width, -self.phase).extend(self)
        if abs(phase := wrapped(self.phase)) > TOLERANCE:
            sketch.p(phase, 0).x(0).p(phase, 0).x(0)
        return sketch

    def to_circuit(self) -> QuantumCircuit:
        circuit = QuantumCircuit(self.width, global_phase=self.phase)
        qubits = circuit.qubits
        for op, on in self.ops:
            circuit._append(CircuitInstruction(op, [qubits[q] for q in on]))
        return circuit


def set_bits(mask: int) -> Iterable[int]:
    """The positions of the ones in ``mask``, lowest first."""
    return (i for i, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")


def _inverse(op: Operation) -> Operation:
    if isinstance(op, lib.UnitaryGate):  # Qiskit would check the matrix again, for seconds
        return lib.UnitaryGate(op.to_matrix().conj().T, check_input=False)
    return op.inverse()
