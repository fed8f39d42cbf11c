"""Check that a teacher's oracles belong to a class, and name the mistake if they do not.

The check reads the oracles by simulation. A learner sees nothing of it, so it costs no queries.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Bools, Numbers
from ..support.checks import LimitError, abridged, brief
from ..teachers.black_box import COMPLETE_SECONDS, BlackBox, NotAnOracle
from ..teachers.oracles import Oracles
from ..teachers.sources import Source
from ..teachers.teacher import Teacher
from .base import ConceptClass
from .identifying import Match, learned, nearest
from .tasks import Task, class_of

RANDOM_POINTS = 256
"""An oracle that is wrong at one point in fifty passes this many once in 170 checks."""
_FEWEST_POINTS = 8
"""What is read however slow the oracle is, and all that is read of a built-in one."""
_MOST_POINTS = 2**20
"""The classical learner itself takes seconds over more."""
_EDGES = 2
"""An interval has two, and an oracle that is off by one is wrong at one of them alone."""
_BACKWARDS = "its bit order were not reversed (qubit 0 is the least significant bit)"
_NEGATED = "its answers were not negated (or its global phase off by π)"


def check_teacher(concepts: ConceptClass | Task, teacher: Teacher) -> int:
    """Return the label that all of the teacher's oracles agree on, or raise ``ValueError``.

    Each oracle is read at every point where that takes seconds. A wider one is read at the
    points that find its concept, at points beside those, and at random ones.

    Args:
        concepts: The class that the oracles should belong to, or a task on it.
        teacher: The teacher.

    Example:
        >>> ql.check_teacher(ql.Grover(8), ql.Teacher(membership="x0 & ~x1 & x2"))
        5
    """
    concepts = class_of(concepts)
    if not isinstance(teacher, Teacher):
        raise TypeError(f"teacher must be a Teacher, not {teacher!r:.60}")
    labels = _agreed(concepts, teacher.for_class(concepts))
    if labels is None:
        raise LimitError(
            f"no fault was seen, but {concepts!r} has too many concepts to find the oracles' own "
            "in seconds; check a smaller instance of the same circuit"
        )
    first, *others = sorted(labels)
    if any(concepts.accepts(other, 0) != concepts.accepts(first, 0) for other in others):
        raise ValueError(
            f"the oracles fit the concepts {abridged([concepts.name(a) for a in sorted(labels)])}, "
            "which only a global phase tells apart, and exporters drop that; give a bit form, or "
            "vouch for the phase with exact_phase=True (--exact-phase)"
        )
    return first


def check_oracles(concepts: ConceptClass, teacher: Teacher) -> None:
    """The check before a run: refuse a teacher that is seen not to be one of ``concepts``."""
    if not isinstance(teacher, Teacher):
        raise TypeError(
            f"teacher must be a Teacher, such as concepts.teacher(target), not {teacher!r:.60}"
        )
    oracles = teacher.for_class(concepts)
    if not teacher.built_in:
        _agreed(concepts, oracles)
        return
    rule: Any = oracles.gate("membership").rule
    mark: Any = oracles.gate("equivalence").rule
    label, rng = mark.point, random.Random(0)
    points = [rng.randrange(concepts.points) for _ in range(_FEWEST_POINTS)]
    points += [(label + step) % concepts.points for step in range(-2, 3)]
    alike = ((np.cos(rule.angle_at(x)) < 0) == concepts.accepts(label, x) for x in points)
    if label >= concepts.size or not all(alike):
        raise ValueError(f"this teacher is not one of {concepts!r}; use that class's teacher(…)")


def _agreed(concepts: ConceptClass, oracles: Oracles) -> set[int] | None:
    """The labels that fit every oracle. None if no concept could be found in time."""
    labels: set[int] | None = None
    found: dict[str, set[int]] = {}
    given = zip(oracles.sources, oracles.given(), strict=True)
    for source, gate in sorted(given, key=lambda pair: pair[0].kind != "membership"):
        try:
            fitting = _Check(concepts, oracles.black_box(gate), labels or set()).labels()
        except NotAnOracle as fault:
            raise ValueError(_misplaced_response(source, oracles, fault) or str(fault)) from None
        if fitting is None:
            continue
        found[gate.name] = fitting
        labels = fitting if labels is None else labels & fitting
        if not labels:
            said = [f"{form} is for {concepts.name(min(own))}" for form, own in found.items()]
            mirrored = {_reversed(label, concepts.qubits) for label in fitting}
            one_reversed = any(mirrored & own for own in found.values() if own is not fitting)
            hint = "; one has its bit order reversed" if one_reversed else ""
            raise ValueError(f"the teacher's oracles disagree: {', '.join(said)}{hint}")
    return labels


def _misplaced_response(source: Source, oracles: Oracles, fault: NotAnOracle) -> str | None:
    """Advice, if the gates are a bit form whose answer lands on another qubit than was expected."""
    register, points = oracles.register, oracles.domain[source.kind]
    if source.register is None or not fault.changed:
        return None
    if (width := source.gate(register, points).num_qubits) == register:
        return None
    for place in dict.fromkeys([register, width - 1, 0, *fault.changed[:2]]):
        box = BlackBox(replace(source, bit=True, response=place).gate(register, points), points)
        try:
            if box.read_all() is None:
                box.read(_random_points(box))
        except NotAnOracle:
            continue
        advice = [] if source.bit else [f"pass it as {source.kind}_bit (--{source.kind}-bit)"]
        if place != register or source.response is not None:
            advice.append(f"name its response qubit with response={place} (--response {place})")
        otherwise = "" if source.bit else f"; if it is a phase oracle, qubit {place} is left dirty"
        writes = f"the {source.form} oracle writes its answer on qubit {place}"
        return f"{writes}: {' and '.join(advice)}{otherwise}" if advice else None
    return None


class _Reading(NamedTuple):
    """A way to take an oracle's answers, and the mistake that would call for it."""

    negated: bool
    backwards: bool
    mistake: str


