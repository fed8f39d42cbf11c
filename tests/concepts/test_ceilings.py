import itertools
import json
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.concepts.ceilings import (
    classical_ceiling,
    fewest_classical_queries,
    fewest_queries,
)
from qlearn_circuits.concepts.ceilings_by_formula import classical_by_formula, quantum_by_formula
from qlearn_circuits.concepts.tasks import as_task
from qlearn_circuits.learners.base import NotApplicable


def by_weight(bits, weights):
    return ql.Task(ql.BitStrings(bits), answers=lambda a: a.bit_count() in weights)


def pairs_of(items, accepts, points):
    pairs = list(itertools.combinations(range(items), 2))
    return ql.TruthTable([[accepts(i, j, x) for x in points] for i, j in pairs])


def group_testing(items):
    return pairs_of(items, lambda i, j, x: (x >> i | x >> j) & 1, range(2**items))


WEIGHINGS = [pans for pans in itertools.product((-1, 0, 1), repeat=6) if sum(pans) == 0]
COINS = pairs_of(6, lambda i, j, pans: pans[i] + pans[j] != 0, WEIGHINGS)
CONJUNCTIONS = ql.TruthTable.from_predicate(lambda a, x: a & x == a, 16, 16)


@pytest.mark.parametrize(
    ("concepts", "queries", "optimum"),
    [
        (ql.Majority(3), 1, 0.625),
        (ql.Majority(4), 2, 1),
        (ql.Majority(8), 2, 0.973243),
        (ql.Majority(16), 2, 0.773822),
        (ql.Majority(32), 3, 0.983649),
        (ql.Majority(64), 3, 0.891113),
        (ql.Battleship(64, 3), 3, 0.943411),
        (ql.Battleship(256, 63), 3, 0.950292),
        (ql.Grover(16), 2, 0.908447),
    ],
    ids=repr,
)
def test_known_ceilings_of_shift_classes(concepts, queries, optimum):
    limit = ql.ceiling(concepts, queries=queries)
    assert limit.quantum == pytest.approx(optimum, abs=3e-6)
    assert limit.quantum_tight


@pytest.mark.parametrize(
    ("task", "optima"),
    [
        (by_weight(2, [2]), (0.9, 1)),
        (by_weight(3, [3]), (0.8, 0.98)),
        (by_weight(4, [4]), (0.7353, 0.9615)),
        (by_weight(4, [3, 4]), (0.6429, 0.8994)),
        (by_weight(4, [2]), (0.5714, 1)),
        (by_weight(4, [1, 3]), (0.5, 1)),
        (group_testing(6), (0.8275, 1)),
        (CONJUNCTIONS, (0.5166, 0.9555)),
        (COINS, (1, 1)),
    ],
)
def test_known_ceilings_of_tables(task, optima):
    assert [ql.ceiling(task, k).quantum for k in (1, 2)] == pytest.approx(optima, abs=2e-4)


def test_symmetry_brings_large_tables_within_reach():
    for task, queries in (group_testing(12), 1), (by_weight(8, [2, 6]), 4):
        limit = ql.ceiling(task, queries)
        assert limit.quantum_tight
        assert limit.classical < limit.quantum < 1


def test_a_prior_is_averaged_over():
    task = ql.Task(ql.Grover(8), prior=[9, 1, 1, 1, 1, 1, 1, 1])
    assert ql.ceiling(task, 0).quantum == pytest.approx(9 / 16)
    assert ql.ceiling(task, 2).classical == pytest.approx(11 / 16)
    only_four = ql.Task(ql.Grover(8), prior=[1, 1, 1, 1, 0, 0, 0, 0])
    assert (ql.ceiling(only_four, 1).quantum, ql.ceiling(only_four, 1).classical) == (1, 0.5)


def test_the_worst_target_and_the_average_have_their_own_classical_ceilings():
    conjunction = by_weight(2, [2])
    assert classical_ceiling(conjunction, 1) == pytest.approx(2 / 3)
    assert classical_ceiling(conjunction, 1, average=True) == pytest.approx(3 / 4)


@pytest.mark.parametrize(
    ("concepts", "queries", "source"),
    [
        (ql.Majority(1024), 2, "a subclass"),
        (ql.Battleship(2**80, 2**78), 9, "a formula"),
        (ql.Battleship(2**24, 3), 100, "a formula"),
        (ql.HammingBall(2000, 5), 2**40, "a formula"),
    ],
    ids=repr,
)
def test_past_the_limits_a_weaker_bound_is_labelled(concepts, queries, source, tmp_path):
    limit = ql.ceiling(concepts, queries)
    assert limit.classical < limit.quantum < 0.96
    assert not limit.quantum_tight
    assert f"weaker bound, from {source}" in limit.note
    assert "may be lower" in repr(limit)
    limit.save(tmp_path / "proof.json")
    assert ql.verify(tmp_path / "proof.json", concepts).quantum == limit.quantum


def test_any_size_and_any_count_have_a_ceiling():
    assert ql.ceiling(ql.Grover(2**200), 2**98).quantum == pytest.approx(np.sin(0.5) ** 2)
    assert ql.ceiling(ql.BitStrings(101), 50).quantum == pytest.approx(0.5)
    assert 0 < ql.ceiling(ql.Majority(2000), 3).classical < 1e-300
    huge = ql.Task(ql.BitStrings(100), answers=lambda a: a % 2)
    for concepts in ql.Majority(2000), CONJUNCTIONS, huge:
        limit = ql.ceiling(concepts, 2**1500)
        assert (limit.quantum, limit.classical) == (1, 1)
    assert not ql.ceiling(huge, 1).quantum_tight


