"""What is checked, chosen and sent."""

import json
import logging
import subprocess
import sys
from pathlib import Path

import pytest
from ibm import offline
from ibm.helpers import CONCEPTS, PLAN, PROBLEM, submit
from ibm.server import FREE, PAID, TOKEN, Device
from qiskit import QuantumCircuit
from qiskit.primitives import BackendSamplerV2
from qiskit_ibm_runtime import QiskitRuntimeService, Sampler

import qlearn_circuits as ql
from qlearn_circuits.prediction.prediction import Prediction
from qlearn_circuits.running.ibm import limits
from qlearn_circuits.running.ibm.service import JobError, ibm_backend


def test_learn_predicts_and_names_the_record_before_it_spends(cloud):
    lines, before = [], []
    cloud.on_submission = lambda job: before.extend(lines)
    ship = ql.Battleship(8, 3)
    plan = ql.plan(ship, "impatient")
    result = ql.learn(plan, ship.teacher(6), ibm_backend("ibm_medium"), 400, announce=lines.append)
    assert (result.guess, result.confirmed, result.backend) == (6, True, "ibm_medium")
    assert result.success_rate == pytest.approx(plan.success_probability, abs=0.08)
    assert (result.shots, result.total_membership_queries, result.job_id) == (400, 400, "job0")
    assert list(Path("qlearn-jobs").resolve().iterdir()) == [Path(result.record)]
    assert f"record: {result.record}" in before
    assert any(line.startswith("estimated success") for line in before)


def test_many_targets_go_in_one_job_on_a_heron_device(cloud):
    cloud.devices["ibm_heron"] = Device("kingston", 156, queue=3)
    job = submit([6, 0, 3], "ibm_heron")
    assert [result.counts for result in job.fetch()] == [{6: 100}, {0: 100}, {3: 100}]
    assert (len(cloud.jobs), job.targets) == (1, [6, 0, 3])


def test_labels_wider_than_a_machine_word_survive(cloud):
    cloud.devices["ibm_heron"] = Device("kingston", 156, queue=3)
    concepts, target = ql.BernsteinVazirani(70), 2**69 + 2**54 + 1
    plan, teacher = ql.plan(concepts, "impatient"), concepts.teacher(target)
    teachers = teacher, ql.Teacher(teacher.membership)
    job = ql.submit(plan, teachers, "ibm_heron", shots=10, insist=True)
    job.fetch()
    for result, confirmed in zip(ql.Job(job.path).fetch(), (True, None), strict=True):
        assert (result.counts, result.guess_name) == ({target: 10}, concepts.name(target))
        assert result.confirmed is confirmed


def test_decoupling_is_on_unless_it_is_turned_off(cloud):
    concepts = ql.Majority(4)
    plan = ql.plan(concepts, "impatient")
    for options in ({}, {"decoupling": False}):
        ql.submit(plan, concepts.teacher(3), "ibm_medium", seed=1, **options)
    padded, plain = (job.program.items[0].circuit.count_ops() for job in cloud.jobs)
    assert "delay" not in plain
    assert padded["x"] > plain.get("x", 0)


def test_decoupling_is_left_out_of_dynamic_circuits():
    circuit = QuantumCircuit(1, 1)
    with circuit.if_test((0, 1)):
        circuit.x(0)
    assert not limits.can_decouple([circuit], ibm_backend("ibm_medium"))


def test_twirling_divides_by_the_shots_returned():
    grover = ql.Grover(4)
    result = ql.learn(ql.plan(grover), grover.teacher(1), "ibm_medium", 100, twirling=True)
    assert (result.counts, result.shots, result.success_rate) == ({1: 128}, 128, 1)
    assert result.total_membership_queries == 128 * result.membership_queries


@pytest.mark.parametrize(
    ("qubits", "change", "chosen"),
    [
        (3, {}, "ibm_small"),
        (6, {}, "ibm_medium"),
        (8, {}, "ibm_large"),
        (3, {"online": False}, "ibm_medium"),
        (3, {"status": "maintenance"}, "ibm_medium"),
    ],
)
def test_least_busy_is_free_working_and_wide_enough(cloud, qubits, change, chosen):
    vars(cloud.devices["ibm_small"]).update(change)
    assert ibm_backend("least-busy", qubits=qubits).name == chosen


