"""A table of concepts, with the answer that each calls for and the weight that each has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from ...support.arrays import Bools, Ints, Reals

IDLE = -1
"""The point of a basis state that sits out a query."""

_ROUNDING = 1e-14
"""A sum of probabilities can fall this far short of 1."""


@dataclass(frozen=True, eq=False)
class Problem:
    """What is to be learned."""

    rows: Bools
    """Whether each concept accepts each point."""
    answers: Ints
    """The word that is to be measured for each concept."""
    prior: Reals | None = None
    """None asks for the worst case."""

    @property
    def words(self) -> int:
        """All answers are below this."""
        return int(self.answers.max()) + 1

    @cached_property
    def signs(self) -> Reals:
        """(−1)^c(x), with a row for each point, and then a row of ones for ``IDLE``."""
        return np.vstack([np.where(self.rows.T, -1.0, 1.0), np.ones(len(self.rows))])

    @cached_property
    def right(self) -> Bools:
        """Whether guessing one concept gives the right answer for another."""
        return self.answers[:, np.newaxis] == self.answers

    def score(self, successes: Reals) -> float:
        """The success of a learner that has this success on each concept."""
        return min(1.0, float(successes.min() if self.prior is None else self.prior @ successes))

    def capacity(self, slots: int) -> float:
        """A bound on the success of a learner whose state has this many dimensions."""
        kinds = np.unique(self.answers, return_inverse=True)[1]
        if self.prior is None:
            return min(1.0, slots / (kinds.max() + 1))
        return min(1.0, float(np.sort(np.bincount(kinds, self.prior))[-slots:].sum()) + _ROUNDING)

    def telling_points(self, most: int) -> Ints:
        """At most this many points, no two with equal or opposite answers for all concepts.

        Where some must go, it keeps enough to tell all concepts apart, and then those that split
        the concepts most evenly. So ``most`` must be at least the number of concepts.
        """
        columns = np.packbits(self.rows ^ self.rows[0], axis=0)
        points = np.sort(np.unique(columns, axis=1, return_index=True)[1])
        if len(points) <= most:
            return points
        signs = self.signs[points].T
        spanning = scipy.linalg.qr(signs, mode="r", pivoting=True)[1][: len(signs)]
        imbalance = np.abs(signs.sum(axis=0))
        imbalance[spanning] = -1
        return np.sort(points[np.argsort(imbalance, kind="stable")[:most]])

    @property
    def gains_from_idling(self) -> bool:
        """Whether it may. A point on which all concepts agree is as good as idling."""
        return bool(np.all(np.any(self.rows != self.rows[0], axis=0)))

    @cached_property
    def phase_capacity(self) -> float:
        """A bound on the success without idling, to which a concept looks like its negation."""
        groups = np.unique(self.rows ^ self.rows[:, :1], axis=0, return_inverse=True)[1]
        weights = np.zeros((groups.max() + 1, self.words))
        np.add.at(weights, (groups, self.answers), 1 if self.prior is None else self.prior)
        if self.prior is None:
            return 1 / int(np.count_nonzero(weights, axis=1).max())
        return float(weights.max(axis=1).sum())
