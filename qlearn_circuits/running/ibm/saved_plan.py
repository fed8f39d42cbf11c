"""A plan as a job's record keeps it: just what a result needs, as plain values."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from ...concepts.rule import MAX_TABLE_SIZE
from ...learners.base import Plan
from ...learners.readout import Readout
from ..results import CERTAIN, Figures

Hex = Annotated[str, Field(pattern=r"^0x(0|[1-9a-f][0-9a-f]*)$")]
"""A label of any width. Most JSON tools would round a number beyond 2^53."""
Chance = Annotated[float, Field(ge=0, le=1)]
Width = Annotated[int, Field(ge=1, le=100_000)]

_MOST_NAMES = 2**16


class Part(BaseModel):
    """A part of a stored file. No value is converted, and keys that are not known are kept."""

    model_config = ConfigDict(strict=True, extra="allow")


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)


class SavedTask(Part):
    """How the measured word becomes an answer, where that is not the concept itself."""

    bits: Width
    answers: Annotated[list[int], Field(min_length=1)]
    """For each word that means anything."""
    labels: bool
    """Whether a word is a concept's label, which an equivalence query can confirm."""
    names: list[str] | None
    """The texts that the answers number."""
    by_concept: list[int]
    """Each concept's answer. Empty if the words are labels, as ``answers`` then says it."""
    twins: list[list[NonNegativeInt]] = []
    """The groups of labels whose concepts have equal rows."""


class SavedPlan(Part):
    """What a result needs of the plan and its task. The fields with defaults are of format 2."""

    concepts: str
    method: str
    size: Hex
    qubits: Width
    iterations: NonNegativeInt | None
    membership_queries: NonNegativeInt
    equivalence_queries: NonNegativeInt
    successes: Annotated[list[Chance], Field(min_length=1)]
    """For each label, or one for all."""
    ties: list[bool]
    """For each word or for all, whether it can lead and be wrong. Empty if teachers confirm."""
    names: Literal["decimal", "binary"] | list[str]
    note: str | None
    task: SavedTask | None = None
    success_probability: Chance | None = None
    """Under a prior, this is not the least of ``successes``."""
    classical_ceiling: Chance | None = None
    classical_queries: Hex | None = None

    @classmethod
    def of(cls, plan: Plan, *, confirmable: bool) -> Self:
        concepts, figures, task = plan.concepts, Figures.of(plan), _saved_task(plan)
        names: Any = [concepts.name(label) for label in range(min(concepts.size, _MOST_NAMES))]
        for style in ("decimal", "binary"):
            if all(name == _name(style, concepts.qubits, a) for a, name in enumerate(names)):
                names = style
                break
        queries = figures.classical_queries
        return cls(
            concepts=figures.concepts,
            method=plan.method,
            size=hex(concepts.size),
            qubits=concepts.qubits,
            iterations=None if plan.iterations is None else int(plan.iterations),
            membership_queries=int(plan.membership_queries),
            equivalence_queries=int(plan.equivalence_queries),
            successes=plan.successes.clip(0, 1).tolist(),
            ties=[] if confirmable and figures.readout.labels else _ties(plan, task),
            names=names,
            note=concepts.note,
            task=task,
            success_probability=min(max(plan.success_probability, 0.0), 1.0),
            classical_ceiling=figures.classical_ceiling(),
            classical_queries=None if queries is None else hex(queries),
        )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        size = int(self.size, 16)
        require(0 < size <= 2**self.qubits, "the size does not fit the qubits")
        require(len(self.successes) in (1, size), "the successes do not match the size")
        if task := self.task:
            require(len(task.answers) <= 2**task.bits, "the answers do not fit the bits")
            listed = task.answers if task.labels else task.by_concept
            require(len(listed) == size, "the answers do not match the size")
            twins = (label for group in task.twins for label in group)
            require(max(twins, default=0) < size, "a twin is outside the class")
            named = task.names is None or {*listed, *task.answers} <= set(range(len(task.names)))
            require(named, "an answer has no name")
        return self

    @property
    def readout(self) -> Readout:
        if (task := self.task) is None:
            return Readout(self.qubits, int(self.size, 16))
        return Readout(
            task.bits, len(task.answers), task.answers.__getitem__, task.labels, task.twins
        )

    def concept_name(self, label: int) -> str:
        return _name(self.names, self.qubits, label)

    def answer(self, label: int) -> int:
        """The right answer for a concept."""
        if (task := self.task) is None:
            return label
        return (task.answers if task.labels else task.by_concept)[label]

    def answer_name(self, answer: int) -> str:
        if (task := self.task) is None:
            return self.concept_name(answer)
        return task.names[answer] if task.names else str(answer)

    def figures(self) -> Figures:
        least, queries = min(self.successes), self.classical_queries
        success = least if self.success_probability is None else self.success_probability
        return Figures(
            concepts=self.concepts,
            method=self.method,
            readout=self.readout,
            membership_queries=self.membership_queries,
            equivalence_queries=self.equivalence_queries,
            success_probability=success,
            note=self.note,
            name=self.answer_name,
            certain=least >= CERTAIN,
            success_for=lambda label: self.successes[label % len(self.successes)],
            confuses=self._confuses,
            classical_queries=None if queries is None else int(queries, 16),
            classical_ceiling=lambda: self.classical_ceiling,
        )

    def _confuses(self, answer: int) -> bool:
        word = answer if self.task is None else self.task.answers.index(answer)
        return self.ties[word % len(self.ties)]


def _saved_task(plan: Plan) -> SavedTask | None:
    task, readout = plan.task, plan.readout
    if (by_concept := task.answers) is None:
        return None
    return SavedTask(
        bits=readout.bits,
        answers=by_concept.tolist() if readout.labels else list(task.values),
        labels=readout.labels,
        names=None if task.answer_names is None else list(task.answer_names),
        by_concept=[] if readout.labels else by_concept.tolist(),
        twins=[[int(label) for label in group] for group in readout.twins],
    )


def _ties(plan: Plan, task: SavedTask | None) -> list[bool]:
    concepts = plan.concepts
    if task is not None:
        confused = {answer: bool(plan.confuses(answer)) for answer in set(task.answers)}
        return [confused[answer] for answer in task.answers]
    # Past a table's size, a class can be planned only because its labels are all alike.
    alike = (concepts.symmetric and len(plan.successes) == 1) or concepts.size > MAX_TABLE_SIZE
    return [bool(plan.confuses(label)) for label in range(1 if alike else concepts.size)]


def _name(names: str | list[str], qubits: int, label: int) -> str:
    if names == "binary":
        return f"0b{label:0{qubits}b}"
    return names[label] if isinstance(names, list) and label < len(names) else str(label)
