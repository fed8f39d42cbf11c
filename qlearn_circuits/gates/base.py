"""What all of the package's gates share: one meaning, several constructions."""

import copy
import math
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Self

from qiskit.circuit import Barrier, Gate, Instruction, Operation, QuantumCircuit

from ..synthesis.constructions import Buildable, construction
from ..synthesis.cost_models import CostModel, Definitions
from ..synthesis.lowering import Lowering
from ..synthesis.sketch import Sketch


class StructuredGate(Buildable, Gate):
    """An immutable gate on ``data_qubits``, then work qubits that start and end in |0⟩.

    The work qubits are those of its definition, which is what plain ``transpile`` uses.
    ``compile_for`` picks among all of its constructions instead. A subclass sets its own
    attributes first and calls this constructor last: from then on, nothing can be set.
    """

    self_inverse = False
    bond: float = math.inf
    """The bond dimension to expect when a learner's state meets this gate, if it is known."""

    def __init__(
        self, name: str, data_qubits: int, work_qubits: int = 0, label: str | None = None
    ) -> None:
        Gate.__init__(self, name, data_qubits + work_qubits, [], label=label)
        self.data_qubits = data_qubits
        self._found: dict[str, Any] = {}
        """The definition and the inverse, once they are asked for. Copies share them."""
        self.token = uuid.uuid4()

    def __setattr__(self, name: str, value: Any) -> None:
        # Qiskit renames its copies and keeps private notes on them. Neither changes the meaning.
        harmless = (
            name.startswith("_") or name in ("name", "label") or (name == "params" and not value)
        )
        if "token" in vars(self) and not harmless:
            raise AttributeError(f"the gate '{self.name}' cannot be changed; build a new one")
        super().__setattr__(name, value)

    def __deepcopy__(self, memo: Any = None) -> Self:
        return copy.copy(self)

    def inverse(self, annotated: bool = False) -> Any:
        """The gate that undoes this one."""
        if self.self_inverse or self.undoes is not None:
            return copy.copy(self.undoes or self)
        if "inverse" not in self._found:
            self._found["inverse"] = self._inverse()
            vars(self._found["inverse"])["undoes"] = self
        inverse = copy.copy(self._found["inverse"])
        inverse.name, inverse.label = f"{self.name}_dg", self.label and f"{self.label}†"
        return inverse

    def reverse_ops(self) -> Self:
        """Like one of Qiskit's standard gates, it is a single operation."""
        return self

    def _inverse(self) -> "StructuredGate":
        """A gate with the opposite parameters, where there are such."""
        return InverseGate(self)

    def _define(self) -> None:
        if "definition" not in self._found:
            self._found["definition"] = self._defined()
        self._definition = self._found["definition"]

    def _defined(self) -> QuantumCircuit:
        """The gate in standard gates, on its own work qubits alone."""
        sketch = Lowering(Definitions()).lower(self, self.num_qubits - self.data_qubits)
        return Sketch(self.num_qubits).extend(sketch).with_phase_in_gates().to_circuit()


class InverseGate(StructuredGate):
    """The inverse of a gate that has no parameters to negate."""

    def __init__(self, gate: StructuredGate) -> None:
        self.undoes, self.bond = gate, gate.bond
        super().__init__(f"{gate.name}_dg", gate.data_qubits, gate.num_qubits - gate.data_qubits)


class DiagonalRule(StructuredGate):
    """A gate that multiplies each basis state by a phase."""

    def angle_at(self, point: int) -> float:
        """The phase that |point⟩ takes."""
        raise NotImplementedError

    def controlled(self) -> StructuredGate:
        """The same phases where one more qubit, after the data, is 1."""
        raise NotImplementedError


class BoxGate(StructuredGate):
    """A named box around a sketch.

    Args:
        name: The gate's name in a circuit.
        body: Its gates.
        data_qubits: How many of the sketch's qubits are not work qubits. By default all.
        label: What a drawing calls it.
        self_inverse: Whether applying it twice does nothing.

    Example:
        >>> BoxGate("bell", Sketch(2).h(0).cx(0, 1)).inverse().name
        'bell_dg'
    """

    def __init__(
        self,
        name: str,
        body: Sketch,
        data_qubits: int | None = None,
        label: str | None = None,
        *,
        self_inverse: bool = False,
    ) -> None:
        data_qubits = body.width if data_qubits is None else data_qubits
        lacking = max((op.num_qubits - len(on) for op, on in body.ops), default=0)
        self._body, self.self_inverse = body.copy(), self_inverse
        self.bond = self._expected_bond()
        super().__init__(name, data_qubits, body.width - data_qubits + lacking, label)

    @property
    def body(self) -> Sketch:
        """A copy of the gates inside."""
        return self._body.copy()

    def _expected_bond(self) -> float:
        """Plain gates in a learner's box only change the basis for ours, which set the bond."""
        return expected_bond(op for op, _ in self._body.ops if isinstance(op, StructuredGate))

    @construction()
    def _as_it_stands(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield self.body


def expected_bond(ops: Iterable[Operation]) -> float:
    """The bond dimension to expect of these gates: unknown once one of them is somebody else's."""
    bond = 1.0
    for op in ops:
        if isinstance(op, StructuredGate):
            bond = max(bond, op.bond)
        elif type(op) in (Gate, Instruction) and op.definition is not None:
            bond = max(bond, expected_bond(item.operation for item in op.definition.data))
        elif op.num_qubits > 1 and not isinstance(op, Barrier):
            return math.inf
    return bond
