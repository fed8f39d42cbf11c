"""W = S·U_c·F†: the one-query stage that impatient learning is, and the others amplify."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import gates
from ..concepts.base import ConceptClass
from ..concepts.geometry.base import Twist
from ..support.arrays import Reals
from ..support.checks import LimitError
from ..theory.amplification import amplified_distribution
from ..theory.measurement import Measurement, fairest_measurement
from .base import Plan
from .program import Program, Step, amplify, box, prepare, query

if TYPE_CHECKING:
    from ..teachers.teacher import Oracles

_SMALLEST_AMPLITUDE = 1e-150
"""Its square, the success of one query, is near the smallest float."""


class OneQueryPlan(Plan):
    """A plan built on W. Its transform is the class's own, unless one of these is set."""

    measurement: Measurement | None = None
    twist: Twist | None = None
    iterations: int = 0

    @property
    def amplitudes(self) -> Reals:
        """Each target's amplitude after W; a single entry where they are all the same."""
        if self.measurement is None:
            return self.concepts.geometry.amplitudes
        return np.minimum(self.measurement.amplitudes, 1.0)

    @property
    def amplitude(self) -> float:
        return float(self.amplitudes.min())

    def start(self, oracles: Oracles) -> list[Step]:
        """The steps of W."""
        concepts = self.concepts
        if self.measurement is None:
            sketch = concepts.transform_sketch(self.twist)
        else:
            sketch = gates.Sketch.of(gates.DenseGate(self.measurement.transform))
        transform = box("transform", "S", sketch, "impatient_transform")
        return [prepare(concepts.qubits, concepts.points), query(oracles, "membership"), transform]

    def marking(self, oracles: Oracles) -> list[Step]:
        """The steps that put a sign on the target's label."""
        return [query(oracles, "equivalence")]

    def program(self, oracles: Oracles) -> Program:
        mark = self.marking(oracles) if self.iterations else []
        return amplify(self.concepts.qubits, self.start(oracles), mark, self.iterations)

    def _distribution(self, target: int) -> Reals:
        if self.measurement is None:
            column = self.concepts.geometry.learning_column(target)
        else:
            signs = 1 - 2.0 * self.concepts.row(target)
            column = self.measurement.transform[:, : len(signs)] @ signs
        return amplified_distribution(column, target, self.success_for(target))


def amplifiable(concepts: ConceptClass) -> Measurement | None:
    """The transform to amplify, where the best one on average would neglect some target."""
    if len(concepts.geometry.amplitudes) > 1:
        return fairest_measurement(concepts.query_matrix())
    if concepts.geometry.amplitudes[0] < _SMALLEST_AMPLITUDE:
        raise LimitError(
            f"the one-query amplitude of {concepts!r} is below {_SMALLEST_AMPLITUDE}, too small "
            "for floats to plan with; use a smaller class"
        )
    return None
