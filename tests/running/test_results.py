"""What a result says beside its guess: clean shots, mitigation and the classical ceiling."""

import functools
import sys
from collections import Counter

import numpy as np
import pytest

import qlearn_circuits as ql
from qlearn_circuits.learners.base import Runs
from qlearn_circuits.running.mitigation import Readings
from qlearn_circuits.running.results import Figures, conclude

GROVER = ql.Grover(16)
PLAN = ql.plan(GROVER, "impatient")


def concluded(counts, clean=None, plan=PLAN, **options):
    """The result of these counts on a noisy device, for the target 5."""
    shots = sum(counts.values())
    runs = Runs(Counter(counts), shots, 0, clean and Counter(clean))
    oracles = plan.oracles(GROVER.teacher(5))
    return conclude(Figures.of(plan), oracles, runs, shots, "device", 0, 1.0, **options)


def test_clean_shots_rank_the_guesses_and_every_shot_is_charged():
    counts = dict.fromkeys(range(6, 16), 9) | {5: 8}
    assert concluded(counts).guess is None
    result = concluded(counts, clean={5: 6, 7: 2})
    assert (result.guess, result.confirmation_queries, result.total_queries) == (5, 1, 99)
    assert (result.success_rate, result.clean_success_rate, result.clean_shots) == (8 / 98, 0.75, 8)
    assert result.queries_per_answer == pytest.approx(2 * 98 / 8)


@pytest.mark.parametrize(
    ("hits", "loses", "words"),
    [(0, True, "loses"), (90, True, "loses"), (125, None, "do not show"), (160, False, "above")],
)
def test_the_result_says_when_it_loses_to_a_classical_learner(hits, loses, words):
    others = dict.fromkeys(set(range(16)) - {5}, (1000 - hits) // 15)
    result = concluded(others | ({5: hits} if hits else {}))
    assert (result.classical_ceiling, result.loses_to_classical) == (2 / 16, loses)
    assert words in dict(result.rows())["classical ceiling"]


def test_mitigation_undoes_known_readout_errors():
    errors = ((0.01, 0.08), (0.05, 0.02), (0.0, 0.1), (0.03, 0.03))
    by_qubit = [np.array([[1 - up, down], [up, 1 - down]]) for up, down in errors]
    read = functools.reduce(np.kron, by_qubit[::-1]) @ PLAN.distribution(5)
    counts = {word: round(10**6 * chance) for word, chance in enumerate(read)}
    raw = concluded(counts, readout_errors=errors)
    assert raw.success_rate < PLAN.success_probability - 0.09
    mitigated = raw.mitigated()
    assert mitigated.mitigated_success_rate == pytest.approx(PLAN.success_probability, abs=1e-3)
    assert (mitigated.success_rate, mitigated.counts) == (raw.success_rate, raw.counts)

    odd = ql.plan(ql.Task(GROVER, answers=lambda a: a % 2), "impatient")
    for_task = concluded(counts, plan=odd, readout_errors=errors).mitigated()
    assert for_task.mitigated_success_rate == pytest.approx(odd.success_for(5), abs=1e-3)


def test_mitigation_is_not_biased_by_few_shots():
    random, errors, corrected = np.random.default_rng(1), ((0.02, 0.02),) * 10, []
    for _ in range(100):
        flips = (random.random((20, 10)) < 0.02) @ 2 ** np.arange(10)
        corrected.append(Readings(Counter((flips ^ 77).tolist()), {77}, errors).corrected())
    assert np.mean(corrected) == pytest.approx(1, abs=0.035)  # the raw figure is 0.82


def test_mitigation_says_what_it_lacks(monkeypatch):
    with pytest.raises(ValueError, match="no readout errors are known"):
        concluded({5: 9}).mitigated()
    monkeypatch.setitem(sys.modules, "mthree", None)
    with pytest.raises(ImportError, match="the extra 'mitigation'"):
        concluded({5: 9}, readout_errors=((0.1, 0.1),) * 4).mitigated()
