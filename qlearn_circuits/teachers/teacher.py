"""The teacher: four oracle gates, and nothing else that a learner could read."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TypeAlias

from qiskit.circuit import ControlFlowOp, Delay, Gate, Instruction, QuantumCircuit, Reset

from ..gates.base import DiagonalRule
from ..gates.oracle import KINDS, OracleGate
from ..gates.point import PointPhaseGate
from ..support.checks import integer
from ..synthesis.sketch import Sketch
from .black_box import Probe

Oracle: TypeAlias = QuantumCircuit | Instruction
_FORMS = (*KINDS, *(f"{kind}_bit" for kind in KINDS))


class MissingOracle(ValueError):
    """The teacher was not given an oracle that is needed."""


class Teacher:
    """Membership and equivalence oracles for one secret concept.

    ``concepts.teacher(target)`` gives a built-in one. To bring your own, pass circuits or gates
    on the query register, then any work qubits, which must start and end in |0⟩. The phase
    form is |x⟩ → (−1)^f(x)|x⟩. The bit form is |x, b⟩ → |x, b ⊕ f(x)⟩, with b straight after
    the register. One form of an oracle is enough: the other is derived from it, and the
    derived bit form relies on the phase form's global phase.

    Args:
        membership: Phase form.

    Example:
        >>> ql.Grover(8).teacher(5).ask_membership(5)
        True
    """

    def __init__(
        self,
        membership: Oracle | None = None,
        equivalence: Oracle | None = None,
        *,
        membership_bit: Oracle | None = None,
        equivalence_bit: Oracle | None = None,
    ) -> None:
        offered = zip(
            _FORMS, (membership, equivalence, membership_bit, equivalence_bit), strict=True
        )
        self._given = {
            form: _checked(form, oracle) for form, oracle in offered if oracle is not None
        }
        if not self._given:
            raise ValueError(f"a teacher needs an oracle; give at least one of {', '.join(_FORMS)}")
        self._fitted: dict[int, Oracles] = {}

    @classmethod
    def of_rules(cls, membership: DiagonalRule | None, target: int, qubits: int = 0) -> Teacher:
        """A built-in teacher: the concept's own gate, and a sign on its label."""
        point = PointPhaseGate(membership.data_qubits if membership else qubits, target)
        return cls(
            membership and OracleGate.of_rule("membership", membership),
            OracleGate.of_rule("equivalence", point),
        )

    def __repr__(self) -> str:
        return f"Teacher({', '.join(f'{form}=…' for form in self._given)})"

    @property
    def membership(self) -> Gate:
        """|x⟩ → (−1)^c(x)|x⟩."""
        return self._own.gate("membership")

    @property
    def equivalence(self) -> Gate:
        """|c⟩ → −|c⟩ for the target's label alone."""
        return self._own.gate("equivalence")

    @property
    def membership_bit(self) -> Gate:
        """|x, b⟩ → |x, b ⊕ c(x)⟩."""
        return self._own.gate("membership", bit=True)

    @property
    def equivalence_bit(self) -> Gate:
        """|c, b⟩ → |c, b ⊕ [c is the target]⟩."""
        return self._own.gate("equivalence", bit=True)

    def ask_membership(self, point: int) -> bool:
        """One classical membership query."""
        return self._own.ask(point)

    def ask_equivalence(self, label: int) -> bool:
        """Whether ``label`` is the target."""
        return self._own.confirm(label, 2**self._own.register)[0]

    def for_register(self, qubits: int) -> Oracles:
        """The oracles on a query register of this width. Any further qubits are work qubits."""
        if qubits not in self._fitted:
            self._fitted[qubits] = Oracles(self._given, qubits)
        return self._fitted[qubits]

    @cached_property
    def _own(self) -> Oracles:
        """Until a class says otherwise, only a circuit's ancilla registers are work qubits."""
        given = self._given.items()
        widths = (_widths(form, o)[1] - getattr(o, "num_ancillas", 0) for form, o in given)
        return self.for_register(min(widths))


