"""Impatient Learning (§3)."""

from typing import Any

from ...concepts.base import ConceptClass
from ..one_query import OneQueryPlan


class Impatient(OneQueryPlan):
    """One membership query, then the measurement that is best on average."""

    method = "impatient"
    membership_queries = 1

    def __init__(self, concepts: ConceptClass) -> None:
        super().__init__(concepts)
        self.successes = concepts.geometry.amplitudes**2

    @property
    def gap(self) -> float:
        """A certified bound on how far the average success is below the best possible."""
        return self.concepts.geometry.gap

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"gap": self.gap}
