"""The classical halving learner, for any table with one row per concept."""

from collections.abc import Callable

import numpy as np

from ..support.arrays import Bools, Ints


def halving(rows: Bools, ask: Callable[[int], bool]) -> int:
    """Always ask at the point that splits the remaining concepts most evenly.

    Of concepts with equal rows, it names the first.
    """
    left = np.arange(len(rows))
    accepting = rows.sum(axis=0)
    while (point := _most_even(accepting, len(left))) is not None:
        left, accepting = _split(rows, left, accepting, point)[ask(point)]
    return int(left[0])


def halving_depth(rows: Bools) -> int:
    """The most queries that :func:`halving` makes for any target."""
    deepest, branches = 0, [(0, np.arange(len(rows)), rows.sum(axis=0))]
    while branches:
        depth, left, accepting = branches.pop()
        deepest = max(deepest, depth)
        if (point := _most_even(accepting, len(left))) is not None:
            sides = _split(rows, left, accepting, point)
            branches += [(depth + 1, *side) for side in sides]
    return deepest


def _most_even(accepting: Ints, concepts: int) -> int | None:
    """The point with the most even split, unless the concepts agree everywhere."""
    point = int(np.argmin(np.abs(2 * accepting - concepts)))
    return point if 0 < accepting[point] < concepts else None


def _split(rows: Bools, left: Ints, accepting: Ints, point: int) -> list[tuple[Ints, Ints]]:
    """The concepts that reject ``point`` and those that accept it, each with its column sums."""
    answers = rows[left, point]
    minority = bool(2 * answers.sum() < len(left))
    few = left[answers == minority]
    sums = rows[few].sum(axis=0)
    sides = [(left[answers != minority], accepting - sums), (few, sums)]
    return sides if minority else sides[::-1]
