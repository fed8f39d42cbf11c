"""A record alone gives the result that the plan and its teachers would."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
from ibm.helpers import PROBLEM
from qiskit import QuantumCircuit, qasm3

import qlearn_circuits as ql
from qlearn_circuits.learners.base import Runs
from qlearn_circuits.running.ibm.saved_plan import SavedPlan
from qlearn_circuits.running.results import Figures, conclude

VERSION_1 = Path(__file__).with_name("record-version-1.json")
VERSION_2 = Path(__file__).with_name("record-version-2.json")
"""Never regenerate these files: they stand for the records that users have."""


def membership():
    circuit = QuantumCircuit(3)
    circuit.z([1, 2])
    return circuit


def equivalence(form):
    """Circuits that single out 6, as a user might write them."""
    circuit = QuantumCircuit(4 if form == "bit" else 3, global_phase=math.pi * (form == "phase"))
    if form != "bit":
        circuit.x(0)
        circuit.ccz(0, 1, 2)
        circuit.x(0)
    else:
        circuit.mcx([0, 1, 2], 3, ctrl_state=6)
    return circuit


def cases():
    parity = ql.plan(ql.BernsteinVazirani(3), "impatient")
    wrong = ql.BernsteinVazirani(3).teacher(1).equivalence
    yield parity, ql.Teacher(membership(), equivalence("phase")), 6, True
    yield parity, ql.Teacher(membership(), equivalence("exact"), exact_phase=True), 6, True
    yield parity, ql.Teacher(membership(), equivalence_bit=equivalence("bit")), 6, True
    yield parity, ql.Teacher(membership()), 6, None
    yield parity, ql.Teacher(membership(), wrong), None, False
    odd = ql.Majority(3)
    yield ql.plan(odd, "impatient"), odd.teacher(5), 5, True
    yield ql.plan(odd, "impatient"), ql.Teacher(odd.teacher(5).membership), None, None
    table = ql.TruthTable([[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 0, 1]], names=["ant", "bée", "cat"])
    yield ql.plan(table, "impatient"), table.teacher("bée"), 1, True
    yield ql.plan(table, "impatient"), ql.Teacher(table.teacher(1).membership), 1, None
    legs = ql.plan(ql.Task(table, answers=["six", "six", "four"]), "impatient")
    yield legs, table.teacher("cat"), 0, True
    yield legs, ql.Teacher(table.teacher("bée").membership), 1, None
    yield (
        ql.plan(ql.Task(table, prior=[8, 1, 1]), "impatient"),
        ql.Teacher(table.teacher(1).membership),
        1,
        None,
    )
    signed = ql.Task(ql.BernsteinVazirani(3), answers=lambda a: -100 * a.bit_count())
    yield ql.plan(signed, "impatient"), signed.teacher(6), -200, True
    deutsch = ql.Task(ql.BitStrings(2), answers=["same", "other", "other", "same"])
    yield ql.plan(deutsch, "optimal", success=1), deutsch.teacher(3), 1, None


@pytest.mark.parametrize(("plan", "teacher", "guess", "confirmed"), list(cases()))
def test_a_record_stands_in_for_the_plan_and_the_teacher(plan, teacher, guess, confirmed):
    job = ql.submit(plan, teacher, "ibm_large", shots=200, seed=3, insist=True, check=False)
    job.fetch()
    (saved,) = ql.Job(job.path).fetch()
    counts, clean = plan.readout.split(job.raw_counts()[0])
    runs = Runs(counts, 200 * plan.membership_queries, 200 * plan.equivalence_queries)
    runs.clean = None if saved.clean_shots is None else clean
    errors = json.loads(job.path.read_text())["circuits"][0]["prediction"]["expected_errors"]
    oracles = plan.oracles(teacher)
    direct = conclude(Figures.of(plan), oracles, runs, 200, "ibm_large", 3, sum(errors.values()))
    assert (saved.guess, saved.confirmed) == (guess, confirmed)
    assert replace(saved, job_id=None, record=None) == direct


def test_another_process_fetches_without_the_oracle_files(qlearn, spawn):
    for name, circuit in (("m.qasm", membership()), ("e.qasm", equivalence("phase"))):
        Path(name).write_text(qasm3.dumps(circuit))
    line = f"submit {PROBLEM} --backend ibm_large --membership m.qasm --equivalence e.qasm"
    assert "leave out --target" in qlearn(f"{line} --target 2")[2]
    assert qlearn(f"{line} --record job.json")[0] == 0
    for path in Path().glob("*.qasm"):
        path.unlink()
    out, err = spawn("fetch job.json --json").communicate(timeout=120)
    (result,) = json.loads(out)["results"]
    assert (result["guess"], result["confirmed"], result["target"], err) == (6, True, None, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_opens_with_no_network(cloud, encoding):
    Path("job.json").write_text(VERSION_1.read_text(), encoding=encoding, newline="\r\n")
    results = ql.Job("job.json").fetch()
    assert [(r.guess_name, r.confirmed, r.confirmation_queries) for r in results] == [
        ("0b011", True, 1),
        ("0b110", True, 2),
        ("0b110", True, 1),
        ("0b110", None, 0),
    ]
    assert (results[0].counts, results[0].seed, cloud.requests) == ({3: 100}, 1, [])


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("format_version", 3, "format version 3, and this release reads up to 2; upgrade"),
        ("format_version", "1", "damaged: format_version"),
        ("format", "other", "is not a job record"),
        ("tag", ..., "damaged: tag: Field required"),
        ("job_id", "../sessions", "damaged: job_id"),
        ("shots", 1.5, "damaged: shots"),
        ("circuits", [], "damaged: circuits"),
        ("plan.size", "0x9", "size does not fit"),
        ("plan.successes", [1.0, 1.0], "successes do not match"),
        ("plan.ties", [], "ties do not match"),
        ("circuits.0.counts", None, "only some circuits have counts"),
        ("circuits.0.counts", {"0x8": 1}, "wider than the register"),
        ("circuits.0.counts", {"11": 1}, "damaged: circuits.0.counts.11"),
        ("circuits.0.counts", {"0x1": -1}, "greater than 0"),
        ("circuits.0.definition", "0x8", "outside the class"),
        ("circuits.0.definition", "11", "a target is not written as 0x"),
        ("circuits.1.definition", "OPENQASM 2.0; nonsense", "not OpenQASM 2"),
        ("circuits.1.definition", None, "damaged"),
    ],
)
def test_a_damaged_record_names_the_cause(cloud, qlearn, place, value, message):
    part = document = json.loads(VERSION_1.read_text())
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("."))
    for key in parents:
        part = part[key]
    if value is ...:
        del part[last]
    else:
        part[last] = value
    Path("job.json").write_text(json.dumps(document))
    code, out, err = qlearn("fetch job.json")
    assert (code, out, err.count("\n"), cloud.requests) == (2, "", 1, [])
    assert message in err


@pytest.mark.parametrize("command", ["status", "fetch", "cancel"])
def test_a_cut_or_missing_record(qlearn, command):
    text = VERSION_1.read_text()
    Path("cut.json").write_text(text[:500])
    err = qlearn(f"{command} cut.json")[2]
    assert "damaged: it is not JSON" in err
    assert json.loads(text)["tag"] in err
    assert "absent.json: No such file" in qlearn(f"{command} absent.json")[2]


def test_a_result_of_another_shape_is_not_saved(cloud, qlearn):
    qlearn(f"submit {PROBLEM} --backend ibm_large --target 2 --target 3 --record job.json")
    document = json.loads(Path("job.json").read_text())
    del document["circuits"][0]
    Path("job.json").write_text(json.dumps(document))
    assert "does not match its record" in qlearn("fetch job.json")[2]
    assert not ql.Job("job.json").status().fetched


def test_format_2_opens_with_no_network(cloud):
    job = ql.Job(VERSION_2)
    parity, _, _, task, *_ = job.fetch()
    assert (parity.guess_name, parity.counts, parity.clean_shots) == ("0b10", {2: 94, 0: 6}, 100)
    assert (job.target_names[3], job.answer_names[3], task.guess_name) == ("cat", "four", "four")
    assert (task.counts, task.confirmed, task.classical_ceiling) == ({0: 88, 1: 12}, True, 1)
    assert parity.mitigated().mitigated_success_rate > parity.success_rate + 0.01
    assert not cloud.requests


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"plan": 1', '"plan": 2', "a circuit has no plan"),
        ('"0x2": 94', '"0x2": 95', "two kinds of counts disagree"),
        ('"work_qubits": 1', '"work_qubits": 2', "readout errors do not fit"),
        ('"four",', "", "an answer has no name"),
    ],
)
def test_damage_to_what_format_2_adds(old, new, message):
    Path("job.json").write_text(VERSION_2.read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(ValueError, match=message):
        ql.Job("job.json")


def test_format_1_is_still_fetched_and_stays_in_format_1(cloud):
    plan, document = (
        ql.plan(ql.BernsteinVazirani(3), "impatient"),
        json.loads(VERSION_1.read_text()),
    )
    job = ql.submit(plan, plan.concepts.teacher(3), "ibm_large", honest_queries=False)
    sent = json.loads(job.path.read_text())  # like those of format 1, it measures no work qubit
    document |= {key: sent[key] for key in ("tag", "instance", "job_id")} | {"state": "queued"}
    document["circuits"] = [document["circuits"][0] | {"counts": None}]
    Path("job.json").write_text(json.dumps(document))
    assert ql.Job("job.json").fetch()[0].guess == 3
    document["circuits"][0]["counts"] = {"0x3": 1024}
    assert json.loads(Path("job.json").read_text()) == document | {"state": "done"}


def test_a_task_and_a_tolerance_from_the_command(qlearn):
    line = f"submit {PROBLEM} --answers parity --tolerance 1e-3 --backend ibm_large"
    assert qlearn(f"{line} --target 7 --target 6 --record job.json")[0] == 0
    results = json.loads(qlearn("fetch job.json --json")[1])["results"]
    assert [(r["target"], r["guess"], r["counts"]) for r in results] == [
        (7, 1, {"1": 100}),
        (6, 0, {"0": 100}),
    ]
    assert re.search(r"target +0b111\nits answer +1\nlearned +1 ", qlearn("fetch job.json")[1])
    assert json.loads(Path("job.json").read_text())["options"]["tolerance"] == 1e-3


def test_a_record_knows_which_concepts_have_equal_rows():
    task = ql.Task(ql.TruthTable([[0, 0, 1], [0, 1, 0], [0, 0, 1], [1, 1, 0]]), [5, 6, 5, 7])
    saved = SavedPlan.of(ql.plan(task, "impatient"), confirmable=True)
    readout = SavedPlan.model_validate_json(saved.model_dump_json()).readout
    assert readout.confirm(0, task.teacher(2).for_register(2).confirm) == (2, 2)


def test_answers_too_many_to_record_are_refused_before_asking_ibm(cloud):
    task = ql.Task(ql.BernsteinVazirani(30), answers=lambda a: a % 2)
    with pytest.raises(ql.LimitError, match="answers"):
        ql.submit(ql.plan(task, "impatient"), task.teacher(1), "least-busy")
    assert not cloud.requests
