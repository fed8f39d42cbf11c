import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.concepts.registry import FAMILIES
from qlearn_circuits.files.certificate_file import Certificate
from qlearn_circuits.theory.symmetry import GroupSymmetry

SAMPLES = Path(__file__).parent / "certificates"
TASK = ql.Task(ql.TruthTable(np.tri(6, 5, -1)), [0, 1, 0, 1, 0, 2], [3, 1, 2, 2, 1, 1])
STORED = {
    "table": (TASK, 1),
    "worst-case": (ql.Task(ql.BitStrings(3), answers=lambda a: a == 7), 2),
    "distances": (ql.Majority(8), 2),
    "shifts": (ql.Battleship(24, 3), 2),
    "formula": (ql.Grover(2**70), 2**33),
}


def sample(name):
    return SAMPLES / f"format-1-{name}.json"


@pytest.mark.parametrize("name", STORED)
def test_format_1_still_opens(name):
    task, queries = STORED[name]
    verified = ql.verify(sample(name), task)
    assert verified.queries == queries
    assert verified.quantum == pytest.approx(ql.ceiling(task, queries).quantum, abs=1e-5)


class Steps(ql.ConceptClass):
    size, points = 7, 6

    def _accepts(self, concept, point):
        return point < concept


class Pair(ql.ConceptClass):
    size = points = 20
    symmetry = GroupSymmetry(np.isin(np.arange(20), (0, 3)))

    def _accepts(self, concept, point):
        return (point - concept) % 20 in (0, 3)


class OwnShip(ql.Battleship):
    pass


@pytest.mark.parametrize(
    "concepts",
    [
        *(family(*family.examples[-1]) for family in FAMILIES.values()),
        *(Steps(), Pair(), OwnShip(20, 3), ql.TruthTable(ql.Battleship(20, 3).table())),
        ql.Task(ql.Majority(3), answers=list("abcabcab")),
        ql.Task(ql.Grover(5), prior=[1, 0, 1e-9, 7, 0.1]),
    ],
    ids=repr,
)
def test_what_is_saved_verifies(concepts, tmp_path):
    for queries in 0, 1, 2:
        limit = ql.ceiling(concepts, queries)
        limit.save(tmp_path / "proof.json")
        verified = ql.verify(tmp_path / "proof.json", concepts)
        assert (verified.queries, verified.quantum) == (queries, limit.quantum)


