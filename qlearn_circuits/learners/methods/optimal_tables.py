"""The circuit of an optimal learner for a table without structure, or for any task."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ... import gates
from ...concepts.tasks import Task
from ...support.arrays import Ints, Reals
from ...theory.optimal.layout import TableLearner
from ...theory.optimal.problem import IDLE
from ..base import Plan
from ..program import Program, Step, box, query

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class TablePlan(Plan):
    """Queries between transforms that were found numerically, and that end on the answer."""

    method = "optimal"
    takes_tasks = True

    def __init__(self, task: Task, learner: TableLearner) -> None:
        super().__init__(task)
        self._learner = learner
        self.membership_queries = len(learner.transforms) - 1
        self.separates_complements = learner.idles
        self.successes = np.minimum(learner.chances[task.codes, range(len(task.codes))], 1.0)

    def program(self, oracles: Oracles) -> Program:
        learner, register = self._learner, self.concepts.qubits
        points = range(learner.point_qubits)
        response = range(register, register + int(learner.idles))
        workspace = range(response.stop, response.stop + learner.workspace_qubits)
        # The last transform takes the qubits that it lacks from the register, while that has some.
        spare = [*range(points.stop, register), *range(workspace.stop, 2 * workspace.stop)]
        outcomes = spare[: learner.outcome_qubits]
        width = max(workspace.stop, max(outcomes, default=0) + 1)
        # A response of |+⟩ idles and one of |−⟩ asks. Transforms know them as |0⟩ and |1⟩.
        turned = response if learner.lookups is None else range(0)

        steps: list[Step] = []
        for index, (basis, images) in enumerate(learner.transforms):
            last = index == self.membership_queries
            wires = [*points, *(outcomes if last else ()), *workspace, *turned]
            sketch = gates.Sketch(width)
            if index:
                sketch.extend(self._pointing(index - 1, response).inverse())
            sketch.extend(gates.isometry_sketch(basis, images), wires)
            if last:
                for place, wire in enumerate(wires[: self.readout.bits]):
                    if wire != place:
                        sketch.cx(wire, place)
            else:
                sketch.extend(self._pointing(index, response))
            part = "transform" if index else "preparation"
            steps.append(box(part, f"T{index}", sketch, f"optimal_{index}"))
            if not last:
                steps.append(query(oracles, "membership", bit=learner.idles))
        own = {"response": len(response), "workspace": width - response.stop}
        return Program(register, [(steps, 1)], own, self.readout.bits)

    def _pointing(self, index: int, response: range) -> gates.Sketch:
        """From the state that a transform leaves to the one that the oracle is to be given."""
        sketch = gates.Sketch(0)
        if self._learner.lookups is not None:
            points = self._learner.lookups[index]
            entries: Ints = np.where(points == IDLE, 0, points | len(response) << response.start)
            lookup = gates.LookupGate(response.stop, entries)
            sketch.add(lookup, *range(lookup.data_qubits))
        return sketch.h(*response)

    def _distribution(self, target: int) -> Reals:
        return self._learner.chances[:, target]
