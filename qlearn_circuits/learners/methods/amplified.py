"""Amplified Impatient Learning (§4)."""

from ...concepts.base import ConceptClass
from ...support.checks import integer
from ...theory.amplification import overshoots, paper_iterations
from ..one_query import OneQueryPlan, amplifiable


class Amplified(OneQueryPlan):
    """Amplified Impatient Learning: 2m + 1 membership and m equivalence queries."""

    method = "amplified"

    def __init__(self, concepts: ConceptClass, *, iterations: int | None = None) -> None:
        super().__init__(concepts)
        self.measurement = amplifiable(concepts)
        if iterations is None:
            iterations = paper_iterations(self.amplitude)
        self.iterations = self.equivalence_queries = integer("iterations", iterations, 0, 2**600)
        self.membership_queries = 2 * self.iterations + 1
        if self.measurement is not None and overshoots(self.amplitudes):
            self.lower_amplitudes(self.amplitude)
        self.successes = self.amplified_successes(self.iterations)
