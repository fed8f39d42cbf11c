from collections import Counter

import numpy as np
import pytest
from scipy.stats import binom

import qlearn_circuits as ql
from qlearn_circuits.learners.base import Runs
from qlearn_circuits.learners.readout import Readout
from qlearn_circuits.running.guessing import confirmed_guess, unconfirmed_guess


def without_equivalence(concepts, target):
    return ql.Teacher(concepts.teacher(target).membership)


@pytest.mark.parametrize("shots", [1, 3, 30])
def test_few_shots_give_no_wrong_guess_over_many_seeds(shots):
    plan, teacher = ql.plan(ql.Majority(8), "impatient"), without_equivalence(ql.Majority(8), 77)
    guesses = Counter(ql.learn(plan, teacher, shots=shots, seed=seed).guess for seed in range(40))
    assert set(guesses) <= {77, None}
    assert guesses[77] >= 30 if shots == 30 else guesses[77] == 0


@pytest.mark.parametrize("shots", [6, 17, 100, 1000])
def test_the_error_rate_stays_below_five_percent_where_it_is_worst(shots):
    """Two answers that are all but equally likely. The rate is summed over every possible count."""
    rate = 0.0
    for hits in range(shots + 1):
        words = +Counter({0: hits, 1: shots - hits})
        if unconfirmed_guess(words, Readout(1, 2), lambda _: False, False, None).answer == 1:
            rate += binom.pmf(hits, shots, 0.5001)
    assert 0 < rate <= 0.05


def test_a_certain_plan_answers_from_one_shot():
    concepts = ql.BernsteinVazirani(6)
    assert ql.learn(ql.plan(concepts), without_equivalence(concepts, 41), shots=1).guess == 41


def test_noise_gives_no_guess_however_many_shots():
    concepts = ql.Battleship(12, 3)
    plan, teacher = ql.plan(concepts, "membership-only"), without_equivalence(concepts, 11)
    result = ql.learn(plan, teacher, "fake_manila", shots=100_000, seed=1)
    assert result.guess in (11, None)


def test_the_eighth_most_frequent_outcome_is_still_put_to_the_teacher():
    counts = Counter(dict(enumerate(np.arange(16, 0, -1).tolist())))
    for target, answer in ((7, 7), (8, None)):
        oracles = ql.Grover(16).teacher(target).for_register(4)
        verdict = confirmed_guess(Runs(counts), Readout(4, 16), oracles)
        assert (verdict.answer, verdict.queries) == (answer, 8)
