"""BIGSHIP's repair (§6): amplified search for one hit, then binary search for the ship's end."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from ...concepts.base import ConceptClass
from ...concepts.families.battleship import Battleship
from ...theory.amplification import amplified_success, paper_iterations
from ..base import AdaptivePlan, NotApplicable, Runs, Sample, Tally
from ..program import Program, amplify, prepare, query

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles

_MOST_SEARCHES = 100
"""A search works at least half the time, so only a teacher outside the class gets this far."""


class Bisect(AdaptivePlan):
    """Amplified search for a hit, then binary search: O(√(N/d) + log d) membership queries.

    A search that misses is repeated, so the ship is always found. ``membership_queries`` is the
    most for a run whose first search hits; ``expected_queries`` allows for repeats.
    """

    method = "bisect"
    concepts: Battleship
    iterations: int

    def __init__(self, concepts: ConceptClass) -> None:
        if not isinstance(concepts, Battleship):
            raise NotApplicable(f"'bisect' is for ships, not {concepts!r}; use 'amplified'")
        super().__init__(concepts)
        # For a ship of more than half the ring, the open water is searched for instead.
        chance = np.array([math.sqrt(concepts.shorter / concepts.size)])
        full = paper_iterations(chance[0])
        hits = {m: float(amplified_success(chance, m)[0]) for m in (max(full - 1, 0), full)}
        self.iterations = min(
            hits, key=lambda m: (m + 1) / hits[m] if hits[m] > 0.499 else math.inf
        )
        halvings = (concepts.shorter - 1).bit_length()
        self.membership_queries = self.iterations + 1 + halvings
        self.expected_queries = (self.iterations + 1) / hits[self.iterations] + halvings
        self.successes = np.ones(1)

    def program(self, oracles: Oracles) -> Program:
        register = self.concepts.qubits
        start = [prepare(register, self.concepts.size)]
        return amplify(register, start, [query(oracles, "membership")], self.iterations)

    def run(self, oracles: Oracles, sample: Sample, shots: int) -> Runs:
        ship, tally = self.concepts, Tally(oracles)
        for _ in range(_MOST_SEARCHES):
            cells, shots = sample(shots), 0
            tally.runs.membership_queries += cells.total() * self.iterations
            for cell, runs in cells.items():
                ask = tally.asker(runs)
                if cell < ship.size and ask(cell) == (ship.shorter == ship.length):
                    tally.runs.counts[ship.locate(cell, ask)] += runs
                else:
                    shots += runs
            if not shots:
                break
        return tally.runs

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"expected_queries": self.expected_queries}

    def _reported_amplitude(self) -> None:
        return None
