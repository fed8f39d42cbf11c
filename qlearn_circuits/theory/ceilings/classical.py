"""The best success of classical learners, by searching all decision trees.

Under a prior, one tree is best. In the worst case a learner may draw its tree at random, and by
the minimax theorem its success is that of the best tree under the hardest prior.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Bools, Ints, Reals
from ...support.threads import one_thread
from .automorphisms import find_orbits
from .formulas import even_prior, reachable_leaves
from .table import Table, one_of_each

MAX_ENTRIES = 2**22
"""The largest table to search: one pass over it takes some hundredths of a second."""
MAX_WORK = 3 * 10**8
QUICK_WORK = 10**7
"""Table entries read in all: about three seconds, or a tenth of one."""
_NODE_WORK = 5000
_PROGRAM_WORK = 500_000
"""The fixed costs of a node of the search and of a linear program, in entries read."""
_PAIR_WORK = 8
"""The same for each pair of concepts, in the search for a symmetry."""
_EXACT = 1e-9
"""Bounds this close have met. Linear programs with small whole coefficients solve to 1e-15."""
_TOWARDS_BEST = 0.8
"""Each prior tried is mostly the hardest so far, which takes a third of the rounds."""


class ClassicalBound(NamedTuple):
    """No classical learner's success is above ``value``. If it is ``exact``, one reaches it."""

    value: float
    exact: bool


class _OutOfWork(Exception):
    """The search has used up its allowance."""


@one_thread()
def tree_ceiling(
    table: Table, queries: int, *, transitive: bool = False, work: int = MAX_WORK
) -> ClassicalBound:
    """The best classical success with this many membership queries, or else a bound on it.

    Args:
        table: The task.
        queries: The number of membership queries.
        transitive: Whether a symmetry of the task is known to make all concepts alike, and
            all points.
        work: The table entries to read before settling for a bound.
    """
    search = _Search(table, queries, work)
    orbits: Ints = np.arange(table.size)
    if transitive:
        orbits, search.first_points = np.zeros_like(orbits), search.first_points[:1]
    elif table.prior is None and table.size**2 <= min(work // _PAIR_WORK, MAX_ENTRIES):
        found = find_orbits(table)
        orbits, search.first_points = found.concepts, one_of_each(found.points)
    prior = even_prior(table.answers) if table.prior is None else table.prior
    members = np.bincount(orbits)

    best, hardest, reached = search.bound(prior), prior, 0.0
    trees: list[Reals] = []
    try:
        while True:
            right = search.best_tree(prior)
            if (success := float(prior @ right)) <= best:
                best, hardest = success, prior
            if table.prior is not None or len(members) == 1:
                return ClassicalBound(min(best, 1.0), True)
            trees.append(np.bincount(orbits, right) / members)
            search.spend(_PROGRAM_WORK + 20 * len(trees) * len(members))
            before, (reached, masses) = reached, _hardest_prior(np.array(trees))
            if best - reached < _EXACT:
                return ClassicalBound(min(best, 1.0), True)
            # If a tree added nothing, the program's own prior is sure to find one that does.
            stuck = reached <= before + _EXACT and any(
                np.array_equal(trees[-1], t) for t in trees[:-1]
            )
            share = 0 if stuck else _TOWARDS_BEST
            prior = share * hardest + (1 - share) * (masses / members)[orbits]
    except _OutOfWork:
        return ClassicalBound(min(best, 1.0), False)


def _hardest_prior(trees: Reals) -> tuple[float, Reals]:
    """The worst-case success of the best mixture of these trees, and the prior that shows it."""
    count, orbits = trees.shape
    found = scipy.optimize.linprog(
        np.eye(1, orbits + 1, orbits)[0],
        A_ub=np.hstack([trees, -np.ones((count, 1))]),
        b_ub=np.zeros(count),
        A_eq=np.append(np.ones(orbits), 0)[None],
        b_eq=[1],
    )
    assert found.x is not None  # any prior is feasible
    masses = np.maximum(found.x[:-1], 0)
    return float(found.x[-1]), masses / masses.sum()


class _Search:
    """Branch and bound over trees. A node is the set of concepts that are still possible."""

    def __init__(self, table: Table, queries: int, work: int) -> None:
        self.order = np.argsort(table.answers, kind="stable")
        self.rows = table.rows[self.order][:, table.points]
        self.answers = table.answers[self.order]
        self.queries = min(queries, len(table.points), table.size - 1)
        self.first_points = np.arange(len(table.points))
        accepting = self.rows.sum(axis=0)
        self.split = int(np.minimum(accepting, table.size - accepting).max(initial=0))
        self.work_left = work
        self.weights: Reals = np.zeros(table.size)
        self.known: dict[tuple[bytes, int], tuple[float, Ints]] = {}

    def spend(self, work: int) -> None:
        self.work_left -= work
        if self.work_left < 0:
            raise _OutOfWork

    def _most(self, masses: Reals, queries: int) -> Reals:
        """A bound on a tree's success, from the answers' masses: each leaf gives one answer."""
        leaves = reachable_leaves(len(masses), self.split, queries)
        if leaves == 1:
            return masses.max(axis=0)
        return np.partition(masses, -leaves, axis=0)[-leaves:].sum(axis=0)

    def bound(self, prior: Reals) -> float:
        masses = np.bincount(self.answers, prior[self.order]).astype(float)
        return float(self._most(masses, self.queries))

    def best_tree(self, prior: Reals) -> Bools:
        """The concepts on which the best tree for this prior is right."""
        self.weights, self.known = prior[self.order], {}
        right = np.zeros(len(prior), dtype=bool)
        try:
            right[self.order[self._best(np.arange(len(prior)), self.queries)[1]]] = True
        except RecursionError:
            raise _OutOfWork from None
        return right

    def _best(self, left: Ints, queries: int) -> tuple[float, Ints]:
        """The success of the best tree on the concepts ``left``, and those that it gets right."""
        key = left.tobytes(), queries
        if key in self.known:
            return self.known[key]
        answers, weights = self.answers[left], self.weights[left]
        starts = np.flatnonzero(np.append(True, answers[1:] != answers[:-1]))
        masses = np.add.reduceat(weights, starts)
        best = float(masses.max()), left[answers == answers[starts[masses.argmax()]]]
        if queries and len(starts) > 1:
            rows = self.rows[left]
            if queries == self.queries:
                rows = rows[:, self.first_points]
            self.spend(_NODE_WORK + rows.size)
            yes = np.add.reduceat(weights[:, None] * rows, starts)
            bounds = self._most(yes, queries - 1) + self._most(masses[:, None] - yes, queries - 1)
            bounds = np.minimum(bounds, self._most(masses, queries))
            accepting = rows.sum(axis=0)
            # Among equal bounds, the evenest splits come first.
            for point in np.lexsort((np.abs(2 * accepting - len(left)), -bounds.round(14))):
                if bounds[point] <= best[0] * (1 + 1e-13):
                    break
                if 0 < accepting[point] < len(left):
                    self.spend(_NODE_WORK // 5 + len(left))
                    first = self._best(left[rows[:, point]], queries - 1)
                    second = self._best(left[~rows[:, point]], queries - 1)
                    if first[0] + second[0] > best[0]:
                        best = first[0] + second[0], np.concatenate([first[1], second[1]])
        self.known[key] = best
        return best
