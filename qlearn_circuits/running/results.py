"""From counts to an answer that the teacher has confirmed, or to an honest lack of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple

import scipy

from ..learners.base import Plan, Runs
from ..support.display import Summarised, shown
from ..teachers.teacher import Oracles

CANDIDATES = 8
"""How many of the most frequent outcomes are put to the equivalence oracle."""

Confirm = Callable[[int], tuple[bool, int]]
"""Asks whether a label is the target, and returns the answer and the queries that took."""


class Figures(NamedTuple):
    """All that a result needs of its plan, so that a job's record can stand in for the plan."""

    concepts: str
    method: str
    size: int
    membership_queries: int
    equivalence_queries: int
    success_probability: float
    note: str | None
    name: Callable[[int], str]
    success_for: Callable[[int], float]
    confuses: Callable[[int], bool]

    @classmethod
    def of(cls, plan: Plan) -> "Figures":
        concepts = plan.concepts
        return cls(
            concepts=repr(concepts),
            method=plan.method,
            size=concepts.size,
            membership_queries=plan.membership_queries,
            equivalence_queries=plan.equivalence_queries,
            success_probability=plan.success_probability,
            note=concepts.note,
            name=concepts.name,
            success_for=plan.success_for,
            confuses=plan.confuses,
        )


class Verdict(NamedTuple):
    guess: int | None
    confirmed: bool | None
    queries: int


def decide(counts: Mapping[int, int], size: int, confirm: Confirm | None, tied: bool) -> Verdict:
    """Pick the answer among the labels below ``size``.

    Without an equivalence oracle the leader must be clearly ahead, and there is no answer at
    all if the learner is known to be ``tied`` between a concept and its negation.
    """
    ranked = sorted((label for label in counts if label < size), key=lambda a: (-counts[a], a))
    if confirm is not None:
        queries = 0
        for label in ranked[:CANDIDATES]:
            yes, calls = confirm(label)
            queries += calls
            if yes:
                return Verdict(label, True, queries)
        return Verdict(None, False, queries)
    if tied or not ranked:
        return Verdict(None, None, 0)
    if len(ranked) > 1:
        first, second = counts[ranked[0]], counts[ranked[1]]
        if scipy.special.bdtr(second, first + second, 0.5) > 0.025:
            return Verdict(None, None, 0)
    return Verdict(ranked[0], None, 0)


def proportion_interval(hits: int, shots: int) -> tuple[float, float]:
    """The 95% Clopper–Pearson interval."""
    low = scipy.special.betaincinv(hits, shots - hits + 1, 0.025) if hits else 0.0
    high = scipy.special.betaincinv(hits + 1, shots - hits, 0.975) if hits < shots else 1.0
    return float(low), float(high)


@dataclass(frozen=True, repr=False)
class Result(Summarised):
    """What a number of runs of a learner found, and what they cost."""

    concepts: str
    method: str
    backend: str
    guess: int | None
    """The target's label. None if every candidate was refuted, or the leaders are tied."""
    guess_name: str | None
    confirmed: bool | None
    """Whether the teacher said yes to the guess; None if it has no equivalence oracle."""
    counts: dict[int, int]
    """Shots for each outcome as measured, the most frequent first."""
    shots: int
    success_probability: float
    """The plan's prediction for one noiseless run: for the guess, or else the worst target."""
    membership_queries: int
    """Per run, as planned."""
    equivalence_queries: int
    total_membership_queries: int
    """Over all shots, as made."""
    total_equivalence_queries: int
    confirmation_queries: int
    """Equivalence queries spent on confirming the guess, apart from the totals above."""
    seed: int
    note: str | None = None
    job_id: str | None = None
    """IBM's name for the job, if it ran there."""
    record: str | None = None
    """The path of that job's record."""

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
            why = "the teacher refuted the most frequent outcomes"
            answer = f"none: {why if self.confirmed is False else 'the leading outcomes are tied'}"
            measured = "–"
        else:
            status = "confirmed" if self.confirmed else "unconfirmed: no equivalence oracle"
            answer = f"{self.guess_name} ({status})"
            low, high = proportion_interval(self.counts[self.guess], self.shots)
            measured = f"{self.success_rate:.4f} (95% interval {low:.4f} to {high:.4f})"
        per_run = f"{shown(self.membership_queries)} membership + {shown(self.equivalence_queries)}"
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
    plan: Figures, oracles: Oracles | None, runs: Runs, shots: int, backend: str, seed: int
) -> Result:
    """Turn a learner's outcomes into a result."""
    confirm, tied = None, False
    if oracles is not None and oracles.has("equivalence"):
        confirm = partial(oracles.confirm, size=plan.size)
    elif runs.counts:
        tied = plan.confuses(runs.counts.most_common(1)[0][0])
    guess, confirmed, confirmations = decide(runs.counts, plan.size, confirm, tied)
    return Result(
        concepts=plan.concepts,
        method=plan.method,
        backend=backend,
        guess=guess,
        guess_name=None if guess is None else plan.name(guess),
        confirmed=confirmed,
        counts=dict(sorted(runs.counts.items(), key=lambda entry: (-entry[1], entry[0]))),
        shots=max(shots, runs.counts.total()),
        success_probability=plan.success_probability if guess is None else plan.success_for(guess),
        membership_queries=plan.membership_queries,
        equivalence_queries=plan.equivalence_queries,
        total_membership_queries=runs.membership_queries,
        total_equivalence_queries=runs.equivalence_queries,
        confirmation_queries=confirmations,
        seed=seed,
        note=plan.note,
    )