class _Check:
    """One oracle against a class. ``expected`` holds the labels that other oracles fit."""

    def __init__(self, concepts: ConceptClass, box: BlackBox, expected: set[int]) -> None:
        self.concepts, self.box, self.expected = concepts, box, expected
        self.oracle = box.oracle
        self._all = box.read_all()
        self._plus = complex(box.read([0])[0])
        """The factor that stands for no, as long as the global phase is unknown."""
        self._signs(box.read(_random_points(box)) if self._all is None else self._all)
        if not self._sign_unknown:
            if abs(self._plus.imag) > box.tolerance:
                raise ValueError(
                    f"the {self.oracle.name} oracle has a global phase of "
                    f"{np.angle(self._plus) % np.pi:.4g} (modulo π); set the circuit's "
                    "global_phase, or leave out exact_phase"
                )
            self._plus = 1

    def labels(self) -> set[int] | None:
        """The concepts whose oracle this is. None if they cannot be found in time."""
        if self.oracle.kind == "equivalence":
            return self._marked()
        fitting: set[int] = set()
        misses: list[Match] = []
        undecided = False
        for reading in self._readings():
            if reading.mistake and (fitting or undecided):
                break
            if (match := self._match(reading)) is None:
                undecided = undecided or not reading.mistake
            elif match.wrong:
                misses += [] if reading.mistake else [match]
            elif reading.mistake:
                name = self.concepts.name(match.labels[0])
                raise self._refusal(f", but it would be concept {name}'s if {reading.mistake}")
            else:
                fitting.update(match.labels)
        if fitting or undecided:
            return fitting or None
        labels, wrong = min(misses, key=lambda match: len(match.wrong))
        among = "the points read" if self._all is None else f"{len(self._all):,} points"
        raise self._refusal(
            f": the nearest, concept {self.concepts.name(labels[0])}'s, differs at {len(wrong):,} "
            f"of {among}, first at {brief(wrong[0])}"
        )

    @property
    def _sign_unknown(self) -> bool:
        return not (self.oracle.bit or self.oracle.exact)

    def _readings(self) -> Iterator[_Reading]:
        negation = "" if self._sign_unknown else _NEGATED
        yield _Reading(False, False, "")
        yield _Reading(True, False, negation)
        yield _Reading(False, True, _BACKWARDS)
        yield _Reading(True, True, f"{_BACKWARDS}, and {negation}" if negation else _BACKWARDS)

    def _match(self, reading: _Reading) -> Match | None:
        concepts, bits = self.concepts, self.oracle.register

        def answers(points: Sequence[int]) -> Bools:
            if reading.backwards:
                points = [_reversed(point, bits) for point in points]
            return self._signs(self.box.read(points)) ^ reading.negated

        try:
            if self._all is not None and not (reading.backwards and len(self._all) > _MOST_POINTS):
                return nearest(concepts, answers(range(concepts.points)))
            if (result := learned(concepts, answers, _budget(self.box))) is None:
                return None
            label, asked = result
            points = [*asked, *self._beside(asked[-1]), *_random_points(self.box)]
            points += _edges(partial(concepts.accepts, label), [0, *points, concepts.points - 1])
            seen = zip(points, answers(points), strict=True)
            wrong = {point for point, yes in seen if yes != concepts.accepts(label, point)}
            return Match([label], sorted(wrong))
        except NotAnOracle:
            if reading.mistake:  # read backwards, it meets states that do not matter
                return None
            raise

    def _marked(self) -> set[int] | None:
        """The one label that an equivalence oracle says yes to."""
        concepts, points = self.concepts, self.box.points
        words: Sequence[int] = range(points)
        if self._all is None:
            likely = {_reversed(label, concepts.qubits) % points for label in self.expected}
            near = (word for label in self.expected for word in self._beside(label))
            words = sorted(
                {*self.expected, *likely, *near, *_random_points(self.box), 0, points - 1}
            )
        signs = self._signs(self.box.read(words))
        if self._sign_unknown and points == 2 and signs.any():
            return {0, 1}
        if self._sign_unknown and 2 * signs.sum() > len(signs):
            signs = ~signs
        marked = [words[place] for place in np.flatnonzero(signs)[: _FEWEST_POINTS + 1]]
        if len(marked) == 1 and marked[0] < concepts.size:
            return set(marked)
        if not marked and self._all is None and not self.expected:
            return None
        if len(marked) == 1:
            backwards = _reversed(marked[0], concepts.qubits) < concepts.size
            hint = f"; it would if {_BACKWARDS}" if backwards else ""
            raise self._refusal(f": it marks {marked[0]}, and must mark a concept's label{hint}")
        if signs.sum() == len(signs) - 1:
            raise self._refusal(": it marks all labels but one, so its answers are negated")
        names = abridged([concepts.name(label) for label in marked]) or "none"
        if not marked and self._all is None:
            names = f"none that was read, not even {concepts.name(min(self.expected))}"
        raise self._refusal(f": it must mark exactly one label, and it marks {names}")

    def _beside(self, point: int) -> list[int]:
        """Where a lost control or an edge that is off by one would show."""
        bits = range(self.oracle.register)
        flips = random.Random(0).sample(bits, min(len(bits), _budget(self.box), RANDOM_POINTS))
        near = [point - 1, point + 1, *(point ^ 2**bit for bit in flips)]
        return [other for other in near if 0 <= other < self.box.points]

    def _signs(self, factors: Numbers) -> Bools:
        """Where the oracle says yes."""
        relative = factors / self._plus
        if np.abs(relative.imag).max() > 2 * self.box.tolerance:
            raise ValueError(
                f"the {self.oracle.name} oracle gives phases other than +1 and −1, even allowing "
                "for a global phase; it must only change signs"
            )
        return relative.real < 0

    def _refusal(self, cause: str) -> ValueError:
        return ValueError(f"the {self.oracle.name} oracle is not one of {self.concepts!r}{cause}")


def _edges(accepts: Callable[[int], bool], points: list[int]) -> list[int]:
    """Neighbouring points on which a concept differs, such as those at both ends of a ship."""
    changes = (ends for ends in pairwise(sorted(points)) if accepts(ends[0]) != accepts(ends[1]))
    edges = []
    for low, high in islice(changes, _EDGES):
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if accepts(middle) == accepts(low) else (low, middle)
        edges += [low, high]
    return edges


def _budget(box: BlackBox) -> int:
    """The points that can be read in some seconds."""
    return max(min(int(COMPLETE_SECONDS / box.point_seconds), _MOST_POINTS), _FEWEST_POINTS)


def _random_points(box: BlackBox) -> list[int]:
    rng = random.Random(0)
    return [rng.randrange(box.points) for _ in range(min(RANDOM_POINTS, _budget(box)))]


def _reversed(word: int, bits: int) -> int:
    return int(f"{word:0{bits}b}"[::-1], 2)
