"""A phase for each basis state, from a table."""

import math
from collections.abc import Iterator

import numpy as np

from ..support.arrays import Reals, read_only
from ..support.checks import integer
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.diagonal import diagonal
from ..synthesis.signs import signs_by_products
from ..synthesis.sketch import TOLERANCE, Sketch, wrapped
from .base import DiagonalRule
from .interval import IntervalPhaseGate

_MOST_EDGES = 4096
"""Each edge is a gate of its own to lower, so more would take minutes."""
_QUICK_QUBITS = 14
"""A wider table takes seconds to build, which is wasted where a few edges are sure to win."""


class TablePhaseGate(DiagonalRule):
    """|x⟩ → exp(i·angles[x])|x⟩.

    Args:
        bits: The number of qubits.
        angles: A phase for each basis state. States past its end are left alone.

    Example:
        >>> TablePhaseGate(2, [0.0, 0.5, 1.5]).angle_at(2)
        1.5
    """

    def __init__(self, bits: int, angles: Reals) -> None:
        integer("the number of angles", len(angles), 0, 2 ** integer("bits", bits, 0))
        self.angles = read_only(np.pad(np.asarray(angles, dtype=float), (0, 2**bits - len(angles))))
        self.self_inverse = are_signs(self.angles)
        self.bond = 4 if bits <= 2 else math.inf
        super().__init__("table_phase", bits)

    def angle_at(self, point: int) -> float:
        return float(self.angles[point])

    def controlled(self) -> "TablePhaseGate":
        return TablePhaseGate(self.data_qubits + 1, np.pad(self.angles, (len(self.angles), 0)))

    def _inverse(self) -> "TablePhaseGate":
        return TablePhaseGate(self.data_qubits, -self.angles)

    @construction()
    def _by_edges_or_entries(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        if self.self_inverse and bits > 3:
            edges = np.flatnonzero(np.diff(np.cos(self.angles) < 0, prepend=False))
            # An edge costs about 6n CX, or half that in a pair, against 2ⁿ for the whole table.
            if 3 * bits * len(edges) <= 2**bits + 8 and len(edges) <= _MOST_EDGES:
                yield Sketch.of(IntervalPhaseGate(bits, edges.tolist()))
                if bits > _QUICK_QUBITS and bits**3 * len(edges) < 2**bits:
                    return
        # Each entry would be a rotation, so a wide table is not worth pricing against products.
        if not (self._products_fit(model, work) and bits > model.small_table_qubits):
            yield diagonal(self.angles, model)

    @construction(Feature.T_GATES)
    def _by_products(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Signs need no rotation, and any two phases need only one."""
        bits = self.data_qubits
        if self.self_inverse:
            yield signs_by_products(np.cos(self.angles) < 0)
        elif len(values := np.unique(self.angles)) == 2:
            signs = TablePhaseGate(bits, math.pi * (self.angles == values[1])).controlled()
            mark = Sketch(bits + 1).h(bits).around(Sketch.of(signs))
            yield mark.around(Sketch(0, values[0]).p(values[1] - values[0], bits))

    def _products_fit(self, model: CostModel, work: int) -> bool:
        roomy = work >= 3 * 2 ** (self.data_qubits // 2)
        return self.self_inverse and roomy and model.offers(Feature.T_GATES)


def are_signs(angles: Reals) -> bool:
    """Whether every angle is a multiple of π."""
    return bool(np.all(np.abs(wrapped(2 * angles)) < TOLERANCE))
