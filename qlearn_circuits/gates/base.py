"""What all of the package's gates share: one meaning, several constructions."""

import copy
import math
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, Self

from qiskit.circuit import Barrier, Gate, Instruction, Operation, QuantumCircuit

from ..support.checks import integer
from ..synthesis.conjunction import conjunction
from ..synthesis.constructions import Buildable, construction
from ..synthesis.control import controlled_sketch
from ..synthesis.cost_models import CostModel, Definitions, Feature
from ..synthesis.lowering import Lowering
from ..synthesis.sketch import Sketch

_OUTLINE_GATES_PER_QUBIT = 4
"""A box with more gates than a layer or two on each side of its middle has no outline to show."""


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

    def controlled(self) -> "StructuredGate":
        """The same gate where one more qubit, after the data, is 1."""
        if self.undoes is not None:
            return self.inverse().controlled().inverse()
        return MiddleControlledGate(self)

    def control(
        self,
        num_ctrl_qubits: int = 1,
        label: str | None = None,
        ctrl_state: int | str | None = None,
        annotated: bool | None = None,
    ) -> Any:
        """As in Qiskit, with the controls first. What the gate computes and undoes takes none."""
        if annotated or num_ctrl_qubits == 0:
            return super().control(num_ctrl_qubits, label, ctrl_state, annotated)
        return WithControlsGate(self, num_ctrl_qubits, ctrl_state, label)

    def outline(self) -> QuantumCircuit | None:
        """The gate as the paper's few labelled boxes, on its data qubits, if it has such parts."""
        return None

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

    def outline(self) -> QuantumCircuit | None:
        forward = self.inverse().outline()
        return None if forward is None else Sketch.from_circuit(forward).inverse().to_circuit()


class MiddleControlledGate(StructuredGate):
    """Each construction of a gate, with a control after the data on all but its frame.

    ``better`` is a controlled form of the gate's own, to be used where its work qubits are there.
    """

    def __init__(self, gate: StructuredGate, better: StructuredGate | None = None) -> None:
        self.better = better
        self.gate, self.self_inverse, self.bond = gate, gate.self_inverse, 2 * gate.bond
        work = gate.num_qubits - gate.data_qubits
        super().__init__(f"controlled_{gate.name}", gate.data_qubits + 1, work)

    @construction()
    def _in_the_middle(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.better is not None:
            fits = self.data_qubits + work >= self.better.num_qubits
            # With too few work qubits for either, both are tables, and its own is the shorter.
            cramped = self.data_qubits + work < self.num_qubits
            if fits or cramped:
                yield Sketch.of(self.better)
                if cramped or model.offers(Feature.MATRICES):
                    return
        if self.gate.undoes is not None:
            yield Sketch.of(MiddleControlledGate(self.gate.inverse()).inverse())
            return
        for sketch in self.gate.constructions(model, work):
            yield with_control(sketch, self.gate.data_qubits)


class WithControlsGate(StructuredGate):
    """What ``gate.control()`` returns. It has the attributes of Qiskit's controlled gates."""

    def __init__(
        self, gate: StructuredGate, controls: int, state: int | str | None, label: str | None
    ) -> None:
        self.base_gate, self.num_ctrl_qubits = gate, integer("num_ctrl_qubits", controls, 1)
        ones = 2**controls - 1
        state = int(state, 2) if isinstance(state, str) else state
        self.ctrl_state = ones if state is None else integer("ctrl_state", state, 0, ones)
        self.self_inverse = gate.self_inverse
        name = "c" * controls if controls <= 2 else f"c{controls}"
        name += gate.name if self.ctrl_state == ones else f"{gate.name}_o{self.ctrl_state}"
        work = gate.num_qubits - gate.data_qubits
        super().__init__(name, controls + gate.data_qubits, work, label)

    @construction()
    def _one_by_one(self, model: CostModel, work: int) -> Iterator[Sketch]:
        controls, gate = self.num_ctrl_qubits, self.base_gate
        if controls <= 2 or not self._conjunction_fits(work):
            for _ in range(controls):
                gate = _with_same_work(gate)
            middle = Sketch(0).add(gate, *range(controls, self.data_qubits), *range(controls))
            yield self._flips().around(middle)

    @construction()
    def _by_their_conjunction(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if (controls := self.num_ctrl_qubits) > 1 and self._conjunction_fits(work):
            sketch = self._flips()
            wires = [*range(controls, self.data_qubits), *conjunction(sketch, range(controls))]
            yield sketch.around(Sketch(0).add(_with_same_work(self.base_gate), *wires))

    def _conjunction_fits(self, work: int) -> bool:
        return self.data_qubits + work >= self.num_qubits + min(self.num_ctrl_qubits - 1, 2)

    def _flips(self) -> Sketch:
        return Sketch(self.data_qubits).flip(2**self.num_ctrl_qubits - 1 - self.ctrl_state)


class LabelledGate(StructuredGate):
    """A gate as a box of an outline: under a label, and on its data qubits alone."""

    def __init__(self, label: str, gate: StructuredGate) -> None:
        self.gate, self.self_inverse, self.bond = gate, gate.self_inverse, gate.bond
        super().__init__(f"{gate.name}_box", gate.data_qubits, label=label)

    @construction()
    def _as_it_stands(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield Sketch.of(self.gate)


class DiagonalRule(StructuredGate):
    """A gate that multiplies each basis state by a phase."""

    def angle_at(self, point: int) -> float:
        """The phase that |point⟩ takes."""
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

    def outline(self) -> QuantumCircuit | None:
        if self._body.width > self.data_qubits:
            return None
        sketch = Sketch(self.data_qubits, self._body.phase)
        for op, on in self._body.ops:
            if not isinstance(op, StructuredGate):
                sketch.add(op, *on)
            elif (inner := op.outline()) is not None:
                sketch.extend(Sketch.from_circuit(inner), on)
            else:
                sketch.add(LabelledGate(op.label or _title(op), op), *on[: op.data_qubits])
        few = 1 < len(sketch.ops) <= _OUTLINE_GATES_PER_QUBIT * self.data_qubits + 8
        return sketch.to_circuit() if few else None

    def _expected_bond(self) -> float:
        """Plain gates in a learner's box only change the basis for ours, which set the bond."""
        return expected_bond(op for op, _ in self._body.ops if isinstance(op, StructuredGate))

    @construction()
    def _as_it_stands(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield self.body


def with_control(sketch: Sketch, data_qubits: int) -> Sketch:
    """The sketch where one more qubit, between its data and its work qubits, is 1."""
    return controlled_sketch(sketch, data_qubits, _with_same_work)


def _with_same_work(gate: StructuredGate) -> StructuredGate:
    """The controlled gate, able to do with the work qubits that the gate has."""
    own = gate.controlled()
    return own if own.num_qubits <= gate.num_qubits + 1 else MiddleControlledGate(gate, own)


def _title(gate: StructuredGate) -> str:
    if isinstance(gate, DiagonalRule):
        return "Signs" if gate.self_inverse else "Phases"
    return gate.name.replace("_", " ").capitalize()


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