@pytest.mark.parametrize(
    ("concepts", "success", "quantum", "classical"),
    [
        (ql.Majority(16), 0.99, 3, 17),
        (ql.Grover(100), 0.01, 0, 0),
        (ql.Grover(100), 1, 8, 99),
        (by_weight(6, [1, 3, 5]), 0.6, 3, 6),
        (by_weight(3, [3]), 0.98, 2, 3),
        (by_weight(3, [3]), 1, 3, 3),
    ],
)
def test_the_fewest_queries(concepts, success, quantum, classical):
    assert fewest_queries(concepts, success) == quantum
    assert fewest_classical_queries(concepts, success) == classical


@st.composite
def tasks(draw):
    labels = draw(st.lists(st.integers(0, 31), min_size=2, max_size=8, unique=True))
    each = {"min_size": len(labels), "max_size": len(labels)}
    return ql.Task(
        ql.TruthTable([[label >> x & 1 for x in range(5)] for label in labels]),
        answers=draw(st.none() | st.lists(st.integers(0, 2), **each)),
        prior=draw(st.none() | st.lists(st.integers(0, 9), **each).filter(any)),
    )


SHIFTED = st.builds(ql.Battleship, st.integers(9, 30), st.integers(1, 8)) | st.builds(
    ql.HammingBall, st.integers(4, 9), st.integers(0, 3)
)


@settings(max_examples=25)
@given(tasks() | SHIFTED, st.integers(1, 2))
def test_no_learner_beats_a_ceiling(concepts, queries):
    for method in "impatient", "patient", "optimal", "membership-only", "classical":
        options = {"queries": queries} if method in ("patient", "optimal") else {}
        try:
            plan = ql.plan(concepts, method, **options)
        except NotApplicable:
            continue
        spent = plan.membership_queries
        if method == "classical":
            assert classical_ceiling(concepts, spent) == pytest.approx(1)
        elif spent < 5:
            limit = ql.ceiling(concepts, spent)
            assert max(plan.success_probability, limit.classical) <= limit.quantum + 1e-12
            assert quantum_by_formula(as_task(concepts), spent) >= plan.success_probability - 1e-12


@settings(max_examples=30)
@given(tasks(), st.integers(0, 2), st.integers(0, 2))
def test_the_counting_bound_holds_with_equivalence_queries(task, membership, equivalence):
    rows, size = task.concepts.table(), task.concepts.size
    prior = np.full(size, 1 / size) if task.prior is None else task.prior

    @cache
    def best(left, asks, guesses):
        found = [sum(prior[c] for c in left if task.answer(c) == task.answer(a)) for a in left]
        for column in rows.T if asks else ():
            sides = (frozenset(c for c in left if column[c] == reply) for reply in (False, True))
            found.append(sum(best(side, asks - 1, guesses) for side in sides))
        found += [prior[c] + best(left - {c}, asks, guesses - 1) for c in left if guesses]
        return max(found, default=0)

    reached = best(frozenset(range(size)), membership, equivalence) - 1e-12
    assert classical_by_formula(task, membership, equivalence, average=True) >= reached
    assert classical_ceiling(task, membership, equivalence, average=True) >= reached


@pytest.mark.parametrize(
    ("concepts", "queries", "error", "message"),
    [
        (ql.Grover(4), -1, ValueError, "queries must be at least 0"),
        (ql.Grover(4), 1.5, TypeError, "queries must be an integer"),
        ([[0, 1], [1, 0]], 1, TypeError, "must be a class"),
        (ql.TruthTable([[0, 1], [0, 1], [1, 1]]), 1, ValueError, "equal rows"),
    ],
)
def test_bad_arguments(concepts, queries, error, message):
    with pytest.raises(error, match=message):
        ql.ceiling(concepts, queries)


def test_the_command(capsys):
    line = "ceiling bit-strings --bits 3 --answers and --queries 2"
    assert main([*line.split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["quantum"], found["classical"]) == pytest.approx((0.98, 0.75), abs=1e-5)
    assert main(["ceiling", "grover", "--size", "9", "--queries", "2"]) == 0
    assert "0.333334 (proved" in capsys.readouterr().out  # a bound is never rounded down


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("queries", [1, 2])
def test_a_prior_with_one_far_likelier_concept(queries):
    task = ql.Task(ql.Grover(100), prior=[900] + [1] * 99)
    limit = ql.ceiling(task, queries)
    assert limit.quantum_tight
    assert limit.classical == pytest.approx((900 + queries) / 999)
    # The values that the method "optimal" reaches.
    assert limit.quantum == pytest.approx([0.9075, 0.9219][queries - 1], abs=1e-4)


def test_certainty_under_a_prior_is_exactly_one():
    rows = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 1, 0], [0, 1, 1, 1], [1, 0, 0, 1]]
    for seed in range(10):
        task = ql.Task(ql.TruthTable(rows), prior=np.random.default_rng(seed).random(5))
        assert ql.ceiling(task, 3).classical == ql.ceiling(task, 4).classical == 1
        assert ql.plan(task, "classical").success_probability == 1
