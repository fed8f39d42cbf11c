"""A concept class: a rule, the geometry that follows from it, and its teachers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .. import gates, teachers
from ..support.arrays import Numbers
from ..theory.gamma import gamma_interval
from ..theory.halving import halving, halving_depth
from ..theory.symmetry import Symmetry
from .geometry.base import Geometry, Twist
from .geometry.dense import Dense
from .geometry.shifted import geometry_of
from .rule import MAX_TABLE_SIZE, Rule

Examples = Sequence[tuple[Any, ...]]
Ask = Callable[[int], bool]
"""A classical membership query."""


class ConceptClass(Rule):
    """Concepts 0 … size − 1, each of which accepts some of the points 0 … points − 1.

    A new family sets ``size`` and ``points`` and defines ``_accepts``. Everything else then
    works from its table. To use structure instead, override ``symmetry`` or ``geometry``,
    ``_rule``, ``transform_sketch``, ``learn_classically`` or ``gamma``.

    Args:
        arguments: Each family has its own. If they are annotated, they are the command's options.

    Example:
        >>> class Below(ql.ConceptClass):
        ...     size, points = 4, 3
        ...     def _accepts(self, concept, point):
        ...         return point < concept
        >>> Below().table().astype(int).tolist()
        [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    """

    examples: Examples = ()
    """Arguments of small instances, on which the shared tests run."""

    def teacher(self, target: int | str) -> teachers.Teacher:
        """A teacher who holds ``target``, a label or a name, and hands out its oracles."""
        target = self.label(target)
        return teachers.Teacher.of_rules(self._rule(target), target)

    def _rule(self, target: int) -> gates.DiagonalRule:
        """The gate (−1)^c(x) of one concept."""
        return gates.TablePhaseGate(self.qubits, np.pi * self.row(target))

    @property
    def symmetry(self) -> Symmetry | None:
        """The group under whose shifts the class is symmetric, and concept 0 on it."""
        return None

    @cached_property
    def geometry(self) -> Geometry:
        """How the states after one query lie, and the transforms that tell them apart."""
        return Dense(self) if self.symmetry is None else geometry_of(self, self.symmetry)

    @cached_property
    def symmetric(self) -> bool:
        """Whether c(x) depends only on x − c in an abelian group."""
        return self.geometry.symmetric

    def spectrum(self) -> Numbers:
        """A's eigenvalues by frequency, or by its weight; without a symmetry, singular values."""
        return self.geometry.spectrum()

    def transform_matrix(self) -> Numbers:
        """The impatient transform S, on max(size, points) states."""
        return self.geometry.transform_matrix()

    def learning_matrix(self) -> Numbers:
        """B = S·A: column c is the state that impatient learning measures for target c."""
        return self.transform_matrix()[:, : self.points] @ self.query_matrix()

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        """The gates of S, with a phase on one part of the spectrum if ``twist`` is given."""
        return self.geometry.transform_sketch(twist)

    def transform_gate(self) -> gates.StructuredGate:
        """The impatient transform S as one gate, for your own circuits.

        It takes the state after one query to that column of :meth:`learning_matrix`. For a class
        with a group symmetry it is a filter on every state, and states past the last label do not
        mix with the others. Work qubits follow the register: give the gate ``num_qubits`` qubits,
        with the further ones in |0⟩.

        Example:
            >>> gate = ql.Battleship(100, 3).transform_gate()
            >>> gate.data_qubits, gate.num_qubits
            (7, 13)
        """
        body = gates.Sketch(self.qubits).extend(gates.keeping_padding(self.transform_sketch()))
        return gates.BoxGate("impatient_transform", body, label="S")

    def learn_classically(self, ask: Ask) -> int:
        """Find the target from membership queries. By default each one halves what is left."""
        return halving(self.table(), ask)

    @cached_property
    def classical_queries(self) -> int:
        """The most queries that :meth:`learn_classically` makes."""
        return halving_depth(self.table())

    def gamma(self) -> tuple[Fraction, Fraction]:
        """A proved interval for §8's γ. Its ends are equal where γ is known."""
        if max(self.size, self.points) <= MAX_TABLE_SIZE // 2:
            return gamma_interval(self.table())
        whole_class = Fraction(self.geometry.largest_split, self.size)
        return Fraction(1, self.size), min(whole_class, Fraction(1, 3))


def check_class(concepts: object) -> None:
    """Refuse anything that is not a concept class."""
    if not isinstance(concepts, ConceptClass):
        raise TypeError(f"concepts must be a class such as Majority(8), not {concepts!r:.60}")
