"""Grover search over the labels (§1, §4): the baseline that uses no structure."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from ...concepts.base import ConceptClass
from ...support.arrays import Reals
from ...support.checks import integer, within_limit
from ...theory.amplification import amplified_distribution, amplified_success, paper_iterations
from ..base import Plan
from ..program import Program, amplify, prepare, query

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class EquivalenceOnly(Plan):
    """Search with equivalence queries alone, for any class."""

    method = "equivalence-only"
    membership_queries = 0

    def __init__(self, concepts: ConceptClass, *, iterations: int | None = None) -> None:
        super().__init__(concepts)
        within_limit("concepts to search", concepts.size, 2**1000, "use the method 'amplified'")
        chance = 1 / math.sqrt(concepts.size)
        iterations = paper_iterations(chance) if iterations is None else iterations
        self.iterations = self.equivalence_queries = integer("iterations", iterations, 0, 2**600)
        self.successes = amplified_success(np.array([chance]), self.iterations)

    def program(self, oracles: Oracles) -> Program:
        register, iterations = self.concepts.qubits, self.equivalence_queries
        mark = [query(oracles, "equivalence")] if iterations else []
        return amplify(register, [prepare(register, self.concepts.size)], mark, iterations)

    def _distribution(self, target: int) -> Reals:
        return amplified_distribution(np.ones(self.concepts.size), target, self.success_for(target))

    def _reported_amplitude(self) -> None:
        return None
