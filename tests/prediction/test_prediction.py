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
    assert "Majority(6) with the method 'impatient' would work" in predicted.refusal


def test_smaller_classes_keep_their_family():
    assert [*map(repr, smaller_classes(ql.Grover(20)))] == ["Grover(4)", "Grover(8)", "Grover(16)"]
    assert repr(smaller_classes(ql.HammingBall(9, 2))[-1]) == "HammingBall(8, 2)"
    assert {*map(type, smaller_classes(ql.TruthTable(np.eye(64))))} == {ql.TruthTable}


def test_without_noise_nothing_is_lost():
    concepts = ql.Grover(64)
    plan = plan_for(concepts, PERFECT)
    assert plan.iterations == ql.plan(concepts).iterations
    predicted = predict(plan, concepts.teacher(3), PERFECT, shots=1)
    assert predicted.estimated_success == pytest.approx(plan.success_probability)
    assert predicted.refusal is None


def test_the_chosen_iterations_beat_the_papers_under_noise():
    concepts = ql.Grover(64)
    plans = plan_for(concepts, KINGSTON), ql.plan(concepts)
    assert plans[0].iterations < plans[1].iterations
    counts = [simulated(predict(plan, None, KINGSTON), 10_000) for plan in plans]
    assert counts[0][typical_target(concepts)] > counts[1][typical_target(concepts)]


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