def test_least_busy_leaves_room_for_the_work_qubits_of_an_oracle():
    oracle = QuantumCircuit(6)
    oracle.z(1)
    job = ql.submit(PLAN, ql.Teacher(oracle), "least-busy")
    assert job.status().backend == "ibm_medium"


def test_least_busy_leaves_room_for_the_response_of_an_honest_query():
    concepts = ql.BernsteinVazirani(5)
    job = ql.submit(ql.plan(concepts, "impatient"), concepts.teacher(6), "least-busy")
    assert job.status().backend == "ibm_medium"


def test_a_paid_instance_is_not_chosen(cloud, monkeypatch):
    with pytest.raises(ValueError, match=r"no device 'ibm_premium'.*company.*--instance"):
        submit(backend="ibm_premium")
    with pytest.raises(ValueError, match="'company', which you did not name"):
        submit(backend=QiskitRuntimeService(instance="auto").backend("ibm_premium"))
    del cloud.instances[FREE]
    for instance in ("", "auto"):
        monkeypatch.setenv("QISKIT_IBM_INSTANCE", instance)
        with pytest.raises(ValueError, match=r"no free instance.*company"):
            submit(backend="least-busy")
    assert not cloud.jobs


@pytest.mark.parametrize("way", ["name", "crn", "variable", "saved", "object"])
def test_a_paid_instance_is_used_once_it_is_named(cloud, server, monkeypatch, way):
    options = {"backend": "least-busy", "instance": {"name": "company", "crn": PAID}.get(way)}
    if way == "variable":
        monkeypatch.setenv("QISKIT_IBM_INSTANCE", "company")
    elif way == "saved":
        url = server.environment()["QISKIT_IBM_URL"]
        QiskitRuntimeService.save_account(TOKEN, url, instance=PAID)
        monkeypatch.delenv("QISKIT_IBM_TOKEN")
    elif way == "object":
        options = {"backend": QiskitRuntimeService().backend("ibm_premium"), "instance": "company"}
    path = submit(**options).path
    assert [job.instance for job in cloud.jobs] == [PAID]
    assert ql.Job(path).fetch()[0].guess == 6


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{PROBLEM} --backend ibm_nowhere", "offers ibm_large, ibm_medium, ibm_small"),
        (f"{PROBLEM} --backend ibm_medium --instance other", "not a valid instance name"),
        (f"{PROBLEM} --backend fake_kingston", "to simulate, use learn"),
        ("majority --bits 6 --backend ibm_small", "at least 6 qubits and ibm_small has 5"),
        ("majority --bits 20 --backend least-busy", "the widest device has 16"),
        (f"{PROBLEM} --backend ibm_medium --shots 6000000 --target 2 --target 3", "10,000,000"),
        (f"{PROBLEM} --backend ibm_medium --shots 9000000", "has 600 s left"),
        (f"{PROBLEM} --backend ibm_medium --shots 0", "shots must be at least 1"),
        (f"{PROBLEM} --backend ibm_medium --target 8", "target must be from 0 to 7"),
        (f"{PROBLEM} --backend ibm_medium --best-iterations", "leave out --method"),
    ],
)
def test_a_refusal_is_clear_and_costs_nothing(cloud, qlearn, line, message):
    code, out, err = qlearn(f"submit {line}")
    assert (code, out, cloud.jobs) == (2, "", [])
    assert message in err.splitlines()[-1]
    assert not Path("qlearn-jobs").exists()


def test_a_device_that_is_down_is_refused(cloud):
    cloud.devices["ibm_medium"].online = False
    with pytest.raises(JobError, match="ibm_medium is not operational"):
        submit()


def test_noise_is_submitted_only_if_the_user_insists(cloud):
    grover = ql.Grover(16)
    arguments = ql.plan(grover, iterations=12), grover.teacher(5), "ibm_medium"
    with pytest.raises(ValueError, match=r"Nothing was submitted.*--insist"):
        ql.submit(*arguments, shots=100)
    assert not cloud.jobs
    assert ql.submit(*arguments, shots=100, insist=True).job_id == "job0"


def test_circuits_are_checked_against_the_device_and_the_gate_limit(cloud, monkeypatch):
    circuit = QuantumCircuit(7, 3)
    circuit.cx(0, 6)
    monkeypatch.setattr(Prediction, "circuit", circuit)
    with pytest.raises(ValueError, match=r"cannot run the circuit.*cx on qubits \(0, 6\)"):
        submit(insist=True)
    monkeypatch.setattr(limits, "MAX_CIRCUIT_TWO_QUBIT_GATES", 0)
    with pytest.raises(ql.LimitError, match="two-qubit gates in a circuit"):
        submit(insist=True)
    assert not cloud.jobs


