import contextlib
import csv
import io
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import loky
import numpy as np
import portalocker
import psutil
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import qlearn_circuits as ql
from qlearn_circuits.studies.sweep import Row, read_sweep
from qlearn_circuits.studies.sweep.cells import from_cell, to_cell
from qlearn_circuits.studies.sweep.file import appending
from qlearn_circuits.studies.sweep.workers import on_local_cores

STORED = Path(__file__).parent / "fixtures" / "sweep-format-1.csv"
NAMES = ["007", "=1+1", 'Zoë, "z"']


def here(*arguments, **options):
    return ql.sweep(*arguments, **{"workers": 0, "shots": 100} | options)


def small(**options):
    """Eight points, two of which have no class."""
    return ql.sweep(
        "battleship", ["amplified", "bisect"], size=[4, 16], length=[3, 5], shots=100, **options
    )


def stored_points(output):
    table = ql.TruthTable([[0, 0, 0], [1, 0, 0], [0, 1, 1]], names=NAMES)
    return (
        *here(table, "exact", targets="all", output=output),
        *here("majority", ["amplified", "bisect"], bits=4, output=output),
        *here("majority", bits=64, run=False, output=output),
    )


def lethal():
    """A class that kills the process that builds its teacher. It is local, to travel by value."""

    class Lethal(ql.Grover):
        def teacher(self, target):
            os._exit(9)

    return Lethal(8)


def resaved(edit=lambda rows: rows, **dialect):
    rows = list(csv.reader(io.StringIO(STORED.read_text("utf-8-sig"))))
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(edit(rows))
    return text.getvalue().encode()


# Figures


def test_a_row_has_the_figures_of_plan_cost_and_learn():
    concepts = ql.Majority(8)
    (row,) = here(concepts, targets=178, shots=2000)
    plan, teacher = ql.plan(concepts), concepts.teacher(178)
    assert (row.family, row.parameters, row.size) == ("majority", "bits=8", 256)
    assert (row.iterations, row.membership_queries, row.equivalence_queries) == (1, 3, 1)
    assert row.target_success == pytest.approx(0.730538324893)
    assert row.two_qubit_gates == ql.cost(plan, teacher).two_qubit_gates
    assert row.hits == ql.learn(plan, teacher, shots=2000, seed=row.seed).counts[178]
    assert row.success_low < row.success_rate < row.success_high
    assert row.success_rate == pytest.approx(0.7305, abs=0.04)
    assert (row.guess, row.confirmed, row.total_membership_queries) == (178, True, 6000)


def test_options_apply_to_the_methods_that_take_them():
    methods = ["amplified", "fixed-point", "classical"]
    rows = here("grover", methods, size=np.array([64]), iterations=range(2), success=0.9, run=False)
    assert [row.learner for row in rows] == [
        "amplified iterations=0",
        "amplified iterations=1",
        "fixed-point success=0.9",
        "classical",
    ]
    assert {row.shots for row in rows} == {None}
    assert [row.qubits is None for row in rows] == [False, False, False, True]


def test_a_device_model_adds_its_estimate():
    pytest.importorskip("qiskit_ibm_runtime")
    ideal, noisy = here(ql.Majority(4), backends=["aer", "FakeManilaV2", "fake_manila"], shots=500)
    assert (ideal.estimated_success, noisy.backend) == (None, "fake_manila")
    assert noisy.device_two_qubit_gates >= noisy.two_qubit_gates
    assert max(noisy.estimated_success, noisy.success_rate) < ideal.target_success - 0.05


def test_a_task_is_scored_by_its_answer(tmp_path):
    file, concepts = tmp_path / "s.csv", ql.Majority(4)
    parity = ql.Task(concepts, answers=lambda a: a.bit_count() % 2)
    (row,) = here(parity, targets=7, shots=2000, output=file)
    chances = ql.plan(concepts).distribution(7)
    right = sum(p for label, p in enumerate(chances) if label.bit_count() % 2)
    assert (row.target, row.guess, row.target_success) == (7, 1, pytest.approx(right))
    assert row.success_low < right < row.success_high
    by_name = here("majority", bits=4, answers=parity.answer, targets=7, shots=2000, output=file)
    assert by_name == read_sweep(file) == (row,)


