"""From the lists that a sweep is given to its points, with mistakes found before any work."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from ...compiling.costs import typical_target
from ...concepts import registry as families
from ...concepts.base import ConceptClass
from ...learners import registry as learners
from ...support.checks import integer, within_limit
from ...support.progress import report
from .points import Subject, runner_once

MAX_POINTS = 100_000

Classes: TypeAlias = str | ConceptClass | Iterable[ConceptClass]
Labels: TypeAlias = int | str | Iterable[int | str]
Targets: TypeAlias = Labels | Callable[[ConceptClass], Labels] | None
Learner: TypeAlias = tuple[str, tuple[tuple[str, Any], ...]]


def check_points(count: int) -> None:
    within_limit("points in a sweep", count, MAX_POINTS, "split it, or use shorter lists")


def listed(name: str, values: Any) -> list[Any]:
    """One value or several, as a list of plain Python values."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    found = list(itertools.islice(values, MAX_POINTS + 1)) if several else [values]
    if not found:
        raise ValueError(f"{name} is empty; give at least one value")
    check_points(len(found))
    return [value.item() if isinstance(value, np.generic) else value for value in found]


def family_options(classes: Classes) -> list[str]:
    """The names of the options that belong to the classes, and not to a method."""
    return [o.name for o in families.options_of(classes)] if isinstance(classes, str) else []


def subjects_of(classes: Classes, options: dict[str, Any]) -> Iterator[Subject]:
    """The classes given, or a family's class for each combination of its options."""
    if not isinstance(classes, str):
        for concepts in listed("classes", classes):
            if not isinstance(concepts, ConceptClass):
                raise TypeError(
                    "classes must be a family's name, or classes such as [Majority(4), "
                    f"Majority(6)], not {concepts!r:.60}"
                )
            yield Subject.of(concepts)
        return
    for option in families.options_of(classes):
        if option.default is option.empty and option.name not in options:
            raise TypeError(f"the family {classes!r} needs {option.name}=, as a value or a list")
    for chosen in _combinations(options, family_options(classes)):
        report(f"preparing {classes}")
        try:
            yield Subject.of(families.builder(classes)(**chosen), chosen)
        except ValueError as error:  # such as a ship that is too long for the smallest ring
            yield Subject.failed(classes, chosen, error)


def learners_of(methods: str | Iterable[str], options: dict[str, Any]) -> list[Learner]:
    """Each method with each combination of the options that it takes."""
    taken = {method: learners.options_of(method) for method in listed("methods", methods)}
    for name in options:
        if not any(name in names for names in taken.values()):
            others = [m for m in learners.METHODS if name in learners.options_of(m)]
            way_out = f"it is for {', '.join(others)}" if others else "check its spelling"
            raise TypeError(f"no class or method in this sweep takes {name!r}; {way_out}")
    return [
        (method, tuple(sorted(chosen.items())))
        for method, names in taken.items()
        for chosen in _combinations(options, names)
    ]


def backends_of(backends: str | Iterable[str]) -> list[str]:
    """The backends' own names, so that two spellings of one are the same point."""
    names = listed("backends", backends)
    for name in names:
        if not isinstance(name, str):
            raise TypeError(
                f"backends must be names such as 'aer' or 'fake_kingston', not {name!r:.60}"
            )
        if runner_once(name).remote:
            raise ValueError(
                f"a sweep does not run on IBM hardware ({name}), where every point would cost "
                "device time; sweep a model such as fake_kingston, then use qlearn submit "
                "(ql.submit) for the points that are worth it"
            )
    return [runner_once(name).name for name in names]


def targets_of(subject: Subject, targets: Targets, drawn: int | None, seed: int) -> list[Any]:
    """A class's targets. One that it does not have is kept, to be recorded as a failure."""
    concepts = subject.concepts
    if concepts is None:
        return [None]
    if drawn is not None:
        # More targets extend the list, so that a sweep can be resumed with more.
        source, found = random.Random(f"{seed} {subject.fingerprint}"), dict[int, None]()
        while len(found) < min(drawn, concepts.size):
            found[source.getrandbits(concepts.qubits + 64) % concepts.size] = None
        return list(found)
    chosen = targets(concepts) if callable(targets) else targets
    if chosen is None:
        return [typical_target(concepts)]
    if isinstance(chosen, str) and chosen == "all":
        check_points(concepts.size)
        return list(range(concepts.size))
    labels = {name: label for label, name in enumerate(concepts.names or ())}
    return [
        labels.get(target, target) if isinstance(target, str) else integer("a target", target, 0)
        for target in listed("targets", chosen)
    ]


def _combinations(options: dict[str, Any], names: list[str]) -> Iterator[dict[str, Any]]:
    lists = {name: listed(name, options[name]) for name in names if name in options}
    check_points(math.prod(map(len, lists.values())))
    for values in itertools.product(*lists.values()):
        yield {name: value for name, value in zip(lists, values, strict=True) if value is not None}
