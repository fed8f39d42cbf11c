"""The optimal learner, against values from the literature and against its own circuits."""

import itertools
import json
import math

import numpy as np
import pytest
from dense import calls, outcomes, table
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import oracle
from qiskit import qasm3
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer import AerSimulator

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.support.checks import LimitError

CERTAIN = 1 - 1e-9


def group_testing(items):
    pairs = itertools.combinations(range(items), 2)
    return ql.TruthTable([[(x >> i | x >> j) & 1 for x in range(2**items)] for i, j in pairs])


def false_coins(coins):
    weighings = [w for w in itertools.product((0, 1, -1), repeat=coins) if sum(w) == 0]
    pairs = itertools.combinations(range(coins), 2)
    return ql.TruthTable([[w[i] + w[j] != 0 for w in weighings] for i, j in pairs])


def by_weight(values):
    return ql.Task(ql.BitStrings(len(values) - 1), lambda a: int(values[a.bit_count()]))


def assert_circuit_agrees(plan, targets=None):
    """Simulate the gates themselves, for the hardest target and for another."""
    concepts = plan.concepts
    for target in targets or {int(np.argmin(plan.successes)), concepts.size * 5 // 8}:
        circuit = plan.circuit(concepts.teacher(target))
        assert (calls(circuit)["membership"], calls(circuit)["equivalence"]) == (plan.queries, 0)
        expected = plan.distribution(target)
        np.testing.assert_allclose(outcomes(circuit)[: len(expected)], expected, atol=1e-8)


@pytest.mark.parametrize(
    ("task", "queries", "optimum"),
    [
        (by_weight("001"), 1, 0.9),
        (by_weight("0001"), 2, 0.98),
        (by_weight("00011"), 2, 0.8994),
        (by_weight("00100"), 1, 4 / 7),
        (group_testing(6), 1, 0.8275),
        (ql.BitStrings(4), 2, (1 + 4 + 6) / 16),  # van Dam
        (ql.Grover(16), 2, math.sin(5 * math.asin(1 / 4)) ** 2),  # Zalka
        (ql.Majority(3), 1, 0.625),
        (ql.Majority(7), 2, 0.8987),
        (ql.Battleship(16, 8), 2, 0.8920),
        (ql.Majority(4), 0, 1 / 16),
        (ql.Task(ql.BitStrings(2), prior=[5, 1, 1, 1]), 0, 5 / 8),
    ],
    ids=str,
)
def test_the_best_success_with_given_queries(task, queries, optimum):
    plan = ql.plan(task, "optimal", queries=queries)
    assert optimum - 1e-3 < plan.success_probability <= plan.ceiling + 1e-9 < optimum + 1e-3
    assert plan.fewest_queries is None
    assert_circuit_agrees(plan)


@pytest.mark.parametrize(
    ("task", "queries", "bit_form"),
    [
        (false_coins(6), 1, False),
        (group_testing(6), 2, False),
        (by_weight("01010"), 2, False),  # parity
        (by_weight("0101"), 2, True),  # for which a string and its negation differ
        (by_weight("00100"), 2, False),
        (by_weight("000111"), 3, True),  # majority, on the very edge of the possible
        (by_weight("000"), 0, False),
        (ql.Majority(4), 2, False),
        (ql.Battleship(8, 4), 3, True),
    ],
    ids=str,
)
def test_certainty_in_the_fewest_queries(task, queries, bit_form):
    plan = ql.plan(task, "optimal", success=1)
    assert (plan.queries, plan.fewest_queries) == (queries, queries)
    assert plan.success_probability >= CERTAIN
    assert plan.summary()["bit_form"] == bit_form
    assert_circuit_agrees(plan, [plan.concepts.size * 5 // 8])


def test_spare_queries_are_left_unspent():
    assert ql.plan(by_weight("01010"), "optimal", queries=100).queries == 2
    assert ql.plan(ql.Majority(4), "optimal", queries=5).queries == 2


def test_deutsch_jozsa_with_equal_rows():
    rows = [row for row in itertools.product((0, 1), repeat=4) if sum(row) in (0, 2, 4)]
    rows.append(rows[1])
    task = ql.Task(ql.TruthTable(rows), ["balanced" if sum(r) == 2 else "constant" for r in rows])
    plan = ql.plan(task, "optimal", success=1)
    assert plan.queries == 1
    guesses = [ql.learn(plan, task.teacher(a), shots=8, seed=1).guess_name for a in (0, 1, 7, 8)]
    assert guesses == ["constant", "balanced", "constant", "balanced"]


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.integers(1, 2), st.booleans(), st.booleans())
def test_random_tasks_come_within_a_thousandth(seed, queries, answers, prior):
    rng = np.random.default_rng(seed)
    rows = np.unique(rng.random((rng.integers(5, 10), rng.integers(3, 7))) < 0.3, axis=0)
    task = ql.Task(
        ql.TruthTable(rows),
        rng.integers(-1, 2, len(rows)) if answers else None,
        rng.random(len(rows)) ** 2 if prior else None,
    )
    plan = ql.plan(task, "optimal", queries=queries)
    assert -1e-9 < ql.ceiling(task, queries).quantum - plan.success_probability < 1e-3
    assert_circuit_agrees(plan)


@pytest.mark.parametrize("shape", [(11,), (16,), (3, 6), (2, 2, 2, 2)], ids=str)
def test_shift_classes_come_within_a_thousandth(shape):
    values = np.isin(np.arange(math.prod(shape)), [0, 1, 2, 4, 7][: 3 if len(shape) < 4 else 5])
    concepts = ql.HiddenShift(values.reshape(shape))
    for queries in (1, 2):
        plan = ql.plan(concepts, "optimal", queries=queries)
        assert -1e-9 < plan.ceiling - plan.success_probability < 1e-3
        assert_circuit_agrees(plan)


def test_majority_takes_the_proved_minimum():
    small, large = (ql.plan(ql.Majority(bits), "optimal", success=0.99) for bits in (16, 64))
    assert (small.queries, small.fewest_queries, large.queries) == (3, 3, 4)
    assert min(small.success_probability, large.success_probability) >= 0.99
    assert ql.cost(large).two_qubit_gates <= 24_000


def test_a_pointer_makes_128_bits_certain_in_four_queries():
    plan = ql.plan(ql.Majority(128), "optimal", success=1)
    assert plan.queries == plan.fewest_queries == 4
    assert plan.success_probability >= CERTAIN


def test_the_pointer_is_withheld_where_aer_could_not_run_it():
    plan = ql.plan(ql.Majority(24), "optimal")
    assert (plan.queries, plan.fewest_queries) == (4, 3)
    assert "pointer=True" in plan.summary()["note"]
    assert ql.plan(ql.Majority(24), "optimal", pointer=True).queries == 3


@pytest.mark.parametrize(
    ("bits", "pointer", "method"),
    [(9, True, "statevector"), (9, False, "matrix_product_state"), (14, False, "automatic")],
)
def test_counts_on_aer_match_the_plan(bits, pointer, method):
    concepts, shots = ql.Majority(bits), 4000
    plan = ql.plan(concepts, "optimal", queries=2, pointer=pointer)
    result = ql.learn(plan, concepts.teacher(309), AerSimulator(method=method), shots, seed=2)
    assert result.counts[309] / shots == pytest.approx(plan.success_probability, abs=0.025)
    assert plan.success_probability > ql.plan(concepts, "patient", queries=2).success_probability


@pytest.mark.parametrize("task", [by_weight("00100"), ql.Majority(4)], ids=str)
def test_a_phase_oracles_global_phase_changes_nothing(task):
    plan = ql.plan(task, "optimal", success=1)
    phases = oracle(table(plan.concepts)[6], plan.concepts.qubits)
    phases.global_phase += 2.0
    result = ql.learn(plan, ql.Teacher(membership=phases), shots=50, seed=1)
    assert result.counts == {plan.task.answer(6): 50}


def test_a_plan_that_needs_the_bit_form_says_so():
    concepts = ql.Majority(3)
    teacher = ql.Teacher(membership=oracle(table(concepts)[5], 3))
    with pytest.raises(ValueError, match="bit_form=False"):
        ql.plan(concepts, "optimal", queries=1).circuit(teacher)
    plan = ql.plan(concepts, "optimal", queries=1, bit_form=False)
    assert outcomes(plan.circuit(teacher))[[5, 2]] == pytest.approx([0.5, 0.5])
    with pytest.raises(ValueError, match="from its negation"):
        ql.plan(concepts, "optimal", success=0.6, bit_form=False)


def test_costing_compiling_predicting_and_export():
    plan = ql.plan(by_weight("0001"), "optimal", queries=1)
    circuit = plan.circuit(plan.concepts.teacher(3))
    compiled = ql.compile_for(circuit, GenericBackendV2(6, seed=1), seed=1)
    for copy in (compiled, qasm3.loads(qasm3.dumps(circuit))):
        np.testing.assert_allclose(outcomes(copy), plan.distribution(3), atol=1e-6)
    gates = sum(len(item.qubits) == 2 for item in compiled.data)
    assert ql.cost(plan, plan.concepts.teacher(3)).two_qubit_gates == pytest.approx(gates, rel=0.2)
    assert 0.5 < ql.predict(plan, None, "fake_manila").estimated_success < plan.success_probability


def test_the_command(capsys):
    arguments = "learn bit-strings --bits 4 --answers parity --method optimal --target 7 --json"
    assert main(arguments.split()) == 0
    assert json.loads(capsys.readouterr().out)["guess"] == 1


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"success": 0.9, "queries": 2}, ValueError),
        ({"success": 1.5}, ValueError),
        ({"queries": -1}, ValueError),
        ({"bit_form": "no"}, TypeError),
        ({"pointer": 1}, TypeError),
    ],
    ids=str,
)
def test_bad_options(options, error):
    with pytest.raises(error, match=next(iter(options))):
        ql.plan(ql.Majority(4), "optimal", **options)


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(LimitError, match="'exact'"):
        ql.plan(ql.Task(ql.BitStrings(16), lambda a: a % 3), "optimal")


@pytest.mark.parametrize("size", [64, 100, 1024])
def test_patient_learning_on_grovers_class_is_plain_reflections(size):
    concepts = ql.Grover(size)
    plan = ql.plan(concepts, "patient")
    reflections = ql.cost(ql.plan(concepts, "equivalence-only")).two_qubit_gates
    assert ql.cost(plan).two_qubit_gates <= 1.2 * reflections
    result = ql.learn(plan, concepts.teacher(37), shots=500, seed=1)
    assert result.counts[37] / 500 >= 0.98
