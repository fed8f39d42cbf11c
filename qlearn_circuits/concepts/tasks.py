"""Tasks: what is to be found out about a class's secret concept, and how success is weighed."""

import numbers
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..support.arrays import Ints, Reals, read_only
from ..support.checks import abridged, within_limit
from .base import ConceptClass, check_class

MAX_TABULATED = 2**20
"""The most concepts whose answers or prior are written out."""


class Task:
    """A question about the secret concept, or a prior on it. It goes wherever a class does.

    Args:
        concepts: The class.
        answers: A function of the concept's label, or one answer for each concept. Answers are
            whole numbers, True and False (1 and 0), or texts, which are numbered in sorted
            order. By default the answer is the concept itself.
        prior: A weight for each concept, as a list or a function of the label; they are scaled
            to sum to 1. Success is then the average under the prior, and not the worst case.

    Example:
        >>> parity = ql.Task(ql.BitStrings(4), answers=lambda a: a.bit_count() % 2)
        >>> parity.answer(0b0111)
        1
    """

    def __init__(
        self,
        concepts: ConceptClass,
        answers: Callable[[int], Any] | Iterable[Any] | None = None,
        prior: Callable[[int], float] | Iterable[float] | None = None,
    ) -> None:
        check_class(concepts)
        self.concepts = concepts
        self.names_concept = answers is None
        """Whether the answer is the concept's label."""
        self.answer_names: tuple[str, ...] | None = None
        """The texts that the answers number, if they were given as texts."""
        self._function: Callable[[int], Any] | None = None
        self._answers: Ints | None = None
        if callable(answers) and concepts.size > MAX_TABULATED:
            self._function = answers
        elif answers is not None:
            self._answers, self.answer_names = _numbered(self._listed("answers", answers))
        self.prior = None if prior is None else _normalised(self._listed("prior", prior))

    def __repr__(self) -> str:
        parts = [repr(self.concepts)]
        if not self.names_concept:
            count = 0 if self._answers is None else len(set(self._answers))
            kinds = {0: "a function", 1: "1 value"}.get(count, f"{count} values")
            parts.append(f"answers=<{kinds}>")
        if self.prior is not None:
            parts.append("prior=<given>")
        return f"Task({', '.join(parts)})" if len(parts) > 1 else parts[0]

    @property
    def plain(self) -> bool:
        """Whether it asks just what its class does: the concept, in the worst case."""
        return self.names_concept and self.prior is None

    @property
    def measure(self) -> str:
        """What its success is, in words."""
        return "on the worst target" if self.prior is None else "on average under the prior"

    def teacher(self, target: int | str) -> Any:
        """The class's teacher for ``target``."""
        return self.concepts.teacher(target)

    def answer(self, target: int | str) -> int:
        """The right answer for this concept."""
        label = self.concepts.label(target)
        if self._function is not None:
            return _whole(self._function(label))
        return label if self._answers is None else int(self._answers[label])

    def name(self, answer: int) -> str:
        """An answer as people write it."""
        if self.names_concept:
            return self.concepts.name(answer)
        return self.answer_names[answer] if self.answer_names else str(answer)

    @property
    def answers(self) -> Ints | None:
        """Each concept's answer; None where that is the concept itself."""
        if self._function is not None:
            self._check_size()
        return self._answers

    @cached_property
    def values(self) -> tuple[int, ...]:
        """The answer that each word of a readout stands for: itself, wherever that is compact."""
        if (answers := self.answers) is None:
            self._check_size()
            return tuple(range(self.concepts.size))
        if answers.min() >= 0 and answers.max() < self.concepts.size:
            return tuple(range(answers.max() + 1))
        return tuple(np.unique(answers).tolist())

    @cached_property
    def codes(self) -> Ints:
        """The place of each concept's answer among :attr:`values`."""
        if self.answers is None:
            return np.array(self.values)
        return np.searchsorted(self.values, self.answers)

    def score(self, successes: Reals) -> float:
        """From each target's success, or one for all, to the task's: worst, or by the prior."""
        if self.prior is None or len(successes) == 1:
            return float(successes.min())
        # The prior's sum is rounded, which must not move an average of equal successes.
        possible = successes[self.prior > 0]
        return min(float(np.clip(self.prior @ successes, possible.min(), possible.max())), 1.0)

    def _check_size(self) -> None:
        what, way_out = "concepts whose answers or prior are listed", "use a smaller class"
        within_limit(what, self.concepts.size, MAX_TABULATED, way_out)

    def _listed(self, what: str, given: Any) -> list[Any]:
        self._check_size()
        concepts = self.concepts
        if callable(given):
            return [given(label) for label in range(concepts.size)]
        if isinstance(given, Mapping):
            by_label = {concepts.label(key): value for key, value in given.items()}
            given = [by_label[label] for label in sorted(by_label)]
        if isinstance(given, str | set) or not isinstance(given, Iterable):
            raise TypeError(f"{what} must be a function or a list, not {given!r:.40}")
        if len(listed := list(given)) != concepts.size:
            raise ValueError(
                f"{what} has {len(listed)} entries; give one for each of the {concepts.size} "
                f"concepts of {concepts!r}"
            )
        return listed


def class_of(problem: ConceptClass | Task) -> ConceptClass:
    """A task's class, or the class itself."""
    return (problem if isinstance(problem, Task) else Task(problem)).concepts


def as_task(problem: ConceptClass | Task) -> Task:
    """The task that a class or a task stands for, if a learner could succeed at it."""
    task = problem if isinstance(problem, Task) else Task(problem)
    concepts = task.concepts
    torn = [group for group in concepts.twins() if len({task.answer(a) for a in group}) > 1]
    if torn:
        groups = "; ".join(" = ".join(map(concepts.name, group)) for group in torn)
        raise ValueError(
            f"these concepts have equal rows, so no learner can tell them apart: {groups}. Pass "
            "--merge (merge=True, or table.merged()) to treat each group as one concept, or ask "
            "for answers on which they agree"
        )
    return task


def _plain(number: Any) -> Any:
    """Python's own numbers compare exactly, at any size."""
    return number.item() if isinstance(number, np.generic) else number


def _whole(answer: Any) -> int:
    whole = isinstance(answer, numbers.Real | np.bool_) and abs(_plain(answer)) < 2**63
    if not whole or answer != int(answer):
        raise TypeError(
            f"answers must all be whole numbers below 2^63, or all texts, not {answer!r:.40}"
        )
    return int(answer)


def _numbered(answers: list[Any]) -> tuple[Ints, tuple[str, ...] | None]:
    if all(isinstance(answer, str) for answer in answers):
        if all(re.fullmatch(r"0|-?[1-9]\d{0,17}", answer) for answer in answers):  # from a file
            return read_only(np.array(answers, dtype=np.int64)), None
        names, places = np.unique(answers, return_inverse=True)
        return read_only(places), tuple(names.tolist())
    return read_only(np.array([_whole(answer) for answer in answers])), None


def _normalised(weights: list[Any]) -> Reals:
    odd = [
        w
        for w in weights
        if not (isinstance(w, numbers.Real | np.bool_) and 0 <= _plain(w) <= sys.float_info.max)
    ]
    if odd or not any(weights):
        found = abridged([repr(weight) for weight in odd], 3) or "only zeros"
        raise ValueError(f"prior must hold numbers from 0 up, some of them above 0, not {found}")
    prior = np.array(weights, dtype=float)
    prior /= prior.max()  # so that the sum cannot overflow
    return read_only(prior / prior.sum())
