"""The circuit of an optimal learner for a class with a shift symmetry."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ... import gates
from ...concepts.base import ConceptClass
from ...support.arrays import Reals
from ...theory.optimal.orbits import PartWeights
from ...theory.optimal.shifts import ShiftLearner, Turn
from ..base import Plan
from ..program import Program, box, prepare, query

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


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
        workspace = register if size.points else size.workspace
        own = {"response": int(size.idles), "workspace": (workspace - 1).bit_length()}
        response = range(register, register + own["response"])
        width = response.stop + own["workspace"]
        wires = [*range(register), *range(response.stop, width), *response]

        # A response of |+⟩ idles and one of |−⟩ asks. The turns know them as |0⟩ and |1⟩.
        steps = [prepare(register, self.concepts.size)]
        if size.idles:
            share = gates.Sketch(1).h(0).p(2 * self._learner.opening, 0).h(0).p(math.pi / 2, 0).h(0)
            steps.append(box("preparation", "Share", share, "idle_share").on(register))
        if size.points:
            steps.append(prepare(own["workspace"], register).on(*range(response.stop, width)))
        for index, found in enumerate(self._learner.turns, start=1):
            turn = gates.Sketch(width).h(*response).add(self._turn(found), *wires)
            if index < self.membership_queries:
                turn.h(*response)
            steps.append(query(oracles, "membership", bit=size.idles))
            steps.append(box("transform", f"T{index}", turn, f"optimal_{index}"))
        return Program(register, [(steps, 1)], own)

    def _turn(self, found: Turn) -> gates.StructuredGate:
        layers, steering = found
        orbits, qubits = self._learner.size.orbits, self._learner.size.states.bit_length() - 1
        if steering is not None:
            return gates.PointerTurnGate(steering, layers)
        if isinstance(orbits, PartWeights):
            return gates.WeightTurnGate(orbits.parts, layers, qubits)
        return gates.frequency_turn(orbits.shape, layers, qubits)

    def _distribution(self, target: int) -> Reals:
        return self._learner.distribution(target)
