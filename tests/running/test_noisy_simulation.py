import math

import numpy as np
import pytest
import scipy
from qiskit import QuantumCircuit, transpile
from qiskit.primitives import BackendSamplerV2, StatevectorSampler
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.transpiler import CouplingMap, QubitProperties
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from qiskit_aer.primitives import SamplerV2
from qiskit_ibm_runtime import Sampler
from qiskit_ibm_runtime.fake_provider import FakeKingston, FakeManilaV2

import qlearn_circuits as ql
from qlearn_circuits.compiling.calibration import Calibration
from qlearn_circuits.running.aer.noisy import NoisySimulation

CONCEPTS = ql.Majority(4)
PLAN, TEACHER = ql.plan(CONCEPTS, "impatient"), CONCEPTS.teacher(9)


def line(qubits):
    return GenericBackendV2(qubits, coupling_map=CouplingMap.from_line(qubits), seed=3)


def test_it_agrees_with_aer_on_a_circuit_that_qiskit_scheduled():
    device = line(5)
    compiled = ql.compile_for(PLAN.circuit(TEACHER), device)
    device.target.qubit_properties = [QubitProperties(t1=1e-4, t2=5e-5)] * 5  # so that waits tell
    scheduled = transpile(compiled, device, optimization_level=0, scheduling_method="alap")
    aer = AerSimulator.from_backend(device, method="density_matrix", seed_simulator=1)
    idle, busy = (
        aer.run(each, shots=20_000).result().get_counts()["1001"] for each in (scheduled, compiled)
    )
    ours = NoisySimulation(compiled, device.target).sample(20_000, 1)[9]
    assert abs(ours - idle) < 300 < (busy - idle) / 2
    duration = Calibration(device.target).budget(compiled).duration
    assert duration == pytest.approx(compiled.estimate_duration(device.target), rel=1e-3)


def test_a_waiting_qubit_decays():
    target = line(2).target
    circuit = QuantumCircuit(2, 1)
    circuit.x(1)
    circuit.delay(target.qubit_properties[1].t1, 1, unit="s")
    circuit.measure(1, 0)
    survived = NoisySimulation(circuit, target).sample(10_000, 1)[1] / 10_000
    assert survived == pytest.approx(1 / math.e, abs=0.02)


def test_a_simulation_is_noisy_repeatable_and_says_what_it_is():
    first, second = (ql.learn(PLAN, TEACHER, FakeKingston(), 4000, seed=2) for _ in range(2))
    assert first.counts == second.counts
    assert first.backend == "fake_kingston (noisy simulation)"
    assert first.guess == 9
    assert 0.66 < first.success_rate < PLAN.success_probability - 0.02


def test_a_wide_shallow_circuit_is_simulated():
    concepts = ql.BernsteinVazirani(40)
    result = ql.learn(ql.plan(concepts), concepts.teacher(2**39 + 5), line(41), 100, seed=1)
    assert result.guess == 2**39 + 5


def test_too_long_a_simulation_is_refused():
    concepts = ql.Majority(28)
    with pytest.raises(ql.LimitError, match="estimate it with predict"):
        ql.learn(ql.plan(concepts, "impatient"), concepts.teacher(1), GenericBackendV2(40, seed=1))


@pytest.mark.parametrize(
    "sampler",
    [
        lambda: SamplerV2(seed=1),
        lambda: StatevectorSampler(seed=1),
        lambda: BackendSamplerV2(backend=line(5), options={"seed_simulator": 1}),
        lambda: Sampler(mode=FakeManilaV2()),
    ],
    ids=["aer", "statevector", "backend", "runtime"],
)
def test_samplers(sampler):
    result = ql.learn(PLAN, TEACHER, sampler(), 200)
    assert (result.guess, sum(result.counts.values())) == (9, 200)


@pytest.mark.parametrize("where", ["backend_options", "run_options", None])
def test_the_users_own_noise_reaches_every_two_qubit_gate(where):
    noise = NoiseModel(basis_gates=["rz", "sx", "ecr"])
    noise.add_all_qubit_quantum_error(depolarizing_error(0.5, 2), "ecr")
    backend = AerSimulator(noise_model=noise)
    if where:
        backend = SamplerV2(seed=1, options={where: {"noise_model": noise}})
    assert ql.learn(PLAN, TEACHER, backend, 500, seed=1).counts[9] < 75


@pytest.mark.parametrize("kind", [SamplerV2, StatevectorSampler])
def test_a_seeded_sampler_does_not_repeat_a_missed_search(kind):
    concepts = ql.Battleship(16, 7)
    result = ql.learn(ql.plan(concepts, "bisect"), concepts.teacher(5), kind(seed=0), 50)
    assert result.counts == {5: 50}


def test_trajectories_agree_with_the_density_matrix():
    """Strong decay on a branched device: most shots meet several errors, and none is a Pauli."""
    device = GenericBackendV2(7, coupling_map=CouplingMap.from_grid(2, 4).reduce(range(7)), seed=3)
    device.target.qubit_properties = [QubitProperties(t1=3e-5, t2=5e-5)] * 7
    compiled = ql.compile_for(ql.plan(ql.Majority(6)).circuit(ql.Majority(6).teacher(9)), device)
    simulation, counts = NoisySimulation(compiled, device.target), []
    for method, shots in (("density_matrix", 100_000), ("trajectories", 2000)):
        simulation._method = lambda shots, method=method: (method, 0.0)
        counts.append(np.bincount([*simulation.sample(shots, 1).elements()], minlength=64))
    assert counts[1].sum() == 2000
    assert 0.05 < counts[1][9] / 2000 < 0.35
    assert scipy.stats.chi2_contingency(counts).pvalue > 0.001


@pytest.mark.parametrize("backend", [FakeKingston, lambda: AerSimulator.from_backend(line(7))])
def test_runs_with_clean_work_qubits_succeed_more_often(backend):
    concepts = ql.Majority(6)
    plan = ql.plan(concepts, "patient", queries=2)
    result = ql.learn(plan, concepts.teacher(39), backend(), 3000, seed=1)
    assert max(result.counts) < 64
    assert 0 < result.clean_shots < 3000
    assert result.clean_success_rate > 1.1 * result.success_rate


def test_work_qubits_stay_out_of_an_adaptive_learners_words():
    concepts = ql.Majority(7)
    result = ql.learn(ql.plan(concepts, "odd-majority"), concepts.teacher(77), FakeKingston(), 300)
    assert result.guess == 77
    assert result.success_rate > 0.25
