"""One point of a sweep: what identifies it, and the work that turns it into a row."""

import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...compiling.costs import cost
from ...compiling.options import TOLERANCE
from ...concepts.base import ConceptClass
from ...concepts.registry import FAMILIES, options_of
from ...concepts.rule import MAX_TABLE_CELLS, MAX_TABLE_SIZE, Rule
from ...concepts.tasks import Task
from ...learners.base import Plan
from ...learners.registry import plan
from ...running.learning import learn
from ...running.predicting import predict
from ...running.results import proportion_interval
from ...running.runners.registry import runner_for
from .rows import Row

runner_once = functools.cache(runner_for)
"""A device model is slow to load, so each process loads it once."""


@dataclass(frozen=True)
class Subject:
    """A class or task in a study, or the error that building it gave. Content tells two apart."""

    fingerprint: str
    family: str
    parameters: str | None = field(compare=False)
    task: Task | None = field(compare=False)
    error: str | None = None

    @classmethod
    def of(cls, problem: ConceptClass | Task, options: dict[str, Any] | None = None) -> "Subject":
        """Describe a class by the options that built it, or else by its own attributes."""
        task = problem if isinstance(problem, Task) else Task(problem)
        concepts = task.concepts
        family = next((name for name, kind in FAMILIES.items() if type(concepts) is kind), None)
        if options is None:
            names = [option.name for option in options_of(family)] if family else []
            options = {n: v for n in names if type(v := getattr(concepts, n, None)) is int}
        fingerprint = _fingerprint(concepts, registered=family is not None)
        if not task.names_concept or task.prior is not None:
            asked = _task_fingerprint(task)
            fingerprint, options = digest(fingerprint, asked), options | {"task": asked[:8]}
        return cls(fingerprint, family or type(concepts).__name__, spelled(options), task)

    @property
    def concepts(self) -> ConceptClass | None:
        return None if self.task is None else self.task.concepts

    @property
    def title(self) -> str | None:
        """The class, with what is asked about it."""
        if self.task is None:
            return None
        return repr(self.task).replace(repr(self.task.concepts), _title(self.task.concepts))

    @classmethod
    def failed(cls, family: str, options: dict[str, Any], error: Exception) -> "Subject":
        fingerprint = digest(family, {name: str(value) for name, value in options.items()})
        return cls(fingerprint, family, spelled(options), None, error_text(error))


@dataclass(frozen=True)
class Point:
    """All that a row depends on."""

    subject: Subject
    method: str
    options: tuple[tuple[str, Any], ...]
    target: int | str | None
    backend: str
    shots: int | None
    """None for predictions only."""
    seed: int
    tolerance: float = TOLERANCE

    @property
    def settings(self) -> tuple[tuple[str, Any], ...]:
        """The method's options, and the tolerance unless it is the default."""
        if self.tolerance == TOLERANCE:
            return self.options
        return (*self.options, ("tolerance", self.tolerance))

    @functools.cached_property
    def key(self) -> str:
        """Files depend on this: a change would have every stored point run again."""
        asked = (self.method, self.settings, self.target, self.backend, self.shots, self.seed)
        return "k" + digest(self.subject.fingerprint, *asked)[:20]

    def row(self, **figures: Any) -> Row:
        """The point's row, with these figures."""
        subject, concepts = self.subject, self.subject.concepts
        return Row(
            family=subject.family,
            parameters=subject.parameters,
            concepts=subject.title,
            size=None if concepts is None else concepts.size,
            method=self.method,
            options=spelled(dict(self.settings)),
            target=self.target if isinstance(self.target, int) else None,
            backend=self.backend,
            seed=int(self.key[1:9], 16) >> 1,
            key=self.key,
            **figures,
        )


def evaluate(point: Point) -> Row:
    """Plan, cost and run a point. An error is recorded, with the figures found before it."""
    row = point.row(error=point.subject.error)
    try:
        for figures in () if row.error else _figures(point, row.seed):
            # The last digits depend on the number of threads, which a row must not.
            figures |= {k: float(f"{v:.9g}") for k, v in figures.items() if isinstance(v, float)}
            row = replace(row, **figures)
    except Exception as error:  # whatever it is, the other points are still worth having
        return replace(row, error=error_text(error))
    return row


