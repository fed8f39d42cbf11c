"""From counts to an answer that the teacher has confirmed, or to an honest lack of one."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import scipy

from ..concepts.ceilings import classical_ceiling
from ..learners.base import Plan, Runs
from ..learners.readout import Readout
from ..prediction.shots import noisy_success
from ..support.checks import LimitError
from ..support.display import Summarised, shown
from ..teachers.oracles import Oracles
from .guessing import Verdict, confirmed_guess, unconfirmed_guess
from .mitigation import Readings, ReadoutErrors

CERTAIN = 1 - 1e-9
"""The success that stands for 1."""


class Figures(NamedTuple):
    """All that a result needs of its plan, so that a job's record can stand in for the plan."""

    concepts: str
    method: str
    readout: Readout
    membership_queries: int
    equivalence_queries: int
    success_probability: float
    certain: bool
    """Whether a noiseless run is right for every target."""
    note: str | None
    name: Callable[[int], str]
    """Of an answer."""
    success_for: Callable[[int], float]
    """Of a concept's label."""
    confuses: Callable[[int], bool]
    """Of an answer."""
    classical_queries: int | None
    """The worst case of the class's own classical learner."""
    classical_ceiling: Callable[[], float | None]
    """At one run's queries. It takes a search, so it is found only if it is needed."""

    @classmethod
    def of(cls, plan: Plan) -> "Figures":
        classical_queries = None
        with suppress(LimitError):
            classical_queries = int(plan.concepts.classical_queries)
        queries = plan.membership_queries, plan.equivalence_queries
        return cls(
            concepts=repr(plan.task),
            method=plan.method,
            readout=plan.readout,
            membership_queries=plan.membership_queries,
            equivalence_queries=plan.equivalence_queries,
            success_probability=plan.success_probability,
            certain=plan.successes.min() >= CERTAIN,
            note=plan.concepts.note,
            name=plan.task.name,
            success_for=plan.success_for,
            confuses=plan.confuses,
            classical_queries=classical_queries,
            classical_ceiling=lambda: classical_ceiling(plan.task, *queries, quick=True),
        )


def proportion_interval(hits: float, shots: float) -> tuple[float, float]:
    """The 95% Clopper–Pearson interval."""
    low = scipy.special.betaincinv(hits, shots - hits + 1, 0.025) if hits else 0.0
    high = scipy.special.betaincinv(hits + 1, shots - hits, 0.975) if hits < shots else 1.0
    return float(low), float(high)