def edited(name, place, change, path, *, sign):
    """A sample with one field changed, and with ``sign`` a checksum to match."""
    holder = document = json.loads(sample(name).read_text())
    *parents, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in parents:
        holder = holder[key]
    holder[last] = change(holder[last]) if callable(change) else change
    if sign:
        document["checksum"] = Certificate.model_validate(document).digest()
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize(
    ("name", "place", "change"),
    [
        *((name, "quantum", lambda bound: bound - 1e-6) for name in STORED),
        *((name, "queries", lambda count: count + 1 + count // 99) for name in STORED),
        *((name, "proof", {"kind": "formula"}) for name in STORED if name != "formula"),
        ("formula", "concepts.options.size", 2**69),
        ("formula", "concepts.family", "os.system"),
        ("formula", "concepts", {"family": "table", "options": {"file": "table.csv"}}),
        ("distances", "concepts.options.bits", 6),
        ("distances", "concepts.options.bits", 10),
        ("distances", "concepts.family", "bit-strings"),
        ("distances", "answers", [0, 1] * 128),
        ("distances", "prior", [1.0] + [0.0] * 255),
        ("distances", "proof.diagonals.1", lambda row: [value / 2 for value in row[::-1]]),
        ("distances", "proof.diagonals.1", lambda row: row[1:]),
        ("shifts", "concepts.options.length", 5),
        ("shifts", "concepts.options.size", 25),
        ("shifts", "proof.diagonals.0", lambda row: [value * 0.99 for value in row[::-1]]),
        ("shifts", "proof.diagonals.0.3", -1.0),
        ("table", "concepts.options.rows.2", "01001"),
        ("table", "concepts.options.rows.2", "21001"),
        ("table", "answers", [0, 0, 0, 1, 1, 2]),
        ("table", "answers", [0, 1]),
        ("table", "prior", [0.9, 0.02, 0.02, 0.02, 0.02, 0.02]),
        ("table", "prior", None),
        ("table", "proof.entries.0", lambda row: [0.0] * len(row)),
        ("table", "proof.pattern.0", 10**6),
        ("worst-case", "answers", lambda answers: [a % 2 for a in range(8)]),
        ("worst-case", "prior", [1.0] + [0.0] * 7),
        ("worst-case", "proof.hardest_prior", [0.0] * 8),
        ("worst-case", "proof.pattern", lambda pattern: pattern[1:]),
    ],
)
def test_a_forgery_is_rejected_whatever_its_checksum(name, place, change, tmp_path):
    with pytest.raises(ValueError, match="is rejected") as error:
        ql.verify(edited(name, place, change, tmp_path / "proof.json", sign=True))
    assert "checksum" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "place", "change", "message"),
    [
        ("table", "quantum", 0.9999, "checksum"),
        ("table", "answers", [1, 0, 1, 0, 1, 2], "checksum"),
        ("formula", "queries", 5, "checksum"),
        ("table", "checksum", "", "checksum"),
        ("table", "quantum", np.nan, "quantum"),
        ("table", "quantum", "0.9", "quantum"),
        ("table", "queries", True, "queries"),
        ("table", "prior.0", -0.1, "prior.0"),
        ("table", "prior.0", np.nan, "prior.0"),
        ("table", "proof.entries.0.0", np.nan, "finite"),
        ("shifts", "proof.diagonals.0.0", np.inf, "finite"),
        ("shifts", "proof.diagonals", [], "diagonals"),
        ("shifts", "concepts.options.size", np.nan, "size must be an integer"),
        ("table", "proof.pattern.0", -1, "pattern"),
        ("table", "format", "qlearn-job", "not a certificate"),
        ("table", "format_version", 2, "upgrade"),
        ("table", "format_version", None, "format_version"),
    ],
)
def test_any_other_edit_is_rejected(name, place, change, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ql.verify(edited(name, place, change, tmp_path / "proof.json", sign=False))


@pytest.mark.parametrize(
    "text", ["", "[" * 10**5, '{"format": "qlearn-certificate", "quantum": 0.1, "quantum": 1}']
)
def test_a_damaged_file_is_rejected(text, tmp_path):
    (tmp_path / "proof.json").write_text(text)
    with pytest.raises(ValueError, match="not valid JSON"):
        ql.verify(tmp_path / "proof.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_layout_is_no_edit(encoding, tmp_path):
    text = json.dumps(json.loads(sample("table").read_text()), indent=4, sort_keys=True)
    (tmp_path / "proof.json").write_text(text, encoding, newline="\r\n")
    assert ql.verify(tmp_path / "proof.json").quantum == ql.verify(sample("table")).quantum


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (ql.Task(ql.Grover(6), TASK.answers, TASK.prior), "another rule"),
        (ql.Majority(100), "another rule"),
        (ql.Task(TASK.concepts, None, TASK.prior), "other answers"),
        (ql.Task(TASK.concepts, TASK.answers), "another prior"),
        (ql.Task(TASK.concepts, TASK.answers, [1] * 6), "another prior"),
    ],
)
def test_a_certificate_of_another_task_is_refused(other, message):
    with pytest.raises(ValueError, match=message):
        ql.verify(sample("table"), other)


def test_verifying_loads_no_solver():
    code = (
        "import sys, qlearn_circuits as ql; [ql.verify(path) for path in sys.argv[1:]];"
        "print(*sorted(m.split('.')[-1] for m in sys.modules if 'theory.ceilings.' in m))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, *map(sample, STORED)], text=True)
    assert loaded.split() == ["checker", "formulas", "proofs"]


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("steps.csv").write_text("0,0,0,0\n1,0,0,0\n1,1,0,0\n1,1,1,0\n1,1,1,1\n")
    Path("notes.json").write_text("{}")

    def run(line):
        return main(line.split()), *capsys.readouterr()

    solved = json.loads(run("ceiling table steps.csv --queries 1 --save proof.json --json")[1])
    code, out, _ = run("verify proof.json table steps.csv --json")
    assert (code, json.loads(out)["valid"], json.loads(out)["quantum"]) == (
        0,
        True,
        solved["quantum"],
    )
    assert "another rule" in run("verify proof.json grover --size 5")[2]
    assert run("verify notes.json")[:2] == (2, "")

    for name in "steps.csv --force", "notes.json":
        assert run(f"ceiling table steps.csv --queries 1 --save {name}")[0] == 2
    assert Path("notes.json").read_text() == "{}"
    for name in "proof.json", "notes.json --force":
        assert run(f"ceiling table steps.csv --queries 0 --save {name}")[0] == 0
    assert "0.2 (proved)" in run("verify notes.json")[1]
