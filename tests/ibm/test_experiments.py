"""An experiment goes to the device in few jobs, and no shot is lost or paid for twice."""

import json
import shutil
from pathlib import Path

import pytest

import qlearn_circuits as ql
from qlearn_circuits.running.ibm import limits
from qlearn_circuits.running.ibm.service import JobError
from qlearn_circuits.studies.experiment import read_experiment

LINE = "experiment bernstein-vazirani --bits 1,2 --shots 50 --backend least-busy"
VERSION_1 = Path(__file__).with_name("experiment-version-1.jsonl")
"""Never regenerate this file: it stands for those that users have."""


def conduct(backend="ibm_small", **options):
    options = {"bits": [1, 2], "shots": 50, "output": "e.jsonl"} | options
    return ql.experiment("bernstein-vazirani", backend=backend, **options)


def widths(job):
    return [item.circuit.cregs[0].size for item in job.program.items]


def test_sizes_are_interleaved_in_one_job_whose_time_is_stated_first(cloud):
    lines, before = [], []
    cloud.on_submission = lambda job: before.extend(lines)
    small, large = conduct(announce=lines.append)
    (job,) = cloud.jobs
    assert widths(job) == [2, 1, 2, 2, 1, 2]
    assert any(line.startswith("device time on ibm_small: at least 0.1 s") for line in before)
    assert (large.success, large.advantage, large.job_ids) == (1, True, ("job0",))
    assert (large.simulated, large.shots, small.shots) == (False, 200, 100)
    (record,) = Path("e-jobs").iterdir()
    assert [result.concepts for result in ql.Job(record).fetch()[:2]] == [
        large.concepts,
        small.concepts,
    ]
    with pytest.raises(ValueError, match="job records in e-jobs"):
        ql.Job("e.jsonl")
    cloud.requests.clear()
    assert conduct() == read_experiment("e.jsonl") == (small, large)
    assert not cloud.requests


def test_a_class_that_needs_more_shots_is_repeated(cloud):
    rows = conduct(shots=None)
    assert [(row.shots_per_target, row.shots) for row in rows] == [(2048, 4096), (1024, 4096)]
    assert (sorted(widths(cloud.jobs[0])), len(cloud.jobs)) == ([1] * 4 + [2] * 4, 1)


def test_as_few_jobs_as_the_limits_allow(cloud, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXECUTIONS", 200)
    assert conduct()[1].job_ids == ("job0", "job1")
    assert [widths(job) for job in cloud.jobs] == [[2, 1, 2, 2], [1, 2]]


def test_nothing_is_spent_on_a_dry_run_or_a_refusal(cloud, qlearn):
    code, out, _ = qlearn(f"{LINE} --no-run")
    assert (code, "device time" in out, Path("qlearn-jobs").exists()) == (0, True, False)
    assert "classical queries" in qlearn(f"{LINE} --method classical")[2]
    assert "only noise" in qlearn("experiment grover --size 2 --backend ibm_small")[2]
    cloud.usage["usage_consumed_seconds"] = 590
    assert "has 10 s left" in qlearn(f"{LINE} --shots 10000")[2]
    assert not cloud.jobs


def test_the_same_command_resumes_on_the_same_device(cloud, qlearn, spawn, monkeypatch):
    cloud.on_submission = lambda job: process.kill()
    process = spawn(LINE)
    process.communicate(timeout=120)
    cloud.on_submission, cloud.devices["ibm_small"].queue = lambda job: None, 99
    code, out, err = qlearn(f"{LINE} --json")
    assert code == 0, err
    row = json.loads(out)["rows"][1]
    assert (row["backend"], row["success"], len(cloud.jobs)) == ("ibm_small", 1, 1)


def test_only_the_jobs_that_were_not_sent_are_sent_after_a_crash(cloud, monkeypatch):
    def crash(line):
        if line.startswith("submitted"):
            raise KeyboardInterrupt

    monkeypatch.setattr(limits, "MAX_EXECUTIONS", 200)
    with pytest.raises(KeyboardInterrupt):
        conduct("least-busy", announce=crash)
    cloud.devices["ibm_small"].queue = 99
    assert [row.shots for row in conduct("least-busy")] == [100, 200]
    assert [job.payload["backend"] for job in cloud.jobs] == ["ibm_small"] * 2


def test_a_time_out_loses_nothing(cloud):
    cloud.new_status = "Queued"
    with pytest.raises(TimeoutError, match="same experiment again"):
        conduct(timeout=0)
    cloud.jobs[0].status = "Completed"
    assert (conduct(resubmit=True)[1].success, len(cloud.jobs)) == (1, 1)


@pytest.mark.parametrize("loss", ["failed", "never arrived", "record deleted"])
def test_a_lost_job_is_paid_for_again_only_on_request(cloud, loss):
    cloud.new_status = "Failed"
    if loss == "never arrived":
        cloud.refuse["POST /jobs"] = 400
    with pytest.raises(JobError):
        conduct()
    cloud.new_status, cloud.refuse, sent = "Completed", {}, len(cloud.jobs)
    if loss == "record deleted":
        shutil.rmtree("e-jobs")
    with pytest.raises(JobError, match="--resubmit"):
        conduct()
    assert len(cloud.jobs) == sent
    assert [row.shots for row in conduct(resubmit=True)] == [100, 200]
    assert len(cloud.jobs) == sent + 1


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_format_1_opens_and_resumes_with_no_network(cloud, encoding, newline):
    file = Path("e.jsonl")
    file.write_text(VERSION_1.read_text("utf-8"), encoding, newline=newline)
    before, (parity, task, simulated) = file.read_bytes(), read_experiment(file)
    assert (parity.success, parity.advantage, parity.job_ids) == (0.945, True, ("job0",))
    assert (task.success, task.advantage) == (pytest.approx(0.94), False)
    assert {trial.target: trial.hits for trial in parity.trials} == {0: 100, 1: 96, 2: 94, 3: 88}
    pets = ql.TruthTable([[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 0, 1]], names=["ant", "bée", "cat"])
    tasks = [ql.BernsteinVazirani(2), ql.Task(pets, ["six", "six", "four"], [2, 1, 1])]
    assert ql.experiment(tasks, "impatient", "ibm_small", shots=100, output=file) == (parity, task)
    assert ql.experiment(tasks[0], "impatient", shots=10, output=file) == (simulated,)
    assert (file.read_bytes(), cloud.requests) == (before, [])
