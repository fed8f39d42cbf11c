"""Certainty from plain oracles: round m up, and detune the transform to match."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ... import gates
from ...concepts.base import ConceptClass
from ...concepts.geometry.base import Twist
from ...support.arrays import Reals
from ...theory.amplification import (
    AMPLITUDE_ROUNDING,
    amplified_success,
    detuning_angle,
    exact_schedule,
)
from ..one_query import OneQueryPlan, amplifiable
from ..program import Program, box, query

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class Exact(OneQueryPlan):
    """Amplified, and tuned to succeed with certainty in at most one more iteration."""

    method = "exact"

    def __init__(self, concepts: ConceptClass) -> None:
        super().__init__(concepts)
        self.measurement = amplifiable(concepts)
        self._untuned = float(self.amplitudes.min())
        iterations, goal = exact_schedule(self._untuned)
        # With two concepts both equivalence oracles are ±Z, so there is nothing to amplify with.
        self.separates_complements = concepts.size == 2 and iterations > 0
        if self.separates_complements:
            self.membership_queries, self.successes = 1, np.ones(1)
            return
        reached = self._detune(goal) if iterations else self.amplitudes
        self.iterations = self.equivalence_queries = iterations
        self.membership_queries = 2 * iterations + 1
        successes = amplified_success(reached, iterations)
        self.successes = successes.min(keepdims=True)

    @property
    def amplitude(self) -> float:
        return self._untuned

    def _detune(self, goal: float) -> Reals:
        """Lower every amplitude to ``goal``: by one phase if possible, or else numerically."""
        if np.all(self.amplitudes <= goal * (1 + AMPLITUDE_ROUNDING)):
            return self.amplitudes
        for part, share in enumerate(self.concepts.geometry.spectrum_parts()):
            if (angle := detuning_angle(self._untuned, share, goal)) is not None:
                self.twist = Twist(part, angle)
                return np.abs([self._untuned - share + share * np.exp(1j * angle)])
        self.lower_amplitudes(goal)
        return self.amplitudes

    def program(self, oracles: Oracles) -> Program:
        if not self.separates_complements:
            return super().program(oracles)
        first, second = self.concepts.table()
        point, register = int(np.argmax(first != second)), self.concepts.qubits
        ask_at = gates.Sketch(register).flip(point)
        # Clear the point and copy the answer, which is the label unless concept 0 accepts.
        flips = point ^ 1 if first[point] else point
        read = gates.Sketch(register + 1).flip(flips).cx(register, 0)
        steps = [
            box("preparation", "Point", ask_at),
            query(oracles, "membership", bit=True),
            box("transform", "Read", read),
        ]
        return Program(register, [(steps, 1)])
