"""An oracle as the user gave it, until a class says how wide its query register is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from qiskit.circuit import Instruction, QuantumCircuit
from qiskit.circuit.library import PhaseOracleGate
from qiskit.quantum_info import Clifford, Operator, Pauli

from ..gates.base import DiagonalRule
from ..gates.oracle import OracleGate
from ..synthesis.sketch import Sketch
from .circuits import sketch_of, with_response
from .functions import expression_sketch, parsed_expression, predicate_sketch, variable_qubits

Oracle: TypeAlias = QuantumCircuit | Instruction | str | Callable[[int], Any]
Build = Callable[[int, int], Sketch]
"""From the register's width, and the number of points that matter, to an oracle's gates."""


@dataclass(frozen=True)
class Source:
    """One oracle in one form."""

    kind: str
    bit: bool
    body: OracleGate | Sketch | Build
    exact: bool
    """Whether a phase form's global phase can be relied on."""
    register: int | None = None
    """The width of the query register if no class says otherwise."""
    response: int | None = None
    """Where a bit form's response qubit is, if not after the register. −1 is the last."""

    @classmethod
    def of(cls, form: str, oracle: Oracle, exact_phase: bool, response: int | None) -> Self:
        kind, bit = form.removesuffix("_bit"), form.endswith("_bit")
        if isinstance(oracle, OracleGate):
            if oracle.bit != bit:
                raise ValueError(f"the gate '{oracle.name}' is in the wrong form for {form}=")
            return cls(kind, bit, oracle, oracle.exact or exact_phase, oracle.register)
        if isinstance(oracle, PhaseOracleGate) and not bit:
            signs = expression_sketch(form, oracle, range(oracle.num_qubits))
            return cls(kind, bit, signs, True, oracle.num_qubits)
        if isinstance(oracle, DiagonalRule) and not bit:
            return cls(kind, bit, Sketch.of(oracle), True, oracle.data_qubits)
        if isinstance(oracle, Operator | Clifford | Pauli):  # which are callable too
            oracle = oracle.to_instruction()
        if isinstance(oracle, QuantumCircuit | Instruction):
            sketch = sketch_of(form, oracle)
            register = sketch.width - getattr(oracle, "num_ancillas", 0) - (1 if bit else 0)
            return cls(kind, bit, sketch, exact_phase, register, response if bit else None)
        # A function has no form of its own, and both of those made from it are exact.
        if isinstance(oracle, str):
            gate = parsed_expression(form, oracle)
            return cls(
                kind,
                False,
                lambda bits, _: expression_sketch(form, gate, variable_qubits(form, gate, bits)),
                True,
            )
        if isinstance(oracle, type):
            raise TypeError(f"{form} is the class {oracle.__name__}; give an instance of it")
        if callable(oracle):
            return cls(kind, False, lambda *sizes: predicate_sketch(form, oracle, *sizes), True)
        raise TypeError(
            f"{form} must be a QuantumCircuit or a Gate, a function of the point, or a Boolean "
            f"expression, not {type(oracle).__name__}"
        )

    @property
    def form(self) -> str:
        return f"{self.kind}_bit" if self.bit else self.kind

    def gate(self, register: int, points: int) -> OracleGate:
        """The oracle on a query register of this width. Any further qubits are work qubits."""
        body = self.body
        if isinstance(body, OracleGate):
            if body.register != register:
                raise self._too_narrow(str(body.register), register)
            if (body.kind, body.exact) == (self.kind, self.exact):
                return body
            body = body.body
        elif not isinstance(body, Sketch):
            body = Sketch(register).extend(body(register, points))
        elif (most := body.width - (1 if self.bit else 0)) < register:
            raise self._too_narrow(f"at most {most}", register)
        elif self.response is not None:
            if not -body.width <= self.response < body.width:
                raise ValueError(
                    f"response is {self.response}, and the {self.form} oracle has only the qubits "
                    f"0 to {body.width - 1}"
                )
            body = with_response(body, self.response % body.width, register)
        return OracleGate(self.kind, register, body, bit=self.bit, exact=self.exact)

    def _too_narrow(self, has: str, register: int) -> ValueError:
        way_out = "use a teacher of the same class"
        if self.bit and isinstance(self.body, Sketch) and self.body.width == register:
            way_out = f"if it is a phase oracle, pass it as {self.kind}"
        return ValueError(
            f"the teacher's {self.form} oracle has a query register of {has} qubits, and this "
            f"class needs {register}; {way_out}"
        )
