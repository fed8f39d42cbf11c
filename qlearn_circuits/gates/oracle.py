"""One call to a teacher, as one box."""

import functools
import re

from qiskit.circuit import CONTROL_FLOW_OP_NAMES, Gate, Instruction, Operation, QuantumCircuit
from qiskit.transpiler.passes.synthesis.plugin import HighLevelSynthesisPluginManager

from ..synthesis.cost_models import Definitions
from ..synthesis.lowering import Lowering
from ..synthesis.sketch import Sketch
from ..synthesis.standard import STANDARD, is_qiskits
from .adoption import lowering_for
from .base import BoxGate, DiagonalRule, StructuredGate, expected_bond

KINDS = ("membership", "equivalence")

_AERS_NAMES = ("mc", "diagonal", "unitary", "pauli", "multiplexer", "initialize", "kraus", "save_")
_REGISTER_NAMES = re.compile(r"query|response|control|meas|work\w*|q")


class OracleGate(BoxGate):
    """A membership or equivalence oracle on ``register`` qubits.

    The phase form is |x⟩ → (−1)^f(x)|x⟩. The bit form is |x, b⟩ → |x, b ⊕ f(x)⟩, with b after
    the register. Work qubits come last. It is ``exact`` if its global phase can be relied on.
    """

    def __init__(
        self, kind: str, register: int, body: Sketch, *, bit: bool = False, exact: bool = True
    ) -> None:
        self.kind, self.register, self.bit, self.exact = kind, register, bit, exact
        name, data_qubits = (f"{kind}_bit", register + 1) if bit else (kind, register)
        super().__init__(name, body, data_qubits, kind.capitalize(), self_inverse=True)

    @classmethod
    def of_rule(cls, kind: str, rule: DiagonalRule) -> "OracleGate":
        """The phase oracle whose signs are those of ``rule``."""
        return cls(kind, rule.data_qubits, Sketch.of(rule))

    @property
    def rule(self) -> DiagonalRule | None:
        """The gate that makes up this phase oracle, if it is one of the package's own."""
        if self.bit or len(self._body.ops) != 1 or self._body.phase:
            return None
        op, on = self._body.ops[0]
        whole = isinstance(op, DiagonalRule) and on == tuple(range(self.register))
        return op if whole else None

    def other_form(self) -> "OracleGate":
        """The bit form of a phase oracle, or the reverse. Either makes one call to this gate."""
        register = self.register
        if self.bit:
            body = Sketch(register + 1).x(register).h(register).around(self.body)
            return OracleGate(self.kind, register, body, exact=self.exact)
        if not self._body.phase and all(self._is_rule(op, on) for op, on in self._body.ops):
            controlled = Sketch(register + 1)
            for rule, on in self._body.ops:
                controlled.add(rule.controlled(), *on[: rule.data_qubits], register)
        else:
            whole = Gate("teacher_oracle", self.num_qubits, [])
            whole.definition = self.definition
            others = [*range(register), *range(register + 1, self.num_qubits + 1)]
            controlled = Sketch(self.num_qubits + 1)
            controlled.add(whole.control(annotated=False), register, *others)
        body = Sketch(register + 1).h(register).around(controlled)
        return OracleGate(self.kind, register, body, bit=True)

    def _is_rule(self, op: Operation, on: tuple[int, ...]) -> bool:
        return isinstance(op, DiagonalRule) and max(on[: op.data_qubits]) < self.register

    def _expected_bond(self) -> float:
        return expected_bond(op for op, _ in self._body.ops)

    def _defined(self) -> QuantumCircuit:
        """A user's gates keep their names, so that their calls can be found and counted."""
        return _with_names(self._body, self.num_qubits, lowering_for(Definitions()))


def _with_names(body: Sketch, width: int, lowering: Lowering) -> QuantumCircuit:
    sketch = Sketch(width, body.phase)
    for op, on in body.ops:
        if _has_own_name(op):
            # In OpenQASM a gate cannot share its name with a register.
            name = f"{op.name}_gate" if _REGISTER_NAMES.fullmatch(op.name) else op.name
            named = Gate(name, op.num_qubits, [], label=op.label)
            if op.definition is not None:
                inner = Sketch.from_circuit(op.definition)
                named.definition = _with_names(inner, op.num_qubits, lowering)
            sketch.add(named, *on)
        else:
            sketch.extend(lowering.flatten(Sketch(body.width).add(op, *on), width - body.width))
    return sketch.with_phase_in_gates().to_circuit()


def _has_own_name(op: Operation) -> bool:
    """Whether it is a user's gate whose name Qiskit and Aer will not take for one of theirs."""
    if not isinstance(op, Instruction) or isinstance(op, StructuredGate) or is_qiskits(op):
        return False
    return op.name not in _qiskits_names() and not op.name.startswith(_AERS_NAMES)


@functools.cache
def _qiskits_names() -> set[str]:
    return {
        *STANDARD,
        *CONTROL_FLOW_OP_NAMES,
        "barrier",
        "store",
        *HighLevelSynthesisPluginManager().op_names(),
    }
