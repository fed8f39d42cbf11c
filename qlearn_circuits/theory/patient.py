"""Patient learning: membership queries with optimised Fourier-diagonal transforms between them.

The learner D_k·U_c ⋯ D_1·U_c·F†|0⟩ commutes with shifts, so target 0 stands for every target.
The search is local: its query counts are the fewest that it finds, and are not proved minimal.
"""

import math
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from ..support.arrays import Numbers, Reals
from ..support.checks import LimitError, fraction, integer, within_limit
from ..support.progress import report
from ..support.threads import one_thread
from .descent import Scaling, by_curvature, minimise
from .reflections import reflection_phases
from .symmetry import Symmetry, WeightSymmetry

MAX_QUERIES = 1024
MAX_ANGLES = 2**21
"""The limit on orbits × queries."""
MAX_WORK = 10**9
"""A search tries no further query counts after this work. One unit is one angle in one step."""
CERTAIN = 1 - 1e-9
"""The success that stands for 1."""

_WAY_OUT = "use the method 'amplified'"
_DESCENT_WORK = MAX_WORK // 3
"""One descent leaves work for at least two more."""
_OPTIONAL_WORK = MAX_WORK // 30
"""For retries and polishing, which a valid answer can do without: about a second."""
_ATTEMPTS = 20
"""The most fresh starts at one count. Small classes have local optima, and cheap starts."""
_NOISE = (0.5, 2.0, 0.25, 1.0, 4.0)
"""How far each start in turn is moved from the greedy schedule, in radians over all queries."""
_MAX_STEPS = 3000
"""Descents that converge at all do so in a few hundred."""
_WINDOW = 15
"""The steps over which a descent's progress is judged."""
_STALLED, _POLISHED = 1e-2, 1e-4
"""The share of the gap that a window must close, in an attempt and in polishing."""
_QUERY_OVERHEAD, _ENTRIES_PER_UNIT = 1000, 40
"""The work of one query's Python calls, and the matrix entries that take one unit, as timed."""
_ROUNDING = 1e-12
"""What rounding may take from a success."""
_ROUNDED_COUNT = 1e-9
"""A count of queries this far above a whole number is that number."""
_AS_GOOD = 1e-7
"""A descent can end this far from its optimum, so closer successes count as the same."""


@dataclass(frozen=True, eq=False)
class PatientSchedule:
    """The transforms of a patient learner, and what they achieve."""

    angles: Reals
    """Row i holds the phases, by frequency orbit, of the transform after query i."""
    state: Numbers
    """Target 0's final state, on position orbits."""
    success_probability: float
    """Of measuring the target; or the target or its complement, if the class has complements."""
    reflections: Reals | None = None
    """Where it is given, transform i is just this phase on the equal superposition, and the last
    is followed by the impatient transform. Such a schedule has far fewer gates."""

    @property
    def queries(self) -> int:
        """The number of phase queries."""
        return len(self.angles)


@one_thread()
def best_schedule(symmetry: Symmetry, queries: int, *, seed: int = 0) -> PatientSchedule:
    """Return the most successful schedule found with exactly ``queries`` phase queries.

    Queries left over after certainty is reached are followed by the identity.
    """
    queries = integer("queries", queries, 1)
    search = _Search(symmetry, seed, queries)
    plain = search.reflecting(min(queries, search.fewest(CERTAIN)))
    if _success(plain) >= min(CERTAIN, search.ceiling(queries) - _ROUNDING):
        return search.padded(plain, queries)
    # Far more queries than needed would make every step slow, so fewer are tried first.
    best = search.climb(CERTAIN, queries)[1]
    if best.success_probability < CERTAIN:
        best = max(best, search.retry(queries, CERTAIN), key=_success)
    return search.padded(search.simplest(search.polish(best), 0.0), queries)


