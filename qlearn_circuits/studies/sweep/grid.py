"""From the lists that a sweep is given to its points, with mistakes found before any work."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...compiling.costs import typical_target
from ...compiling.options import CompileOptions
from ...concepts import registry as families
from ...concepts.base import ConceptClass
from ...concepts.tasks import Task
from ...learners import registry as learners
from ...support.checks import integer, within_limit
from ...support.progress import report
from .points import Subject, runner_once

MAX_POINTS = 100_000


class Family(NamedTuple):
    """A family's name, and what builds a class or a task from one choice of its options."""

    name: str
    build: Callable[..., ConceptClass | Task]


Classes: TypeAlias = str | Family | ConceptClass | Task | Iterable[ConceptClass | Task]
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


def subjects_and_learners(
    classes: Classes, methods: str | Iterable[str], options: dict[str, Any]
) -> tuple[Iterator[Subject], list[Learner]]:
    """Share out the options between the classes and the methods, and combine each one's."""
    options = {name: value for name, value in options.items() if value is not None}
    asked: dict[str, Any] = {
        name: options.pop(name) for name in ("answers", "prior") if name in options
    }
    if isinstance(classes, str):
        classes = Family(classes, families.builder(classes))
    if not isinstance(classes, Family):
        return _given(classes, asked), learners_of(methods, options)
    own = {}
    for option in families.options_of(classes.name):
        if option.name in options:
            value = options.pop(option.name)
            texts = isinstance(value, list) and all(isinstance(each, str) for each in value)
            one_list = texts and "list[str]" in str(option.annotation)  # such as a table's ignore=
            own[option.name] = [value] if one_list else listed(option.name, value)
        elif option.default is option.empty:
            raise TypeError(
                f"the family {classes.name!r} needs {option.name}=, as a value or a list"
            )
    return _built(classes, own, asked), learners_of(methods, options)


def _given(classes: Any, asked: dict[str, Any]) -> Iterator[Subject]:
    for problem in listed("classes", classes):
        if not isinstance(problem, ConceptClass | Task):
            raise TypeError(
                "classes must be a family's name, or classes or tasks such as [Majority(4), "
                f"Majority(6)], not {problem!r:.60}"
            )
        if asked and isinstance(problem, Task):
            raise ValueError("a Task has its own answers and prior; leave out answers= and prior=")
        yield Subject.of(_with_task(problem, asked))


def _built(family: Family, options: dict[str, Any], asked: dict[str, Any]) -> Iterator[Subject]:
    for chosen in _combinations(options, list(options)):
        report(f"preparing {family.name}")
        try:
            yield Subject.of(_with_task(family.build(**chosen), asked), chosen)
        except ValueError as error:  # such as a ship that is too long for the smallest ring
            yield Subject.failed(family.name, chosen, error)


def _with_task(problem: Any, asked: dict[str, Any]) -> ConceptClass | Task:
    return Task(problem, **asked) if asked else problem


def tolerances_of(tolerances: float | Iterable[float]) -> list[float]:
    """Each one checked, and as a float, so that 0 and 0.0 are the same point."""
    return [CompileOptions.checked(tolerance=t).tolerance for t in listed("tolerance", tolerances)]


def checked_targets(targets: Targets, drawn: int | None) -> tuple[Targets, int | None]:
    """The two ways to choose targets, in a form that can be used for class after class."""
    if drawn is not None:
        drawn = integer("the number of random targets", drawn, 1, MAX_POINTS)
        if targets is not None:
            raise ValueError("give the targets or a number of random ones, not both")
    if not (targets is None or isinstance(targets, str) or callable(targets)):
        targets = listed("targets", targets)
    return targets, drawn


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
                "device time; sweep a model such as fake_kingston, then use qlearn experiment or "
                "qlearn submit for the points that are worth it"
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
