import json
import os
import signal
import subprocess
import sys

import pytest
from dense import outcomes
from qiskit import QuantumCircuit, qasm3, qpy

import qlearn_circuits as ql
from qlearn_circuits.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        code = main(line.split())
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def document(run):
    def document(line):
        code, out, err = run(f"{line} --json")
        assert (code, err) == (0, "")
        return json.loads(out)

    return document


def test_the_main_job(run):
    code, out, err = run("learn majority --bits 12 --target 0b101100101101 --seed 1")
    assert (code, err) == (0, "")
    for fact in ("0b101100101101 (confirmed)", "0.9986", "3 membership + 1 equivalence"):
        assert fact in out


def test_json_has_the_attribute_names(document):
    concepts = ql.Battleship(64, 3)
    plan = ql.plan(concepts, "exact")
    planned = document("plan battleship --size 2**6 --length 3 --method exact")
    for name in ("amplitude", "success_probability", "membership_queries", "equivalence_queries"):
        assert planned[name] == getattr(plan, name)
    learned = document(
        "learn battleship --size=64 --length 3 --target 0x25 --method exact --shots 9"
    )
    assert (learned["guess"], learned["confirmed"], learned["counts"]) == (37, True, {"37": 9})
    assert (
        document("cost battleship --size 64 --length 3")["depth"]
        == ql.cost(ql.plan(concepts)).depth
    )
    assert document("bounds battleship --size 64 --alpha 0.25")["gamma"] == "1/4"
    assert "bisect" in [row["method"] for row in document("compare grover --size 9")["methods"]]


def test_a_random_target_follows_the_seed(document):
    first, again, other = (
        document(f"learn bernstein-vazirani --bits 90 --seed {s}") for s in (1, 1, 2)
    )
    assert first == again
    assert first["guess"] == first["target"] != other["target"]


def test_digits_that_look_like_bits(run):
    for line in (
        "majority --bits 12 --target 101",
        "grover --size 64 --target 011",
        "grover --size 4 --target 10",
    ):
        code, _, err = run(f"learn {line}")
        assert code == 2
        assert "looks like a bit string" in err
    assert "0b000001100101" in run("learn majority --bits 12 --target 0d101")[1]
    code, out, err = run("learn grover --size 64 --target 10")
    assert "10 (confirmed)" in out
    assert "read as a decimal" in err


def test_circuits_are_drawn_and_written(run, document, tmp_path):
    line = "circuit battleship --size 64 --length 3 --target 37"
    assert run(line)[1].count("Membership") == 3
    for options in (
        "-o a.qasm",
        "-o a.qpy",
        "-o b.qasm --expand",
        "-o c.qasm --backend aer",
        "-o a.png",
    ):
        assert run(f"{line} {options}")[0] == 0
    with (tmp_path / "a.qpy").open("rb") as file:
        circuits = qpy.load(file)
    circuits += [qasm3.loads(path.read_text()) for path in tmp_path.glob("*.qasm")]
    circuits.append(qasm3.loads(document(f"{line} --format qasm3")["circuit"]))
    assert [outcomes(circuit)[37] for circuit in circuits] == pytest.approx(
        [0.981973] * 5, abs=1e-6
    )
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_qpy_for_aer_loads_in_qiskit(run, tmp_path):
    assert run("circuit majority --bits 4 --target 9 --backend aer -o a.qpy")[0] == 0
    with (tmp_path / "a.qpy").open("rb") as file:
        assert outcomes(qpy.load(file)[0])[9] == pytest.approx(49 / 64)


def test_no_file_is_lost(run, tmp_path):
    marks = QuantumCircuit(2)
    marks.cz(0, 1)
    kept = {"in.qasm": qasm3.dumps(marks), "t.txt": "0 1\n1 1\n", "notes.png": "my notes"}
    for name, text in kept.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "link.qasm").symlink_to("in.qasm")
    for line, cause in (
        ("circuit grover --size 4 --membership in.qasm -o ./in.qasm --force", "also an input"),
        ("circuit grover --size 4 --membership in.qasm -o link.qasm", "also an input"),
        ("circuit table t.txt -o t.txt --force", "also an input"),
        ("circuit grover --size 4 -o t.txt", "--force"),
        ("plan grover --size 4 --plot notes.png", "--force"),
        ("sweep grover --size 4 --output new.png --plot new.png", "overwrite --output"),
        ("learn grover --size 4 --record new.png --plot ./new.png", "overwrite --record"),
        ("learn grover --size 4 --plot notes.png", "--force"),
    ):
        assert cause in run(line)[2], line
    assert {name: (tmp_path / name).read_text() for name in kept} == kept
    for options in ("-o t.txt --force", "-o t.txt", "-o in.qasm"):
        assert run(f"circuit grover --size 4 {options}")[0] == 0


