"""A phase for each basis state, from a table."""

import math
from collections.abc import Iterator

import numpy as np

from ..support.arrays import Reals
from ..synthesis.diagonal import MAX_TABLE_QUBITS, diagonal
from ..synthesis.sketch import TOLERANCE, Sketch, wrapped
from .base import DiagonalRule, Style
from .interval import IntervalPhaseGate


class TablePhaseGate(DiagonalRule):
    """|x⟩ → exp(i·angles[x])|x⟩. States past the end of the table are left alone."""

    def __init__(self, bits: int, angles: Reals) -> None:
        super().__init__("table_phase", bits)
        self.angles = np.pad(np.asarray(angles, dtype=float), (0, 2**bits - len(angles)))
        self.self_inverse = are_signs(self.angles)
        self.bond = 4 if bits <= 2 else math.inf

    def angle_at(self, point: int) -> float:
        return float(self.angles[point]) * (-1 if self.inverted else 1)

    def controlled(self) -> "TablePhaseGate":
        angles = -self.angles if self.inverted else self.angles
        return TablePhaseGate(self.data_qubits + 1, np.pad(angles, (len(angles), 0)))

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        if self.self_inverse and bits > 3:
            edges = np.flatnonzero(np.diff(np.cos(self.angles) < 0, prepend=False))
            # An edge costs about 6n CX, against 2ⁿ for the whole table.
            if 3 * bits * len(edges) <= 2**bits + 8 and len(edges) <= 4096:
                yield Sketch.of(IntervalPhaseGate(bits, edges.tolist()))
                if bits > min(14, MAX_TABLE_QUBITS[style]) and bits**3 * len(edges) < 2**bits:
                    return
        yield diagonal(self.angles, style)


def are_signs(angles: Reals) -> bool:
    """Whether every angle is a multiple of π."""
    return bool(np.all(np.abs(wrapped(2 * angles)) < TOLERANCE))
