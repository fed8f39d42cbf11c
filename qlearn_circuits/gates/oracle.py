"""One call to a teacher, as one box."""

from qiskit.circuit import Gate

from ..synthesis.sketch import Sketch
from .base import BoxGate, DiagonalRule, expected_bond

KINDS = ("membership", "equivalence")


class OracleGate(BoxGate):
    """A membership or equivalence oracle on ``register`` qubits.

    The phase form is |x⟩ → (−1)^f(x)|x⟩. The bit form is |x, b⟩ → |x, b ⊕ f(x)⟩, with b after
    the register. Work qubits come last.
    """

    self_inverse = True

    def __init__(self, kind: str, register: int, body: Sketch, *, bit: bool = False) -> None:
        name = f"{kind}_bit" if bit else kind
        super().__init__(name, body, register + bit, label=kind.capitalize())
        self.kind, self.register, self.bit = kind, register, bit
        self.bond = expected_bond(op for op, _ in body.ops)

    @classmethod
    def of_rule(cls, kind: str, rule: DiagonalRule) -> "OracleGate":
        """The phase oracle whose signs are those of ``rule``."""
        return cls(kind, rule.data_qubits, Sketch.of(rule))

    @property
    def rule(self) -> DiagonalRule | None:
        """The gate that makes up this phase oracle, if it is one of the package's own."""
        if self.bit or len(self.body.ops) != 1 or self.body.phase:
            return None
        op, on = self.body.ops[0]
        whole = isinstance(op, DiagonalRule) and on == tuple(range(self.register))
        return op if whole else None

    def other_form(self) -> "OracleGate":
        """The bit form of a phase oracle, or the reverse. Either makes one call to this gate."""
        register = self.register
        if self.bit:
            body = Sketch(register + 1).x(register).h(register).around(self.body)
            return OracleGate(self.kind, register, body)
        if self.rule:
            controlled = Sketch.of(self.rule.controlled())
        else:
            whole = Gate("teacher_oracle", self.num_qubits, [])
            whole.definition = self.definition
            others = [*range(register), *range(register + 1, self.num_qubits + 1)]
            controlled = Sketch(self.num_qubits + 1)
            controlled.add(whole.control(annotated=False), register, *others)
        body = Sketch(register + 1).h(register).around(controlled)
        return OracleGate(self.kind, register, body, bit=True)