def test_tasks_and_tolerances_are_points_of_their_own():
    concepts = ql.Grover(4)
    tasks = [
        concepts,
        ql.Task(concepts),
        *(ql.Task(concepts, answers) for answers in ([0, 0, 1, 1], [0, 1, 0, 1], list("abab"))),
        *(ql.Task(concepts, prior=prior) for prior in ([1, 1, 1, 2], [3, 3, 3, 6], [2, 1, 1, 1])),
    ]
    assert len(here(tasks, run=False)) == 6
    exact, usual, rough = here(ql.Battleship(2**14, 3), tolerance=[0, 0.0, 1e-6, 0.1], run=False)
    assert [row.options for row in (exact, usual, rough)] == [
        "tolerance=0.0",
        None,
        "tolerance=0.1",
    ]
    for row, tolerance in ((exact, 0), (rough, 0.1)):
        costed = ql.cost(ql.plan(ql.Battleship(2**14, 3)), tolerance=tolerance)
        assert row.two_qubit_gates == costed.two_qubit_gates


def test_more_random_targets_extend_the_list():
    few, more = (here(ql.Grover(8), random_targets=k, run=False) for k in (3, 20))
    assert more[:3] == few
    assert sorted(row.target for row in more) == list(range(8))


def test_failing_points_are_recorded_with_what_was_found():
    rows = small(workers=0)
    assert [bool(row.error) for row in rows] == [False] * 2 + [True] * 2 + [False] * 4
    assert "fills the ring" in rows.failures[0].error
    assert "fills the ring" in repr(rows)
    outside, too_long = here(ql.Grover(2**60), targets=[2**60, 5])
    assert "target must be" in outside.error
    assert "LimitError" in too_long.error
    assert too_long.two_qubit_gates > too_long.membership_queries > 10**8


def test_progress_counts_points():
    messages = []
    with ql.progress(messages.append):
        small(workers=0, run=False)
    assert {"0 of 8 points", "8 of 8 points, 2 failed"} <= set(messages)


def test_html_keeps_names_as_text():
    rows = here(ql.TruthTable([[0], [1]], names=["<b>", "x"]), targets="<b>", run=False)
    assert "&lt;b&gt;" in rows._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"backends": ["aer", "ibm_kingston"]}, "qlearn submit"),
        ({"backends": "least-busy"}, "qlearn submit"),
        ({"backends": "fake_nowhere"}, "no backend"),
        ({"backends": [None]}, "must be names"),
        ({"methods": "quick"}, "no method"),
        ({"success": 0.9}, "it is for fixed-point"),
        ({"bitz": 4}, "spelling"),
        ({"bits": None}, "needs bits="),
        ({"bits": []}, "empty"),
        ({"bits": range(10**12)}, "over the limit"),
        ({"bits": 40, "targets": "all"}, "over the limit"),
        ({"targets": 1, "random_targets": 1}, "not both"),
        ({"executor": object()}, "get_executor"),
        ({"workers": -1}, "workers"),
    ],
)
def test_mistakes_are_refused_before_any_work(options, message, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "qlearn_circuits.running.ibm.service", None)
    with pytest.raises((ValueError, TypeError), match=message):
        ql.sweep("majority", **{"bits": 4} | options, output=tmp_path / "s.csv")
    assert not list(tmp_path.iterdir())


# Identity of points


def test_a_point_does_not_depend_on_its_neighbours_or_spelling():
    rows = here("majority", ["exact", "amplified"], bits=[2, 4], seed=5)
    assert here(ql.Majority(4), seed=5) == rows.where(size=16, method="amplified")
    assert len({row.seed for row in (*rows, *here(ql.Majority(4), seed=6))}) == 5


def test_classes_with_one_repr_are_told_apart_by_content():
    class Mine(ql.ConceptClass):
        size = points = 3

        def __init__(self, step):
            self.step = step

        def _accepts(self, concept, point):
            return point == concept * self.step % 3

    classes = [
        *(ql.TruthTable([[0, 0], row]) for row in ([0, 1], [1, 0])),
        *(ql.HiddenShift(values) for values in ([1, 0, 0, 0], [1, 1, 0, 0])),
        *(Mine(step) for step in (1, 2, 2)),
    ]
    rows = here(classes, "classical", run=False)
    assert [row.error for row in rows] == [None] * 6


# Files


