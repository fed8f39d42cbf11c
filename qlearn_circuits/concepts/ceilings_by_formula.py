"""Ceilings that need no solver, for tasks of any size."""

import math
from contextlib import suppress

import numpy as np

from ..support.arrays import Reals
from ..support.checks import LimitError
from ..theory.ceilings.formulas import (
    dimension_ceiling,
    even_prior,
    hybrid_ceiling,
    reachable_leaves,
    search_ceiling,
)
from .base import ConceptClass
from .geometry.hadamard import Hadamard
from .geometry.ship import Ship
from .tasks import MAX_TABULATED, Task


def names_any_concept(task: Task) -> bool:
    """Whether the task is to name the concept, with none likelier than another."""
    return task.names_concept and (task.prior is None or task.prior.min() == task.prior.max())


def quantum_by_formula(task: Task, queries: int) -> float:
    """A bound on the success of quantum learners: the lowest of the formulas that apply."""
    concepts, split = task.concepts, largest_split(task.concepts)
    if names_any_concept(task):
        bounds = [
            hybrid_ceiling(1 / concepts.size, split / concepts.size, queries),
            dimension_ceiling(concepts.size, concepts.points, queries),
        ]
        if isinstance(concepts.geometry, Ship):
            # A query sees just one end of so many neighbouring ships, and so compares.
            bounds.append(search_ceiling(split + 1, queries))
        return min(bounds)
    if concepts.size > MAX_TABULATED:
        return 1.0
    prior, masses = _weights(task, average=False)
    return hybrid_ceiling(float(masses.max()), min(0.5, _heaviest(prior, split)), queries)


def classical_by_formula(
    task: Task, membership: int, equivalence: int = 0, average: bool = False
) -> float:
    """A bound on the success of classical learners, from how many replies they can hear."""
    size, split = task.concepts.size, largest_split(task.concepts)
    named = reachable_leaves(size, split, membership, equivalence)
    if names_any_concept(task):
        return max(named / size, math.ulp(0.0))
    if size > MAX_TABULATED:
        return 1.0
    prior, masses = _weights(task, average)
    if task.names_concept:
        return _heaviest(prior, named)
    # Each leaf gives one answer, and each equivalence query on the way there finds one concept.
    leaves = reachable_leaves(size, split, membership)
    return min(1.0, _heaviest(masses, leaves) + _heaviest(prior, equivalence * leaves))


def quantum_formula_is_attained(task: Task, queries: int) -> bool:
    """Whether a known learner reaches :func:`quantum_by_formula`."""
    concepts = task.concepts
    if queries == 0:  # by a guess
        return names_any_concept(task) or concepts.size <= MAX_TABULATED
    if queries >= min(concepts.points, concepts.size - 1):  # by a classical learner
        return True
    if isinstance(concepts.geometry, Hadamard):
        return True
    every_string = concepts.size.bit_length() > concepts.points and not concepts.twins()
    return is_search(task) or (names_any_concept(task) and every_string)  # Grover's, or van Dam's


def is_search(task: Task) -> bool:
    """Whether it is Grover's problem, in which each point singles out one concept."""
    concepts = task.concepts
    return names_any_concept(task) and concepts.symmetric and largest_split(concepts) == 1


def largest_split(concepts: ConceptClass) -> int:
    """The most concepts that give the minority's reply at any one point, from above."""
    with suppress(LimitError):
        return concepts.geometry.largest_split
    return concepts.size // 2


def _weights(task: Task, average: bool) -> tuple[Reals, Reals]:
    """A prior under which the average bounds the task's success, and each answer's share of it."""
    size, prior = task.concepts.size, task.prior
    answers = task.codes
    if prior is None:
        prior = np.full(size, 1 / size) if average else even_prior(answers)
    return prior, np.bincount(answers, prior).astype(float)


def _heaviest(weights: Reals, count: int) -> float:
    return min(1.0, float(np.sort(weights)[::-1][: min(count, len(weights))].sum()))