@pytest.mark.parametrize("command", ["learn", "submit"])
@pytest.mark.parametrize(
    "problem",
    ["battleship --size 16 --length 4 --method bisect", "majority --bits 3 --method odd-majority"],
)
def test_adaptive_learners_say_why_not_before_asking_ibm(cloud, qlearn, command, problem):
    code, _, err = qlearn(f"{command} {problem} --backend least-busy")
    assert (code, cloud.requests) == (2, [])
    assert "later queries from earlier answers" in err


def test_a_sampler_on_real_hardware_cannot_bypass_the_record(cloud):
    backend = ibm_backend("ibm_medium")
    for sampler in (Sampler(backend), BackendSamplerV2(backend=backend)):
        with pytest.raises(TypeError, match="pass the backend itself"):
            ql.learn(PLAN, CONCEPTS.teacher(1), sampler)
    assert not cloud.jobs


def test_a_bad_timeout_is_refused_before_the_job_is_sent(cloud):
    with pytest.raises(ValueError, match="timeout must be at least 0"):
        ql.learn(PLAN, CONCEPTS.teacher(1), "ibm_medium", timeout=-1)
    assert not cloud.requests


def test_missing_credentials(cloud, qlearn, monkeypatch):
    monkeypatch.delenv("QISKIT_IBM_TOKEN")
    code, _, err = qlearn(f"learn {PROBLEM} --backend least-busy")
    assert (code, cloud.requests) == (2, [])
    assert "save_account, or set QISKIT_IBM_TOKEN" in err


def test_a_wrong_token_is_not_repeated(qlearn, monkeypatch, caplog):
    monkeypatch.setenv("QISKIT_IBM_TOKEN", "mistyped-key")
    code, _, err = qlearn(f"learn {PROBLEM} --backend least-busy")
    assert code == 2
    assert "refused the token" in err
    assert "mistyped-key" not in err + caplog.text


@pytest.mark.parametrize("code", [401, 403])
@pytest.mark.parametrize("refused", ["POST /jobs", "GET /jobs/.*", "GET .*/properties"])
def test_a_token_that_the_server_repeats_is_hidden(cloud, qlearn, caplog, refused, code):
    cloud.refuse[refused] = code
    exit_code, out, err = qlearn(f"learn {PROBLEM} --backend ibm_medium")
    everything = out + err + caplog.text + "".join(p.read_text() for p in Path().rglob("q*/*.json"))
    assert exit_code == 2
    assert "no: [token] Bearer [token]" in err
    assert TOKEN not in everything
    assert "eyJ" not in everything


def test_the_clients_log_and_warnings_reach_the_user_without_the_token(cloud, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("qiskit_ibm_runtime"), "handlers", [caplog.handler])
    caplog.set_level(logging.DEBUG, "qiskit_ibm_runtime")
    cloud.devices["ibm_medium"].status = f"paused for {TOKEN}"
    submit()
    cloud.refuse["GET .*/configuration"] = 403
    with pytest.raises(JobError, match="IBM listed no devices"):
        submit()
    assert "paused for [token]" in caplog.text
    assert "no: [token] Bearer [token]" in caplog.text
    assert TOKEN not in caplog.text


def test_best_iterations_fit_the_noise(qlearn):
    line = "learn grover --size 16 --target 5 --backend ibm_large --best-iterations --json"
    code, out, err = qlearn(line)
    assert code == 0, err
    result = json.loads(out)
    assert (result["guess"], result["confirmed"]) == (5, True)
    assert result["membership_queries"] < ql.plan(ql.Grover(16)).membership_queries
    assert "needs a noisy --backend" in qlearn("learn grover --size 16 --best-iterations")[2]


def test_learning_by_a_local_name_does_not_load_the_client(server):
    program = f"""
import sys
sys.path.append({str(Path(offline.__file__).parent)!r})
import offline
offline.allow_only({server.server_port})
import qlearn_circuits as ql
concepts = ql.Grover(4)
assert ql.learn(ql.plan(concepts), concepts.teacher(2), "aer").guess == 2
print([name for name in ("qiskit_ibm_runtime", "pydantic") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
