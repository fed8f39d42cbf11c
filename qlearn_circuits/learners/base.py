"""What every plan offers. A plan is made from the class alone, and never sees the secret."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..concepts.base import MAX_DISTRIBUTION_SIZE, ConceptClass
from ..support.arrays import Reals
from ..support.checks import within_limit
from ..support.display import Summarised
from .program import Program

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

    from ..teachers.teacher import Oracles, Teacher

_CHECKED_OUTCOMES = 2**20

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


class Plan(Summarised, ABC):
    """How one method learns one class: its queries, its success and its circuit.

    A new method is a subclass. Its constructor takes the class and keyword options, and sets
    the query counts and ``successes``.
    """

    method: ClassVar[str]
    membership_queries: int
    """Per run."""
    equivalence_queries: int = 0
    successes: Reals
    """Each target's chance in one noiseless run; a single entry where they are all the same."""
    iterations: int | None = None
    separates_complements = False
    """Whether a membership query in bit form tells a concept from its negation."""

    def __init__(self, concepts: ConceptClass) -> None:
        self.concepts = concepts

    @property
    def amplitude(self) -> float:
        """s: the one-query amplitude, smallest over targets."""
        return float(self.concepts.amplitudes.min())

    @property
    def success_probability(self) -> float:
        """The chance that one noiseless run is right, smallest over targets."""
        return float(self.successes.min())

    @property
    def average_success(self) -> float:
        """The same for a uniformly random target."""
        return float(self.successes.mean())

    @property
    def queries(self) -> int:
        """Queries of both kinds, per run."""
        return self.membership_queries + self.equivalence_queries

    def success_for(self, target: int | str) -> float:
        """The chance that one noiseless run is right for this target."""
        return float(self.successes[self.concepts.label(target) % len(self.successes)])

    def distribution(self, target: int | str) -> Reals:
        """The exact probability of each label as the outcome of a noiseless run."""
        target = self.concepts.label(target)
        within_limit(
            "outcomes in a distribution",
            self.concepts.size,
            MAX_DISTRIBUTION_SIZE,
            "use success_for(target) instead",
        )
        if self.success_for(target) > 1 - 1e-14:
            return np.eye(1, self.concepts.size, target)[0]
        return self._distribution(target)[: self.concepts.size]

    def _distribution(self, target: int) -> Reals:
        """Needed by plans that can fail."""
        raise NotImplementedError

    def confuses(self, label: int) -> bool:
        """Whether ``label`` can lead the counts, however many, when another is the target."""
        concepts = self.concepts
        if self.success_probability > 0.5 + 1e-9 or label >= concepts.size:
            return False
        if concepts.symmetric and concepts.size > _CHECKED_OUTCOMES:
            return concepts.complement is not None and not self.separates_complements
        if concepts.symmetric:  # all targets are alike
            chances = self.distribution(0)
            return bool(chances[1:].max() > chances[0] * (1 - 1e-6))
        others = (self.distribution(other) for other in range(concepts.size) if other != label)
        return any(chances[label] > chances.max() * (1 - 1e-6) for chances in others)

    def circuit(self, teacher: Teacher, *, barriers: bool = False) -> QuantumCircuit:
        """The measured circuit, with one box for each oracle call and transform.

        ``barriers=True`` puts a barrier on each side of every oracle call.
        """
        program = self.program(self.oracles(teacher))
        assert program is not None
        return program.circuit(barriers=barriers)

    def oracles(self, teacher: Teacher) -> Oracles:
        """The teacher's oracles, if they are the ones that this plan needs."""
        if not hasattr(teacher, "for_register"):
            raise TypeError(
                f"teacher must be a Teacher, such as concepts.teacher(target), not {teacher!r:.60}"
            )
        oracles = teacher.for_register(self.concepts.qubits)
        others = ["impatient", *["patient"] * self.concepts.symmetric]
        others += ["membership-only"] * (self.concepts.witness is not None)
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
            "concepts": repr(self.concepts),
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

    separates_complements = True

    def circuit(self, teacher: Teacher, *, barriers: bool = False) -> QuantumCircuit:
        raise ValueError(
            f"the method {self.method!r} chooses later queries from earlier answers, so it has "
            "no single circuit; run it with learn, or use the method 'amplified'"
        )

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
