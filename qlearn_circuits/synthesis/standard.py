"""Qiskit's standard gates: which they are, and what they come to in CX and one-qubit gates."""

import functools
import math

from qiskit.circuit import Gate, Instruction, Operation
from qiskit.circuit.library import get_standard_gate_name_mapping

from .sketch import Sketch

STANDARD = get_standard_gate_name_mapping()
_CLIFFORD = {"id", "h", "x", "y", "z", "s", "sdg", "sx", "sxdg", "cx", "cy", "cz", "swap", "ecr"}
_CLIFFORD_ROUNDING = 1e-9
"""Transpiling leaves a quarter turn this close to its value."""


def is_standard(op: Operation) -> bool:
    """Whether it is a standard gate. A user's own gate that is called "swap" is not."""
    known = STANDARD.get(op.name)
    same_kind = known is not None and known.base_class is getattr(op, "base_class", None)
    return same_kind and op.num_qubits > 0


def is_qiskits(op: Instruction) -> bool:
    """Whether ``op`` is one of Qiskit's own kinds, and no plain gate around somebody's circuit."""
    kind = op.base_class
    # A gate that an OpenQASM 2 file defines has a class in qiskit.qasm2, but is the user's.
    return kind not in (Gate, Instruction) and kind.__module__.startswith("qiskit.circuit")


def is_clifford(op: Operation) -> bool:
    """Whether a standard gate is a Clifford gate."""
    if op.name == "rz":
        bound = not op.is_parameterized()
        return bound and abs(math.remainder(op.params[0], math.pi / 2)) < _CLIFFORD_ROUNDING
    return op.name in _CLIFFORD


def keeps_stabilizers(op: Operation) -> bool:
    """Whether the stabilizer method runs this instruction."""
    return op.name in ("measure", "barrier") or is_clifford(op)


def two_qubit_gates(sketch: Sketch) -> int:
    """The CX gates that a lowered sketch comes to."""
    return sum(_cx_cost(op.name) for op, on in sketch.ops if len(on) > 1)


def elementary(sketch: Sketch) -> Sketch:
    """A sketch of standard gates, in CX, CZ and one-qubit gates alone."""
    flat = Sketch(sketch.width, sketch.phase)
    opened: dict[int, Sketch] = {}
    for op, on in sketch.ops:
        if len(on) == 1 or op.name in ("cx", "cz"):
            flat.ops.append((op, on))
            continue
        if id(op) not in opened:
            opened[id(op)] = elementary(Sketch.from_circuit(op.definition))
        flat.extend(opened[id(op)], on)
    return flat


@functools.cache
def _cx_cost(name: str) -> int:
    if name not in STANDARD or name in ("cx", "cz"):
        return 1
    definition = STANDARD[name].definition
    return sum(_cx_cost(item.name) for item in definition.data if len(item.qubits) > 1)
