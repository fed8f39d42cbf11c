import json
import shlex
import sys

import pytest

from qlearn_circuits.cli import main
from qlearn_circuits.studies.sweep import read_sweep


@pytest.fixture
def sweep(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "qlearn_circuits.running.ibm.service", None)

    def run(words):
        code = main(["sweep", *shlex.split(words), "--workers", "0"])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def column(sweep):
    def read(words, name):
        code, out, _ = sweep(f"{words} --no-run --json")
        assert code == 0
        return [row[name] for row in json.loads(out)["rows"]]

    return read


@pytest.mark.parametrize(
    ("text", "sizes"),
    [
        ("4,6,4", [4, 6]),
        ("4..6,9", [4, 5, 6, 9]),
        ("4..9+2", [4, 6, 8]),
        ("2**2..2**4x2", [4, 8, 16]),
        ("4..20x2", [4, 8, 16]),
        ("0xe..0x10", [14, 15, 16]),
    ],
)
def test_lists_and_ranges(column, text, sizes):
    assert column(f"grover --size {text} --method classical", "size") == sizes


def test_any_option_takes_a_list(column):
    assert column("battleship --size 16 --alpha 0.25,0.5", "concepts") == [
        "Battleship(16, 4)",
        "Battleship(16, 8)",
    ]
    words = "grover --size 16 --method amplified --method fixed-point"
    assert column(f"{words} --iterations 0..1 --success 0.9", "options") == [
        "iterations=0",
        "iterations=1",
        "success=0.9",
    ]
    assert column("hidden-shift --values 1,1,0,0,0,1 --shape 2,3", "size") == [6]


def test_targets(column, tmp_path):
    assert column("majority --bits 2 --target all", "target") == [0, 1, 2, 3]
    assert column("majority --bits 4 --target 0b101,2..3", "target") == [5, 2, 3]
    assert [bool(e) for e in column("majority --bits 4,8 --target 200", "error")] == [True, False]
    (tmp_path / "t.csv").write_text('name,x,y\n"a, b",0,1\n007,1,1\nc,0,0\n')
    words = "table t.csv --target 'a, b' --target 007,c"
    assert column(words, "target_name") == ["a, b", "007", "c"]


def test_tasks_and_tolerances(sweep, tmp_path):
    words = "bernstein-vazirani --bits 2,3 --answers and --target 3 --tolerance 0,1e-6 -o s.csv"
    assert sweep(words)[0] == 0
    assert [(row.guess, row.success_rate) for row in read_sweep("s.csv")] == [(1, 1)] * 2 + [
        (0, 1)
    ] * 2
    (tmp_path / "t.csv").write_text("name,x,y,kind\nant,0,0,bug\nbee,0,1,bug\ncat,1,0,pet\n")
    assert sweep("table t.csv --answers kind --target all --method exact -o t-rows.csv")[0] == 0
    assert [row.guess for row in read_sweep("t-rows.csv")] == [0, 0, 1]


def test_a_table_that_changed_is_a_new_point(sweep, tmp_path):
    for table in ("0,0,1\n0,1,1\n", "0,0,1\n1,1,1\n", "0,0,1\n1,1,1\n"):
        (tmp_path / "t.csv").write_text(table)
        assert sweep("table t.csv --output s.csv")[0] == 0
    assert len(read_sweep("s.csv")) == 2


def test_table_file_and_plot(sweep, tmp_path):
    code, out, err = sweep("majority --bits 4,5 --method odd-majority --output s.csv --plot s.png")
    assert code == 0
    assert "0.7656" in out
    assert "1 of 2 points failed" in err
    assert [row.confirmed for row in read_sweep("s.csv")] == [None, True]
    assert (tmp_path / "s.png").read_bytes().startswith(b"\x89PNG")


def test_the_exit_code_is_1_if_every_point_fails(sweep):
    code, _, err = sweep("majority --bits 4 --method bisect --plot s.png")
    assert (code, "is for ships" in err) == (1, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--bits 8..4", "4..16+2"),
        ("--bits 4..8x1", "4..16+2"),
        ("--bits 4..8+0", "4..16+2"),
        ("--bits 1..2**40", "add a step"),
        ("--bits 4,", "empty entry"),
        ("--bits 4-8", "whole number"),
        ("--bits 4 --target 0101", "bit string"),
        ("--bits 4 --success high", "--success"),
        ("--bits 4 --backend ibm_kingston", "qlearn submit"),
        ("--bits 4 --plot s.txt", ".png"),
        ("--bits 4 --plot s.png --output s.png", "different names"),
        ("--bits 4 --output no/s.csv", "no/s.csv"),
        ("--bits 4 --output .", "not a regular file"),
    ],
)
def test_mistakes_give_one_line_and_no_file(sweep, tmp_path, words, message):
    code, out, err = sweep(f"majority {words}")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not list(tmp_path.iterdir())
