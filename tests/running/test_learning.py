import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.primitives import StatevectorSampler
from qiskit.quantum_info import Statevector, random_clifford
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error
from scipy.stats import binomtest

import qlearn_circuits as ql
from qlearn_circuits.compiling.options import CompileOptions
from qlearn_circuits.running.aer.memory import container_room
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


@pytest.mark.parametrize("method", ["stabilizer", "matrix_product_state", "statevector"])
@pytest.mark.parametrize("seed", range(3))
def test_shots_follow_the_state_wherever_each_qubit_is_read(method, seed):
    circuit = QuantumCircuit(6, 3)
    circuit.compose(random_clifford(5, seed).to_circuit(), range(1, 6), inplace=True)
    if method != "stabilizer":
        circuit.ry(0.7, range(1, 6))
        circuit.cx(5, 2)
    expected = Statevector(circuit).probabilities([4, 1, 2])
    circuit.measure([2, 4, 1], [2, 0, 1])
    counts = Simulation(circuit, AerSimulator(method=method), CompileOptions()).sample(10**6, 1)
    np.testing.assert_allclose([counts[word] / 10**6 for word in range(8)], expected, atol=2e-3)


@pytest.mark.parametrize("method", ["stabilizer", "matrix_product_state"])
def test_a_measurement_that_gates_follow(method):
    circuit = QuantumCircuit(1, 2)
    for clbit in range(2):
        circuit.h(0)
        circuit.measure(0, clbit)
    counts = Simulation(circuit, AerSimulator(method=method), CompileOptions()).sample(400, 1)
    assert set(counts) == {0, 1, 2, 3}


@pytest.mark.parametrize("concepts", [ql.Grover(8), ql.Battleship(12, 3), ql.Majority(4)], ids=repr)
def test_very_many_iterations_on_few_qubits(concepts):
    plan = ql.plan(concepts, iterations=1001)
    result = ql.learn(plan, concepts.teacher(5), shots=10**6, seed=1)
    seen = [result.counts.get(label, 0) / 10**6 for label in range(concepts.size)]
    np.testing.assert_allclose(seen, plan.distribution(5), atol=2e-3)


def test_many_shots_change_the_method():
    assert "matrix_product" in learn(ql.Majority(22), 5, shots=1).backend
    with pytest.raises(ql.LimitError, match="hours"):
        learn(ql.Majority(200), 5, shots=10**7)


def test_no_memory_limit_is_not_a_negative_one():
    assert learn(ql.Majority(4), 5, AerSimulator(max_memory_mb=-1)).guess == 5


@pytest.mark.parametrize(
    ("listing", "folder", "names"),
    [
        ("0::/box/inner", "box", ("memory.max", "memory.current", "inactive_file")),
        (
            "3:cpu:/\n2:memory:/elsewhere",
            "memory",
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_is_seen(tmp_path, listing, folder, names):
    files = {
        "proc/self/cgroup": listing,
        "sys/fs/cgroup/box/inner/memory.max": "max\n",
        f"sys/fs/cgroup/{folder}/{names[0]}": "1000\n",
        f"sys/fs/cgroup/{folder}/{names[1]}": "700\n",
        f"sys/fs/cgroup/{folder}/memory.stat": f"anon 5\n{names[2]} 50\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(container_room(tmp_path)) == [350]


def test_stopping_at_the_first_confirmed_answer():
    plan, teacher = ql.plan(ql.Majority(8), "impatient"), ql.Majority(8).teacher(9)
    results = [ql.learn(plan, teacher, seed=seed, until_confirmed=True) for seed in range(30)]
    for result in results:
        assert (result.guess, result.confirmed, result.counts[9]) == (9, True, 1)
        assert result.total_membership_queries == result.shots == sum(result.counts.values())
        assert result.confirmation_queries == len(result.counts)
    average = np.mean([result.shots for result in results])
    assert average == pytest.approx(1 / plan.success_probability, rel=0.4)
    with pytest.raises(ValueError, match="needs an equivalence oracle"):
        ql.learn(plan, ql.Teacher(teacher.membership), until_confirmed=True)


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