@dataclass(frozen=True, repr=False)
class Result(Summarised):
    """What a number of runs of a learner found, and what they cost. :func:`learn` makes it.

    Args:
        guess: The target's label, or a task's answer. None if there is none to trust.
        guess_name: The same as people write it.
        confirmed: Whether the teacher said yes; None if it could not be asked. A guess that is
            not confirmed is wrong in at most 5% of calls.
        doubt: Why there is no guess.
        counts: Shots for each outcome as measured, the most frequent first.
        success_probability: The plan's prediction for one noiseless run.
        membership_queries: Per run, like ``equivalence_queries``. The ``total_`` ones are over all.
        confirmation_queries: Equivalence queries spent on the guess, apart from those totals.
        clean_shots: Runs that left their work qubits in |0⟩, where those were measured.
        clean_success_rate: The guess's share of those runs.
        mitigated_success_rate: Its share with readout errors corrected: see :meth:`mitigated`.
        classical_ceiling: On a noisy backend: no classical learner with one run's queries can
            promise more success than this.
        classical_queries: The most queries that the class's own classical learner takes.
        queries_per_confirmation: The oracle calls that it takes to check one guess.
        job_id: IBM's name for the job, if it ran there; ``record`` is the path of its record.

    Example:
        >>> result = ql.learn(ql.plan(ql.Grover(4)), ql.Grover(4).teacher(2), shots=10)
        >>> result.counts, result.total_queries
        ({2: 10}, 11)
    """

    concepts: str
    method: str
    backend: str
    guess: int | None
    guess_name: str | None
    confirmed: bool | None
    counts: dict[int, int]
    shots: int
    success_probability: float
    membership_queries: int
    equivalence_queries: int
    total_membership_queries: int
    total_equivalence_queries: int
    confirmation_queries: int
    seed: int
    doubt: str | None = None
    clean_shots: int | None = None
    clean_success_rate: float | None = None
    note: str | None = None
    job_id: str | None = None
    record: str | None = None
    mitigated_success_rate: float | None = None
    classical_ceiling: float | None = None
    classical_queries: int | None = None
    queries_per_confirmation: int = 1
    _readings: Readings | None = field(default=None, compare=False)

    @property
    def success_rate(self) -> float | None:
        """The share of shots that gave the guess."""
        return None if self.guess is None else self.counts[self.guess] / self.shots

    @property
    def success_interval(self) -> tuple[float, float] | None:
        """A 95% interval for the success rate."""
        if self.guess is None:
            return None
        return proportion_interval(self.counts[self.guess], self.shots)

    @property
    def total_queries(self) -> int:
        """Every query that was made, confirmation included."""
        in_runs = self.total_membership_queries + self.total_equivalence_queries
        return in_runs + self.confirmation_queries

    @property
    def queries_per_answer(self) -> float | None:
        """The average cost of running and checking each outcome until the teacher says yes."""
        if not (self.confirmed and self.success_rate):
            return None
        per_run = (self.total_membership_queries + self.total_equivalence_queries) / self.shots
        return (per_run + self.queries_per_confirmation) / self.success_rate

    @property
    def loses_to_classical(self) -> bool | None:
        """Whether the success is below the classical ceiling; None if the shots do not tell."""
        if self.classical_ceiling is None:
            return None
        # Without a guess, the right answer still has no more shots than the leading one.
        hits = max(self.counts.values(), default=0)
        if self.guess is not None:
            hits = self.counts[self.guess]
        low, high = proportion_interval(hits, self.shots)
        if high < self.classical_ceiling:
            return True
        return False if self.guess is not None and low > self.classical_ceiling else None

    def mitigated(self) -> Self:
        """The same result with ``mitigated_success_rate``. It needs the extra ``mitigation``.

        The correction uses the readout errors in the device's calibration, and costs no shots.
        """
        if self.guess is None:
            return self
        if self._readings is None:
            raise ValueError(
                f"no readout errors are known for this run on {self.backend}; mitigation is for "
                "a plan with one circuit, on a device or a model such as fake_kingston"
            )
        return replace(self, mitigated_success_rate=min(max(self._readings.corrected(), 0.0), 1.0))

    def summary(self) -> dict[str, Any]:
        names = [item.name for item in fields(self) if not item.name.startswith("_")]
        names += ["success_rate", "success_interval", "total_queries", "queries_per_answer"]
        return {name: getattr(self, name) for name in [*names, "loses_to_classical"]}

    def rows(self) -> list[tuple[str, str]]:
        answer, measured = f"none: {self.doubt}", "–"
        if self.success_interval is not None:
            status = "confirmed" if self.confirmed else "unconfirmed: no oracle can check it"
            answer = f"{self.guess_name} ({status})"
            low, high = self.success_interval
            measured = f"{self.success_rate:.4f} (95% interval {low:.4f} to {high:.4f})"
        clean = mitigated = None
        if self.clean_success_rate is not None:
            runs = f"the {self.clean_shots:,} runs that left the work qubits clean"
            clean = f"{self.clean_success_rate:.4f} in {runs}"
        if self.mitigated_success_rate is not None:
            mitigated = f"{self.mitigated_success_rate:.4f} with readout errors corrected"
        per_run = f"{shown(self.membership_queries)} membership + {shown(self.equivalence_queries)}"
        runs = f"{self.shots:,} run" if self.shots == 1 else f"{self.shots:,} runs"
        in_all = f"{self.total_queries:,}: {runs}, and {self.confirmation_queries} to confirm"
        rows = {
            "concepts": self.concepts,
            "method": self.method,
            "backend": self.backend,
            "learned": answer,
            "measured success": measured,
            "clean success": clean,
            "mitigated success": mitigated,
            "predicted success": f"{self.success_probability:.4f} without noise",
            "classical ceiling": self._against_classical(),
            "queries per run": f"{per_run} equivalence",
            "one answer costs": self._cost_of_an_answer(),
            "queries in all": in_all,
            "seed": str(self.seed),
            "note": self.note,
            "job": self.job_id,
            "record": self.record,
        }
        return [(key, value) for key, value in rows.items() if value]

    def _against_classical(self) -> str | None:
        if self.classical_ceiling is None:
            return None
        verdicts = {
            True: "this plan loses to it",
            False: "this target's success is above it",
            None: "these shots do not show the plan above it",
        }
        verdict = verdicts[self.loses_to_classical]
        return f"{self.classical_ceiling:.4g} with the same queries: {verdict}"

    def _cost_of_an_answer(self) -> str | None:
        if self.queries_per_answer is None:
            return None
        cost = f"{self.queries_per_answer:,.1f} queries on average, confirmed"
        if self.classical_queries is None:
            return cost
        return f"{cost}; the classical learner takes up to {shown(self.classical_queries)}"


