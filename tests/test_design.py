"""The layers, and the two tests of the design: a new family and a new learner."""

import ast
import json
from pathlib import Path

import numpy as np
import pytest
import test_every_family

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.concepts.registry import FAMILIES
from qlearn_circuits.learners.program import Program, prepare
from qlearn_circuits.learners.registry import METHODS

PACKAGE = Path(ql.__file__).parent
LAYERS = [
    "support",
    "theory",
    "synthesis",
    "gates",
    "files",
    "teachers",
    "concepts",
    "learners",
    "compiling",
    "prediction",
    "running",
    "studies",
    "cli",
]


def imports(path):
    """The dotted name of everything that a file imports, from the package's root if it is ours."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = path.relative_to(PACKAGE).parts[: -node.level] if node.level else ()
            module = [*base, *filter(None, [node.module])]
            yield from (".".join([*module, alias.name]) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_down(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], "qlearn_circuits"}
    if layer == "theory":
        forbidden |= {"qiskit", "qiskit_aer"}
    for path in (PACKAGE / layer).rglob("*.py"):
        assert not {name.split(".")[0] for name in imports(path)} & forbidden, path


def test_only_two_learners_know_a_family():
    names = {family.__name__ for family in FAMILIES.values()}
    knowing = {
        path.name
        for layer in LAYERS[7:]
        for path in (PACKAGE / layer).rglob("*.py")
        if {name.split(".")[-1] for name in imports(path)} & names
    }
    assert knowing == {"bisect.py", "odd_majority.py"}


def test_every_public_name_loads():
    assert all(callable(getattr(ql, name)) for name in ql.__all__)
    assert len(ql.__all__) <= 35


class Threshold(ql.ConceptClass):
    """Concept a accepts the points below a."""

    examples = ((5,),)

    def __init__(self, steps: int):
        self.size, self.points = steps + 1, steps

    def _accepts(self, concept, point):
        return point < concept


class Guess(ql.Plan):
    """Measure the equal superposition."""

    method = "guess"
    membership_queries = 0

    def __init__(self, concepts):
        super().__init__(concepts)
        self.successes = np.array([1 / concepts.size])

    def program(self, oracles):
        qubits = self.concepts.qubits
        return Program(qubits, [([prepare(qubits, self.concepts.size)], 1)])


def command(capsys, line):
    assert main([*line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_new_family_is_one_class_and_one_registration(monkeypatch, capsys):
    monkeypatch.setitem(FAMILIES, "threshold", Threshold)
    for name, check in vars(test_every_family).items():
        if name.startswith("test_"):
            check(Threshold(*Threshold.examples[0]))
    assert command(capsys, "learn threshold --steps 6 --target 4 --method exact")["guess"] == 4
    for name in ("plan", "circuit --target 2", "cost", "compare", "bounds"):
        assert "Threshold" in command(capsys, f"{name} threshold --steps 6")["concepts"]


def test_a_new_learner_is_one_class_and_one_registration(monkeypatch, capsys):
    monkeypatch.setitem(METHODS, "guess", Guess)
    learned = command(capsys, "learn grover --size 5 --target 4 --method guess --seed 1")
    assert (learned["guess"], learned["total_membership_queries"]) == (4, 0)
    assert ql.compare(ql.Majority(4))["guess"].success_probability == 1 / 16
