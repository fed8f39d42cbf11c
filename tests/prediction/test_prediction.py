import numpy as np
import pytest
from dense import two_qubit_gates
from qiskit.transpiler import Target
from qiskit_ibm_runtime.fake_provider import FakeKingston

import qlearn_circuits as ql
from qlearn_circuits.compiling.costs import typical_target
from qlearn_circuits.prediction.shots import shots_to_stand_out
from qlearn_circuits.prediction.smaller_classes import smaller_classes
from qlearn_circuits.running.aer.noisy import NoisySimulation
from qlearn_circuits.running.predicting import plan_for, predict

KINGSTON = FakeKingston()
PERFECT = Target.from_configuration(["cx", "u", "measure"])


def simulated(prediction, shots):
    return NoisySimulation(prediction.circuit, KINGSTON.target).sample(shots, 1)


@pytest.mark.parametrize(
    ("concepts", "method"), [(ql.Majority(6), "impatient"), (ql.Battleship(16, 3), "exact")]
)
def test_the_estimate_is_near_the_simulation(concepts, method):
    predicted = predict(ql.plan(concepts, method), None, KINGSTON)
    measured = simulated(predicted, 10_000)[typical_target(concepts)] / 10_000
    assert predicted.estimated_success == pytest.approx(measured, abs=0.06)
    assert predicted.two_qubit_gates == two_qubit_gates(predicted.circuit)
    assert predicted.duration == pytest.approx(predicted.circuit.estimate_duration(KINGSTON.target))
    assert predicted.refusal is None


@pytest.mark.parametrize(("success", "bits"), [(0.9, 2), (0.3, 4), (0.05, 6), (0.01, 12)])
def test_the_shots_needed_find_the_concept(success, bits):
    chances = [success, *[(1 - success) / (2**bits - 1)] * (2**bits - 1)]
    runs = np.random.default_rng(0).multinomial(shots_to_stand_out(success, bits), chances, 400)
    assert np.mean(runs[:, 0] > runs[:, 1:].max(axis=1)) >= 0.95
    assert shots_to_stand_out(0.5**bits, bits) is None


def test_a_huge_plan_is_refused_uncompiled_and_the_advice_works():
    predicted = predict(ql.plan(ql.Battleship(2**16, 3)), None, KINGSTON)
    other = predicted.alternative
    assert not predicted.routed
    assert "only noise" in predicted.refusal
    assert other.concepts in predicted.refusal
    assert other.concepts.startswith("Battleship(")
    assert simulated(other, 256).most_common(1)[0][0] == typical_target(other.plan.concepts)


def test_fewer_iterations_are_advised_before_a_smaller_class():
    predicted = predict(ql.plan(ql.Majority(6), iterations=200), None, KINGSTON)
    assert "; Majority(6) with the method" in predicted.refusal
    assert predicted.alternative.plan.queries == 1


def test_smaller_classes_keep_their_family():
    assert [*map(repr, smaller_classes(ql.Grover(20)))] == ["Grover(4)", "Grover(8)", "Grover(16)"]
    assert repr(smaller_classes(ql.HammingBall(9, 2))[-1]) == "HammingBall(8, 2)"
    for own in (
        ql.TruthTable(np.eye(64)),
        ql.HiddenShift(np.eye(1, 64)[0]),
        ql.DistanceRule("01000000"),
    ):
        assert smaller_classes(own) == []


def test_without_noise_nothing_is_lost():
    concepts = ql.Grover(64)
    plan = plan_for(concepts, PERFECT)
    assert plan.success_probability == pytest.approx(1)
    predicted = predict(plan, concepts.teacher(3), PERFECT, shots=1)
    assert predicted.estimated_success == pytest.approx(plan.success_probability)
    assert predicted.refusal is None


