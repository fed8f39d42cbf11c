"""Programs: a learner's circuit as named boxes, with its iterations left rolled up."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from .. import gates
from ..support.checks import within_limit

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from ..teachers.teacher import Oracles

MAX_ITERATIONS = 20_000


class Step(NamedTuple):
    """A gate on its data qubits, and the part of the learner that it is counted under."""

    part: str
    gate: gates.StructuredGate
    qubits: tuple[int, ...]


def box(part: str, label: str, sketch: gates.Sketch, name: str | None = None) -> Step:
    """A step of the learner's own, on the first qubits."""
    gate = gates.BoxGate(name or part, sketch, label=label)
    return Step(part, gate, tuple(range(sketch.width)))


def query(oracles: Oracles, kind: str, *, bit: bool = False) -> Step:
    """One call to the teacher. The bit form answers on the qubit after the register."""
    gate = oracles.gate(kind, bit=bit)
    return Step(kind, gate, tuple(range(gate.data_qubits)))


def prepare(qubits: int, size: int) -> Step:
    """F†: from |0⟩ to the equal superposition of ``size`` states."""
    return Step("preparation", gates.UniformGate(qubits, size), tuple(range(qubits)))


def reflect(qubits: int, angle: float = math.pi) -> Step:
    """U₀: a sign, or another phase, on |0⟩."""
    sketch = gates.Sketch.of(gates.PointPhaseGate(qubits, 0, angle))
    step = box("reflection", "U0", sketch)
    step.gate.self_inverse = angle == math.pi
    return step


def undo(steps: Sequence[Step]) -> list[Step]:
    """The inverse of ``steps``. An oracle is its own inverse, so this needs no other."""
    return [step._replace(gate=step.gate.inverse()) for step in reversed(steps)]


def amplify(register: int, start: Sequence[Step], mark: Sequence[Step], iterations: int) -> Program:
    """(W·U₀·W†·mark)^m·W, where W is ``start``."""
    iteration = [*mark, *undo(start), reflect(len(start[0].qubits)), *start]
    return Program(register, [(start, 1), (iteration, iterations)])


def check_iterations(iterations: int) -> None:
    """Refuse a circuit too long to hold."""
    within_limit(
        "iterations in a circuit",
        iterations,
        MAX_ITERATIONS,
        "this class can be planned and costed, but only a smaller one can be built and run",
    )


@dataclass(frozen=True)
class Program:
    """Blocks of steps, each with its number of repeats. The first qubits are the register."""

    register: int
    blocks: Sequence[tuple[Sequence[Step], int]]

    @property
    def steps(self) -> Iterable[Step]:
        """Each step that runs, once for each place that it has in a block."""
        return (step for steps, repeats in self.blocks if repeats for step in steps)

    @property
    def width(self) -> int:
        """The register and any response qubit, without work qubits."""
        return max(self.register, *(len(step.qubits) for step in self.steps))

    def circuit(self, *, barriers: bool = False) -> QuantumCircuit:
        """Unroll into a circuit that measures the register."""
        from qiskit.circuit import (  # planning alone does not load Qiskit
            AncillaRegister,
            ClassicalRegister,
            QuantumCircuit,
            QuantumRegister,
        )

        check_iterations(max(repeats for _, repeats in self.blocks))
        width = self.width
        work = max(step.gate.num_qubits - len(step.qubits) for step in self.steps)
        registers = [
            QuantumRegister(self.register, "query"),
            QuantumRegister(width - self.register, "response"),
            AncillaRegister(work, "work"),
            ClassicalRegister(self.register, "meas"),
        ]
        circuit = QuantumCircuit(*(register for register in registers if register.size))
        for steps, repeats in self.blocks:
            block = circuit.copy_empty_like()
            for _, gate, qubits in steps if repeats else ():
                fenced = barriers and isinstance(gate, gates.OracleGate)
                if fenced:
                    block.barrier()
                block.append(gate, [*qubits, *range(width, width + work)][: gate.num_qubits])
                if fenced:
                    block.barrier()
            for item in list(block.data) * repeats:
                circuit._append(item)
        circuit.measure(registers[0], registers[-1])
        return circuit