@one_thread()
def shortest_schedule(symmetry: Symmetry, success: float, *, seed: int = 0) -> PatientSchedule:
    """Return a schedule with the fewest phase queries found to reach ``success``.

    A success of 1 means ``CERTAIN``. A goal that the search cannot reach within this module's
    limits raises ``LimitError``, a ``ValueError``.
    """
    is_one = success == 1 and not isinstance(success, bool)
    goal = CERTAIN if is_one else min(fraction("success", success), CERTAIN)
    search = _Search(symmetry, seed, 1)
    most = min(MAX_QUERIES, MAX_ANGLES // search.orbits)
    within_limit("patient queries that this class needs", search.fewest(goal), most, _WAY_OUT)
    plain = search.reflecting(search.fewest(goal))
    if _success(plain) >= max(goal, search.ceiling(plain.queries) - _AS_GOOD):
        return plain
    failed, best = search.climb(goal, most)
    if best.success_probability < goal:
        raise LimitError(
            f"patient learning did not reach success {success} within its limits: the best found "
            f"is {best.success_probability:.10g}, with queries={best.queries}; "
            f"ask for less, or {_WAY_OUT}"
        )
    while best.queries - failed > 1 and search.work < MAX_WORK:
        trial = search.attempt((failed + best.queries) // 2, goal)
        failed, best = (failed, trial) if _success(trial) >= goal else (trial.queries, best)
    # One failed descent may be bad luck, so the count that decides the answer gets more.
    while best.queries > search.fewest(goal) and search.work < MAX_WORK:
        trial = search.retry(best.queries - 1, goal)
        if trial.success_probability < goal:
            break
        best = trial
    return search.simplest(search.polish(best), goal)


def _success(schedule: PatientSchedule) -> float:
    return schedule.success_probability


class _Search:
    """Seeded descents on one class, with a count of their work.

    The last transform has a closed form, so the variables are the other k − 1 rows of angles.
    """

    def __init__(self, symmetry: Symmetry, seed: int, queries: int) -> None:
        self.symmetry = symmetry
        self.orbits = symmetry.signs.size
        self.random = np.random.default_rng(integer("seed", seed, 0))
        within_limit("patient queries", queries, MAX_QUERIES, _WAY_OUT)
        within_limit("orbits × patient queries", self.orbits * queries, MAX_ANGLES, _WAY_OUT)
        self.first = self.query(np.eye(1, self.orbits, dtype=complex)[0])
        self.pair = 1 if symmetry.complement is None else 2
        self.work = 0
        self.trials: defaultdict[int, list[PatientSchedule]] = defaultdict(list)
        self.spent: Counter[int] = Counter()
        # Each query has a fixed overhead, and the transform on weights is a dense matrix.
        dense = self.orbits**2 // _ENTRIES_PER_UNIT if isinstance(symmetry, WeightSymmetry) else 0
        self.query_work = _QUERY_OVERHEAD + self.orbits + dense

    def query(self, state: Numbers) -> Numbers:
        """Apply F·U_c·F†, which is its own adjoint."""
        return self.symmetry.forward(self.symmetry.signs * self.symmetry.backward(state))

    def run(self, angles: Reals) -> PatientSchedule:
        """Simulate a whole schedule."""
        symmetry = self.symmetry
        state: Numbers = symmetry.uniform
        for row in angles:
            state = symmetry.backward(np.exp(1j * row) * symmetry.forward(symmetry.signs * state))
        return PatientSchedule(angles, state, min(1.0, self.pair * float(abs(state[0])) ** 2))

    def padded(self, schedule: PatientSchedule, queries: int) -> PatientSchedule:
        """A query changes only the sign of the target's amplitude, so padding keeps the success."""
        padded = self.run(np.pad(schedule.angles, ((0, queries - schedule.queries), (0, 0))))
        return replace(padded, reflections=schedule.reflections)

    def reflecting(self, queries: int) -> PatientSchedule:
        """The best schedule of phases on the equal superposition alone."""
        symmetry = self.symmetry
        if symmetry.shares[0] == 0:  # the impatient transform is then free at frequency 0
            return self.run(np.tile(symmetry.impatient_angles, (queries, 1)))
        phases = reflection_phases(symmetry.uniform, self.first, queries)
        angles = np.zeros((queries, self.orbits))
        angles[-1] = symmetry.impatient_angles
        angles[:, 0] += phases
        return replace(self.run(angles), reflections=phases)

    def simplest(self, schedule: PatientSchedule, goal: float) -> PatientSchedule:
        """Plain reflections where they are as good as ``schedule`` and reach ``goal``."""
        plain = self.reflecting(schedule.queries)
        as_good = _success(plain) >= max(goal, _success(schedule) - _AS_GOOD)
        return plain if as_good and plain.reflections is not None else schedule

    @cached_property
    def turn(self) -> float:
        """The most by which a query turns the state further from the uniform state.

        That is 2·arcsin √p if the rarer answer has share p. No transform changes this angle.
        """
        uniform, signs = self.symmetry.uniform, self.symmetry.signs
        rarer = min(float(np.sum(uniform[signs == sign] ** 2)) for sign in (1, -1))
        return 2 * math.asin(math.sqrt(max(rarer, math.ulp(0.0))))

    def ceiling(self, queries: int) -> float:
        """A proved bound on the success of any schedule."""
        angle = math.asin(self.symmetry.uniform[0]) + queries * self.turn
        return min(1.0, self.pair * math.sin(min(angle, math.pi / 2)) ** 2)

    def fewest(self, goal: float) -> int:
        """A proved lower bound on the queries that reach ``goal``."""
        angle = math.asin(math.sqrt(goal / self.pair)) - math.asin(self.symmetry.uniform[0])
        return max(1, math.ceil(angle / self.turn - _ROUNDED_COUNT))

    def climb(self, goal: float, most: int) -> tuple[int, PatientSchedule]:
        """Add queries until ``goal`` is met. Return the last count that failed, and the best."""
        queries = min(self.fewest(goal), most)
        failed, best = queries - 1, self.attempt(queries, goal)
        while best.success_probability < goal and queries < most and self.work < MAX_WORK:
            # The angle arcsin √success grows about linearly with the queries, as in Grover's.
            reached, wanted = (math.asin(math.sqrt(p)) for p in (_success(best), goal))
            more = int(queries * (wanted - reached) / max(reached, wanted / 2))
            failed, queries = queries, min(most, queries + max(1, more, queries // 16))
            trial = self.attempt(queries, goal)
            if _success(trial) >= min(goal, _success(best) + _ROUNDING):
                best = trial
        return failed, best

    def attempt(self, queries: int, goal: float) -> PatientSchedule:
        """Descend from the greedy schedule, perturbed because it is often a saddle point."""
        trials, before = self.trials[queries], self.work
        noise = _NOISE[len(trials) % len(_NOISE)] / math.sqrt(queries)
        angles, state = self.random.normal(0, noise, (queries - 1, self.orbits)), self.first
        for row in angles:
            row -= np.angle(state)
            state = self.query(np.exp(1j * row) * state)
        trials.append(self.descend(angles, goal, _STALLED, _DESCENT_WORK))
        self.spent[queries] += self.work - before
        return trials[-1]

    def retry(self, queries: int, goal: float) -> PatientSchedule:
        """Return the best of all attempts at this count, making more while they are cheap."""
        trials = self.trials[queries]
        while (
            len(trials) < (_ATTEMPTS if queries > 1 else 1)
            and self.spent[queries] * len(trials) <= _OPTIONAL_WORK
            and all(trial.success_probability < goal for trial in trials)
        ):
            self.attempt(queries, goal)
        return max(trials, key=_success)

    def polish(self, schedule: PatientSchedule) -> PatientSchedule:
        """Take the extra success that the same queries can cheaply give."""
        flawless = 1 - 2 * _ROUNDING
        polished = self.descend(schedule.angles[:-1], flawless, _POLISHED, _OPTIONAL_WORK)
        return max(schedule, polished, key=_success)

    def descend(self, angles: Reals, goal: float, stall: float, work: int) -> PatientSchedule:
        """Improve ``angles`` until ``goal`` is met or ``work`` is spent, and add the last row.

        It gives up when a window of steps closes less than the share ``stall`` of the gap.
        """
        if not len(angles):
            return self.run(self.symmetry.impatient_angles[np.newaxis])
        gaps: deque[float] = deque(maxlen=_WINDOW)
        stop = self.work + work
        for step, (loss, point) in enumerate(islice(minimise(self.loss, angles), _MAX_STEPS)):
            angles, success = point, (1 - loss) ** 2
            if step % _WINDOW == 0:
                report(f"patient learning: {len(angles) + 1} queries, success {success:.9f}")
            gaps.append(goal + _ROUNDING - success)
            stalled = step >= _WINDOW and gaps[0] - gaps[-1] < stall * gaps[-1]
            if gaps[-1] <= 0 or stalled or self.work > stop:
                break
        last = -np.angle(self.sweep(np.exp(1j * angles))[1])
        return self.run((np.vstack([angles, last]) + np.pi) % (2 * np.pi) - np.pi)

    def sweep(self, phases: Numbers) -> tuple[Numbers, Numbers]:
        """The Fourier states after each of these transforms, and after the query that follows."""
        states, state = np.empty_like(phases), self.first
        for i, row in enumerate(phases):
            states[i] = row * state
            state = self.query(states[i])
        return states, state

    def loss(self, angles: Reals) -> tuple[float, Reals, Scaling]:
        """1 − √success, its gradient by the adjoint method, and its scaling."""
        self.work += (len(angles) + 1) * self.query_work
        phases = np.exp(1j * angles)
        terms, final = self.sweep(phases)
        # The best last transform aligns every frequency with the target's.
        weights = math.sqrt(self.pair) * self.symmetry.uniform
        adjoint = weights * np.exp(1j * np.angle(final))
        for i in reversed(range(len(angles))):
            adjoint = self.query(adjoint)
            terms[i] *= adjoint.conj()
            adjoint *= phases[i].conj()
        # Each row of terms sums to √success, and an angle turns just its own term.
        loss = 1 - float(np.sum(weights * np.abs(final)))
        return loss, terms.imag.copy(), by_curvature(np.abs(terms))
