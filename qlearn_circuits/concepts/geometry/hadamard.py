"""Hadamard classes (§2): the query matrix is unitary, so one query gives certainty."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ..rule import Rule
from .base import Geometry, Twist


class Hadamard(Geometry):
    """S is the transpose of the query matrix."""

    @cached_property
    def amplitudes(self) -> Reals:
        return np.ones(1)

    def transform_matrix(self) -> Numbers:
        return self.rule.query_matrix().T

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return gates.Sketch.of(gates.DenseGate(self.transform_matrix()))


class Residues(Hadamard):
    """Paley's class for a prime p, whose matrix is a filter on Z_p but for one point."""

    def __init__(self, rule: Rule, prime: int) -> None:
        super().__init__(rule)
        self.prime = prime

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return gates.Sketch.of(gates.ResidueFilterGate(self.prime, self.transform_matrix()))


class Parities(Hadamard):
    """Bernstein and Vazirani's class, for which S is H on every qubit."""

    @cached_property
    def largest_split(self) -> int:
        return self.rule.size // 2

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return gates.Sketch(self.rule.qubits).h(*range(self.rule.qubits))