def test_the_best_plan_may_be_of_any_method():
    concepts = ql.Grover(16)
    plans = plan_for(concepts, KINGSTON), ql.plan(concepts)
    assert plans[0].method != "amplified"
    best, usual = (simulated(predict(plan, None, KINGSTON), 2000)[9] / 2000 for plan in plans)
    assert best > 0.68 > usual + 0.1


def test_the_best_plan_keeps_to_the_oracles_that_the_teacher_has():
    task = ql.Task(ql.BitStrings(4), answers=lambda a: a.bit_count() % 2)
    teacher = ql.Teacher(task.concepts.teacher(7).membership)
    plan = plan_for(task, PERFECT, teacher=teacher)
    assert (plan.method, plan.membership_queries, plan.equivalence_queries) == ("optimal", 2, 0)
    assert ql.learn(plan, teacher, shots=20, seed=1).guess == 1


def test_a_wrong_concept_can_give_a_tasks_answer_under_noise():
    task = ql.Task(ql.Majority(4), answers=lambda a: a & 1)
    predicted = predict(ql.plan(task, "exact"), None, KINGSTON)
    counts = simulated(predicted, 4000)
    odd = sum(shots for word, shots in counts.items() if word & 1) / 4000
    assert predicted.estimated_success == pytest.approx(odd, abs=0.04)
    assert predicted.classical_ceiling == 1
    assert predicted.loses_to_classical


def test_a_plan_that_loses_to_the_classical_ceiling_is_told_so():
    concepts = ql.Battleship(32, 3)
    losing, winning = (
        predict(ql.plan(concepts, m), None, KINGSTON) for m in ("exact", "impatient")
    )
    assert (losing.loses_to_classical, winning.loses_to_classical) == (True, False)
    assert "loses to the classical ceiling" in dict(losing.rows())["verdict"]
    merged = predict(ql.plan(ql.BernsteinVazirani(4)), None, PERFECT, honest_queries=False)
    assert merged.loses_to_classical is None


@pytest.mark.parametrize(("size", "length"), [(16, 3), (64, 31), (128, 33)])
def test_the_shots_needed_outrun_the_plans_own_wrong_answers(size, length):
    plan = ql.plan(ql.Battleship(size, length), "impatient")
    shots = predict(plan, None, PERFECT).shots_needed
    for share, least, most in ((1, 0.95, 1), (0.1, 0, 0.9)):
        runs = np.random.default_rng(0).multinomial(int(share * shots), plan.distribution(0), 1000)
        assert least <= np.mean(runs[:, 0] > runs[:, 1:].max(axis=1)) <= most


def test_no_shots_help_where_a_wrong_answer_leads_or_ties_unasked():
    overshooting = predict(ql.plan(ql.Battleship(16, 3), iterations=1), None, PERFECT)
    assert overshooting.plan.distribution(0).argmax() != 0
    assert overshooting.shots_needed is None
    assert "even without noise" in overshooting.refusal

    concepts = ql.Majority(5)  # a concept ties with its negation, until the teacher is asked
    plan, teacher = ql.plan(concepts, "impatient"), concepts.teacher(3)
    assert predict(plan, teacher, PERFECT).refusal is None
    assert predict(plan, ql.Teacher(teacher.membership), PERFECT).shots_needed is None


def test_adaptive_plans():
    assert "quantum stage" in predict(ql.plan(ql.Majority(5), "odd-majority"), None, PERFECT).note
    with pytest.raises(ValueError, match="runs no circuit"):
        predict(ql.plan(ql.Majority(4), "classical"), None, KINGSTON)


def test_bad_arguments():
    plan = ql.plan(ql.Majority(4))
    with pytest.raises(TypeError, match="must be a device"):
        predict(plan, None, None)
    with pytest.raises(ValueError, match="shots"):
        predict(plan, None, KINGSTON, shots=0)
    with pytest.raises(ValueError, match="fake_kingston has 156"):
        predict(ql.plan(ql.Majority(200)), None, KINGSTON)
