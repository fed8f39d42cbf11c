"""What all of the package's gates share: one meaning, several constructions."""

import copy
import enum
import math
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Self

from qiskit.circuit import Gate, Instruction, Operation, QuantumCircuit

from ..synthesis.sketch import Sketch


class Style(enum.Enum):
    """What a construction is meant to be cheap on."""

    GATES = "a device, where two-qubit gates count"
    ROUTED = "a device with few couplers, where those between distant qubits cost more"
    STATEVECTOR = "Aer's statevector, which has diagonals and multi-controlled phases"
    LINE = "Aer's matrix product state, which wants gates between neighbours"

    @property
    def on_device(self) -> bool:
        """Whether constructions must come down to elementary gates."""
        return self in (Style.GATES, Style.ROUTED)


class StructuredGate(Gate):
    """An immutable gate on ``data_qubits``, then work qubits that start and end in |0⟩.

    The work qubits are those of its definition, which is what plain ``transpile`` uses.
    ``compile_for`` picks among all of :meth:`constructions` instead.
    """

    self_inverse = False
    bond: float = math.inf
    """The bond dimension to expect when a learner's state meets this gate, if it is known."""

    def __init__(
        self, name: str, data_qubits: int, work_qubits: int = 0, label: str | None = None
    ) -> None:
        super().__init__(name, data_qubits + work_qubits, [], label=label)
        self.data_qubits = data_qubits
        self.inverted = False
        # Qiskit copies gates freely. Copies share the token and the definitions.
        self.token = uuid.uuid4()
        self._definitions: dict[bool, QuantumCircuit] = {}

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        """Exact ways to build the gate, which may hold other structured gates.

        Any that takes more than ``work`` work qubits is passed over by the caller.
        """
        raise NotImplementedError

    def inverse(self, annotated: bool = False) -> Self:
        inverse = copy.copy(self)
        if not self.self_inverse:
            inverse.inverted = not self.inverted
            inverse.name = self.name.removesuffix("_dg") if self.inverted else f"{self.name}_dg"
            if self.label:
                inverse.label = self.label.removesuffix("†") if self.inverted else f"{self.label}†"
            inverse.definition = None
        return inverse

    def _define(self) -> None:
        from .definitions import definition  # it needs every gate, and every gate needs this class

        if self.inverted not in self._definitions:
            self._definitions[self.inverted] = definition(self)
        self.definition = self._definitions[self.inverted]

    def __deepcopy__(self, memo: Any = None) -> Self:
        return copy.copy(self)


class DiagonalRule(StructuredGate):
    """A gate that multiplies each basis state by a phase."""

    def angle_at(self, point: int) -> float:
        """The phase that |point⟩ takes."""
        raise NotImplementedError

    def controlled(self) -> StructuredGate:
        """The same phases where one more qubit, after the data, is 1."""
        raise NotImplementedError


class BoxGate(StructuredGate):
    """A named box around a sketch, whose qubits past ``data_qubits`` are work qubits."""

    def __init__(
        self, name: str, body: Sketch, data_qubits: int | None = None, label: str | None = None
    ) -> None:
        data_qubits = body.width if data_qubits is None else data_qubits
        lacking = max((op.num_qubits - len(on) for op, on in body.ops), default=0)
        super().__init__(name, data_qubits, body.width - data_qubits + lacking, label)
        self.body = body
        self.bond = max(
            (op.bond for op, _ in body.ops if isinstance(op, StructuredGate)), default=1
        )

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        yield self.body


def expected_bond(ops: Iterable[Operation]) -> float:
    """The bond dimension to expect of these gates: unknown once one of them is somebody else's."""
    bond = 1.0
    for op in ops:
        if isinstance(op, StructuredGate):
            bond = max(bond, op.bond)
        elif type(op) in (Gate, Instruction) and op.definition is not None:
            bond = max(bond, expected_bond(item.operation for item in op.definition.data))
        elif op.num_qubits > 1 and op.name != "barrier":
            return math.inf
    return bond