def test_expressions_and_the_options_for_oracles(run, document, tmp_path):
    assert document("learn grover --size 4 --membership x0&~x1 --method classical")["guess"] == 1
    assert "No such file" in run("check grover --size 4 --membership absent")[2]
    (tmp_path / "z.qasm").write_text('include "qelib1.inc"; qreg q[2]; cz q[0],q[1];')
    line = "learn grover --size 4 --membership z.qasm --method classical"
    assert "--exact-phase" in run(line)[2]
    assert document(f"{line} --exact-phase")["guess"] == 3
    (tmp_path / "b.qasm").write_text('include "qelib1.inc"; qreg q[3]; ccx q[1],q[2],q[0];')
    line = "learn grover --size 4 --membership-bit b.qasm"
    assert "--response 0" in run(line)[2]
    assert document(f"{line} --response first")["guess"] == 3
    assert run(f"{line} --no-check")[0] == 0


def test_a_redirected_drawing_is_utf8_whatever_the_locale():
    command = [sys.executable, "-m", "qlearn_circuits", "circuit", "grover", "--size", "4"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "┌" in done.stdout.decode()


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_ctrl_c_stops_a_run_on_aer():
    program = """if True:
        import signal, sys, qlearn_circuits as ql, qlearn_circuits.cli
        signal.signal(signal.SIGINT, signal.default_int_handler)  # as in a terminal
        with ql.progress(lambda report: print(report, flush=True)):
            qlearn_circuits.cli.main("learn majority --bits 150".split())"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        try:
            next(line for line in process.stdout if line.startswith(b"running"))
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == -signal.SIGINT  # the run itself takes minutes
        finally:
            process.kill()


def test_a_table_file_shows_its_names(run, document, tmp_path):
    (tmp_path / "pets.csv").write_text(
        "pet;fur;fins;eggs\n[b]cat;-1;1;1\ncod;1;-1;-1\nhen;1;1;-1\n"
    )
    _, out, _ = run("learn table pets.csv --target [b]cat --method exact")
    assert "[b]cat (confirmed)" in out
    assert "−1 accepts" in out
    for command in ("plan", "cost", "circuit --target hen", "bounds", "compare"):
        name, *options = command.split()
        assert "−1 accepts" in document(" ".join([name, "table pets.csv", *options]))["note"]
    assert "the names are" in run("learn table pets.csv --target dog")[2]


def test_a_users_oracle_files(run, document, tmp_path):
    membership = QuantumCircuit(4)
    membership.cx([0, 1], 3)
    (tmp_path / "m.qasm").write_text(qasm3.dumps(membership))
    line = "bernstein-vazirani --bits 3 --membership-bit m.qasm"
    learned = document(f"learn {line}")
    assert (learned["guess"], learned["confirmed"]) == (0b011, None)
    assert document(f"check {line}")["target"] == 0b011
    assert "needs the equivalence oracle" in run(f"learn {line} --iterations 1")[2]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("learn majority --bits 4 --target 16", "from 0 to 15"),
        ("learn majority --bits 0", "bits must be"),
        ("learn majority --bits -3", "bits must be"),
        ("learn majority --bits 2.5", "whole number"),
        ("learn majority --bits 1000000000", "10,000"),
        ("learn majority --bits 4 --shots -5", "shots"),
        ("learn majority --bits 4 --shots x", "--shots"),
        ("learn majority --size 4", "majority --bits N"),
        ("learn majority", "--bits N is missing"),
        ("learn majority --bits", "needs a value"),
        ("learn minority --bits 3", "choose from"),
        ("learn battleship --size 8 --length 8", "fills the ring"),
        ("learn grover --size 2**60", "can be planned"),
        ("learn hidden-shift --values 110100 --shape 4,4", "needs 16 values"),
        ("learn majority --bits 4 --membership missing.qasm", "No such file"),
        ("plan table missing.csv", "No such file"),
        ("circuit majority --bits 1000", "to draw"),
        ("circuit majority --bits 4 --format qpy", "--output"),
        ("circuit majority --bits 5 --method odd-majority", "no single circuit"),
        ("teach", "No such command"),
    ],
)
def test_bad_input_gets_one_line(run, line, cause):
    code, out, err = run(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert cause in err


@pytest.mark.parametrize("line", ["--help", "learn --help", "plan majority --bits 9"])
def test_help_and_planning_do_not_load_qiskit(line):
    command = [sys.executable, "-X", "importtime", "-m", "qlearn_circuits", *line.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "majority" in done.stdout.lower()
    assert "qlearn_circuits" in done.stderr
    assert "qiskit" not in done.stderr
