"""From counts to an answer that the teacher has confirmed, or to an honest lack of one."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import scipy

from ..learners.base import Plan, Runs
from ..learners.readout import Readout
from ..prediction.shots import noisy_success
from ..support.display import Summarised, shown
from ..teachers.teacher import Oracles
from .guessing import Verdict, confirmed_guess, unconfirmed_guess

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

    @classmethod
    def of(cls, plan: Plan) -> "Figures":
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
        )


def proportion_interval(hits: int, shots: int) -> tuple[float, float]:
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

    def summary(self) -> dict[str, Any]:
        names = [item.name for item in fields(self)]
        names += ["success_rate", "success_interval", "total_queries"]
        return {name: getattr(self, name) for name in names}

    def rows(self) -> list[tuple[str, str]]:
        if self.guess is None:
            answer = f"none: {self.doubt}"
            measured = "–"
        else:
            status = "confirmed" if self.confirmed else "unconfirmed: the teacher cannot be asked"
            answer = f"{self.guess_name} ({status})"
            low, high = proportion_interval(self.counts[self.guess], self.shots)
            measured = f"{self.success_rate:.4f} (95% interval {low:.4f} to {high:.4f})"
        per_run = f"{shown(self.membership_queries)} membership + {shown(self.equivalence_queries)}"
        if self.clean_success_rate is not None:
            measured += f"; {self.clean_success_rate:.4f} in the {self.clean_shots:,} clean runs"
        optional = {"note": self.note, "job": self.job_id, "record": self.record}
        return [
            ("concepts", self.concepts),
            ("method", self.method),
            ("backend", self.backend),
            ("learned", answer),
            ("measured success", measured),
            ("predicted success", f"{self.success_probability:.4f} without noise"),
            ("queries per run", f"{per_run} equivalence"),
            (
                "queries in all",
                f"{self.total_queries:,}: {self.shots:,} runs, and "
                f"{self.confirmation_queries} to confirm",
            ),
            ("seed", str(self.seed)),
            *((key, value) for key, value in optional.items() if value),
        ]


def conclude(
    plan: Figures,
    oracles: Oracles | None,
    runs: Runs,
    shots: int,
    backend: str,
    seed: int,
    errors: float | None = None,
) -> Result:
    """Turn a learner's outcomes into a result. ``errors`` in a run are None without noise."""
    readout = plan.readout
    counts = readout.answers(runs.counts)
    verdict = _verdict(plan, oracles, runs, errors)
    guess = verdict.answer
    success = plan.success_probability if verdict.label is None else plan.success_for(verdict.label)
    clean_shots = clean_rate = None
    if runs.clean is not None:
        clean_shots = runs.clean.total()
        if clean_shots and guess is not None:
            clean_rate = readout.answers(runs.clean)[guess] / clean_shots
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
    )


def _verdict(plan: Figures, oracles: Oracles | None, runs: Runs, errors: float | None) -> Verdict:
    readout = plan.readout
    if readout.labels and oracles is not None and oracles.has("equivalence"):
        return confirmed_guess(runs, readout, oracles)
    expected = None
    if errors is not None:
        expected = noisy_success(plan.success_probability, errors, readout.bits)
    return unconfirmed_guess(runs.counts, readout, plan.confuses, plan.certain, expected)
