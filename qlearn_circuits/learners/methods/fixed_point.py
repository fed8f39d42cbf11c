"""Fixed-point amplification: a floor on success that no amplitude can overshoot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ... import gates
from ...concepts.base import ConceptClass
from ...support.checks import fraction
from ...theory.amplification import FixedPointSchedule
from ..one_query import OneQueryPlan, amplifiable
from ..program import Program, box, check_iterations, query, reflect, undo

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class FixedPoint(OneQueryPlan):
    """Amplified to at least ``success`` for every target, whatever its amplitude."""

    method = "fixed-point"

    def __init__(self, concepts: ConceptClass, *, success: float = 0.99) -> None:
        super().__init__(concepts)
        if success == 1 and success is not True:
            raise ValueError("success must be below 1; for certainty use the method 'exact'")
        self.measurement = amplifiable(concepts)
        self._schedule = FixedPointSchedule(self.amplitude, fraction("success", success))
        self.iterations = self._schedule.iterations
        self.membership_queries = 2 * self.iterations + 1
        # A phase other than −1 takes one call to write the answer and one to erase it.
        self.equivalence_queries = 2 * self.iterations
        self.successes = self._schedule.success(self.amplitudes)

    def program(self, oracles: Oracles) -> Program:
        check_iterations(self.iterations)
        register, start = self.concepts.qubits, self.start(oracles)
        steps, back = list(start), undo(start)
        for on_target, on_start in self._schedule.angles():
            ask = query(oracles, "equivalence", bit=True)
            phase = box("reflection", "P", gates.Sketch(1).p(on_target, 0), "response_phase")
            steps += [ask, phase.on(register), ask]
            steps += [*back, reflect(register, on_start), *start]
        return Program(register, [(steps, 1)])