def test_the_stored_format_1_file_opens_and_resumes(tmp_path):
    rows = read_sweep(STORED)
    assert [row.target_name for row in rows[:3]] == NAMES
    assert (rows[3].concepts, rows[3].success_probability) == ("Majority(4)", 0.765625)
    assert rows[4].error.startswith("NotApplicable")
    assert (rows[5].size, rows[5].target) == (2**64, 2**64 * 6180339887 // 10**10)
    file = tmp_path / "s.csv"
    file.write_bytes(STORED.read_bytes())
    assert stored_points(file) == rows
    assert file.read_bytes() == STORED.read_bytes()


def test_a_file_cut_at_any_byte_is_completed(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda handle: None)  # thousands of waits for the disk
    whole, rows, file = STORED.read_bytes(), read_sweep(STORED), tmp_path / "s.csv"
    for cut in range(len(whole) + 1):
        file.write_bytes(whole[:cut])
        with appending(file) as (found, append):
            for row in rows[len(found) :]:
                append(row)
        assert file.read_bytes() == whole


@given(st.text(st.characters(), min_size=1) | st.text("'\\ nx20=1", min_size=1))
@example("null")
def test_any_text_reads_back_and_starts_no_formula(text):
    cell = to_cell(text)
    assert from_cell(cell, str) == text
    assert re.match("['A-Za-z]|0b", cell)
    assert cell.isprintable()


@pytest.mark.parametrize(
    "value", ["007", "1e5", "=A1", "+x", "-x", "@x", "\tx", "TRUE", "SEPT2", "May 5", "1/2", 10**12]
)
def test_what_a_spreadsheet_would_change_is_marked_as_text(value):
    assert to_cell(value).startswith("'")


@given(st.text(min_size=1), st.integers(0, 2**10000), st.floats(0, 1), st.booleans())
def test_rows_survive_the_file(tmp_path_factory, text, label, chance, truth):
    row = Row(family="table", method="exact", backend="aer", seed=1, key="k" + "0" * 20)
    row = replace(row, target_name=text, error=text, guess=label, amplitude=chance, confirmed=truth)
    file = tmp_path_factory.mktemp("rows") / "s.csv"
    with appending(file) as (_, append):
        append(row)
    assert read_sweep(file) == (row,)


@pytest.mark.parametrize(
    "content",
    [
        resaved(),
        resaved(quoting=csv.QUOTE_ALL).rstrip(),
        resaved(lineterminator="\r"),
        resaved(lambda rows: [["My sweep"], [], *rows, [""] * 34]),
        resaved(lambda rows: [[*row, "notes"] for row in rows]),
        resaved().replace(b"true", b"TRUE").replace(b"1.0,", b"1,"),
    ],
    ids=["crlf", "quoted", "cr", "title", "extra column", "excel values"],
)
def test_a_resaved_file_resumes(content, tmp_path):
    file = tmp_path / "s.csv"
    file.write_bytes(content)
    added = here("grover", size=4, output=file)
    assert read_sweep(file) == read_sweep(STORED) + added
    assert file.read_bytes().startswith(content)


@pytest.mark.parametrize(
    "content",
    [
        re.sub(rb"(\d)\.(\d)", rb"\1,\2", resaved(delimiter=";")),
        resaved(delimiter="\t"),
        resaved(lambda rows: [row[::-1] for row in rows]),
    ],
    ids=["semicolons", "tabs", "reordered"],
)
def test_another_layout_is_read_but_not_added_to(content, tmp_path):
    file = tmp_path / "s.csv"
    file.write_bytes(content)
    assert read_sweep(file) == read_sweep(STORED)
    with pytest.raises(ValueError, match="cannot be added"):
        here("grover", size=4, output=file)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"my thesis", "not a sweep"),
        (b"1,0\n1,1", "not a sweep"),
        (b"1,0", "not a sweep"),
        (b"\x89PNG\r\n", "not UTF-8"),
        (resaved().decode().encode("utf-16"), "CSV UTF-8"),
        (b"format,method,new,key\n2,exact,x,y\n", "format 2.*upgrade"),
        (resaved(lambda rows: [row[:3] + row[4:] for row in rows]), "concepts is missing"),
        (resaved().replace(b"'18446744073709551616", b"1.84467E+19"), "line 7: column size"),
        (resaved() + b"my note", "line 8: the row has no key"),
    ],
    ids=range(9),
)
def test_other_files_are_refused_and_left_alone(content, message, tmp_path):
    file = tmp_path / "s.csv"
    file.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        here("grover", size=4, output=file)
    assert file.read_bytes() == content


