"""A task's table, in the form that the solvers take, and what they give back."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...support.arrays import Bools, Ints, Reals

NULL_EIGENVALUE = 1e-10
"""A direction whose mean squared overlap with the queried states is below this is not reached.
Rounding leaves about 1e-15 in the directions that are exactly out of reach."""


class Table:
    """One row for each concept, with each concept's answer and, perhaps, a prior.

    Args:
        rows: Whether each concept accepts each point.
        answers: Each concept's answer. Without them the answer is the concept.
        prior: Each concept's probability. Without it, success is that of the worst concept.
    """

    def __init__(self, rows: Bools, answers: Ints | None = None, prior: Reals | None = None):
        self.rows, self.size = rows, len(rows)
        self.answers = np.arange(self.size) if answers is None else ranks(answers)
        self.prior = None if prior is None else prior / np.sum(prior)

    @cached_property
    def points(self) -> Ints:
        """One point for each way in which a query splits the concepts in two."""
        columns = (self.rows ^ self.rows[0]).T
        packed = np.ascontiguousarray(np.packbits(columns, axis=1))
        firsts = np.sort(one_of_each(packed.view(f"V{packed.shape[1]}")))
        return firsts[columns[firsts].any(axis=1)]

    @cached_property
    def signs(self) -> Reals:
        """A row of ones for the idle point, and then (−1)^c(x) for each of :attr:`points`."""
        return np.vstack([np.ones(self.size), np.where(self.rows[:, self.points].T, -1.0, 1.0)])

    @cached_property
    def overlaps(self) -> Reals:
        """The mean product of two concepts' signs."""
        return self.signs.T @ self.signs / len(self.signs)

    def priors(self, orbits: Ints) -> Reals:
        """Columns whose mixtures are the priors to consider. Equal weights are all ones."""
        if self.prior is None:
            return np.eye(orbits.max() + 1)[orbits]
        return self.size * self.prior[:, None]

    @property
    def heaviest(self) -> float:
        """How many times as likely as the average concept the likeliest is."""
        return 1.0 if self.prior is None else self.size * float(self.prior.max())

    def starting_scales(self, queries: int) -> Reals:
        """Multiples of the identity that are strictly feasible as Γ_0 … Γ_k."""
        return self.heaviest * (queries + 3.0 - np.arange(queries + 1))


def all_pairs(size: int) -> Ints:
    """A symmetric matrix that numbers the unordered pairs, in the order of ``triu_indices``."""
    pairs = np.zeros((size, size), dtype=np.int64)
    pairs[np.triu_indices(size)] = np.arange(size * (size + 1) // 2)
    return np.maximum(pairs, pairs.T)


def ranks(values: Ints | Reals) -> Ints:
    """Number the distinct values from 0, in rising order."""
    return np.unique(values, return_inverse=True)[1].reshape(values.shape)


def one_of_each(labels: Ints) -> Ints:
    """The first place of each distinct label."""
    return np.unique(labels, return_index=True)[1]


class TableFound(NamedTuple):
    """A dual point, in which Γ_t is ``entries[t − 1][pattern]``, and the optimum from below."""

    pattern: Ints
    entries: Reals
    weights: Reals
    """The prior, times the number of concepts."""
    attainable: float
