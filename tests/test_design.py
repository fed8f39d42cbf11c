"""The layers, and the tests of the design: each new thing is one class and one registration."""

import ast
import graphlib
import json
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import test_every_family
from dense import assert_implements, outcomes

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.cli import main
from qlearn_circuits.concepts.registry import FAMILIES
from qlearn_circuits.learners.program import Program, prepare
from qlearn_circuits.learners.registry import METHODS
from qlearn_circuits.running.runners.base import Runner, Sampler
from qlearn_circuits.running.runners.registry import RUNNERS
from qlearn_circuits.synthesis.constructions import construction
from qlearn_circuits.synthesis.cost_models import Feature, FewestGates, Statevector
from qlearn_circuits.synthesis.lowering import Lowering
from qlearn_circuits.theory.symmetry import GroupSymmetry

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
    if layer in ("support", "theory"):
        forbidden |= {"qiskit", "qiskit_aer"}
    for path in (PACKAGE / layer).rglob("*.py"):
        assert not {name.split(".")[0] for name in imports(path)} & forbidden, path


def test_no_imports_run_in_a_circle():
    """Deferred imports, those for type checking and those of a lazy package all count."""
    files = defaultdict(list)
    for path in PACKAGE.rglob("*.py*"):
        if path.suffix in (".py", ".pyi") and path.parent != PACKAGE:
            parts = path.relative_to(PACKAGE).with_suffix("").parts
            files[".".join(parts).removesuffix(".__init__")].append(path)

    def module_of(name):
        return name if name in files or not name else module_of(name.rpartition(".")[0])

    needs = {
        module: {module_of(name) for path in paths for name in imports(path)} - {"", module}
        for module, paths in files.items()
    }
    assert len(list(graphlib.TopologicalSorter(needs).static_order())) == len(files)


def importers(names, layers):
    return {
        path.relative_to(PACKAGE).as_posix()
        for layer in layers
        for path in (PACKAGE / layer).rglob("*.py")
        if {name.split(".")[-1] for name in imports(path)} & names
    }


def test_only_two_learners_know_a_family():
    names = {family.__name__ for family in FAMILIES.values()}
    knowing = importers(names, LAYERS[LAYERS.index("learners") :])
    assert knowing == {"learners/methods/bisect.py", "learners/methods/odd_majority.py"}


def test_only_the_runners_ask_what_a_backend_is():
    names = {"is_ibm_backend", "BaseSamplerV2", "GenericBackendV2", *(r.__name__ for r in RUNNERS)}
    assert all(path.startswith("running/runners/") for path in importers(names, LAYERS))


def test_the_top_level_stays_small():
    assert len(ql.__all__) <= 42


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


class Pair(ql.ConceptClass):
    """A family that overrides every hook that the manual names."""

    size = points = 8
    symmetric = True

    @property
    def symmetry(self):
        return GroupSymmetry(np.isin(np.arange(8), (0, 3)))

    def _accepts(self, concept, point):
        return (point - concept) % 8 in (0, 3)

    def _rule(self, target):
        return gates.TablePhaseGate(3, np.pi * np.roll(self.symmetry.signs < 0, target))

    def transform_sketch(self, twist=None):
        return super().transform_sketch(twist).x(0).x(0)

    def learn_classically(self, ask):
        return next(a for a in range(8) if ask(a) and ask((a + 3) % 8))

    def gamma(self):
        return (Fraction(1, 4),) * 2


def test_a_family_can_use_its_structure():
    concepts = Pair()
    for method in ("exact", "patient", "classical"):
        assert ql.learn(ql.plan(concepts, method), concepts.teacher(6), seed=1).guess == 6
    assert ql.bounds(concepts).gamma == Fraction(1, 4)
    transform = ql.plan(concepts, "impatient").circuit(concepts.teacher(6)).data[2].operation
    assert [op.name for op, _ in transform.body.ops[-2:]] == ["x", "x"]


def test_a_new_construction_is_one_method():
    class Sign(gates.PointPhaseGate):
        @construction(Feature.GATES)
        def _by_one_cz(self, model, work):
            yield gates.Sketch(2).cz(0, 1)

    class Shortest(FewestGates):
        def price(self, sketch):
            return len(sketch.ops)

    gate = Sign(2, 3)
    assert [op.name for op, _ in Lowering(Shortest()).lower(gate, 0).ops] == ["cz"]
    assert len(list(gate.constructions(Statevector(), 0))) == 1
    assert_implements(gate, np.diag([1, 1, 1, -1]))


class DenseRunner(Runner):
    """Runs on the tests' own dense simulator."""

    name = "dense"

    @classmethod
    def claim(cls, backend, ibm):
        return cls() if backend == "dense" else None

    def compile(self, circuit, options):
        return ql.expand(circuit)

    def sampler(self, circuit, options):
        chances = outcomes(self.compile(circuit, options))

        def sample(shots, seed):
            return Counter(
                np.random.default_rng(seed).choice(len(chances), shots, p=chances).tolist()
            )

        return Sampler(self.name, sample)


def test_a_new_kind_of_backend_is_one_class_and_one_registration(monkeypatch, capsys):
    monkeypatch.setattr("qlearn_circuits.running.runners.registry.RUNNERS", [DenseRunner, *RUNNERS])
    learned = command(capsys, "learn grover --size 5 --target 4 --backend dense --seed 1")
    assert (learned["guess"], learned["backend"]) == (4, "dense")
    assert "cx" in command(capsys, "circuit grover --size 8 --backend dense")["instructions"]