def conclude(
    plan: Figures,
    oracles: Oracles | None,
    runs: Runs,
    shots: int,
    backend: str,
    seed: int,
    errors: float | None = None,
    *,
    readout_errors: ReadoutErrors | None = None,
    verdict: Verdict | None = None,
) -> Result:
    """Turn a learner's outcomes into a result. ``errors`` in a run are None without noise.

    ``readout_errors`` allow mitigation, if the outcomes are words just as they were read.
    ``verdict`` is for a caller who has put the outcomes to the teacher already.
    """
    readout = plan.readout
    counts = readout.answers(runs.counts)
    verdict = verdict or _verdict(plan, oracles, runs, errors)
    guess = verdict.answer
    success = plan.success_probability if verdict.label is None else plan.success_for(verdict.label)
    clean_shots = clean_rate = None
    if runs.clean is not None:
        clean_shots = runs.clean.total()
        if clean_shots and guess is not None:
            clean_rate = readout.answers(runs.clean)[guess] / clean_shots
    readings = None
    if readout_errors and guess is not None:
        right = words_for(guess, runs.counts, readout)
        readings = Readings(runs.counts, right, readout_errors[: readout.bits])
    return Result(
        concepts=plan.concepts,
        method=plan.method,
        backend=backend,
        guess=guess,
        guess_name=None if guess is None else plan.name(guess),
        confirmed=verdict.confirmed,
        doubt=verdict.doubt,
        counts=dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))),
        shots=max(shots, runs.counts.total()),
        success_probability=success,
        membership_queries=plan.membership_queries,
        equivalence_queries=plan.equivalence_queries,
        total_membership_queries=runs.membership_queries,
        total_equivalence_queries=runs.equivalence_queries,
        confirmation_queries=verdict.queries,
        clean_shots=clean_shots,
        clean_success_rate=clean_rate,
        seed=seed,
        note=plan.note,
        classical_ceiling=None if errors is None else plan.classical_ceiling(),
        classical_queries=plan.classical_queries,
        queries_per_confirmation=oracles.confirmation_calls if verdict.confirmed and oracles else 1,
        _readings=readings,
    )


def words_for(answer: int, words: Iterable[int], readout: Readout) -> set[int]:
    """Those of ``words`` that stand for ``answer``."""
    if readout.answer is None:
        return {answer}
    return {word for word in words if word < readout.words and readout.answer(word) == answer}


def _verdict(plan: Figures, oracles: Oracles | None, runs: Runs, errors: float | None) -> Verdict:
    readout = plan.readout
    if readout.labels and oracles is not None and oracles.can_confirm:
        return confirmed_guess(runs, readout, oracles)
    expected = None
    if errors is not None:
        expected = noisy_success(plan.success_probability, errors, readout.bits)
    return unconfirmed_guess(runs.counts, readout, plan.confuses, plan.certain, expected)
