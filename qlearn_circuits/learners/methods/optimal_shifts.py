"""The circuit of an optimal learner for a class with a shift symmetry."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ... import gates
from ...concepts.base import ConceptClass
from ...support.arrays import Reals
from ...theory.optimal.orbits import PartWeights
from ...theory.optimal.shifts import ShiftLearner
from ...theory.optimal.turns import Layer
from ..base import Plan
from ..program import Program, box, prepare, query

if TYPE_CHECKING:
    from ...teachers.teacher import Oracles


class ShiftPlan(Plan):
    """Patient learning with a workspace, which a unitary for each frequency turns."""

    method = "optimal"

    def __init__(self, concepts: ConceptClass, learner: ShiftLearner) -> None:
        super().__init__(concepts)
        self._learner = learner
        self.membership_queries = len(learner.turns)
        self.separates_complements = learner.size.idles
        self.successes = np.array([learner.success])

    def program(self, oracles: Oracles) -> Program:
        register, size = self.concepts.qubits, self._learner.size
        own = {"response": int(size.idles), "workspace": size.workspace.bit_length() - 1}
        response = range(register, register + own["response"])
        width = response.stop + own["workspace"]
        wires = [*range(register), *range(response.stop, width), *response]

        # A response of |+⟩ idles and one of |−⟩ asks. The turns know them as |0⟩ and |1⟩.
        steps = [prepare(register, self.concepts.size)]
        if size.idles:
            share = gates.Sketch.of(gates.DenseGate(self._learner.opening)).h(0)
            steps.append(box("preparation", "Share", share, "idle_share").on(register))
        for index, layers in enumerate(self._learner.turns, start=1):
            turn = gates.Sketch(width).h(*response).add(self._turn(layers), *wires)
            if index < self.membership_queries:
                turn.h(*response)
            steps.append(query(oracles, "membership", bit=size.idles))
            steps.append(box("transform", f"T{index}", turn, f"optimal_{index}"))
        return Program(register, [(steps, 1)], own)

    def _turn(self, layers: list[Layer]) -> gates.StructuredGate:
        orbits, qubits = self._learner.size.orbits, self._learner.size.states.bit_length() - 1
        if isinstance(orbits, PartWeights):
            return gates.WeightTurnGate(orbits.parts, layers, qubits)
        return gates.FrequencyTurnGate(orbits.shape, layers, qubits)

    def _distribution(self, target: int) -> Reals:
        return self._learner.distribution(target)
