"""Whatever goes wrong after the record is written, the job is neither lost nor sent again."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

import pytest
from ibm.helpers import PROBLEM, submit
from ibm.server import TOKEN

import qlearn_circuits as ql
from qlearn_circuits.running.ibm.service import JobError


def statuses(cloud):
    return [job.status for job in cloud.jobs]


def test_submit_status_and_fetch_as_commands(cloud, qlearn):
    cloud.new_status = "Queued"
    code, out, err = qlearn(f"submit {PROBLEM} --backend least-busy --target 6 --target 3 --json")
    path = json.loads(out)["record"]
    assert code == 0
    assert "estimated success" in err
    assert json.loads(qlearn(f"status {path} --json")[1])["state"] == "queued"
    cloud.jobs[0].status = "Completed"
    results = json.loads(qlearn(f"fetch {path} --json")[1])["results"]
    assert [(result["target"], result["guess"]) for result in results] == [(6, 6), (3, 3)]

    cloud.requests.clear()
    assert "0b011 (confirmed)" in qlearn(f"fetch {path}")[1]
    assert "done" in qlearn(f"status {path}")[1]
    assert "has finished already" in qlearn(f"cancel {path}")[2]
    assert (cloud.requests, len(cloud.jobs)) == ([], 1)


def test_the_record_is_whole_before_the_job_is_sent(cloud):
    seen = []
    cloud.on_submission = lambda job: seen.append(json.loads(Path("job.json").read_text()))
    submit(record="job.json")
    (before,), after = seen, json.loads(Path("job.json").read_text())
    assert (before["state"], before["job_id"], before["seed"]) == ("submitting", None, 1)
    assert cloud.jobs[0].payload["tags"] == [before["tag"]]
    assert before["versions"]["qlearn-circuits"] == ql.__version__
    assert after == before | {"state": "done", "job_id": "job0"}


@pytest.mark.parametrize("ending", ["crash", "ctrl-c"])
def test_a_process_that_ends_before_it_hears_the_id(cloud, spawn, qlearn, ending):
    if ending == "ctrl-c" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    ended = threading.Event()

    def end(job):
        process.kill() if ending == "crash" else process.send_signal(signal.SIGINT)
        ended.wait()

    cloud.on_submission = end
    process = spawn(f"learn {PROBLEM} --target 6 --backend ibm_medium")
    _, err = process.communicate(timeout=120)
    ended.set()
    (path,) = Path("qlearn-jobs").resolve().iterdir()
    assert str(path) in err.splitlines()[-1]
    assert "Traceback" not in err
    assert "WARNING" not in err
    assert ending == "crash" or (process.returncode, "interrupted" in err) == (130, True)
    assert ql.Job(path).job_id is None
    assert json.loads(qlearn(f"fetch {path} --json")[1])["results"][0]["guess"] == 6
    assert len(cloud.jobs) == 1


def test_a_time_out_names_the_record_and_leaves_the_job(cloud, qlearn):
    cloud.new_status = "Queued"
    code, _, err = qlearn(f"learn {PROBLEM} --target 6 --backend ibm_medium --timeout 0.01")
    (path,) = Path("qlearn-jobs").resolve().iterdir()
    assert code == 2
    assert f"still queued on ibm_medium after 0.01 s; the record is {path}" in err
    cloud.jobs[0].status = "Completed"
    assert (ql.Job(path).fetch(0)[0].guess, len(cloud.jobs)) == (6, 1)


def test_fetch_waits_through_the_queue(cloud):
    cloud.new_status = "Queued"
    job, later = submit(), ["Queued", "Running", "Completed"]

    def advance(request):
        if request == "GET /jobs":
            cloud.jobs[0].status = later.pop(0)

    cloud.on_request = advance
    assert (job.fetch()[0].guess, later) == (6, [])


def test_a_duplicate_from_a_503_is_cancelled(cloud, capsys):
    cloud.new_status, cloud.submission_replies = "Queued", [503]
    job = submit()
    assert statuses(cloud) == ["Queued", "Cancelled"]
    assert "duplicate job, job1: cancelled" in capsys.readouterr().err
    cloud.jobs[0].status = "Completed"
    assert ql.Job(job.path).fetch()[0].job_id == "job0"


def test_a_duplicate_that_has_run_is_reported(cloud):
    cloud.submission_replies = [503]
    assert ql.Job(submit().path).status().duplicates == {"job1": "done"}


def test_a_duplicate_that_was_missed_is_found_later_and_the_furthest_is_kept(cloud):
    cloud.new_status, cloud.submission_replies = "Queued", [503, 503]
    cloud.refuse["GET /jobs"] = 500
    job = submit()
    assert (job.job_id, statuses(cloud)) == ("job2", ["Queued"] * 3)
    cloud.jobs[1].status, cloud.refuse = "Running", {"POST .*/cancel": 403}
    assert job.status().duplicates == {"job0": "queued", "job2": "queued"}
    cloud.refuse.clear()
    assert ql.Job(job.path).status().job_id == "job1"
    assert statuses(cloud) == ["Cancelled", "Running", "Cancelled"]


def test_a_submission_that_only_ever_got_503_is_found_by_its_tag(cloud):
    cloud.new_status, cloud.submission_replies = "Queued", [503] * 6
    assert submit().job_id == "job0"
    assert statuses(cloud) == ["Queued"] + ["Cancelled"] * 5


def test_a_submission_that_never_arrived_is_not_sent_again(cloud, qlearn):
    submit()
    cloud.refuse["POST /jobs"] = 503
    with pytest.raises(JobError, match=r"could not submit.*lost\.json"):
        submit(record="lost.json")
    cloud.refuse.clear()
    assert ql.Job("lost.json").status().state == "not found"
    for command in ("fetch", "cancel"):
        assert "the submission has not arrived" in qlearn(f"{command} lost.json")[2]
    assert len(cloud.jobs) == 1


def test_an_outage_while_fetching_loses_nothing(cloud):
    job = submit(record="job.json")
    cloud.refuse["GET .*/results"] = 500
    with pytest.raises(JobError, match=r"could not fetch the result.*job\.json"):
        job.fetch()
    cloud.refuse.clear()
    assert job.fetch()[0].guess == 6


def test_a_failed_job(cloud, qlearn):
    cloud.new_status = "Queued"
    submit(record="job.json")
    cloud.jobs[0].status, cloud.jobs[0].reason = "Failed", f"the fridge is warm, {TOKEN}"
    code, _, err = qlearn("fetch job.json")
    assert code == 2
    assert "the fridge is warm, [token]" in err
    assert "the fridge is warm, [token]" in Path("job.json").read_text()


def test_a_cancelled_job(cloud, qlearn):
    cloud.new_status = "Running"
    submit(record="job.json")
    for _ in range(2):
        assert json.loads(qlearn("cancel job.json --json")[1])["state"] == "cancelled"
    assert statuses(cloud) == ["Cancelled"]
    assert "the job job0 was cancelled" in qlearn("fetch job.json")[2]


def test_a_job_that_ibm_has_deleted(cloud):
    job = submit()
    cloud.jobs.clear()
    with pytest.raises(JobError, match="Job not found: job0"):
        job.fetch()


def test_a_record_is_never_overwritten(cloud):
    saved = submit(record="job.json").path.read_bytes()
    with pytest.raises(FileExistsError, match="never overwritten"):
        submit(record="job.json")
    assert (Path("job.json").read_bytes(), len(cloud.jobs)) == (saved, 1)


@pytest.mark.parametrize("links", [True, False])
def test_a_path_taken_during_compiling_is_left_alone(cloud, monkeypatch, links):
    def unsupported(*paths):
        raise PermissionError

    if not links:
        monkeypatch.setattr(os, "link", unsupported)
    with pytest.raises(FileExistsError, match="never overwritten"):
        submit(record="job.json", announce=lambda line: Path("job.json").write_text("theirs"))
    assert (Path("job.json").read_text(), cloud.jobs) == ("theirs", [])
    assert submit(record="other.json").fetch()[0].guess == 6
    assert sorted(os.listdir()) == ["home", "job.json", "other.json"]


def test_a_job_does_not_write_over_one_that_took_its_path(capsys):
    first = submit([1], record="job.json")
    first.path.unlink()
    submit([2], record="job.json")
    assert first.fetch()[0].guess == 1
    assert "now belongs to another job" in capsys.readouterr().err
    assert ql.Job("job.json").fetch()[0].guess == 2


def test_a_stale_process_does_not_erase_saved_counts(cloud):
    cloud.new_status = "Queued"
    stale = submit()
    cloud.jobs[0].status = "Completed"
    ql.Job(stale.path).fetch()
    stale.status()
    assert ql.Job(stale.path).status(refresh=False).fetched


def test_a_full_disk_leaves_the_first_record_and_still_gives_the_result(cloud, monkeypatch):
    def full(handle):
        raise OSError("No space left on device")

    cloud.on_submission = lambda job: monkeypatch.setattr(os, "fsync", full)
    assert submit(record="job.json").fetch()[0].guess == 6
    assert ql.Job("job.json").job_id is None
    assert ql.Job("job.json").fetch()[0].guess == 6
