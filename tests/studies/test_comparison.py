import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pylatexenc.latex2text import LatexNodes2Text

import qlearn_circuits as ql
from qlearn_circuits.cli import main

PARITY = ql.Task(ql.BitStrings(4), answers=lambda a: a.bit_count() % 2)


def test_compare_has_each_method_that_applies():
    compared = ql.compare(ql.Battleship(256, 64))
    assert {row.method for row in compared.methods} >= {"bisect", "patient", "classical"}
    assert "odd-majority" not in repr(compared)
    assert (
        compared["exact"].two_qubit_gates
        == ql.cost(ql.plan(ql.Battleship(256, 64), "exact")).two_qubit_gates
    )
    assert compared["classical"].qubits is None
    assert compared["patient"].membership_queries < compared["classical"].membership_queries


def test_compare_says_what_it_left_out():
    compared = ql.compare(ql.Battleship(2**40, 2**38))
    assert compared["bisect"].membership_queries == 40
    assert "over the limit" in compared.left_out["patient"]


def test_an_interval_is_labelled_as_one():
    bounds = ql.bounds(ql.Majority(10))
    low, high = bounds.gamma_interval
    assert bounds.gamma is None
    assert low < high == Fraction(1, 4)
    assert "interval" in repr(bounds)
    assert "without its constant" in repr(bounds)


def test_the_interval_of_a_ball_holds_what_a_search_finds():
    for radius in range(5):
        concepts = ql.HammingBall(5, radius)
        low, high = concepts.gamma()
        searched_low, searched_high = ql.TruthTable(concepts.table()).gamma()
        assert max(low, searched_low) <= min(high, searched_high)


def test_gamma_is_exact_for_twenty_concepts():
    bounds = ql.bounds(ql.TruthTable(np.eye(20, 23)))
    assert (bounds.gamma, bounds.classical_lower_bound, bounds.classical_queries) == (
        Fraction(1, 20),
        19,
        19,
    )


def test_names_stay_text_in_a_notebook():
    concepts = ql.TruthTable(
        [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 1], [0, 1, 1]], ["<b>", *"wxyz"]
    )
    page = ql.plan(concepts, "impatient")._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_each_method_stands_beside_the_minimum_for_its_own_success():
    compared = ql.compare(ql.Majority(16))
    assert (compared.fewest_queries, compared["optimal"].membership_queries) == (3, 3)
    assert (compared["patient"].membership_queries, compared["patient"].fewest_queries) == (4, 3)
    assert compared["impatient"].fewest_queries == 1
    assert 16 <= compared.fewest_classical_queries <= compared["classical"].membership_queries


def test_a_task_is_compared_and_bounded():
    compared, bounds = ql.compare(PARITY, success=1), ql.bounds(PARITY)
    assert (compared["optimal"].membership_queries, compared.fewest_queries) == (2, 2)
    assert (bounds.quantum_lower_bound, bounds.classical_lower_bound) == (2, 4)
    assert (bounds.gamma, bounds.conjecture_2, bounds.fewest_by_method["classical"]) == (
        None,
        None,
        2,
    )
    assert "γ" not in repr(bounds)


def test_a_prior_can_need_fewer_queries_than_the_class():
    likely = ql.Task(ql.Grover(32), prior=[100] + [1] * 31)
    assert (
        ql.bounds(likely).quantum_lower_bound,
        ql.bounds(likely.concepts).quantum_lower_bound,
    ) == (0, 3)


def test_equal_rows_are_refused_unless_their_answers_agree():
    table = ql.TruthTable([[0, 1], [0, 1], [1, 1]], names=["cat", "dog", "hen"])
    for study in ql.compare, ql.bounds:
        with pytest.raises(ValueError, match="cat = dog"):
            study(table)
    task = ql.Task(table, answers=[0, 0, 1])
    assert ql.compare(task)["optimal"].membership_queries == ql.bounds(task).fewest_queries == 1
    assert "optimal" in repr(ql.bounds(task))


def test_a_large_class_has_a_lower_bound_and_leaves_out_slow_searches():
    bounds = ql.bounds(ql.Majority(2048))
    assert (bounds.quantum_lower_bound, bounds.fewest_queries) == (3, 4)
    assert "--thorough" in bounds.left_out["patient"]
    assert "amplified" in bounds.queries
    assert ql.bounds(ql.Battleship(2**80, 2**78)).fewest_queries == 14
    assert 500 < ql.bounds(ql.BitStrings(1000)).quantum_lower_bound < 510
    assert "optimal" in ql.bounds(ql.Grover(1025), thorough=True).queries


@pytest.fixture(scope="module")
def compared():
    return ql.compare(ql.Grover(4))


@given(st.text("\\{}$&#^_%~<>|*`[]-!\na", min_size=1, max_size=12))
def test_users_text_stays_text_in_markup(compared, text):
    named, expected = replace(compared, concepts=text), f"Learners of {text}.".replace("\n", "\\n")
    tokens = MarkdownIt().enable("table").parse(named.to_markdown())
    assert [(child.type, child.content) for child in tokens[1].children] == [("text", expected)]
    assert sum(token.type == "tr_open" for token in tokens) == 1 + len(compared.methods)

    caption = named.to_latex().splitlines()[-2].removeprefix("\\caption")
    names = {"textbar": "|", "textless": "<", "textgreater": ">", "textasciicircum": "^"}
    for name, char in (names | {"textasciigrave": "`"}).items():  # the reader lacks these
        assert char not in caption
        expected, caption = expected.replace(char, "?"), caption.replace(f"\\{name}{{}}", "{?}")
    assert LatexNodes2Text().latex_to_text(caption).startswith(expected)


def test_the_command_writes_markup_and_a_plot(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("my_pets.csv").write_text("0,0\n0,1\n1,1\n")

    def run(words):
        return main(f"compare table my_pets.csv {words}".split()), capsys.readouterr().out

    markdown = run("--format markdown")[1]
    assert "my\\_pets.csv" in markdown
    found = json.loads(run("--output a.md --plot a.svg --json")[1])
    assert (found["fewest_queries"], Path("a.md").read_text("utf-8")) == (2, markdown)
    assert "my_pets.csv" in Path("a.svg").read_text("utf-8")
    assert [run(f"--output {name}")[0] for name in ("a.md", "a.tex", "a.tex")] == [0, 0, 0]
    assert "\nclassical & 2 & 0 & 1 & 2 &" in Path("a.tex").read_text("utf-8")

    Path("paper.md").write_text(f"# My paper\n\n{markdown}", "utf-8")
    for words in (
        "--output paper.md",
        "--output a.txt",
        "--output my_pets.csv --format latex --force",
    ):
        assert run(words)[0] == 2
    assert Path("paper.md").read_text("utf-8").startswith("# My paper")
