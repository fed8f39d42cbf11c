"""A job's record: all that is needed to find the job, and to decode and confirm its counts.

Every later release must open format 1, so a field's meaning never changes.
"""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Any, Final, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator
from qiskit import QuantumCircuit, qasm2

from ...concepts.rule import MAX_TABLE_SIZE
from ...gates.adoption import lowering_for
from ...gates.oracle import OracleGate
from ...gates.point import PointPhaseGate
from ...learners.base import Plan, Runs
from ...learners.readout import Readout
from ...synthesis.cost_models import FewestGates
from ...synthesis.standard import elementary
from ...teachers.teacher import Oracles, Teacher
from ..results import CERTAIN, Figures, Result, conclude

FORMAT: Final = "qlearn-job"
VERSION: Final = 1

State = Literal["submitting", "not found", "queued", "running", "done", "failed", "cancelled"]
Hex = Annotated[str, Field(pattern=r"^0x(0|[1-9a-f][0-9a-f]*)$")]
"""A label of any width. Most JSON tools would round a number beyond 2^53."""
Name = Annotated[str, Field(min_length=1)]

_MOST_NAMES = 2**16


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="allow")


class SavedPlan(_Part):
    """What a result needs of the plan and its class."""

    concepts: str
    method: str
    size: Hex
    qubits: Annotated[int, Field(ge=1, le=100_000)]
    iterations: NonNegativeInt | None
    membership_queries: NonNegativeInt
    equivalence_queries: NonNegativeInt
    successes: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=1)]
    """For each label, or one for all."""
    ties: list[bool]
    """Whether a label can lead without being the target, likewise. Empty if teachers confirm."""
    names: Literal["decimal", "binary"] | list[str]
    note: str | None

    @classmethod
    def of(cls, plan: Plan, *, confirmable: bool) -> Self:
        concepts = plan.concepts
        # Past a table's size, a class can be planned only because its labels are all alike.
        alike = concepts.symmetric or concepts.size > MAX_TABLE_SIZE
        distinct = range(1 if alike else concepts.size)
        names: Any = [concepts.name(label) for label in range(min(concepts.size, _MOST_NAMES))]
        for style in ("decimal", "binary"):
            if all(name == _name(style, concepts.qubits, a) for a, name in enumerate(names)):
                names = style
                break
        return cls(
            concepts=repr(concepts),
            method=plan.method,
            size=hex(concepts.size),
            qubits=concepts.qubits,
            iterations=None if plan.iterations is None else int(plan.iterations),
            membership_queries=int(plan.membership_queries),
            equivalence_queries=int(plan.equivalence_queries),
            successes=plan.successes.clip(0, 1).tolist(),
            ties=[] if confirmable else [bool(plan.confuses(label)) for label in distinct],
            names=names,
            note=concepts.note,
        )

    def figures(self) -> Figures:
        return Figures(
            concepts=self.concepts,
            method=self.method,
            readout=Readout(self.qubits, int(self.size, 16)),
            membership_queries=self.membership_queries,
            equivalence_queries=self.equivalence_queries,
            success_probability=min(self.successes),
            note=self.note,
            name=lambda label: _name(self.names, self.qubits, label),
            certain=min(self.successes) >= CERTAIN,
            success_for=lambda label: self.successes[label % len(self.successes)],
            confuses=lambda a: self.ties[a % len(self.ties)],
            classical_queries=None,
            classical_ceiling=lambda: None,
        )