class Oracles:
    """A teacher's oracles, fitted to a query register."""

    def __init__(self, given: dict[str, Oracle], register: int) -> None:
        self.register = register
        self._gates = {form: _boxed(form, oracle, register) for form, oracle in given.items()}
        self._given = set(given)
        self._probes: dict[str, Probe] = {}

    def has(self, kind: str) -> bool:
        """Whether the teacher has this kind of oracle, in either form."""
        return bool({kind, f"{kind}_bit"} & self._given)

    def given(self) -> list[OracleGate]:
        """The oracles in the forms that the teacher was given."""
        return [self._gates[form] for form in _FORMS if form in self._given]

    def gate(self, kind: str, *, bit: bool = False) -> OracleGate:
        """The membership or equivalence oracle, in phase or bit form."""
        form, other = (f"{kind}_bit", kind) if bit else (kind, f"{kind}_bit")
        if not self.has(kind):
            raise MissingOracle(f"this teacher has no {kind} oracle; pass {kind}= or {kind}_bit=")
        if form not in self._gates:
            self._gates[form] = self._gates[other].other_form()
        return self._gates[form]

    def ask(self, point: int) -> bool:
        """One classical membership query, which puts |point⟩ through the gate."""
        answer = self._answer("membership", point)
        if answer is None:
            raise ValueError(
                f"the membership oracle gives no definite answer at point {point}; it is no "
                "classical function, or its global phase is off: see check_teacher"
            )
        return answer

    def confirm(self, label: int, size: int) -> tuple[bool, int]:
        """Whether the equivalence oracle says yes to ``label``, and the calls that took."""
        phase = self.gate("equivalence")
        if "equivalence_bit" in self._given or phase.rule or size == 2:
            return self._answer("equivalence", label) is True, 1
        # A user's phase circuit may have lost its global phase, so compare signs instead: only
        # the target's differs from those of two other labels.
        probe = self._probe(phase)
        first, second, *_ = (other for other in range(3) if other != label)
        if not probe.signs_differ(label, first):
            return False, 1
        return probe.signs_differ(label, second), 2

    def _answer(self, kind: str, point: int) -> bool | None:
        point = integer("a query", point, 0, 2**self.register - 1)
        if f"{kind}_bit" not in self._given and (rule := self.gate(kind).rule):
            return math.cos(rule.angle_at(point)) < 0
        return self._probe(self.gate(kind, bit=True)).answer(point)

    def _probe(self, gate: OracleGate) -> Probe:
        if gate.name not in self._probes:
            self._probes[gate.name] = Probe(gate)
        return self._probes[gate.name]


def _checked(form: str, oracle: object) -> Oracle:
    """A private copy of an oracle that is a fixed unitary."""
    if isinstance(oracle, OracleGate):
        return oracle
    if not isinstance(oracle, Oracle):
        raise TypeError(f"{form} must be a QuantumCircuit or a Gate, not {type(oracle).__name__}")
    circuit = oracle
    if isinstance(oracle, Instruction):
        circuit = QuantumCircuit(oracle.num_qubits, oracle.num_clbits)
        circuit.append(oracle, circuit.qubits, circuit.clbits)
    if circuit.parameters:
        raise ValueError(f"{form} has unbound parameters; bind them with assign_parameters")
    _check_unitary(form, circuit)
    return circuit.copy()


def _check_unitary(form: str, circuit: QuantumCircuit) -> None:
    for item in circuit.data:
        op = item.operation
        if item.clbits or isinstance(op, Reset | ControlFlowOp | Delay):
            raise ValueError(f"{form} must be a unitary circuit; remove its '{op.name}'")
        if isinstance(op, Instruction) and not isinstance(op, Gate) and op.definition:
            _check_unitary(form, op.definition)


def _widths(form: str, oracle: Oracle) -> tuple[int, int]:
    """The narrowest and the widest query register that an oracle can be meant for."""
    if isinstance(oracle, OracleGate):
        if oracle.bit != form.endswith("_bit"):
            raise ValueError(f"the gate '{oracle.name}' is in the wrong form for {form}=")
        return oracle.register, oracle.register
    return 1, oracle.num_qubits - form.endswith("_bit")


def _boxed(form: str, oracle: Oracle, register: int) -> OracleGate:
    kind, bit = form.removesuffix("_bit"), form.endswith("_bit")
    least, most = _widths(form, oracle)
    if not least <= register <= most:
        raise ValueError(
            f"the teacher's {form} oracle has a query register of {'at most ' * (least < most)}"
            f"{most} qubits, and this class needs {register}; use a teacher of the same class"
        )
    if not isinstance(oracle, OracleGate):
        return OracleGate(kind, register, Sketch.from_circuit(oracle), bit=bit)
    return oracle if oracle.kind == kind else OracleGate(kind, register, oracle.body, bit=bit)
