"""The classical baseline, on the same teacher and with its queries counted the same way."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...concepts.base import ConceptClass
from ...support.checks import within_limit
from ..base import AdaptivePlan, Runs, Sample, Tally

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles

MAX_CLASSICAL_QUERIES = 2**22


class Classical(AdaptivePlan):
    """The family's own classical learner, or the halving learner. It is always right.

    ``membership_queries`` is its worst case; a result has the queries that it really made.
    """

    method = "classical"

    def __init__(self, concepts: ConceptClass) -> None:
        super().__init__(concepts)
        self.membership_queries = concepts.classical_queries
        self.successes = np.ones(1)

    def program(self, oracles: Oracles) -> None:
        return None

    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs:
        within_limit(
            "classical queries in a run",
            self.membership_queries,
            MAX_CLASSICAL_QUERIES,
            "this class can be planned, but only a smaller one can be run",
        )
        tally = Tally(oracles)
        tally.runs.counts[self.concepts.learn_classically(tally.asker(shots))] = shots
        return tally.runs

    def _reported_amplitude(self) -> None:
        return None
