"""Classes that are one pattern shifted around an abelian group (§5), so that S is a filter."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ...theory.symmetry import Symmetry, WeightSymmetry
from ..rule import Rule
from .base import Geometry, Twist


class Shifted(Geometry):
    """The group's Fourier transform diagonalises A, and all targets are alike."""

    symmetric = True

    @cached_property
    @abstractmethod
    def symmetry(self) -> Symmetry: ...

    @abstractmethod
    def filter_sketch(self, angles: Reals) -> gates.Sketch:
        """F†·D·F, for a phase on each of the symmetry's frequency orbits."""

    @property
    def group(self) -> tuple[int, ...]:
        """The orders of the group's cyclic factors."""
        return self.symmetry.shape

    @property
    def complement(self) -> int | None:
        return self.symmetry.complement

    @cached_property
    def amplitudes(self) -> Reals:
        return np.array([self.symmetry.amplitude])

    def spectrum(self) -> Numbers:
        return np.real_if_close(self.symmetry.eigenvalues)

    @property
    def spectrum_work(self) -> int:
        return max(self.group)

    def spectrum_parts(self) -> Iterator[float]:
        """Part b is the frequencies with bit b set."""
        return (self.symmetry.mass_on_bit(bit) for bit in range(self.rule.qubits))

    def transform_matrix(self) -> Numbers:
        self.rule.check_tabulated()
        symmetry = self.symmetry
        first = symmetry.backward(np.exp(1j * symmetry.impatient_angles) * symmetry.uniform)
        return np.real_if_close([symmetry.spread(first, a) for a in range(self.rule.size)], 1e4).T

    def learning_column(self, target: int) -> Numbers:
        return self.symmetry.learning_column(target)


class Group(Shifted):
    """Any pattern on a product of cyclic groups."""

    spectrum_axis = "frequency"

    def __init__(self, rule: Rule, symmetry: Symmetry) -> None:
        super().__init__(rule)
        self._symmetry = symmetry

    @cached_property
    def symmetry(self) -> Symmetry:
        return self._symmetry

    @cached_property
    def largest_split(self) -> int:
        accepted = int(np.count_nonzero(self.symmetry.signs < 0))
        return min(accepted, self.rule.size - accepted)

    def filter_sketch(self, angles: Reals) -> gates.Sketch:
        return gates.group_filter(self.group, angles)

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return self.filter_sketch(twisted(self.symmetry.impatient_angles, twist))


class Weight(Shifted):
    """A rule by Hamming distance. Every cost is polynomial in the bits."""

    spectrum_axis = "Hamming weight of the frequency"

    def __init__(self, rule: Rule, symmetry: WeightSymmetry) -> None:
        super().__init__(rule)
        self._symmetry = symmetry

    @cached_property
    def symmetry(self) -> WeightSymmetry:
        return self._symmetry

    @cached_property
    def largest_split(self) -> int:
        shells = zip(self.symmetry.binomials, self.symmetry.signs, strict=True)
        accepted = sum(points for points, sign in shells if sign < 0)
        return min(accepted, self.rule.size - accepted)

    def filter_sketch(self, angles: Reals) -> gates.Sketch:
        return gates.distance_filter(angles)

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        sketch = self.filter_sketch(self.symmetry.impatient_angles)
        if twist is not None:
            sketch.h(twist.part).p(twist.angle, twist.part).h(twist.part)
        return sketch


def geometry_of(rule: Rule, symmetry: Symmetry) -> Shifted:
    """The geometry of a rule that has this symmetry."""
    return Weight(rule, symmetry) if isinstance(symmetry, WeightSymmetry) else Group(rule, symmetry)


def twisted(angles: Reals, twist: Twist | None) -> Reals:
    """A phase for each frequency, with the twist on those that have its bit set."""
    if twist is None:
        return angles
    return angles + twist.angle * (np.arange(len(angles)) >> twist.part & 1)
