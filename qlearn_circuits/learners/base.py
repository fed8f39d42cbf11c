"""What every plan offers. A plan is made from the class alone, and never sees the secret."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..concepts.base import ConceptClass
from ..concepts.rule import MAX_DISTRIBUTION_SIZE
from ..concepts.tasks import Task
from ..support.arrays import Reals
from ..support.checks import within_limit
from ..support.display import Summarised
from .program import Program
from .readout import Readout

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from ..teachers.oracles import Oracles
    from ..teachers.teacher import Teacher

_CHECKED_OUTCOMES = 2**20
"""Looking for ties in a longer distribution would take longer than the run."""
_ROUNDING = 1e-14
"""A success this close to 1 leaves no chance worth listing for any other outcome."""
_TIE = 1e-6
"""Chances this close would take far more shots to tell apart than anyone may run."""

Sample = Callable[[int], Counter[int]]
"""Runs a plan's circuit for a number of shots, and counts the outcomes."""


class NotApplicable(ValueError):
    """The method is not defined for this class."""


@dataclass
class Runs:
    """The answers of several runs of a learner, and the queries that they made in all."""

    counts: Counter[int] = field(default_factory=Counter)
    membership_queries: int = 0
    equivalence_queries: int = 0
    clean: Counter[int] | None = None
    """The counts of just the runs that left their work qubits in |0⟩, if those were measured."""


