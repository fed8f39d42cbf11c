"""Which concepts an oracle's answers belong to: from all of its answers, or from a few."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..support.arrays import Bools
from ..support.checks import LimitError
from ..theory.symmetry import group_fourier
from .base import ConceptClass

Answers = Callable[[Sequence[int]], Bools]
"""An oracle's answers at some points."""

_SMALL_TABLE = 2**16
"""Up to this many entries, comparing with every row is the quickest."""
_MOST_AHEAD = 2**16
"""The most points to ask about in one go."""
_SHORT_RUN, _BRANCHING_STEPS = 1000, 6
"""A run of so few queries can be repeated 2⁶ times in less time than the oracle takes once."""


class Match(NamedTuple):
    """The concepts that are nearest to some answers, and the points at which they differ."""

    labels: list[int]
    wrong: Sequence[int]


def nearest(concepts: ConceptClass, accepted: Bools) -> Match:
    """The match for the answers at every point."""
    if concepts.symmetric and concepts.size * concepts.points > _SMALL_TABLE:
        shape = concepts.geometry.symmetry.shape  # type: ignore[union-attr]
        seen, first = (group_fourier(1 - 2.0 * row, shape) for row in (accepted, concepts.row(0)))
        labels = [int(group_fourier(seen * first.conj(), shape, inverse=True).real.argmax())]
    else:
        try:
            errors = np.count_nonzero(concepts.table() != accepted, axis=1)
            labels = np.flatnonzero(errors == errors.min()).tolist()
        except LimitError:
            labels = [concepts.learn_classically(lambda point: bool(accepted[point]))]
    return Match(labels, np.flatnonzero(concepts.row(labels[0]) != accepted).tolist())


def learned(concepts: ConceptClass, answers: Answers, budget: int) -> tuple[int, list[int]] | None:
    """The classical learner's label and the points that it asked, if ``budget`` points suffice.

    Many points cost little more than one, so the learner runs ahead on made-up answers. Then all
    the points that it asked are read, and it runs again, until it asks nothing new.
    """
    known: dict[int, bool] = {}
    while True:
        try:
            label, asked = _run_ahead(concepts, known, [False] * _MOST_AHEAD)
        except LimitError:  # its only classical learner needs the table
            return None
        if label is not None and all(point in known for point in asked):
            return label, asked
        if len(known) >= budget:
            return None
        if len(asked) < _SHORT_RUN:  # a binary search, say, could go either way at each step
            for made_up in itertools.product([False, True], repeat=_BRANCHING_STEPS):
                asked += _run_ahead(concepts, known, made_up)[1]
        new = [point for point in dict.fromkeys(asked) if point not in known][: budget - len(known)]
        known.update(zip(new, answers(new).tolist(), strict=True))


class _OutOfAnswers(Exception):
    pass


def _run_ahead(
    concepts: ConceptClass, known: dict[int, bool], made_up: Iterable[bool]
) -> tuple[int | None, list[int]]:
    """The learner's label, unless the made-up answers run out, and the points that it asked."""
    asked, left = list[int](), iter(made_up)

    def ask(point: int) -> bool:
        asked.append(point)
        if (answer := known[point] if point in known else next(left, None)) is None:
            raise _OutOfAnswers
        return answer

    try:
        return concepts.learn_classically(ask), asked
    except _OutOfAnswers:
        return None, asked