def test_a_second_sweep_on_one_file_is_refused(tmp_path):
    file = tmp_path / "s.csv"
    with appending(file), pytest.raises(ValueError, match="another sweep"):
        here("grover", size=4, output=file)
    assert here("grover", size=4, output=file) == read_sweep(file)


def test_the_file_itself_is_never_locked(tmp_path):
    """On Windows a lock on it would shut out every reader."""
    file = tmp_path / "s.csv"
    with appending(file) as (_, append), file.open("rb") as reader:
        portalocker.lock(reader, portalocker.LOCK_EX | portalocker.LOCK_NB)
        portalocker.unlock(reader)
        append(read_sweep(STORED)[0])
        assert read_sweep(file) == read_sweep(STORED)[:1]
    assert list(tmp_path.iterdir()) == [file]


# Workers


@pytest.mark.skipif(sys.platform == "win32", reason="these signals are POSIX's")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_process_outlives_its_parent(ending):
    program = (
        "import ctypes\n"
        "from qlearn_circuits.studies.sweep.workers import on_local_cores\n"
        "def work(seconds):\n"
        "    print('working', flush=True)\n"
        "    ctypes.PyDLL(None).sleep(seconds)  # holds the interpreter's lock, as Aer does\n"
        "list(on_local_cores(work, [60, 60], 2))\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        assert parent.stdout.read(len("working\n") * 2).count(b"working") == 2
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(getattr(signal, ending))

        def running(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                return process.status() != psutil.STATUS_ZOMBIE

        deadline = time.monotonic() + 30  # only so that a failure ends
        while any(map(running, family)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert len(family) >= 2
        assert not any(map(running, family))


def test_a_killed_script_resumes_without_a_main_guard(tmp_path):
    script = tmp_path / "study.py"
    script.write_text(
        "import os, sys\n"
        "import qlearn_circuits as ql\n"
        "print('started', flush=True)\n"
        "ql.learn(ql.plan(ql.Majority(14)), ql.Majority(14).teacher(1))  # starts Aer's threads\n"
        "with ql.progress(lambda text: text.startswith(sys.argv[1]) and os._exit(9)):\n"
        "    ql.sweep('battleship', ['amplified', 'bisect'], size=[4, 16], length=[3, 5],\n"
        "             shots=100, output='s.csv', workers=int(sys.argv[2]))\n"
    )

    def run(*arguments):
        command = [sys.executable, script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    assert run("3 of", "0").returncode == 9
    first = (tmp_path / "s.csv").read_bytes()
    assert len(read_sweep(tmp_path / "s.csv")) == 3
    ended = run("never", "2")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "started\n", "")
    assert (tmp_path / "s.csv").read_bytes().startswith(first)
    rows = read_sweep(tmp_path / "s.csv")
    assert len(rows) == 8
    assert set(rows) == set(small(workers=0))


def test_a_dead_worker_costs_only_its_point():
    dead, alive = ql.sweep([lethal(), ql.Grover(4)], workers=1)
    assert "worker process died" in dead.error
    assert (alive.error, alive.success_rate) == (None, 1)


def test_a_broken_executor_hands_over_to_local_cores():
    with loky.ProcessPoolExecutor(1) as executor:
        dead, alive = ql.sweep([lethal(), ql.Grover(4)], executor=executor)
    assert "worker process died" in dead.error
    assert (alive.error, alive.success_rate) == (None, 1)


def test_workers_share_the_cores():
    threads = dict(on_local_cores(os.getenv, ["OMP_NUM_THREADS", "RAYON_NUM_THREADS"], 2))
    assert set(threads.values()) == {str(max(loky.cpu_count() // 2, 1))}


def test_threads_give_the_same_rows_and_stay_usable():
    with ThreadPoolExecutor(3) as executor:
        assert small(executor=executor) == small(workers=0)
        assert executor.submit(abs, -1).result() == 1


def test_a_dask_cluster_gives_the_same_rows(tmp_path):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        rows = small(executor=client.get_executor(), output=tmp_path / "s.csv")
    assert rows == small(workers=0)
    assert set(read_sweep(tmp_path / "s.csv")) == set(rows)
