"""Programs: a learner's circuit as named boxes, with its iterations left rolled up."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from .. import gates
from ..support.checks import within_limit

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from ..teachers.oracles import Oracles

MAX_ITERATIONS = 20_000


class Step(NamedTuple):
    """A gate on its data qubits, and the part of the learner that it is counted under."""

    part: str
    gate: gates.StructuredGate
    qubits: tuple[int, ...]

    def on(self, *qubits: int) -> Step:
        """The same step on other qubits."""
        return self._replace(qubits=qubits)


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
    gate = gates.BoxGate("reflection", sketch, label="U0", self_inverse=angle == math.pi)
    return Step("reflection", gate, tuple(range(qubits)))


def undo(steps: Sequence[Step]) -> list[Step]:
    """The inverse of ``steps``. An oracle is its own inverse, so this needs no other."""
    return [step._replace(gate=step.gate.inverse()) for step in reversed(steps)]


def amplify(
    register: int, start: Sequence[Step], mark: Sequence[Step], iterations: int, **own: int
) -> Program:
    """(W·U₀·W†·mark)^m·W, where W is ``start``. It may use ``own`` registers, by their width."""
    width = len(start[0].qubits) + sum(own.values())
    iteration = [*mark, *undo(start), reflect(width), *start]
    return Program(register, [(start, 1), (iteration, iterations)], own)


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
    """Blocks of steps, each with its number of repeats, on named registers.

    The query register comes first, and then the learner's ``own`` registers in their order.
    A step that reaches past those uses a response qubit. Work qubits follow them all.
    """

    register: int
    blocks: Sequence[tuple[Sequence[Step], int]]
    own: Mapping[str, int] = field(default_factory=dict)
    """Further registers by name and width, such as a control qubit or a workspace."""
    measured: int | None = None
    """How many of the first qubits the readout takes. By default the query register."""

    @property
    def steps(self) -> Iterable[Step]:
        """Each step that runs, once for each place that it has in a block."""
        return (step for steps, repeats in self.blocks if repeats for step in steps)

    @property
    def registers(self) -> dict[str, int]:
        """Every register but that of the work qubits, with its width."""
        named = {"query": self.register, **self.own}
        reach = max((max(step.qubits) + 1 for step in self.steps), default=0)
        named.setdefault("response", reach - sum(named.values()))
        return {name: width for name, width in named.items() if width > 0}

    @property
    def width(self) -> int:
        """The qubits of all those registers."""
        return sum(self.registers.values())

    @property
    def readout_bits(self) -> int:
        return self.register if self.measured is None else self.measured

    def circuit(self, *, barriers: bool = False) -> QuantumCircuit:
        """Unroll into a measured circuit."""
        from qiskit.circuit import (  # planning alone does not load Qiskit
            AncillaRegister,
            ClassicalRegister,
            QuantumCircuit,
            QuantumRegister,
        )

        check_iterations(max(repeats for _, repeats in self.blocks))
        registers = [QuantumRegister(size, name) for name, size in self.registers.items()]
        circuit = QuantumCircuit(*registers, ClassicalRegister(self.readout_bits, "meas"))
        if work := max((step.gate.num_qubits - len(step.qubits) for step in self.steps), default=0):
            circuit.add_register(AncillaRegister(work, "work"))
        pool = range(self.width, circuit.num_qubits)
        for steps, repeats in self.blocks:
            block = circuit.copy_empty_like()
            for _, gate, qubits in steps if repeats else ():
                fenced = barriers and isinstance(gate, gates.OracleGate)
                if fenced:
                    block.barrier()
                block.append(gate, [*qubits, *pool][: gate.num_qubits])
                if fenced:
                    block.barrier()
            for item in list(block.data) * repeats:
                circuit._append(item)
        circuit.measure(range(self.readout_bits), circuit.clbits)
        return circuit
