"""A class without structure, whose transform is found numerically from its table."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ...theory.measurement import Measurement, optimal_measurement
from .base import Geometry, Twist

_EQUAL_AMPLITUDES = 1e-11
"""The solver's rounding leaves amplitudes that are equal by symmetry this close."""


class Dense(Geometry):
    """S is the optimal measurement of the query matrix's columns."""

    @cached_property
    def measurement(self) -> Measurement:
        return optimal_measurement(self.rule.query_matrix())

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
        return gates.Sketch.of(gates.DenseGate(self.transform_matrix()))