def _figures(point: Point, seed: int) -> Iterator[dict[str, Any]]:
    task, tolerance = point.subject.task, point.tolerance
    assert task is not None
    assert point.target is not None
    concepts = task.concepts
    target = concepts.label(point.target)
    yield {"target_name": concepts.name(target)}
    planned = _plan(point.subject, point.method, point.options)
    names = "iterations membership_queries equivalence_queries success_probability"
    yield {name: getattr(planned, name) for name in names.split()}
    yield {"amplitude": planned._reported_amplitude()}  # a whole summary would solve for ceilings
    yield {"target_success": planned.success_for(target)}

    teacher, backend = concepts.teacher(target), runner_once(point.backend)
    if (costed := cost(planned, teacher, tolerance=tolerance)).qubits:
        yield {name: getattr(costed, name) for name in ("qubits", "two_qubit_gates", "depth")}
        if backend.noisy:
            predicted = predict(planned, teacher, backend, seed=seed, tolerance=tolerance)
            yield {
                "device_two_qubit_gates": predicted.two_qubit_gates if predicted.routed else None,
                "estimated_success": predicted.estimated_success if predicted.routed else None,
            }
    if point.shots is None:
        return
    result = learn(planned, teacher, backend, point.shots, seed, tolerance=tolerance)
    hits = result.counts.get(task.answer(target), 0)
    low, high = proportion_interval(hits, result.shots)
    names = "shots total_membership_queries total_equivalence_queries confirmation_queries"
    yield {name: getattr(result, name) for name in [*names.split(), "guess", "confirmed"]}
    yield {"hits": hits, "success_rate": hits / result.shots}
    yield {"success_low": low, "success_high": high}


@functools.lru_cache(maxsize=1)
def _plan(subject: Subject, method: str, options: tuple[tuple[str, Any], ...]) -> Plan:
    """Neighbouring points differ only in target and backend, and share their plan."""
    assert subject.task is not None
    return plan(subject.task, method, **dict(options))


def error_text(error: BaseException) -> str:
    """An error on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split())[:500]


def spelled(options: dict[str, Any]) -> str | None:
    """Options as ``name=value`` words."""
    return " ".join(f"{name}={value!s:.100}" for name, value in options.items()) or None


def _title(concepts: ConceptClass) -> str:
    """Python's default repr holds an address, which differs from run to run."""
    default = type(concepts).__repr__ is object.__repr__
    return type(concepts).__name__ if default else repr(concepts)


def _fingerprint(concepts: ConceptClass, *, registered: bool) -> str:
    """A hash of the class's content. Only a registered family's full repr is trusted for that."""
    # A file's name is no part of its content.
    title = Rule.__repr__(concepts) if concepts.source else _title(concepts)
    content: list[Any] = [title, concepts.size, concepts.points, list(concepts.names or ())]
    if registered and "<" not in title:
        return digest(*content)
    vague = "<" in title or "(" not in title
    small = max(concepts.size, concepts.points) <= MAX_TABLE_SIZE
    if (symmetry := concepts.geometry.symmetry) is not None:
        content += [symmetry.shape, np.packbits(symmetry.signs < 0).tobytes().hex()]
    elif small or (vague and concepts.size * concepts.points <= MAX_TABLE_CELLS):
        content.append(np.packbits(concepts.table()).tobytes().hex())
    elif vague:
        raise ValueError(
            f"{title} is too large to tabulate, so a sweep cannot tell it from others of its "
            "kind; give it a __repr__ that has all its arguments"
        )
    return digest(*content)


def _task_fingerprint(task: Task) -> str:
    """The prior is rounded, as scaling it to a sum of 1 may differ in the last digit."""
    answers = None if task.answers is None else task.answers.tolist()
    prior = None if task.prior is None else [f"{weight:.12g}" for weight in task.prior]
    return digest(answers, task.answer_names, prior)


def digest(*parts: Any) -> str:
    """A hash of plain values that is the same on every machine."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
