"""Amplified Impatient Learning (§4)."""

import contextlib

import numpy as np

from ...concepts.base import ConceptClass
from ...support.arrays import Reals
from ...support.checks import integer
from ...theory.amplification import amplified_success, safest_iterations
from ...theory.detuning import detuned_measurement
from ..one_query import OneQueryPlan, amplifiable


class Amplified(OneQueryPlan):
    """Amplified Impatient Learning: 2m + 1 membership and m equivalence queries."""

    method = "amplified"

    def __init__(self, concepts: ConceptClass, *, iterations: int | None = None) -> None:
        super().__init__(concepts)
        self.measurement = amplifiable(concepts)
        if iterations is None:
            self._level()
            iterations = safest_iterations(self.amplitudes)
        self.iterations = self.equivalence_queries = integer("iterations", iterations, 0, 2**600)
        self.membership_queries = 2 * self.iterations + 1
        self.successes = amplified_success(self.amplitudes, self.iterations)

    def _level(self) -> None:
        """Lower every amplitude to the weakest, if the weakest's m would overshoot the others."""
        weakest = np.array([self.amplitude])
        if self.measurement and _worst(self.amplitudes) < _worst(weakest) - 1e-4:
            with contextlib.suppress(ValueError):  # a few classes have no such transform
                states = self.concepts.query_matrix()
                self.measurement = detuned_measurement(states, self.measurement, self.amplitude)


def _worst(amplitudes: Reals) -> float:
    return float(amplified_success(amplitudes, safest_iterations(amplitudes)).min())
