"""W = S·U_c·F†: the one-query stage that impatient learning is, and the others amplify."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .. import gates
from ..concepts.base import ConceptClass
from ..concepts.geometry.base import Twist
from ..concepts.geometry.dense import Dense, measurement_sketch
from ..support.arrays import Reals
from ..support.checks import LimitError
from ..theory.amplification import amplified_distribution, amplified_success
from ..theory.detuning import Leak, detuned_measurement, leak_down_to
from ..theory.measurement import Measurement, fairest_measurement
from .base import Plan
from .program import Program, Step, amplify, box, prepare, query

if TYPE_CHECKING:
    from ..teachers.oracles import Oracles

_SMALLEST_AMPLITUDE = 1e-150
"""Its square, the success of one query, is near the smallest float."""


class OneQueryPlan(Plan):
    """A plan built on W. Its transform is the class's own, unless one of these is set."""

    measurement: Measurement | None = None
    twist: Twist | None = None
    leak: Leak | None = None
    """What follows the measurement's transform, where that cannot be detuned by itself."""
    iterations: int = 0

    @property
    def amplitudes(self) -> Reals:
        """Each target's amplitude after W; a single entry where they are all the same."""
        if self.measurement is None:
            return self.concepts.geometry.amplitudes
        if self.leak is not None:
            return np.array([self._level])
        return np.minimum(self.measurement.amplitudes, 1.0)

    @property
    def amplitude(self) -> float:
        return float(self.amplitudes.min())

    def lower_amplitudes(self, goal: float) -> None:
        """Give every target the amplitude ``goal``, which the weakest has at least."""
        states = self.concepts.query_matrix()
        start = self.measurement or fairest_measurement(states)
        self._level = min(goal, float(start.amplitudes.min()))
        detuned = detuned_measurement(states, start, self._level)
        self.measurement = detuned or start
        if detuned is None:
            self.leak = leak_down_to(start.apply(states), self._level)

    def amplified_successes(self, iterations: int) -> Reals:
        """Each target's success after so many iterations."""
        marked = amplified_success(self.amplitudes, iterations)
        if self.measurement is None or self.leak is None or self.leak.flips:
            return marked
        # What leaked is not amplified, but still has the right label.
        leaked = self.measurement.amplitudes**2 - self._level**2
        return marked + (1 - marked) * leaked / (1 - self._level**2)

    def start(self, oracles: Oracles) -> list[Step]:
        """The steps of W."""
        concepts, geometry = self.concepts, self.concepts.geometry
        first = prepare(concepts.qubits, concepts.points)
        if isinstance(geometry, Dense) and geometry.query_points is not None:
            before, after = geometry.narrowed(self.measurement or geometry.measurement)
            first = box("preparation", "Points", before, "weighted_points")
        elif self.measurement is None:
            after = concepts.transform_sketch(self.twist)
        else:
            after = measurement_sketch(concepts, self.measurement)
        transform = box("transform", "S", self._with_leak(after), "impatient_transform")
        return [first, query(oracles, "membership"), transform]

    def _with_leak(self, sketch: gates.Sketch) -> gates.Sketch:
        if self.leak is None:
            return sketch
        flag, flips = self.concepts.qubits, self.leak.flips
        sketch.extend(gates.y_rotations(np.arccos(np.sqrt(self.leak.kept))))
        for qubit in range(flag):
            if flips >> qubit & 1:
                sketch.cx(flag, qubit)
        # As the response of the bit form, |−⟩ takes the mark and |+⟩ does not.
        return sketch if flips else sketch.x(flag).h(flag)

    def marking(self, oracles: Oracles) -> list[Step]:
        """The steps that put a sign on the target's label."""
        return [query(oracles, "equivalence", bit=self.leak is not None and not self.leak.flips)]

    def program(self, oracles: Oracles) -> Program:
        mark = self.marking(oracles) if self.iterations else []
        own = {} if self.leak is None else {"flag": 1}
        return amplify(self.concepts.qubits, self.start(oracles), mark, self.iterations, **own)

    def _distribution(self, target: int) -> Reals:
        if self.measurement is None:
            column = self.concepts.geometry.learning_column(target)
        else:
            column = self.measurement.apply(self.concepts.query_state(target))
        chances = np.abs(column) ** 2
        if self.leak is not None:
            chances = self.leak.moved(chances)
        return amplified_distribution(chances, target, self.success_for(target))


def amplifiable(concepts: ConceptClass) -> Measurement | None:
    """The transform to amplify, where the best one on average would neglect some target."""
    if isinstance(concepts.geometry, Dense):
        return concepts.geometry.fairest
    if concepts.geometry.amplitudes[0] < _SMALLEST_AMPLITUDE:
        raise LimitError(
            f"the one-query amplitude of {concepts!r} is below {_SMALLEST_AMPLITUDE}, too small "
            "for floats to plan with; use a smaller class"
        )
    return None
