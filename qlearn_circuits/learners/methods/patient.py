"""Patient learning: membership queries alone, with optimised transforms between them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ... import gates
from ...concepts.base import ConceptClass
from ...concepts.geometry.shifted import Shifted
from ...support.arrays import Reals
from ...support.checks import fraction, integer
from ...theory.patient import CERTAIN, PatientSchedule, best_schedule, shortest_schedule
from ...theory.symmetry import group_differences
from ..base import NotApplicable, Plan
from ..program import Program, box, prepare, query
from .impatient import Impatient

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles

DEFAULT_SUCCESS = 0.99

_SAME_PHASE = 1e-10
"""Rounding in a Fourier transform leaves phases that should be equal this close."""


def success_or_queries(success: Any, queries: Any, *, least: int) -> tuple[float, int | None]:
    """Check the two ways to ask for a learner. With queries, the success to strive for is 1."""
    if success is not None and queries is not None:
        raise ValueError("give success= or queries=, not both: each decides the other")
    if queries is not None:
        return 1.0, integer("queries", queries, least)
    if success == 1 and success is not True:
        return 1.0, None
    return fraction("success", DEFAULT_SUCCESS if success is None else success), None


class Patient(Plan):
    """Membership queries only, with optimised Fourier-diagonal transforms between them.

    ``success=`` asks for the fewest queries that reach it, and ``queries=`` for the best success.
    Both count the bit-form query that tells a concept from its negation.
    """

    method = "patient"

    def __init__(
        self,
        concepts: ConceptClass,
        *,
        success: float | None = None,
        queries: int | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(concepts)
        success, queries = success_or_queries(success, queries, least=1)
        seed = integer("seed", seed, 0)
        geometry = concepts.geometry
        if not geometry.symmetric and geometry.amplitudes.min() < 1:
            raise NotApplicable(
                f"patient learning needs a group symmetry, and {concepts!r} has none; "
                "use the method 'optimal', 'fixed-point' or 'exact'"
            )

        self._schedule: PatientSchedule | None = None
        one_query = geometry.amplitudes[:1] ** 2
        if concepts.size == 2 and geometry.complement:  # the pair is known before any query
            self._adopt(PatientSchedule(np.zeros((0, 2)), self._shifts.symmetry.uniform, 1.0), True)
        elif queries == 1 or one_query[0] >= min(success, CERTAIN):
            # The class's own transform is the optimum, and has the cheapest gates.
            self.membership_queries, self.successes = 1, one_query
        elif queries is None:
            self._reach(success, seed)
        else:
            self._spend(queries, seed)

    @property
    def _shifts(self) -> Shifted:
        """The geometry of a class that takes more than one query."""
        assert isinstance(self.concepts.geometry, Shifted)
        return self.concepts.geometry

    def _reach(self, success: float, seed: int) -> None:
        symmetry, paired = self._shifts.symmetry, self._shifts.complement is not None
        self._adopt(shortest_schedule(symmetry, success, seed=seed), paired)
        if paired and success < 0.5:  # a coin may be as good as the separating query
            schedule = shortest_schedule(symmetry, 2 * success, seed=seed)
            if len(schedule.angles) < self.membership_queries:
                self._adopt(schedule, False)

    def _spend(self, queries: int, seed: int) -> None:
        symmetry, paired = self._shifts.symmetry, self._shifts.complement is not None
        self._adopt(best_schedule(symmetry, queries - paired, seed=seed), paired)
        if paired and self.success_probability < 0.5:
            schedule = best_schedule(symmetry, queries, seed=seed)
            if schedule.success_probability / 2 > self.success_probability:
                self._adopt(schedule, False)

    def _adopt(self, schedule: PatientSchedule, separate: bool) -> None:
        self._schedule, self.separates_complements = schedule, separate
        self.membership_queries = len(schedule.angles) + separate
        share = 0.5 if self._shifts.complement and not separate else 1.0
        self.successes = np.array([min(schedule.success_probability * share, 1.0)])

    @property
    def angles(self) -> Reals | None:
        """Each transform's phase on each frequency orbit; None if one query is enough."""
        return None if self._schedule is None else self._schedule.angles

    @property
    def pair_success(self) -> float | None:
        """Where concepts come in complementary pairs, the chance of finding the right pair."""
        paired = self._schedule and self._shifts.complement
        return min(self._schedule.success_probability, 1.0) if self._schedule and paired else None

    def program(self, oracles: Oracles) -> Program:
        concepts = self.concepts
        if self._schedule is None:
            return Impatient(concepts).program(oracles)
        register = concepts.qubits
        steps = [prepare(register, concepts.size)]
        for index, angles in enumerate(self._schedule.angles):
            steps.append(query(oracles, "membership"))
            if angles.any():
                sketch = self._transform(self._schedule, index)
                steps.append(box("transform", f"D{index + 1}", sketch, f"patient_{index + 1}"))
        if self.separates_complements:
            # The teacher answers at the label as the label's own concept does, or it is the other.
            swap = gates.group_shift(self._shifts.group, self._shifts.complement or 0, control=True)
            fix = gates.Sketch(register + 1).flip(concepts.accepts(0, 0) << register).extend(swap)
            steps += [
                query(oracles, "membership", bit=True),
                box("shift", "Pair", fix, "pair_choice"),
            ]
        return Program(register, [(steps, 1)])

    def _transform(self, schedule: PatientSchedule, index: int) -> gates.Sketch:
        concepts, angles = self.concepts, schedule.angles[index]
        if schedule.reflections is None:
            return self._shifts.filter_sketch(angles)
        if np.allclose(np.exp(1j * angles[1:]), np.exp(1j * angles[1]), rtol=0, atol=_SAME_PHASE):
            sketch = gates.uniform_phase(concepts.qubits, concepts.size, angles[0] - angles[1])
            sketch.phase += angles[1]
            return sketch
        sketch = gates.uniform_phase(concepts.qubits, concepts.size, schedule.reflections[index])
        return sketch.extend(concepts.transform_sketch())

    def _distribution(self, target: int) -> Reals:
        if self._schedule is None:
            return Impatient(self.concepts).distribution(target)
        symmetry = self._shifts.symmetry
        chances = np.abs(symmetry.spread(self._schedule.state, target)) ** 2
        if not self.separates_complements:
            return chances
        stays = symmetry.signs[symmetry.orbits(target)] == symmetry.signs[0]
        partners = group_differences(symmetry.shape, symmetry.complement or 0)
        return stays * (chances + chances[partners])

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"pair_success": self.pair_success}
