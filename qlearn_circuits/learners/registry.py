"""The learners, by their ``method=`` names."""

import inspect
from typing import Any

from ..concepts.base import ConceptClass
from ..concepts.tasks import Task, as_task
from .answering import Answering
from .base import Plan
from .methods.amplified import Amplified
from .methods.bisect import Bisect
from .methods.classical import Classical
from .methods.equivalence_only import EquivalenceOnly
from .methods.exact import Exact
from .methods.fixed_point import FixedPoint
from .methods.impatient import Impatient
from .methods.membership_only import MembershipOnly
from .methods.odd_majority import OddMajority
from .methods.optimal import Optimal
from .methods.patient import Patient

METHODS: dict[str, type[Plan]] = {
    learner.method: learner
    for learner in (
        Impatient,
        Amplified,
        Exact,
        FixedPoint,
        Patient,
        Optimal,
        Bisect,
        OddMajority,
        MembershipOnly,
        EquivalenceOnly,
        Classical,
    )
}


def options_of(method: str) -> list[str]:
    """The keyword options that a method takes."""
    if method not in METHODS:
        raise ValueError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    return list(inspect.signature(METHODS[method]).parameters)[1:]


def plan(
    concepts: ConceptClass | Task,
    method: str = "amplified",
    *,
    seed: int | None = None,
    **options: Any,
) -> Plan:
    """Plan how to learn any concept of a class. The plan never sees the secret.

    Args:
        concepts: The class, or a :class:`Task` on it.
        method: The learner, such as ``"impatient"``, ``"amplified"``, ``"exact"`` or ``"optimal"``.
        seed: For methods that search at random. By default 0.
        options: The method's own, such as ``iterations=``, ``success=`` or ``queries=``.
            None stands for the default.

    Example:
        >>> ql.plan(ql.Battleship(64, 3), "exact").membership_queries
        5
    """
    task = as_task(concepts)
    taken = options_of(method)
    options = {name: value for name, value in options.items() if value is not None}
    for name in options:
        if name not in taken:
            others = [other for other in METHODS if name in options_of(other)]
            way_out = f"it is for {', '.join(others)}" if others else "nor does any other"
            raise TypeError(f"the method {method!r} takes no option {name!r}; {way_out}")
    if seed is not None and "seed" in taken:
        options["seed"] = seed
    learner = METHODS[method]
    if learner.takes_tasks:
        return learner(task, **options)
    planned = learner(task.concepts, **options)
    return planned if task.names_concept and task.prior is None else Answering(task, planned)
