"""What the learners may ask of any class's geometry."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ... import gates
from ...support.arrays import Numbers, Reals
from ...theory.symmetry import Symmetry
from ..rule import Rule


class Twist(NamedTuple):
    """A phase on one part of the spectrum, which lowers the one-query amplitude."""

    part: int
    angle: float


class Geometry(ABC):
    """The columns of a class's query matrix A, and the impatient transform S for them."""

    symmetric = False
    """Whether a group's shifts make all targets alike. Then it is a ``Shifted``."""
    spectrum_axis: str | None = None
    """What :meth:`spectrum` is listed by, if its values are eigenvalues."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    @property
    def symmetry(self) -> Symmetry | None:
        """The group, and concept 0 on it."""
        return None

    @property
    def complement(self) -> int | None:
        """The shift that turns each concept into its negation, if there is one."""
        return None

    @property
    def witness(self) -> Sequence[tuple[int, bool]] | None:
        """Offsets from a label, with answers, that only that label's concept gives. At most two."""
        return None

    @cached_property
    @abstractmethod
    def amplitudes(self) -> Reals:
        """Each target's one-query amplitude; a single entry where they are all the same."""

    @property
    def gap(self) -> float:
        """A certified bound on how far S is from the best measurement on average."""
        return 0.0

    @cached_property
    def largest_split(self) -> int:
        """The most concepts that give the minority answer at any one point."""
        accepting = self.rule.table().sum(axis=0)
        return int(np.minimum(accepting, self.rule.size - accepting).max())

    def spectrum(self) -> Numbers:
        """A's eigenvalues by ``spectrum_axis``, or else its singular values."""
        return np.linalg.svd(self.rule.query_matrix(), compute_uv=False)

    @property
    def spectrum_work(self) -> int:
        """About how many numbers :meth:`spectrum` has to go through."""
        return max(self.rule.size, self.rule.points) ** 2

    def spectrum_parts(self) -> Iterator[float]:
        """The shares of s that a twist can turn, by their ``Twist.part``."""
        return iter(())

    @abstractmethod
    def transform_matrix(self) -> Numbers:
        """S, on max(size, points) states."""

    @abstractmethod
    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        """The gates of S."""

    def learning_column(self, target: int) -> Numbers:
        """Column ``target`` of S·A: the state that impatient learning measures."""
        signs = 1 - 2.0 * self.rule.row(target)
        return self.transform_matrix()[:, : len(signs)] @ signs / np.sqrt(len(signs))
