"""What every concept class offers, with defaults that work from its rule alone."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .. import gates
from ..support.arrays import Bools, Numbers, Reals
from ..support.checks import integer, within_limit
from ..theory.gamma import gamma_interval
from ..theory.halving import halving, halving_depth
from ..theory.measurement import Measurement, optimal_measurement
from ..theory.symmetry import Symmetry, WeightSymmetry

if TYPE_CHECKING:
    from ..teachers.teacher import Teacher

MAX_BITS = 10_000
MAX_TABLE_SIZE = 4096
MAX_DISTRIBUTION_SIZE = 2**26

Examples = Sequence[tuple[Any, ...]]
Ask = Callable[[int], bool]
"""A classical membership query."""


class Twist(NamedTuple):
    """A phase on one part of the spectrum, which lowers the one-query amplitude."""

    part: int
    angle: float


class ConceptClass(ABC):
    """Concepts 0 … size − 1, each of which accepts some of the points 0 … points − 1.

    A new family sets ``size`` and ``points`` and defines :meth:`_accepts`. Everything else then
    works from its table. Each other method is a place to use structure instead.
    """

    size: int
    points: int
    examples: Examples = ()
    """Arguments of small instances, on which the shared tests run."""
    symmetric = False
    """Whether c(x) depends only on x − c in an abelian group: see :attr:`symmetry`."""
    witness: Sequence[tuple[int, bool]] | None = None
    """Offsets from a label, with answers, that only that label's concept gives. At most two."""
    names: Sequence[str] | None = None
    note: str | None = None
    """What a reader of results should know about how the class was read."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(<{self.size} concepts, {self.points} points>)"

    # The rule

    @abstractmethod
    def _accepts(self, concept: int, point: int) -> bool: ...

    def accepts(self, concept: int, point: int) -> bool:
        """Whether ``concept`` accepts ``point``."""
        point = integer("point", point, 0, self.points - 1)
        return bool(self._accepts(self.label(concept), point))

    def label(self, concept: int | str) -> int:
        """Check a concept's label, or look it up by name."""
        if isinstance(concept, str) and self.names:
            if concept not in self.names:
                known = ", ".join(self.names[:8]) + ", …" * (self.size > 8)
                raise ValueError(f"no concept is named {concept!r}; the names are {known}")
            return self.names.index(concept)
        return integer("target", concept, 0, self.size - 1)

    def name(self, label: int) -> str:
        """A label as people write it."""
        return self.names[label] if self.names and label < self.size else str(label)

    @property
    def qubits(self) -> int:
        """The width of the query register, which holds a point or a label."""
        return (max(self.size, self.points) - 1).bit_length()

    def table(self) -> Bools:
        """``table()[a, x]`` is whether concept a accepts x."""
        self._check_tabulated()
        if self.symmetric:
            accepted = self.symmetry.signs < 0
            return np.array([accepted[self.symmetry.orbits(a)] for a in range(self.size)])
        return np.array([self._row(concept) for concept in range(self.size)])

    def _row(self, concept: int) -> Bools:
        return np.array([self._accepts(concept, x) for x in range(self.points)], dtype=bool)

    def _check_tabulated(self) -> None:
        within_limit(
            f"concepts or points in a dense table of {self!r}",
            max(self.size, self.points),
            MAX_TABLE_SIZE,
            "use a smaller class",
        )

    def teacher(self, target: int | str) -> Teacher:
        """A teacher who holds ``target`` and hands out its oracles."""
        from ..teachers.teacher import Teacher  # planning alone does not load Qiskit

        target = self.label(target)
        point = gates.PointPhaseGate(self.qubits, target)
        return Teacher(
            membership=gates.OracleGate.of_rule("membership", self._rule(target)),
            equivalence=gates.OracleGate.of_rule("equivalence", point),
        )

    def _rule(self, target: int) -> gates.DiagonalRule:
        """The gate (−1)^c(x) of one concept."""
        return gates.TablePhaseGate(self.qubits, np.pi * self._row(target))

    # The geometry

    @property
    def symmetry(self) -> Symmetry:
        """The group under whose shifts the class is symmetric, and concept 0 on it."""
        raise ValueError(f"{self!r} has no group symmetry")

    @cached_property
    def measurement(self) -> Measurement:
        """The optimal measurement of the query matrix's columns, found numerically."""
        return optimal_measurement(self.query_matrix())

    @cached_property
    def amplitudes(self) -> Reals:
        """Each target's one-query amplitude; a single entry where they are all the same."""
        if self.symmetric:
            return np.array([self.symmetry.amplitude])
        amplitudes = np.minimum(self.measurement.amplitudes, 1.0)
        return amplitudes if np.ptp(amplitudes) > 1e-11 else amplitudes[:1]

    @property
    def complement(self) -> int | None:
        """In a symmetric class, the shift that turns each concept into its negation, if any."""
        return self.symmetry.complement if self.symmetric else None

    def query_matrix(self) -> Reals:
        """A, with A[x, c] = (−1)^c(x) / √points."""
        return (1 - 2.0 * self.table().T) / np.sqrt(self.points)

    def gram_matrix(self) -> Reals:
        """G = AᵀA."""
        matrix = self.query_matrix()
        return matrix.T @ matrix

    def spectrum(self) -> Numbers:
        """A's eigenvalues by frequency, or by its weight; without a symmetry, singular values."""
        if self.symmetric:
            return np.real_if_close(self.symmetry.eigenvalues)
        return np.linalg.svd(self.query_matrix(), compute_uv=False)

    def transform_matrix(self) -> Numbers:
        """The impatient transform S, on max(size, points) states."""
        if not self.symmetric:
            return self.measurement.transform
        self._check_tabulated()
        symmetry = self.symmetry
        first = symmetry.backward(np.exp(1j * symmetry.impatient_angles) * symmetry.uniform)
        return np.real_if_close([symmetry.spread(first, a) for a in range(self.size)], 1e4).T

    def learning_matrix(self) -> Numbers:
        """B = S·A: column c is the state that impatient learning measures for target c."""
        return self.transform_matrix()[:, : self.points] @ self.query_matrix()

    # The learner's gates

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        """The gates of S, with a phase on one of :meth:`spectrum_parts` if ``twist`` is given."""
        if not self.symmetric:
            return gates.Sketch.of(gates.DenseGate(self.transform_matrix()))
        angles = self.symmetry.impatient_angles
        if twist is None:
            return self.filter_sketch(angles)
        if isinstance(self.symmetry, WeightSymmetry):
            return self.filter_sketch(angles).h(twist.part).p(twist.angle, twist.part).h(twist.part)
        return self.filter_sketch(angles + twist.angle * (np.arange(self.size) >> twist.part & 1))

    def spectrum_parts(self) -> Iterator[float]:
        """The shares of s that a twist can turn. Part b is the frequencies with bit b set."""
        return (self.symmetry.mass_on_bit(bit) for bit in range(self.qubits * self.symmetric))

    def filter_sketch(self, angles: Reals) -> gates.Sketch:
        """F†·D·F, for a phase on each of the symmetry's frequency orbits."""
        if isinstance(self.symmetry, WeightSymmetry):
            return gates.distance_filter(angles)
        return gates.group_filter(self.group, angles)

    @property
    def group(self) -> tuple[int, ...]:
        """The orders of the symmetry group's cyclic factors."""
        return self.symmetry.shape

    # The classical side

    def learn_classically(self, ask: Ask) -> int:
        """Find the target from membership queries. By default each one halves what is left."""
        return halving(self._table, ask)

    @cached_property
    def classical_queries(self) -> int:
        """The most queries that :meth:`learn_classically` makes."""
        return halving_depth(self._table)

    @cached_property
    def largest_split(self) -> int:
        """The most concepts that give the minority answer at any one point."""
        accepting = self._table.sum(axis=0)
        return int(np.minimum(accepting, self.size - accepting).max())

    def gamma(self) -> tuple[Fraction, Fraction]:
        """A proved interval for §8's γ. Its ends are equal where γ is known."""
        if max(self.size, self.points) > MAX_TABLE_SIZE // 2:
            return Fraction(1, self.size), min(
                Fraction(self.largest_split, self.size), Fraction(1, 3)
            )
        return gamma_interval(self._table)

    @cached_property
    def _table(self) -> Bools:
        return self.table()


class BitStringLabels:
    """For families whose labels are bit strings."""

    bits: int

    def name(self, label: int) -> str:
        return f"0b{label:0{self.bits}b}"


def check_class(concepts: object) -> None:
    """Refuse anything that is not a concept class."""
    if not isinstance(concepts, ConceptClass):
        raise TypeError(f"concepts must be a class such as Majority(8), not {concepts!r:.60}")
