"""A task solved the long way: learn the concept, and report its answer."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..concepts.rule import MAX_TABLE_SIZE
from ..concepts.tasks import Task
from ..support.arrays import Reals
from .base import Plan, Runs, Sample
from .program import Program

if TYPE_CHECKING:
    from ..teachers.oracles import Oracles


class Answering(Plan):
    """The circuit and queries of ``learner``, with the success of its concept's answer."""

    def __init__(self, task: Task, learner: Plan) -> None:
        super().__init__(task)
        self.learner, self.method, self.iterations = learner, learner.method, learner.iterations
        self.membership_queries = learner.membership_queries
        self.equivalence_queries = learner.equivalence_queries
        self.adaptive, self.separates_complements = learner.adaptive, learner.separates_complements

    @cached_property
    def successes(self) -> Reals:  # type: ignore[override]
        """A wrong concept may have the right answer. Past a table's size that gain is left out."""
        if self.task.names_concept or self.concepts.size > MAX_TABLE_SIZE:
            return self.learner.successes
        targets = range(self.concepts.size)
        return np.array([min(self._distribution(a)[self._place(a)], 1.0) for a in targets])

    @property
    def amplitude(self) -> float:
        return self.learner.amplitude

    def program(self, oracles: Oracles) -> Program | None:
        return self.learner.program(oracles)

    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs:
        return self.learner.run(oracles, sample, shots)

    def summary(self) -> dict[str, Any]:
        return self.learner.summary() | super().summary()

    def _distribution(self, target: int) -> Reals:
        chances = self.learner.distribution(target)
        if self.task.names_concept:
            return chances
        return np.bincount(self.task.codes, chances, len(self.task.values)).astype(float)

    def _reported_amplitude(self) -> float | None:
        return self.learner._reported_amplitude()