class Plan(Summarised, ABC):
    """How one method learns one class: its queries, its success and its circuit.

    Get one from :func:`plan`. A new method is a subclass, whose constructor takes the class and
    keyword options, and sets the query counts and ``successes``.

    Args:
        concepts: The class. A method that sets ``takes_tasks`` is given the :class:`Task`.

    Example:
        >>> plan = ql.plan(ql.Majority(8))
        >>> plan.membership_queries, plan.equivalence_queries, round(plan.success_probability, 3)
        (3, 1, 0.731)
    """

    method: str
    membership_queries: int
    """Per run."""
    equivalence_queries: int = 0
    successes: Reals
    """Each target's chance in one noiseless run; a single entry where they are all the same."""
    iterations: int | None = None
    separates_complements = False
    """Whether a membership query in bit form tells a concept from its negation."""
    adaptive = False
    """Whether later queries depend on earlier answers, so that there is no one circuit."""
    takes_tasks: ClassVar[bool] = False
    """Whether it aims at a task's answer and prior. Other methods learn the concept."""

    def __init__(self, concepts: ConceptClass | Task) -> None:
        self.task = concepts if isinstance(concepts, Task) else Task(concepts)
        self.concepts = self.task.concepts

    @property
    def readout(self) -> Readout:
        """How a measured word becomes an answer."""
        return Readout.of_answer(self.task) if self.takes_tasks else Readout.of_concept(self.task)

    @property
    def amplitude(self) -> float:
        """s: the one-query amplitude, smallest over targets."""
        return float(self.concepts.geometry.amplitudes.min())

    @property
    def success_probability(self) -> float:
        """The chance that one noiseless run is right: the smallest, or the prior's average."""
        return self.task.score(self.successes)

    @property
    def average_success(self) -> float:
        """The same for a target drawn from the prior, or else uniformly."""
        return float(self.successes.mean()) if self.task.prior is None else self.success_probability

    @property
    def queries(self) -> int:
        """Queries of both kinds, per run."""
        return self.membership_queries + self.equivalence_queries

    def success_for(self, target: int | str) -> float:
        """The chance that one noiseless run is right for this target."""
        return float(self.successes[self.concepts.label(target) % len(self.successes)])

    def distribution(self, target: int | str) -> Reals:
        """The exact probability of each label in a noiseless run, or of each of ``task.values``."""
        target, task = self.concepts.label(target), self.task
        way_out = "use success_for(target) instead"
        within_limit(
            "outcomes in a distribution", self.concepts.size, MAX_DISTRIBUTION_SIZE, way_out
        )
        outcomes = self.concepts.size if task.names_concept else len(task.values)
        if self.success_for(target) > 1 - _ROUNDING:
            return np.eye(1, outcomes, self._place(target))[0]
        return self._distribution(target)[:outcomes]

    def _distribution(self, target: int) -> Reals:
        """Needed by plans that can fail."""
        raise NotImplementedError

    def _place(self, target: int) -> int:
        """Where the right answer stands in a distribution."""
        return target if self.task.names_concept else int(self.task.codes[target])

    def confuses(self, answer: int) -> bool:
        """Whether ``answer`` can lead the counts, however many, when another is the right one."""
        concepts, task = self.concepts, self.task
        if self.successes.min() > 0.5 + _TIE:
            return False
        if task.names_concept and concepts.symmetric and len(self.successes) == 1:
            if concepts.size > _CHECKED_OUTCOMES:
                return concepts.geometry.complement is not None and not self.separates_complements
            chances = self.distribution(0)  # all targets are alike
            return bool(chances[1:].max() > chances[0] * (1 - _TIE))
        if concepts.size > _CHECKED_OUTCOMES:  # too many targets to rule it out
            return True
        place = answer if task.names_concept else task.values.index(answer)
        rivals = (a for a in range(concepts.size) if self._place(a) != place)
        # A target that the prior excludes cannot mislead.
        possible = (self.distribution(a) for a in rivals if task.prior is None or task.prior[a])
        return any(chances[place] > chances.max() * (1 - _TIE) for chances in possible)

    def circuit(self, teacher: Teacher, *, barriers: bool = False) -> QuantumCircuit:
        """The measured circuit, with one box for each oracle call and transform.

        ``barriers=True`` puts a barrier on each side of every oracle call.
        """
        program = None if self.adaptive else self.program(self.oracles(teacher))
        if program is None:
            raise ValueError(
                f"the method {self.method!r} chooses later queries from earlier answers, so it has "
                "no single circuit; run it with learn, or use the method 'amplified'"
            )
        return program.circuit(barriers=barriers)

    def oracles(self, teacher: Teacher) -> Oracles:
        """The teacher's oracles, if they are the ones that this plan needs."""
        if not hasattr(teacher, "for_register"):
            raise TypeError(
                f"teacher must be a Teacher, such as concepts.teacher(target), not {teacher!r:.60}"
            )
        oracles = teacher.for_class(self.concepts)
        others = ["impatient", "optimal"]
        if self.concepts.symmetric:
            others.append("patient")
        if self.concepts.geometry.witness is not None:
            others.append("membership-only")
        for kind, calls, methods in (
            ("membership", self.membership_queries, ["equivalence-only"]),
            ("equivalence", self.equivalence_queries, others),
        ):
            if calls and not oracles.has(kind):
                raise ValueError(
                    f"the method {self.method!r} needs the {kind} oracle, and this teacher has "
                    f"none; give it one, or use the method {' or '.join(map(repr, methods))}"
                )
        return oracles

    @abstractmethod
    def program(self, oracles: Oracles) -> Program | None:
        """The quantum part of a run. Only an adaptive plan may have none."""

    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs:
        """Run the learner ``shots`` times."""
        counts = sample(shots)
        runs = counts.total()
        return Runs(counts, runs * self.membership_queries, runs * self.equivalence_queries)

    def summary(self) -> dict[str, Any]:
        facts: dict[str, Any] = {
            "concepts": repr(self.task),
            "method": self.method,
            "qubits": self.concepts.qubits,
            "amplitude": self._reported_amplitude(),
            "iterations": self.iterations,
            "membership_queries": self.membership_queries,
            "equivalence_queries": self.equivalence_queries,
            "success_probability": self.success_probability,
            "average_success": self.average_success,
        }
        if len(self.successes) > 1:
            by_label = enumerate(self.successes.tolist())
            facts["success_by_target"] = {self.concepts.name(a): p for a, p in by_label}
        if self.concepts.note:
            facts["note"] = self.concepts.note
        return facts

    def _reported_amplitude(self) -> float | None:
        return self.amplitude


class AdaptivePlan(Plan):
    """A learner whose later queries depend on earlier answers, so that it has no one circuit."""

    adaptive = separates_complements = True

    @abstractmethod
    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs: ...


class Tally:
    """Classical membership queries for many runs, each of which is charged for its own.

    The answers are fixed, so a point that several runs ask about is simulated once.
    """

    def __init__(self, oracles: Oracles) -> None:
        self.runs = Runs()
        self._oracles = oracles
        self._answers: dict[int, bool] = {}

    def asker(self, runs: int) -> Callable[[int], bool]:
        """The membership oracle for this many runs that are all in the same state."""

        def ask(point: int) -> bool:
            self.runs.membership_queries += runs
            if point not in self._answers:
                self._answers[point] = self._oracles.ask(point)
            return self._answers[point]

        return ask


def check_plan(plan: object) -> None:
    """Refuse anything that is not a plan."""
    if not isinstance(plan, Plan):
        raise TypeError(f"plan must come from plan(concepts), not be {plan!r:.60}")
