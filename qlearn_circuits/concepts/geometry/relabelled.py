"""A known class whose points or concepts are reordered or repeated."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ...theory.relabelling import Relabelling
from .base import Geometry, Twist

_SMALL_QUBITS = 5
"""Up to here the permutations can cost more than the structure saves."""
_SMALL_RING_QUBITS = 6
"""The same on a ring whose size is no power of two, where the known transform is dearer."""


class Relabelled(Geometry):
    """S sorts the points, applies the known class's transform, and sorts the labels.

    Args:
        plain: The table's geometry without this structure.
        known: The known class's geometry.
        relabelling: Where the table's points and concepts are in the known class.
    """

    def __init__(self, plain: Geometry, known: Geometry, relabelling: Relabelling) -> None:
        super().__init__(plain.rule)
        self._plain, self._known = plain, known
        self._points, self._labels = relabelling.points, relabelling.labels
        is_ring = known.rule.size.bit_count() > 1
        self._small = self.rule.qubits <= (_SMALL_RING_QUBITS if is_ring else _SMALL_QUBITS)

    @cached_property
    def amplitudes(self) -> Reals:
        return self._known.amplitudes

    def spectrum_parts(self) -> Iterator[float]:
        return iter(()) if self._small else self._known.spectrum_parts()

    @property
    def spectrum_work(self) -> int:
        return self._plain.spectrum_work

    def transform_matrix(self) -> Numbers:
        return self._plain.transform_matrix()

    def learning_column(self, target: int) -> Numbers:
        if self.amplitudes[0] == 1:
            return np.eye(1, self.rule.size, target)[0]
        return self._known.learning_column(int(self._labels[target]))[self._labels]

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        known, qubits = self._known.rule, self.rule.qubits
        # Each point becomes a known one on the low qubits, and its copy's number on the others.
        copies = self.rule.points // known.points
        places = np.argsort(np.argsort(self._points, kind="stable")) % copies << known.qubits
        sketch = gates.gathering(qubits, places + self._points).inverse()
        if copies > 1:
            uniform = gates.UniformGate(qubits - known.qubits, copies)
            sketch.add(uniform.inverse(), *range(known.qubits, qubits))
        sketch.extend(self._known.transform_sketch(twist))
        first = int(self._points[0])
        pairs = enumerate(self._labels.tolist())
        negated = [self.rule.accepts(a, 0) != known.accepts(label, first) for a, label in pairs]
        sketch.extend(gates.gathering(known.qubits, self._labels, np.pi * np.array(negated)))
        if not self._small:
            return sketch
        return gates.fewest_gates([sketch, self._plain.transform_sketch()])
