"""Tables from predicates and files, and the circuits of tables with and without structure."""

import json

import numpy as np
import pytest
from dense import as_circuit, assert_implements, evolve, outcomes, root_gram, two_qubit_gates
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.linalg import block_diag
from scipy.stats import unitary_group

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.cli import main
from qlearn_circuits.gates.isometry import isometry_sketch
from qlearn_circuits.gates.multiplexer import MultiplexerGate
from qlearn_circuits.gates.permutation import gathering, packing
from qlearn_circuits.support.checks import LimitError
from qlearn_circuits.theory.relabelling import find_relabelling

seeds = st.integers(0, 2**32)
ANIMALS = (
    "name,hair,eggs,swims,kind,seen\n"
    "ox,1,0,0,mammal,3\ncarp,0,1,1,fish,1\nelk,1,0,0,mammal,2\nwren,0,1,0,bird,1\n"
    "pike,0,1,1,fish,1\n"
)


@pytest.fixture
def command(tmp_path, capsys):
    """Run a command on a table's text. Return its JSON, or its message if it fails."""

    def run(verb, text, *options, name="animals.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        failed = main([verb, "table", str(tmp_path / name), *options, "--json"])
        printed = capsys.readouterr()
        return " ".join((printed.out + printed.err).split()) if failed else json.loads(printed.out)

    return run


def cx(concepts, method="amplified"):
    return two_qubit_gates(ql.expand(ql.plan(concepts, method).circuit(concepts.teacher(1))))


def applied(sketch, states):
    return evolve(as_circuit(gates.BoxGate("box", sketch)), states)


@pytest.mark.parametrize(
    ("value", "error"),
    [(2, ValueError), (-1, ValueError), (0.5, ValueError), (None, TypeError), ("no", TypeError)],
)
def test_a_predicate_returns_truth_values(value, error):
    with pytest.raises(error, match=rf"accepts\('b', 2\) is {value!r}"):
        ql.TruthTable.from_predicate(lambda a, x: value if (a, x) == ("b", 2) else 1, "ab", 3)


def test_a_predicate_may_return_any_kind_of_zero_and_one():
    values = [[0, 1.0, np.True_], [True, np.int8(0), False]]
    table = ql.TruthTable.from_predicate(lambda a, x: values[a][x], 2, 3)
    assert table.rows.tolist() == [[0, 1, 1], [1, 0, 0]]


def test_a_table_that_is_too_large_is_refused_before_the_predicate_is_asked():
    with pytest.raises(LimitError, match="concepts times points"):
        ql.TruthTable.from_predicate(pytest.fail, 4096, 65536)


def test_published_forms_on_the_command_line(command):
    signs = command("plan", "++++\n++--\n+--+\n+-+-\n", name="order4.txt")
    assert (signs["success_probability"], signs["membership_queries"]) == (1, 1)
    assert signs["concepts"] == "TruthTable('order4.txt')"
    bars = "| set | p | q |\n|---|---|---|\n| one | 0 | 1 |\n| nil | 0 | 0 |\n"
    assert command("learn", bars, "--target", "nil", name="sets.md")["guess"] == 1
    marks = "name,wet,cold,white\nsnow,X,X,X\nrain,X,,\nwind,,X,\n"
    assert command("learn", marks, "--target", "wind", "--method", "exact")["guess"] == 2
    assert "columns are wrapped" in command("plan", "A =\n\n  Columns 1 through 2\n\n  1 0\n")


def test_counts_and_equal_rows_are_named_with_their_way_out(command):
    assert "with --ignore kind --ignore seen" in command("plan", ANIMALS)
    options = ["--ignore", "kind", "--ignore", "6"]
    assert "ox = elk; carp = pike. Pass --merge" in command("plan", ANIMALS, *options)
    learned = command("learn", ANIMALS, *options, "--merge", "--target", "pike", "--seed", "1")
    assert (learned["guess"], learned["confirmed"]) == (1, True)


def test_columns_of_answers_and_weights_on_the_command_line(command):
    options = ["--answers", "kind", "--prior", "seen", "--method", "exact", "--target", "elk"]
    assert command("learn", ANIMALS, *options)["guess"] == ["bird", "fish", "mammal"].index(
        "mammal"
    )


def test_a_sweep_knows_a_table_by_its_content_and_shows_its_name(tmp_path):
    def row(name, text):
        (tmp_path / name).write_text(text)
        (found,) = ql.sweep([ql.TruthTable.from_file(tmp_path / name)], targets=[0], workers=0)
        return found

    first = row("a.csv", "1,0,0\n1,1,0\n0,0,1")
    assert first.concepts == "TruthTable('a.csv')"
    assert first.key == row("b.csv", "1,0,0\n1,1,0\n0,0,1").key
    assert first.key != row("a.csv", "1,0,0\n1,1,0\n0,1,1").key


def test_merging_adds_weights_and_keeps_conflicts(tmp_path):
    (path := tmp_path / "animals.csv").write_text(ANIMALS)
    table, answers, prior = ql.TruthTable.with_columns(path, answers=5, prior="seen", merge=True)
    assert table.names == ("ox / elk", "carp / pike", "wren")
    assert (answers, prior.tolist()) == (("mammal", "fish", "bird"), [5 / 8, 2 / 8, 1 / 8])
    assert (table.source, table.label("pike")) == ("animals.csv", 1)
    assert table.note == "5 rows were merged into 3 concepts"
    task = ql.Task(*ql.TruthTable.with_columns(path, answers="seen", ignore="kind", merge=True))
    with pytest.raises(ValueError, match=r"apart: ox = elk[.]"):
        ql.plan(task)
    with pytest.raises(ValueError, match="all 2 rows are equal"):
        ql.TruthTable([[1, 0], [1, 0]]).merged()


@settings(max_examples=25)
@given(st.integers(1, 36), st.integers(1, 20), st.integers(1, 5), st.booleans(), seeds)
def test_an_isometry_sends_each_column_to_its_image(first, second, rank, sparse, seed):
    assume(rank <= min(first, second))
    rng = np.random.default_rng(seed)

    def columns(order):
        if sparse:
            return rng.permutation(np.eye(order))[:, :rank]
        return np.linalg.qr(rng.normal(size=(order, rank, 2)) @ [1, 1j]).Q

    basis, images = columns(first), columns(second)
    np.testing.assert_allclose(
        applied(isometry_sketch(basis, images), basis)[:second], images, atol=1e-9
    )


def test_a_multiplexer_is_its_blocks():
    blocks = unitary_group.rvs(4, size=4, random_state=1)
    blocks[2] = blocks[0]
    assert_implements(MultiplexerGate(blocks), block_diag(*blocks))
    assert_implements(MultiplexerGate(blocks).inverse(), block_diag(*blocks).conj().T)


@settings(max_examples=25)
@given(st.integers(1, 5), st.floats(0, 1) | st.just(1), seeds)
def test_gathering_brings_each_state_home_with_its_phase(bits, share, seed):
    rng = np.random.default_rng(seed)
    sources = rng.permutation(2**bits)[: max(round(share * 2**bits), 1)]
    angles = rng.uniform(0, 6, len(sources))
    final = applied(gathering(bits, sources, angles), np.eye(2**bits)[:, sources])
    np.testing.assert_allclose(final[: len(sources)], np.diag(np.exp(1j * angles)), atol=1e-9)


@settings(max_examples=25)
@given(st.integers(2, 6), st.floats(0, 0.5), seeds)
def test_packing_brings_states_to_the_low_qubits(bits, share, seed):
    sources = np.random.default_rng(seed).permutation(2**bits)[: 1 + int(share * 2**bits)]
    sketch, places = packing(bits, sources)
    assert places.max() < 2 ** (len(sources) - 1).bit_length()
    final = applied(sketch, np.eye(2**bits)[:, sources])
    np.testing.assert_allclose(final[: 2**bits], np.eye(2**bits)[:, places], atol=1e-9)


def test_one_variable_among_eight_is_bernstein_vazirani():
    concepts = ql.TruthTable.from_predicate(lambda a, x: x >> a & 1, 8, 256)
    assert cx(concepts) <= 40
    assert two_qubit_gates(ql.expand(as_circuit(concepts.teacher(5).membership))) == 0
    for target in range(8):
        result = ql.learn(ql.plan(concepts), concepts.teacher(target), shots=20)
        assert result.counts == {target: 20}


KNOWN = [
    ql.BernsteinVazirani(4),
    ql.Majority(4),
    ql.Majority(3),
    ql.Grover(5),
    ql.Battleship(16, 4),
    ql.Battleship(8, 4),
    ql.HiddenShift([1, 1, 0, 1, 0, 0, 0, 0]),
]


@pytest.mark.parametrize("known", KNOWN, ids=repr)
@pytest.mark.parametrize(("copies", "shuffled"), [(2, "rows"), (3, "rows"), (2, "columns")])
def test_a_known_class_reordered_and_repeated_gets_the_root_of_its_gram_matrix(
    known, copies, shuffled
):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.repeat(known.table(), copies, 1), axis=int(shuffled == "columns"))
    concepts = ql.TruthTable(rows)
    assert find_relabelling(rows) is not None
    final = applied(concepts.transform_sketch(), concepts.query_matrix())
    np.testing.assert_allclose(final[: concepts.size], root_gram(concepts), atol=1e-7)
    for method in ("amplified", "exact"):
        plan = ql.plan(concepts, method)
        assert plan.queries == ql.plan(known, method).queries
        chances = outcomes(plan.circuit(concepts.teacher(2)))[: concepts.size]
        np.testing.assert_allclose(chances, plan.distribution(2), atol=1e-6)


@pytest.mark.parametrize("known", [ql.Majority(6), ql.Battleship(64, 5), ql.BernsteinVazirani(6)])
def test_shuffling_both_sides_costs_two_permutations(known):
    rng = np.random.default_rng(0)
    concepts = ql.TruthTable(rng.permutation(rng.permutation(known.table()), axis=1))
    assert cx(concepts, "impatient") < 1000  # a dense transform alone takes 1,783
    result = ql.learn(ql.plan(concepts, "exact"), concepts.teacher(9), shots=50)
    assert result.counts == {9: 50}


def test_a_table_that_is_nearly_a_known_class_is_not_taken_for_it():
    rows = ql.Battleship(16, 3).table()
    rows[np.ix_([0, 8], [0, 8])] ^= True  # every row and column keeps its sum
    assert find_relabelling(rows) is None
    assert find_relabelling(ql.BernsteinVazirani(3).table()[:, [*range(8), 5]]) is None


def test_without_structure_only_the_isometry_is_built():
    rows = np.random.default_rng(0).random((8, 64)) < 0.5
    assert cx(ql.TruthTable(rows), "impatient") < 560
    assert cx(ql.TruthTable(np.unique(rows.T, axis=0)), "impatient") < 560
