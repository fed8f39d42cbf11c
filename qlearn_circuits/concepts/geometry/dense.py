"""A class without structure, whose transform is found numerically from its table."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ...theory.isometry import span_of
from ...theory.measurement import Measurement, fairest_measurement, optimal_measurement
from ..rule import Rule
from .base import Geometry, Twist

_EQUAL_AMPLITUDES = 1e-11
"""The solver's rounding leaves amplitudes that are equal by symmetry this close."""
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

    def learning_column(self, target: int) -> Numbers:
        return self.measurement.apply(self.rule.query_state(target))

    @property
    def spectrum_work(self) -> int:
        return self.rule.size * self.rule.points


def measurement_sketch(rule: Rule, measurement: Measurement) -> gates.Sketch:
    """The gates of a measurement's transform. They are right on the span of the class's states."""
    span = span_of(measurement.basis.conj().T @ rule.query_matrix())
    return gates.isometry_sketch(measurement.basis @ span, measurement.images @ span)
