"""From counts to an answer that the teacher has confirmed, or that the counts leave no doubt of."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import scipy

from ..learners.base import Runs
from ..learners.readout import Readout
from ..prediction.shots import CANDIDATES, NOISE_ODDS, noise_share
from ..teachers.oracles import Oracles

RISK = 0.025
"""The one-sided level of the test of the leader against the runner-up. The leader then fails to
be the likeliest outcome in at most twice this share of all calls (Hung and Fithian, 2019)."""
_KEPT = 0.5
"""Under noise, a leader with less than this part of the success expected is not trusted."""


class Verdict(NamedTuple):
    answer: int | None = None
    label: int | None = None
    """The concept behind the answer, where that is known."""
    confirmed: bool | None = None
    queries: int = 0
    doubt: str | None = None


def confirmed_guess(runs: Runs, readout: Readout, oracles: Oracles) -> Verdict:
    """Put the leading labels to the teacher. Runs with clean work qubits rank them first."""
    counts, clean, queries = runs.counts, runs.clean or Counter(), 0
    labels = (label for label in counts if label < readout.words)
    for label in sorted(labels, key=lambda a: (-clean[a], -counts[a], a))[:CANDIDATES]:
        accepted, calls = readout.confirm(label, oracles.confirm)
        queries += calls
        if accepted is not None:
            return _confirmed(accepted, readout, queries)
    return Verdict(None, None, False, queries, "the teacher refuted the most frequent outcomes")


def first_confirmed(
    run_once: Callable[[], Runs], most: int, readout: Readout, oracles: Oracles
) -> tuple[Runs, Verdict]:
    """Put each run's label to the teacher, unless it was refuted before, until it says yes."""
    runs, queries = Runs(), 0
    for _ in range(most):
        run = run_once()
        new = [label for label in run.counts if label < readout.words and label not in runs.counts]
        runs.counts.update(run.counts)
        runs.membership_queries += run.membership_queries
        runs.equivalence_queries += run.equivalence_queries
        for label in new:
            accepted, calls = readout.confirm(label, oracles.confirm)
            queries += calls
            if accepted is not None:
                return runs, _confirmed(accepted, readout, queries)
    return runs, Verdict(None, None, False, queries, "the teacher refuted every outcome")


def _confirmed(label: int, readout: Readout, queries: int) -> Verdict:
    return Verdict(readout.answer(label) if readout.answer else label, label, True, queries)


def unconfirmed_guess(
    words: Counter[int],
    readout: Readout,
    confuses: Callable[[int], bool],
    certain: bool,
    expected: float | None,
) -> Verdict:
    """The leading answer, if it is clearly ahead and neither the plan nor noise could put it there.

    ``expected`` is the success to expect under the backend's noise, and None without noise.
    """
    counts = readout.answers({word: n for word, n in words.items() if word < readout.words})
    (leader, first), (_, second) = [*counts.most_common(2), (0, 0), (0, 0)][:2]
    odds = 1.0 if expected is None else NOISE_ODDS
    if not first:
        return Verdict(doubt="no run gave an answer")
    if confuses(leader):
        return Verdict(doubt="this plan can put a wrong answer in the lead; use another method")
    if expected is not None and expected <= noise_share(readout.bits):
        return Verdict(doubt="the device is expected to return only noise; use a smaller plan")
    if expected is not None and first < _KEPT * expected * words.total():
        return Verdict(doubt="the leading outcome is too rare to be more than noise")
    unanimous = certain and expected is None and first == words.total()
    if not unanimous and scipy.special.bdtr(second, first + second, 1 / (1 + odds)) > RISK:
        return Verdict(doubt="no outcome is clearly ahead; use more shots")
    return Verdict(leader, leader if readout.answer is None else None)
