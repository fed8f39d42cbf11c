import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorSampler
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from scipy.stats import binomtest

import qlearn_circuits as ql
from qlearn_circuits.compiling.options import CompileOptions
from qlearn_circuits.running.aer.noiseless import Simulation
from qlearn_circuits.running.counts import RunError, checked


def learn(concepts, target, *arguments, **options):
    return ql.learn(ql.plan(concepts), concepts.teacher(target), *arguments, **options)


def test_the_result_accounts_for_everything():
    result = learn(ql.Majority(8), 178, shots=500, seed=1)
    assert (result.guess, result.confirmed, sum(result.counts.values())) == (178, True, 500)
    assert (result.membership_queries, result.equivalence_queries) == (3, 1)
    assert (result.total_queries, result.confirmation_queries) == (2001, 1)
    interval = binomtest(result.counts[178], 500).proportion_ci()
    assert result.success_interval == pytest.approx((interval.low, interval.high))
    assert interval.low < result.success_probability < interval.high


def test_seeds():
    first = learn(ql.Majority(6), 5)
    assert learn(ql.Majority(6), 5, seed=first.seed) == first
    assert learn(ql.Majority(6), 5, seed=first.seed + 1).counts != first.counts


def test_a_tie_is_settled_by_the_teacher():
    results = [learn(ql.Majority(3), 5, seed=seed) for seed in range(6)]
    assert {result.guess for result in results} == {5}
    assert {result.confirmation_queries for result in results} == {1, 2}


def test_a_refuted_guess_is_not_the_answer():
    results = [learn(ql.Majority(3), 5, shots=1, seed=seed) for seed in range(8)]
    assert {(r.guess, r.confirmed, *r.counts) for r in results} == {(5, True, 5), (None, False, 2)}


@pytest.mark.parametrize(
    ("concepts", "method"),
    [
        (ql.Battleship(4096, 613), "statevector"),
        (ql.Battleship(600, 3), "statevector"),
        (ql.Majority(32), "matrix_product_state"),
        (ql.HammingBall(30, 12), "matrix_product_state"),
        (ql.BernsteinVazirani(1000), "stabilizer"),
    ],
    ids=str,
)
def test_wide_runs_match_the_prediction(concepts, method):
    target = concepts.size * 5 // 7
    result = learn(concepts, target, shots=2000, seed=1)
    assert (result.guess, result.backend) == (target, f"aer ({method})")
    assert binomtest(result.counts[target], 2000, result.success_probability).pvalue > 1e-3


def test_stabilizer_shots_follow_the_state():
    circuit = QuantumCircuit(4, 3)
    circuit.h([0, 3])
    circuit.x(2)
    circuit.cx([0, 3], [1, 2])
    circuit.measure(range(3), range(3))
    counts = Simulation(circuit, AerSimulator(method="stabilizer"), CompileOptions()).sample(
        40_000, 1
    )
    assert set(counts) == {0b000, 0b011, 0b100, 0b111}
    np.testing.assert_allclose(list(counts.values()), 10_000, rtol=0.04)


@pytest.mark.parametrize(
    "backend",
    [
        *(
            AerSimulator(method=m)
            for m in ("statevector", "matrix_product_state", "density_matrix")
        ),
        AerSimulator(basis_gates=["cx", "u"]),
        StatevectorSampler(seed=1),
    ],
    ids=lambda backend: getattr(backend, "name", "sampler"),
)
def test_a_users_own_simulator(backend):
    result = learn(ql.Battleship(64, 3), 37, backend, seed=1)
    assert result.guess == 37
    assert result.success_rate == pytest.approx(0.982, abs=0.02)


def test_a_users_method_and_noise_are_respected():
    assert (
        "matrix_product"
        in learn(ql.Majority(4), 5, AerSimulator(method="matrix_product_state")).backend
    )
    with pytest.raises(ValueError, match="stabilizer method lacks"):
        learn(ql.Majority(4), 5, AerSimulator(method="stabilizer"))
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.05, 2), "cx")
    result = learn(ql.Majority(4), 5, AerSimulator(noise_model=noise), seed=1)
    assert 0.2 < result.success_rate < 0.55 < result.success_probability


@pytest.mark.parametrize(
    ("concepts", "backend", "cause"),
    [
        (ql.Grover(2**60), None, "iterations in a circuit"),
        (ql.Majority(10_000), None, "hours"),
        (ql.Majority(1000), None, "GiB|hours"),
        (ql.Majority(40), AerSimulator(method="statevector"), "GiB"),
        (ql.Battleship(2**18, 3), AerSimulator(max_memory_mb=2), "GiB"),
        (ql.Battleship(5001, 3), None, "power of two"),
    ],
    ids=str,
)
def test_what_is_too_large_is_refused(concepts, backend, cause):
    with pytest.raises(ql.LimitError, match=cause):
        learn(concepts, 1, backend)


def test_a_failed_run_is_an_error():
    circuit = QuantumCircuit(24)
    circuit.h(range(24))
    circuit.measure_all()
    with pytest.raises(RunError, match="memory"):
        checked(AerSimulator(method="statevector", max_memory_mb=1).run(circuit))


@pytest.mark.parametrize(
    "options",
    [
        {"shots": -1},
        {"shots": 1.5},
        {"seed": -1},
        {"backend": 3},
        {"timeout": "soon"},
        {"twirling": "no"},
        {"record": 3},
        {"timout": 3},
    ],
)
def test_bad_options(options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        learn(ql.Majority(4), 1, **options)
