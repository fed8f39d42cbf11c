"""Find the permutations of the concepts that leave a task as it is.

Such a permutation keeps the prior, turns each column into a column or the complement of one, and
may rename the answers. The search fixes one concept after another and refines the colours of the
rest, until all differ. Two such searches that end alike give a permutation. Random choices make
it a random member of the group, and a few of those generate the group.

A permutation that is missed costs only time: the optimum is the same under any subgroup.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Ints
from .table import Table, all_pairs, ranks

_QUIET_DRAWS = 10
"""Stop after this many permutations in a row add nothing. Each misses at most half the time."""
_MAX_ROUNDS = 5000
_MAX_ENTRIES_READ = 4 * 10**9
"""Limits on the refining, each about a second or two, for tables that only look symmetric."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Orbits(NamedTuple):
    """What a task's symmetry makes alike. Each array numbers the orbits from 0."""

    pairs: Ints
    """Of unordered pairs of concepts, as a symmetric matrix."""
    concepts: Ints
    points: Ints
    """Of the table's distinct points."""
    answers: Ints


def find_orbits(table: Table) -> Orbits:
    """The orbits under the task's symmetry group, or under as much of it as is found."""
    pairs, points = all_pairs(table.size), len(table.points)
    search = _Search(table)
    sets = np.concatenate([np.arange(points), np.arange(len(search.sets) - points)])
    quiet = 0
    for of_concepts, of_sets in search.permutations():
        moved = pairs[of_concepts][:, of_concepts]
        quiet = quiet + 1 if np.array_equal(moved, pairs) else 0
        if quiet == _QUIET_DRAWS:
            break
        if not quiet:
            pairs = _merged(pairs, moved)
        sets = _merged(sets, sets[of_sets])
    concepts = ranks(pairs.diagonal())
    named = len(sets) == 2 * points  # each concept is its own answer
    answers = concepts[np.argsort(table.answers)] if named else ranks(sets[2 * points :])
    return Orbits(pairs, concepts, ranks(sets[:points]), answers)


def _merged(labels: Ints, others: Ints) -> Ints:
    """Join the labels that stand at the same place in the two arrays."""
    count = int(labels.max(initial=0)) + 1
    edges = np.ones(labels.size, dtype=bool), (labels.ravel(), others.ravel())
    graph = scipy.sparse.coo_array(edges, shape=(count, count))
    return scipy.sparse.csgraph.connected_components(graph)[1].astype(np.int64)[labels]


class _Search:
    """Colour refinement between the concepts and some sets of them: columns and answers."""

    def __init__(self, table: Table) -> None:
        columns = table.rows[:, table.points].T
        count = int(table.answers.max()) + 1
        answers = table.answers == np.arange(count if count < table.size else 0)[:, None]
        self.sets = np.vstack([columns, ~columns, answers]).astype(float)
        self.kinds = np.repeat([0, 1], [2 * len(columns), len(answers)])
        self.random = np.random.default_rng(0)
        # Whole numbers this small have exact sums, whatever the order of the terms.
        self.codes = self.random.integers(2**38, size=table.size + 1).astype(float)
        self.start = np.zeros(table.size, dtype=int) if table.prior is None else ranks(table.prior)
        self.rounds_left = min(_MAX_ROUNDS, _MAX_ENTRIES_READ // max(1, 2 * self.sets.size))

    def _set_codes(self, colours: Ints) -> Ints:
        return 2 * (self.sets @ self.codes[colours]).astype(np.int64) + self.kinds

    def _refined(self, colours: Ints, fixed: int | None = None) -> tuple[Ints, bytes]:
        """The stable colours once ``fixed`` has its own, and a fingerprint of them."""
        if fixed is not None:
            colours = np.where(np.arange(len(colours)) == fixed, colours.max() + 1, colours)
        while True:
            self.rounds_left -= 1
            mixed = self._set_codes(colours).astype(np.uint64) * _MIXER
            mixed = (mixed ^ mixed >> np.uint64(32)) * _MIXER >> np.uint64(40)
            sums = (mixed.astype(float) @ self.sets).astype(np.int64)
            keys, finer = np.unique((colours << 48) + sums, return_inverse=True)
            if len(keys) == colours.max() + 1:
                return finer, keys.tobytes()
            colours = finer

    def permutations(self) -> Iterator[tuple[Ints, Ints]]:
        """Random symmetries, each as a permutation of the concepts and one of the sets."""
        root = leaf = self._refined(self.start)[0]
        path = []
        while (sizes := np.bincount(leaf)).max() > 1 and self.rounds_left > 0:
            cell = int(sizes.argmax())
            leaf, fingerprint = self._refined(leaf, int(np.argmax(leaf == cell)))
            path.append((cell, fingerprint))
        codes = self._set_codes(leaf)
        while path and self.rounds_left > 0:
            for other in self._leaves(root, path):
                others = self._set_codes(other)
                if np.array_equal(np.sort(codes), np.sort(others)):
                    yield np.argsort(other)[leaf], np.argsort(others)[ranks(codes)]
                    break

    def _leaves(self, root: Ints, path: list[tuple[int, bytes]]) -> Iterator[Ints]:
        """In random order, the ends of the searches that look like ``path`` at every step."""

        def choices(colours: Ints, depth: int) -> list[tuple[Ints, int, int]]:
            cell = self.random.permutation(np.flatnonzero(colours == path[depth][0]))
            return [(colours, concept, depth) for concept in cell.tolist()]

        waiting = choices(root, 0)
        while waiting and self.rounds_left > 0:
            colours, concept, depth = waiting.pop()
            colours, fingerprint = self._refined(colours, concept)
            if fingerprint != path[depth][1]:
                continue
            if depth + 1 == len(path):
                yield colours
            else:
                waiting += choices(colours, depth + 1)
