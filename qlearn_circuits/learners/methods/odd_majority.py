"""MAJORITY on an odd number of bits (§7): learn on one bit fewer, then ask once more."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from ... import gates
from ...concepts.base import ConceptClass
from ...concepts.families.majority import Majority
from ...support.arrays import Reals
from ..base import AdaptivePlan, NotApplicable, Runs, Sample, Tally
from ..program import Program, amplify, box, prepare, query
from .amplified import Amplified

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class OddMajority(AdaptivePlan):
    """§7's reduction of odd MAJORITY to n − 1 bits, and one more query.

    With the top bit of x held at 0, the targets r and its complement both act as the concept r
    of n − 1 bits, up to a sign. So marking r takes two equivalence queries.
    """

    method = "odd-majority"
    iterations: int

    def __init__(self, concepts: ConceptClass, *, iterations: int | None = None) -> None:
        if not isinstance(concepts, Majority) or concepts.bits % 2 == 0:
            raise NotApplicable(
                f"'odd-majority' is for Majority on an odd number of bits, not {concepts!r}; "
                "use 'amplified'"
            )
        super().__init__(concepts)
        self._half = concepts.size // 2
        self._reduced: Amplified | None = None
        self.iterations, self.membership_queries, self.successes = 0, 1, np.ones(1)
        if concepts.bits > 1:
            self._reduced = reduced = Amplified(Majority(concepts.bits - 1), iterations=iterations)
            self.iterations, self.successes = reduced.iterations, reduced.successes
            self.membership_queries += reduced.membership_queries
            self.equivalence_queries = 2 * reduced.equivalence_queries

    @property
    def amplitude(self) -> float:
        """That of the class on n − 1 bits."""
        return self._reduced.amplitude if self._reduced else 1.0

    def program(self, oracles: Oracles) -> Program | None:
        if self._reduced is None:
            return None
        register, sketch = self.concepts.qubits, self._reduced.concepts.transform_sketch()
        start = [
            prepare(register - 1, self._half),
            query(oracles, "membership"),
            box("transform", "S", sketch, "impatient_transform"),
        ]
        flip = box("shift", "X", gates.Sketch(register).x(*range(register)), "complement")
        mark = [query(oracles, "equivalence"), flip] * 2 if self.iterations else []
        return amplify(register, start, mark, self.iterations)

    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs:
        tally = Tally(oracles)
        outcomes = sample(shots) if self._reduced else Counter({0: shots})
        tally.runs.membership_queries = outcomes.total() * (self.membership_queries - 1)
        tally.runs.equivalence_queries = outcomes.total() * self.equivalence_queries
        for outcome, runs in outcomes.items():
            label = outcome % self._half  # noise can set the bit that was held at 0
            if not tally.asker(runs)(label):
                label = self.concepts.size - 1 - label
            tally.runs.counts[label] += runs
        return tally.runs

    def _distribution(self, target: int) -> Reals:
        assert self._reduced is not None
        chances = self._reduced.distribution(min(target, self.concepts.size - 1 - target))
        accepted = self.concepts.row(target)[: self._half]
        return np.concatenate([chances * accepted, (chances * ~accepted)[::-1]])
