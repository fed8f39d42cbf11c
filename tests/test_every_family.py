"""The shared checks: they run on every registered family's examples, and every method."""

import io
import pickle

import numpy as np
import pytest
from dense import (
    EXAMPLES,
    as_circuit,
    assert_implements,
    calls,
    evolve,
    outcomes,
    query_matrix,
    root_gram,
    table,
)
from qiskit import qasm3, qpy, transpile

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.concepts.ceilings import classical_ceiling
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS

pytestmark = pytest.mark.parametrize("concepts", EXAMPLES, ids=repr)


def plans(concepts):
    for method in METHODS:
        try:
            yield ql.plan(concepts, method)
        except NotApplicable:
            continue


def oracle_matrices(concepts, target):
    """Each oracle's name and matrix. Padding states answer no."""
    size = 2**concepts.qubits
    answers = {
        "membership": np.pad(table(concepts)[target], (0, size - concepts.points)),
        "equivalence": np.arange(size) == target,
    }
    for kind, yes in answers.items():
        yield kind, np.diag(np.where(yes, -1.0, 1.0))
        yield (
            f"{kind}_bit",
            np.block([[np.diag(~yes), np.diag(yes)], [np.diag(yes), np.diag(~yes)]]) * 1.0,
        )


def test_oracles_of_every_target(concepts):
    rows = table(concepts)
    for target in range(concepts.size):
        teacher = concepts.teacher(target)
        for form, matrix in oracle_matrices(concepts, target):
            assert_implements(getattr(teacher, form), matrix)
        assert [teacher.ask_membership(x) for x in range(concepts.points)] == list(rows[target])
        assert [a for a in range(concepts.size) if teacher.ask_equivalence(a)] == [target]
    assert ql.check_teacher(concepts, teacher) == target


def test_gates_keep_their_meaning_in_users_hands(concepts):
    target = concepts.size * 5 // 8
    teacher = concepts.teacher(target)
    transform = gates.BoxGate("impatient_transform", concepts.transform_sketch())
    cases = [(getattr(teacher, form), m) for form, m in oracle_matrices(concepts, target)]
    cases = [
        cases[0],
        cases[3],
        (transform, evolve(as_circuit(transform), np.eye(2**concepts.qubits))),
    ]
    for gate, matrix in cases:
        circuit, stream = as_circuit(gate), io.BytesIO()
        qpy.dump(circuit, stream)
        assert_implements(qpy.load(io.BytesIO(stream.getvalue()))[0], matrix)
        assert_implements(qasm3.loads(qasm3.dumps(circuit)), matrix)
        assert_implements(pickle.loads(pickle.dumps(gate)).inverse(), matrix.conj().T)
        controlled = np.kron(np.eye(len(matrix)), np.diag([1, 0])) + np.kron(
            matrix, np.diag([0, 1])
        )
        assert_implements(gate.control(), controlled)
        assert str(circuit.draw())


def test_dense_matrices(concepts):
    matrix, root = query_matrix(concepts), root_gram(concepts)
    np.testing.assert_array_equal(concepts.table(), table(concepts))
    np.testing.assert_allclose(concepts.query_matrix(), matrix)
    np.testing.assert_allclose(concepts.gram_matrix(), root @ root, atol=1e-10)
    transform, learned = concepts.transform_matrix(), concepts.learning_matrix()
    np.testing.assert_allclose(transform @ transform.conj().T, np.eye(len(transform)), atol=1e-10)
    if np.ptp(np.diag(root)) < 1e-9:
        np.testing.assert_allclose(learned[: concepts.size], root, atol=1e-7)
        assert ql.plan(concepts).amplitude == pytest.approx(root[0, 0])
    final = evolve(as_circuit(gates.BoxGate("box", concepts.transform_sketch())), matrix)
    np.testing.assert_allclose(final[: len(learned)], learned, atol=1e-8)


def test_the_impatient_circuit_of_every_target(concepts):
    plan, learned = ql.plan(concepts, "impatient"), concepts.learning_matrix()
    for target in range(concepts.size):
        final = evolve(plan.circuit(concepts.teacher(target)), np.ones((1, 1)))[:, 0]
        np.testing.assert_allclose(final[: len(learned)], learned[:, target], atol=1e-8)


def test_every_circuit_does_what_its_plan_says(concepts):
    for plan in plans(concepts):
        if plan.adaptive:
            continue
        for target in {0, concepts.size * 5 // 8, concepts.size - 1}:
            circuit = plan.circuit(concepts.teacher(target))
            made = calls(circuit)
            assert made["membership"] == plan.membership_queries, plan.method
            assert made["equivalence"] == plan.equivalence_queries, plan.method
            chances = outcomes(circuit)[: concepts.size]
            np.testing.assert_allclose(
                chances, plan.distribution(target), atol=1e-9, err_msg=plan.method
            )
            assert chances[target] >= plan.success_probability - 1e-9
        floor = {"exact": 1 - 1e-9, "fixed-point": 0.99, "patient": 0.99}.get(plan.method, 0)
        assert plan.success_probability >= floor


def test_compiling_changes_no_outcome(concepts):
    plan, target = ql.plan(concepts, "exact"), concepts.size // 3
    circuit = plan.circuit(concepts.teacher(target))
    plain = transpile(circuit, basis_gates=["cx", "rz", "sx", "x"], seed_transpiler=1)
    for compiled in (plain, ql.expand(circuit), ql.compile_for(circuit, None)):
        assert outcomes(compiled)[target] == pytest.approx(1, abs=1e-7)


def test_every_method_learns_on_aer(concepts):
    target = concepts.size * 5 // 8
    for plan in plans(concepts):
        result = ql.learn(plan, concepts.teacher(target), shots=400, seed=3)
        predicted = plan.success_for(target)
        assert abs(result.counts.get(target, 0) / 400 - predicted) < 0.1, plan.method
        if predicted > 0.2:
            assert (result.guess, result.confirmed) == (target, True), plan.method


def test_the_classical_learner_finds_every_target(concepts):
    plan = ql.plan(concepts, "classical")
    results = [ql.learn(plan, concepts.teacher(a), shots=1) for a in range(concepts.size)]
    assert [result.guess for result in results] == list(range(concepts.size))
    used = [result.total_membership_queries for result in results]
    assert max(used) <= plan.membership_queries <= max(used) + 1
    for budget in range(max(used) + 1):
        ceiling = classical_ceiling(concepts, budget, average=True, quick=True)
        assert np.mean(np.array(used) <= budget) <= ceiling + 1e-12
    low, high = concepts.gamma()
    assert 0 < low <= high <= 0.5
