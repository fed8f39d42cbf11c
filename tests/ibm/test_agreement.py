"""The cases that IBM's client and documentation describe, each as the server would send it."""

import json
import math
import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from ibm.helpers import CONCEPTS, PLAN, PROBLEM, submit
from ibm.server import FREE, TRIAL
from packaging.requirements import Requirement
from qiskit_ibm_runtime import QiskitRuntimeService

import qlearn_circuits as ql
from qlearn_circuits.running.ibm import limits
from qlearn_circuits.running.ibm.service import JobError

SHIP = ql.Battleship(8, 3)
SHIP_PLAN = ql.plan(SHIP, "impatient")


def posted(cloud):
    return cloud.jobs[-1].program.items[0].circuit


def places(circuit):
    """The qubits of each gate and measurement."""
    gates = (item for item in circuit.data if item.name not in ("delay", "barrier"))
    return {tuple(circuit.find_bit(qubit).index for qubit in item.qubits) for item in gates}


# Usage


def test_an_allocation_is_not_a_limit(cloud, capsys):
    cloud.usage = {"usage_allocation_seconds": 600, "usage_consumed_seconds": 700}
    assert submit().fetch()[0].guess == 6
    assert "past the instance's allocation" in capsys.readouterr().err


def test_a_limit_holds_whatever_the_allocation(cloud):
    cloud.usage |= {"usage_allocation_seconds": 9000, "usage_consumed_seconds": 599}
    with pytest.raises(ql.LimitError, match="has 1 s left"):
        submit(shots=10_000)
    assert not cloud.jobs


@pytest.mark.parametrize("usage", [{}, {"usage_limit_seconds": 600}, {"usage_limit_ru": 5}])
def test_a_limit_that_is_reached_stops_the_job(cloud, usage):
    cloud.usage = usage | {"usage_limit_reached": True}
    with pytest.raises(ql.LimitError, match="reached its usage limit"):
        submit()
    assert not cloud.jobs
    assert submit(insist=True).job_id == "job0"


# Instances


@pytest.mark.parametrize("way", ["argument", "variable", "object"])
def test_auto_takes_a_free_instance(cloud, monkeypatch, way):
    options = {"backend": "least-busy", "instance": "auto"}
    if way == "variable":
        monkeypatch.setenv("QISKIT_IBM_INSTANCE", options.pop("instance"))
    elif way == "object":
        options["backend"] = QiskitRuntimeService(instance="auto").backend("ibm_medium")
    assert submit(**options).fetch()[0].guess == 6
    assert [job.instance for job in cloud.jobs] == [FREE]


def test_auto_does_not_spend_money(cloud):
    with pytest.raises(ValueError, match="which you did not name"):
        submit(backend=QiskitRuntimeService().backend("ibm_premium"), instance="auto")
    assert not cloud.jobs


def test_a_trial_is_not_paid(cloud):
    del cloud.instances[FREE]
    cloud.instances[TRIAL] = ("first month", "trial")
    cloud.devices["ibm_medium"].instance = TRIAL
    assert submit(backend="least-busy").fetch()[0].guess == 6
    assert [job.instance for job in cloud.jobs] == [TRIAL]


# Results and states


def test_an_empty_result_is_named_and_can_be_fetched_later(cloud, qlearn):
    submit(record="job.json")
    cloud.results_ready = False
    code, _, err = qlearn("fetch job.json")
    assert (code, "IBM sent an empty result" in err) == (2, True)
    cloud.results_ready = True
    assert ql.Job("job.json").fetch()[0].guess == 6


def test_an_unknown_state_is_reported_and_not_polled(cloud):
    cloud.new_status = "Hibernating"
    job = submit()
    with pytest.raises(JobError, match=r"does not know \(hibernating\)"):
        job.fetch(timeout=30)
    assert job.status().state == "unknown"
    cloud.jobs[0].status = "Completed"
    assert job.fetch()[0].guess == 6
    assert submit().cancel().state == "cancelled"
    assert cloud.jobs[1].status == "Cancelled"


def test_a_job_that_ran_too_long_has_failed(cloud):
    cloud.new_status = "Cancelled - Ran too long"
    with pytest.raises(JobError, match="failed: cancelled - ran too long"):
        submit().fetch(timeout=30)


# Limits


def test_the_two_qubit_limit_is_five_million_a_circuit(monkeypatch):
    backend = ql.backend_named("ibm_medium")
    circuit = ql.compile_for(PLAN.circuit(CONCEPTS.teacher(6)), backend)
    monkeypatch.setattr(circuit, "num_nonlocal_gates", lambda: 5_000_000)
    limits.check_circuit(circuit, backend)
    monkeypatch.setattr(circuit, "num_nonlocal_gates", lambda: 5_000_001)
    with pytest.raises(ql.LimitError, match="two-qubit gates in a circuit"):
        limits.check_circuit(circuit, backend)


@pytest.mark.parametrize(
    ("options", "slack"),
    [({"decoupling": False}, 1), ({}, 1.3), ({"twirling": True}, 2)],
    ids=["plain", "decoupled", "twirled"],
)
def test_control_instructions_are_counted_as_they_are_sent(cloud, monkeypatch, options, slack):
    arguments = ql.plan(ql.Grover(8), "impatient"), [ql.Grover(8).teacher(6)] * 2, "ibm_small"
    options = {"shots": 64, "seed": 1, "insist": True, **options}
    ql.submit(*arguments, **options)
    sent = cloud.jobs[0].control_instructions()
    monkeypatch.setattr(limits, "MAX_INSTRUCTIONS", sent - 1)
    with pytest.raises(ql.LimitError, match="control instructions for one qubit"):
        ql.submit(*arguments, **options)
    monkeypatch.setattr(limits, "MAX_INSTRUCTIONS", int(sent * slack))
    assert ql.submit(*arguments, **options).job_id == "job1"


