"""A job's record: all that is needed to find the job, and to decode and confirm its counts.

Every later release must open every format, so a field's meaning never changes. Format 2 only
adds fields, whose defaults say what format 1 meant.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Final, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from qiskit import QuantumCircuit, qasm2

from ...gates.adoption import lowering_for
from ...gates.oracle import OracleGate
from ...gates.point import PointPhaseGate
from ...learners.base import Runs
from ...synthesis.cost_models import FewestGates
from ...synthesis.standard import elementary
from ...teachers.oracles import Oracles
from ...teachers.teacher import Teacher
from ..results import Result, conclude
from .saved_plan import Chance, Hex, Part, SavedPlan, require

FORMAT: Final = "qlearn-job"
VERSION: Final = 2

State = Literal[
    "submitting", "not found", "queued", "running", "done", "failed", "cancelled", "unknown"
]
Name = Annotated[str, Field(min_length=1)]
Counts = Annotated[dict[Hex, PositiveInt], Field(min_length=1)]
Misread = list[Annotated[list[Chance], Field(min_length=2, max_length=2)]]
"""For each classical bit, the chance that a 0 is read as 1, and that a 1 is read as 0."""


def to_saved(counts: Mapping[int, int]) -> dict[str, int]:
    return {hex(word): int(counts[word]) for word in sorted(counts)}


def from_saved(counts: Mapping[str, int] | None) -> Counter[int]:
    return Counter({int(word, 16): shots for word, shots in (counts or {}).items()})


class SavedCircuit(Part):
    """One teacher's circuit: how to confirm a guess, and in the end its counts."""

    oracle: Literal["label", "equivalence", "equivalence_bit"] | None
    """The form of the equivalence oracle; None if the teacher has none."""
    definition: str | None
    """The one label that it accepts, or else its gates as OpenQASM 2."""
    prediction: dict[str, Any]
    counts: Counts | None
    """Of the readout alone."""
    exact_phase: bool = False
    """Whether the global phase of that OpenQASM is vouched for."""
    plan: NonNegativeInt = 0
    """Its place among the record's plans."""
    work_qubits: Annotated[int, Field(ge=0, le=100_000)] = 0
    """Those that are measured too."""
    counts_with_work: Counts | None = None
    """Of whole shots: the readout, and above it the work qubits."""
    readout_errors: Misread = Field(default_factory=list)

    @classmethod
    def of(cls, oracles: Oracles, **others: Any) -> Self:
        forms = [gate for gate in oracles.given() if gate.kind == "equivalence"]
        oracle: Any = None
        definition = None
        if oracles.can_confirm:
            gate = forms[-1]  # the bit form if there are both, as that is the one that confirms
            rule = gate.rule
            if isinstance(rule, PointPhaseGate) and rule.self_inverse:
                oracle, definition = "label", hex(rule.point)
            else:
                oracle, definition = gate.name, _as_qasm(gate)
                others["exact_phase"] = gate.exact and not gate.bit
        return cls(oracle=oracle, definition=definition, counts=None, **others)

    @property
    def shots(self) -> Counter[int]:
        """The raw counts, with the work qubits if they were measured."""
        return from_saved(self.counts_with_work or self.counts)

    @property
    def target(self) -> int | None:
        """The secret, if the teacher was a built-in one."""
        return int(self.definition or "", 16) if self.oracle == "label" else None

    def oracles(self, qubits: int) -> Oracles | None:
        if self.oracle is None:
            return None
        if self.target is None:
            # On one qubit only the phase can confirm, and format 1 relied on it.
            exact = self.oracle == "equivalence" and (self.exact_phase or qubits == 1)
            given: dict[str, Any] = {self.oracle: _from_qasm(self.definition or "")}
            return Teacher(**given, exact_phase=exact).for_register(qubits)
        return Teacher.of_rules(None, self.target, qubits).for_register(qubits)


class Record(Part):
    """One submission. It holds the teachers' secrets, and never a credential."""

    format: Literal["qlearn-job"]
    format_version: Literal[1, 2]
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
    other_plans: list[SavedPlan] = Field(default_factory=list)
    """Of a job that interleaves several classes."""
    circuits: Annotated[list[SavedCircuit], Field(min_length=1)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for circuit in self.circuits:
            require(circuit.plan <= len(self.other_plans), "a circuit has no plan")
            plan = self.plan_of(circuit)
            readout, shots = plan.readout, circuit.shots
            require((circuit.counts is None) != self.fetched, "only some circuits have counts")
            width = readout.bits + circuit.work_qubits
            require(max(shots, default=0) < 2**width, "an outcome is wider than the register")
            words = readout.split(shots)[0]
            require(words == from_saved(circuit.counts), "the two kinds of counts disagree")
            require(len(circuit.readout_errors) in (0, width), "the readout errors do not fit")
            written = circuit.oracle != "label" or (circuit.definition or "").startswith("0x")
            require(written, "a target is not written as 0x…")
            require((circuit.target or 0) < int(plan.size, 16), "a target is outside the class")
            if circuit.oracles(plan.qubits) is None or not readout.labels:
                require(len(plan.ties) in (1, readout.words), "the ties do not match the size")
        return self

    @property
    def fetched(self) -> bool:
        return self.circuits[0].counts is not None

    def plan_of(self, circuit: SavedCircuit) -> SavedPlan:
        return [self.plan, *self.other_plans][circuit.plan]

    def keep(self, counts: list[Mapping[int, int]]) -> None:
        """Take in each circuit's raw counts."""
        for circuit, shots in zip(self.circuits, counts, strict=True):
            circuit.counts = to_saved(self.plan_of(circuit).readout.split(shots)[0])
            if circuit.work_qubits:
                circuit.counts_with_work = to_saved(shots)

    def results(self, path: str) -> list[Result]:
        """A result for each circuit, from the saved counts."""
        return [replace(self._result(c), job_id=self.job_id, record=path) for c in self.circuits]

    def _result(self, circuit: SavedCircuit) -> Result:
        plan = self.plan_of(circuit)
        counts, clean = plan.readout.split(circuit.shots)
        shots = counts.total()  # as returned: twirling rounds them up
        runs = Runs(counts, shots * plan.membership_queries, shots * plan.equivalence_queries)
        if circuit.work_qubits:
            runs.clean = clean
        return conclude(
            plan.figures(),
            circuit.oracles(plan.qubits),
            runs,
            shots,
            self.backend,
            self.seed,
            sum(circuit.prediction.get("expected_errors", {}).values()),
            readout_errors=tuple((up, down) for up, down in circuit.readout_errors),
        )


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
