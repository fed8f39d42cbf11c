"""A class without structure, whose transform is found numerically from its table."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Ints, Numbers, Reals
from ...theory.few_points import few_points
from ...theory.isometry import span_of
from ...theory.measurement import Measurement, fairest_measurement, optimal_measurement
from ..rule import Rule
from .base import Geometry, Twist

_EQUAL_AMPLITUDES = 1e-11
"""The solver's rounding leaves amplitudes that are equal by symmetry this close."""
_WIDE = 4
"""With fewer points than this to a concept, leaving some out saves next to nothing."""
_ENTRIES_PER_MOVE = 7
"""Moving a point to the low qubits and back costs, for each of them, as many gates as this many
entries of the transform."""
_OPTIMAL_GAP = 1e-9
"""A measurement that is certified this close to the best on average is taken for it."""


class Dense(Geometry):
    """S is the optimal measurement of the query matrix's columns."""

    @cached_property
    def measurement(self) -> Measurement:
        return optimal_measurement(self.rule.query_matrix())

    @cached_property
    def fairest(self) -> Measurement | None:
        """The measurement that is best for the weakest target, unless S is that already."""
        fairest = fairest_measurement(self.rule.query_matrix())
        return None if fairest.gap < _OPTIMAL_GAP and len(self.amplitudes) == 1 else fairest

    @cached_property
    def amplitudes(self) -> Reals:
        amplitudes = np.minimum(self.measurement.amplitudes, 1.0)
        return amplitudes if np.ptp(amplitudes) > _EQUAL_AMPLITUDES else amplitudes[:1]

    @property
    def gap(self) -> float:
        return self.measurement.gap

    def transform_matrix(self) -> Numbers:
        return self.measurement.transform

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return measurement_sketch(self.rule, self.measurement)

    @cached_property
    def query_points(self) -> tuple[Ints, Reals] | None:
        """A few points and weights that tell as much as all points, where that saves gates."""
        rule = self.rule
        if rule.points < _WIDE * rule.size or (found := few_points(rule.table())) is None:
            return None
        count = len(found[0])
        bits = (count - 1).bit_length()
        saved = rule.size * (rule.points - 2**bits)
        return found if saved > _ENTRIES_PER_MOVE * (bits + 1) * count else None

    def narrowed(self, measurement: Measurement) -> tuple[gates.Sketch, gates.Sketch]:
        """The gates before and after a query at ``query_points``, with the same final states."""
        assert self.query_points is not None
        rule, (points, weights) = self.rule, self.query_points
        packing, places = gates.packing(rule.qubits, points)
        start = np.zeros((places.max() + 1, 1))
        start[places, 0] = np.sqrt(weights)
        states = np.zeros((len(start), rule.size))
        states[places] = start[places] * (1 - 2.0 * rule.table()[:, points].T)
        basis = span_of(states)
        # Both sets of states have one Gram matrix, so this polar factor maps one onto the other.
        final = measurement.apply(rule.query_matrix())
        left, _, right = np.linalg.svd(final @ states.T @ basis, full_matrices=False)
        before = gates.Sketch(rule.qubits).extend(gates.isometry_sketch(np.ones((1, 1)), start))
        before.extend(packing.inverse())
        return before, packing.extend(gates.isometry_sketch(basis, left @ right))

    def learning_column(self, target: int) -> Numbers:
        return self.measurement.apply(self.rule.query_state(target))

    @property
    def spectrum_work(self) -> int:
        return self.rule.size * self.rule.points


def measurement_sketch(rule: Rule, measurement: Measurement) -> gates.Sketch:
    """The gates of a measurement's transform. They are right on the span of the class's states."""
    span = span_of(measurement.basis.conj().T @ rule.query_matrix())
    return gates.isometry_sketch(measurement.basis @ span, measurement.images @ span)