def test_the_client_is_held_to_the_releases_that_were_tried():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    (client,) = map(Requirement, project["project"]["optional-dependencies"]["ibm"])
    major, minor, *_ = version(client.name).split(".")
    assert version(client.name) in client.specifier
    assert f"{major}.{int(minor) + 1}.0" not in client.specifier


# Readout


def test_work_qubits_are_measured_and_mitigation_stands_apart(cloud, qlearn):
    def one_sided(configuration, properties):
        for entry in (entry for qubit in properties["qubits"] for entry in qubit):
            known = {"prob_meas0_prep1": 0.1, "prob_meas1_prep0": 0.0}
            entry["value"] = known.get(entry["name"], entry["value"])

    cloud.devices["ibm_large"].edit, cloud.misread = one_sided, 0.1
    job = submit([7], "ibm_large", shots=8000, record="job.json")
    (result,) = job.fetch()
    assert posted(cloud).num_clbits == 4  # with the response qubit
    assert (result.clean_shots, result.mitigated_success_rate) == (8000, None)
    assert result.success_rate == pytest.approx(0.9**3, abs=0.02)
    (mitigated,) = json.loads(qlearn("fetch job.json --mitigate --json")[1])["results"]
    assert mitigated["success_rate"] == result.success_rate
    assert mitigated["mitigated_success_rate"] == pytest.approx(1, abs=0.025)


# Devices


def with_fractional_gates(configuration, properties):
    """As on a Heron: rzz beside the two-qubit gate, with its duration and error, and rx."""
    for name, like, parameters in (("rzz", "cx", ["theta"]), ("rx", "sx", ["theta"])):
        configuration["basis_gates"].append(name)
        configuration["supported_instructions"].append(name)
        model = next(gate for gate in configuration["gates"] if gate["name"] == like)
        configuration["gates"].append(model | {"name": name, "parameters": parameters})
        calibrated = [gate for gate in properties["gates"] if gate["gate"] == like]
        properties["gates"] += [gate | {"gate": name} for gate in calibrated]


def test_fractional_gates_are_used_within_their_angles(cloud):
    cloud.devices["ibm_large"].edit, estimates = with_fractional_gates, []
    for fractional in (False, None):
        job = ql.submit(
            SHIP_PLAN, SHIP.teacher(6), "ibm_large", shots=2000, seed=1, fractional=fractional
        )
        rate = job.fetch()[0].success_rate
        assert rate == pytest.approx(SHIP_PLAN.success_probability, abs=0.04)
        record = json.loads(job.path.read_text())
        estimates.append(record["circuits"][0]["prediction"]["estimated_success"])
        angles = [item.params[0] for item in posted(cloud).data if item.name == "rzz"]
        assert bool(angles) == record["options"]["fractional_gates"] == (fractional is None)
    assert 0 <= min(angles) <= max(angles) <= math.pi / 2 + 1e-10
    assert estimates[1] > estimates[0]


def test_fractional_gates_are_never_twirled(cloud):
    cloud.devices["ibm_large"].edit = with_fractional_gates
    own = QiskitRuntimeService().backend("ibm_large", use_fractional_gates=True)
    for backend, fractional in ((own, None), ("ibm_large", True)):
        with pytest.raises(ValueError, match="twirling with fractional gates"):
            submit(backend=backend, twirling=True, fractional=fractional)
    assert not cloud.jobs
    ql.submit(SHIP_PLAN, SHIP.teacher(6), "ibm_large", shots=500, twirling=True)
    assert not {"rzz", "rx"} & posted(cloud).count_ops().keys()


def test_a_qubit_that_is_not_operational_is_avoided(cloud, qlearn):
    line = f"learn {PROBLEM} --target 6 --backend ibm_large --seed 1 --json"
    qlearn(line)
    used = {qubit for place in places(posted(cloud)) for qubit in place}
    for dead in sorted(used - {0})[:2]:  # with this snapshot, the client itself fails on qubit 0

        def mark(configuration, properties, dead=dead):
            first = properties["qubits"][dead][0]
            properties["qubits"][dead].append(
                first | {"name": "operational", "value": 0, "unit": ""}
            )

        cloud.devices["ibm_large"].edit = mark
        code, out, err = qlearn(line)
        assert code == 0, err
        assert json.loads(out)["counts"] == {"6": 100}
        assert not any(dead in place for place in places(posted(cloud)))


@pytest.mark.parametrize("missing", ["entry", "figures"])
def test_a_coupler_without_calibration_is_avoided(cloud, missing):
    arguments = SHIP_PLAN, SHIP.teacher(6), "ibm_large"
    ql.submit(*arguments, seed=1)
    lost = set(min(place for place in places(posted(cloud)) if len(place) == 2))

    def forget(configuration, properties):
        for gate in [gate for gate in properties["gates"] if set(gate["qubits"]) == lost]:
            if missing == "entry":
                properties["gates"].remove(gate)
            gate["parameters"] = []

    cloud.devices["ibm_large"].edit = forget
    assert ql.submit(*arguments, seed=1).fetch()[0].guess == 6
    assert lost not in map(set, places(posted(cloud)))