class SavedCircuit(_Part):
    """One teacher's circuit: how to confirm a guess, and in the end its counts."""

    oracle: Literal["label", "equivalence", "equivalence_bit"] | None
    """The form of the equivalence oracle; None if the teacher has none."""
    definition: str | None
    """The one label that it accepts, or else its gates as OpenQASM 2."""
    prediction: dict[str, Any]
    counts: Annotated[dict[Hex, PositiveInt], Field(min_length=1)] | None

    @classmethod
    def of(cls, oracles: Oracles, prediction: dict[str, Any]) -> Self:
        forms = [gate for gate in oracles.given() if gate.kind == "equivalence"]
        oracle: Any = None
        definition = None
        if forms:
            gate = forms[-1]  # the bit form if there are both, as that is the one that confirms
            rule = gate.rule
            if isinstance(rule, PointPhaseGate) and rule.self_inverse:
                oracle, definition = "label", hex(rule.point)
            else:
                oracle, definition = gate.name, _as_qasm(gate)
        return cls(oracle=oracle, definition=definition, prediction=prediction, counts=None)

    @property
    def target(self) -> int | None:
        """The secret, if the teacher was a built-in one."""
        return int(self.definition or "", 16) if self.oracle == "label" else None

    def oracles(self, qubits: int) -> Oracles | None:
        if self.oracle is None:
            return None
        if self.target is None:
            return Teacher(**{self.oracle: _from_qasm(self.definition or "")}).for_register(qubits)
        return Teacher.of_rules(None, self.target, qubits).for_register(qubits)


class Record(_Part):
    """One submission. It holds the teachers' secrets, and never a credential."""

    format: Literal["qlearn-job"]
    format_version: Literal[1]
    tag: Name
    """Given to the job as it is sent, so that it can be found without its id."""
    created: str
    state: State
    job_id: Annotated[str, Field(pattern=r"^[\w-]+$")] | None
    error: str | None
    duplicates: dict[str, State]
    backend: Name
    instance: Name
    shots: PositiveInt
    seed: NonNegativeInt
    options: dict[str, Any]
    versions: dict[str, str]
    plan: SavedPlan
    circuits: Annotated[list[SavedCircuit], Field(min_length=1)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        plan, size = self.plan, int(self.plan.size, 16)
        _require(0 < size <= 2**plan.qubits, "the size does not fit the qubits")
        _require(len(plan.successes) in (1, size), "the successes do not match the size")
        for circuit in self.circuits:
            _require((circuit.counts is None) != self.fetched, "only some circuits have counts")
            widest = max(int(label, 16) for label in circuit.counts or ["0"])
            _require(widest < 2**plan.qubits, "an outcome is wider than the register")
            written = circuit.oracle != "label" or (circuit.definition or "").startswith("0x")
            _require(written, "a target is not written as 0x…")
            _require((circuit.target or 0) < size, "a target is outside the class")
            if circuit.oracles(plan.qubits) is None:
                _require(len(plan.ties) in (1, size), "the ties do not match the size")
        return self

    @property
    def fetched(self) -> bool:
        return self.circuits[0].counts is not None

    def results(self, path: str) -> list[Result]:
        """A result for each circuit, from the saved counts."""
        plan, results = self.plan.figures(), []
        for circuit in self.circuits:
            counts = Counter({int(label, 16): n for label, n in (circuit.counts or {}).items()})
            shots = counts.total()  # as returned: twirling rounds them up
            runs = Runs(counts, shots * plan.membership_queries, shots * plan.equivalence_queries)
            oracles = circuit.oracles(self.plan.qubits)
            errors = sum(circuit.prediction.get("expected_errors", {}).values())
            result = conclude(plan, oracles, runs, shots, self.backend, self.seed, errors)
            results.append(replace(result, job_id=self.job_id, record=path))
        return results


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


def _name(names: str | list[str], qubits: int, label: int) -> str:
    if names == "binary":
        return f"0b{label:0{qubits}b}"
    return names[label] if isinstance(names, list) and label < len(names) else str(label)


def _as_qasm(gate: OracleGate) -> str:
    """Standard gates alone, with the global phase among them, so that nothing is lost."""
    lowered = lowering_for(FewestGates()).lower(gate, gate.num_qubits - gate.data_qubits)
    return str(qasm2.dumps(elementary(lowered).with_phase_in_gates().to_circuit()))


def _from_qasm(text: str) -> QuantumCircuit:
    try:
        known = qasm2.LEGACY_CUSTOM_INSTRUCTIONS
        return qasm2.loads(text, include_path=(), custom_instructions=known)
    except qasm2.QASM2Error as error:
        raise ValueError(f"the equivalence oracle is not OpenQASM 2: {error.message}") from None
