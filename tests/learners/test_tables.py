"""Amplification on tables keeps Theorem 4.1's floor, and `exact` is certain, on every table."""

import math

import numpy as np
import pytest
from dense import calls, outcomes
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit

import qlearn_circuits as ql
from qlearn_circuits.gates import isometry
from qlearn_circuits.learners import one_query
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS
from qlearn_circuits.theory.detuning import Leak, leak_down_to
from qlearn_circuits.theory.few_points import few_points


def table(text):
    return ql.TruthTable([[int(digit) for digit in row] for row in text.split()])


def random_table(size, points, density, seed):
    """Up to ``size`` distinct rows."""
    rng = np.random.default_rng(seed)
    rows = np.unique(rng.random((4 * size, points)) < density, axis=0)
    return rng.permutation(rows)[:size]


def assert_floor(plan):
    s = plan.amplitude
    turns = math.pi / (4 * math.asin(s)) - 0.5
    assert abs(plan.iterations - turns) <= 0.5 + 1e-7
    assert plan.success_probability >= max(s**2, 1 - s**2) - 1e-9


def assert_circuits_match(plan):
    concepts = plan.concepts
    for target in range(concepts.size):
        circuit = plan.circuit(concepts.teacher(target))
        assert calls(circuit)["equivalence"] == plan.equivalence_queries
        chances = outcomes(circuit)[: concepts.size]
        np.testing.assert_allclose(chances, plan.distribution(target), atol=1e-9)
        assert chances[target] >= plan.success_probability - 1e-9


def test_the_divisors_of_a_number():
    divisors = ql.TruthTable.from_predicate(lambda d, x: x % d == 0, range(2, 202), 512)
    plan = ql.plan(divisors)
    assert_floor(plan)
    assert plan.success_probability > 0.945
    for name in ("2", "199"):
        result = ql.learn(plan, divisors.teacher(name), shots=2000, seed=1)
        assert result.counts[divisors.label(name)] > 0.93 * 2000


def test_one_concept_much_easier_than_the_others():
    plan = ql.plan(table("0101101 1000011 1010110 1111001 1010010 0111100"))
    assert_floor(plan)
    assert_circuits_match(plan)


@settings(max_examples=300)
@given(
    st.sampled_from([2, 3, 4, 4, 5, 6, 7, 8, 8, 12, 16, 16]),
    st.integers(1, 9),
    st.sampled_from([0.1, 0.3, 0.5]),
    st.integers(0, 2**32),
)
def test_every_table(size, points, density, seed):
    rows = random_table(size, points, density, seed)
    assume(len(rows) > 1)
    concepts = ql.TruthTable(rows)
    amplified, exact = ql.plan(concepts), ql.plan(concepts, "exact")
    assert_floor(amplified)
    assert exact.success_probability > 1 - 1e-10
    assert exact.iterations <= amplified.iterations + 1


CROWDED = "0010 1000 0111 0000 1101 0001 1111 0101"
"""Eight concepts fill three qubits, and the weaker ones fix the outcome of the strongest."""


def test_a_full_register_keeps_the_floor_with_phase_oracles_alone():
    plan = ql.plan(table(CROWDED))
    assert_floor(plan)
    circuit = plan.circuit(plan.concepts.teacher(3))
    assert "flag" in [register.name for register in circuit.qregs]
    assert "equivalence_bit" not in circuit.count_ops()


@pytest.mark.parametrize("method", ["amplified", "exact"])
@pytest.mark.parametrize("flips", [True, False])
def test_a_flag_takes_the_excess_where_no_outcome_can(method, flips, monkeypatch):
    def flag_alone(outcomes, amplitude):
        return Leak(np.minimum(amplitude**2 / np.abs(outcomes.diagonal()) ** 2, 1), 0)

    monkeypatch.setattr(one_query, "detuned_measurement", lambda *_: None)
    if not flips:
        monkeypatch.setattr(one_query, "leak_down_to", flag_alone)
    plan = ql.plan(table(CROWDED), method)
    assert bool(plan.leak.flips) == flips
    assert plan.success_probability > (1 - 1e-10 if method == "exact" else 1 - plan.amplitude**2)
    assert_circuits_match(plan)


def test_equal_states_can_only_leak_past_the_mark():
    leak = leak_down_to(np.full((4, 4), 0.5), 0.25)
    assert leak.flips == 0
    np.testing.assert_allclose(leak.kept, 0.25)


def test_every_method_answers_a_task_with_equal_rows():
    task = ql.Task(table("100 100 010 011 011"), answers=[0, 0, 1, 2, 2])
    for method in METHODS:
        try:
            plan = ql.plan(task, method)
        except NotApplicable:
            continue
        for target in (1, 2, 4):
            result = ql.learn(plan, task.teacher(target), shots=400, seed=1)
            share = result.counts.get(task.answer(target), 0) / 400
            assert share == pytest.approx(plan.success_for(target), abs=0.1), method


@settings(max_examples=40)
@given(
    st.integers(2, 12),
    st.integers(20, 3000),
    st.sampled_from([0.003, 0.1, 0.5]),
    st.integers(0, 99),
)
def test_few_points_give_the_same_overlaps_as_all(size, points, density, seed):
    rows = np.random.default_rng(seed).random((size, points)) < density
    chosen, weights = few_points(rows)
    assert len(chosen) <= math.comb(size, 2) + 1
    signs = np.where(rows, -1.0, 1.0)
    few = signs[:, chosen] * np.sqrt(weights)
    np.testing.assert_allclose(few @ few.T, signs @ signs.T / points, atol=1e-12)


@pytest.mark.parametrize("method", ["impatient", "amplified", "exact", "fixed-point"])
def test_circuits_that_ask_at_few_points(method):
    rows = random_table(4, 100, 0.05, 1)
    plan = ql.plan(ql.TruthTable([*rows, ~rows[0]]), method)
    assert "weighted_points" in plan.circuit(plan.concepts.teacher(0)).count_ops()
    assert_circuits_match(plan)


def test_few_concepts_on_many_points():
    cuts = np.random.default_rng(0).choice(2**16, (12, 1), replace=False)
    concepts = ql.TruthTable(np.arange(2**16) < cuts)
    plan = ql.plan(concepts, "exact")
    assert ql.cost(plan).two_qubit_gates < 3000
    assert ql.learn(plan, concepts.teacher(7), shots=50).counts == {7: 50}


def test_a_transform_too_large_for_gates_is_refused_before_it_is_factored(monkeypatch):
    monkeypatch.setattr(isometry, "split_isometry", pytest.fail)
    concepts = ql.TruthTable(random_table(9, 2**16, 0.5, 0))
    concepts.geometry.query_points = None
    with pytest.raises(ValueError, match="run it on Aer"):
        ql.cost(ql.plan(concepts), ql.Teacher(membership=QuantumCircuit(16)))


def test_a_transform_too_wide_for_one_matrix_runs_on_aer():
    concepts = ql.TruthTable(random_table(9, 4096, 0.02, 0))
    concepts.geometry.query_points = None  # as for more concepts, which take longer
    plan = ql.plan(concepts, "exact")
    assert ql.learn(plan, concepts.teacher(7), shots=50).counts == {7: 50}
