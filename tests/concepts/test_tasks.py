import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.cli.tasks import task_of

PETS = ql.TruthTable([[1, 0], [0, 1], [1, 0]], names=["cat", "hen", "dog"])


@pytest.mark.parametrize(
    "answers",
    [
        lambda a: a == 3,
        [0, 0, 0, 1],
        (False, False, False, True),
        np.array([0.0, 0.0, 0.0, 1.0]),
        {3: 1, 0: 0, 2: 0, 1: 0},
        ["0", "0", "0", "1"],
        ["no", "no", "no", "yes"],
    ],
)
def test_answers_in_every_form(answers):
    task = ql.Task(ql.BitStrings(2), answers=answers)
    found = [task.answer(a) for a in range(4)]
    assert found == [0, 0, 0, 1]
    assert {type(answer) for answer in found} == {int}


def test_texts_and_names_are_kept():
    task = ql.Task(PETS, {"hen": "bird", "cat": "mammal", "dog": "mammal"}, {0: 1, 1: 2, "dog": 1})
    assert [task.name(task.answer(pet)) for pet in PETS.names] == ["mammal", "bird", "mammal"]
    assert task.prior.tolist() == [0.25, 0.5, 0.25]


@given(st.lists(st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(0, 3), min_size=4, max_size=4))
def test_any_answers_survive_the_readout(answers):
    task = ql.Task(ql.Grover(4), answers)
    assert [task.values[code] for code in task.codes] == answers
    assert len(task.values) <= 4


def test_a_prior_is_scaled_and_averaged_over():
    assert ql.Task(ql.Grover(2), prior=[1e308, 1e308]).prior.tolist() == [0.5, 0.5]
    successes = np.array([0.2, 0.6, 1.0])
    assert ql.Task(ql.Grover(3)).score(successes) == 0.2
    assert ql.Task(ql.Grover(3), prior=lambda a: a).score(successes) == pytest.approx(2.6 / 3)


def test_a_task_keeps_its_own_copy():
    answers, prior = np.array([0, 1]), np.array([1.0, 3.0])
    task = ql.Task(ql.Grover(2), answers, prior)
    answers[0], prior[0] = 1, 9
    assert (task.answer(0), task.prior[0]) == (0, 0.25)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"answers": [0, 1]}, ValueError, "2 entries; give one for each of the 3"),
        ({"answers": {0: 1, 1: 0}}, ValueError, "2 entries"),
        ({"answers": "010"}, TypeError, "a function or a list"),
        ({"answers": {0, 1, 2}}, TypeError, "a function or a list"),
        ({"answers": [0, 0.5, 1]}, TypeError, "whole numbers"),
        ({"answers": [0, np.nan, 1]}, TypeError, "whole numbers"),
        ({"answers": [0, 10**400, 1]}, TypeError, "whole numbers"),
        ({"answers": [0, "a", 1]}, TypeError, "or all texts"),
        ({"answers": lambda a: None}, TypeError, "None"),
        ({"prior": [1, -1, 1]}, ValueError, "not -1"),
        ({"prior": [1, np.nan, 1]}, ValueError, "not nan"),
        ({"prior": [1, 10**400, 1]}, ValueError, "prior must hold"),
        ({"prior": [0, 0, 0]}, ValueError, "only zeros"),
        ({"prior": 0.5}, TypeError, "a function or a list"),
    ],
)
def test_bad_arguments(options, error, message):
    with pytest.raises(error, match=message):
        ql.Task(ql.Grover(3), **options)


def test_a_function_is_not_tabulated_on_a_huge_class():
    task = ql.Task(ql.BernsteinVazirani(80), answers=int.bit_count)
    assert ql.learn(ql.plan(task), task.teacher(2**79 + 3), seed=1).guess == 3
    with pytest.raises(ql.LimitError):
        ql.Task(task.concepts, prior=lambda a: 1)


def test_equal_rows_are_fine_if_their_answers_agree():
    task = ql.Task(PETS, answers=[4, 2, 4])
    assert ql.ceiling(task, 1).classical == 1
    assert ql.learn(ql.plan(task, "optimal", success=1), PETS.teacher("dog"), seed=1).guess == 4
    for torn in PETS, ql.Task(PETS, answers=[0, 1, 2]), ql.Task(PETS, prior=[1, 1, 1]):
        with pytest.raises(ValueError, match="cat = dog"):
            ql.plan(torn)


def test_other_methods_learn_the_concept_and_report_its_answer():
    concepts = ql.Majority(4)
    plan = ql.plan(ql.Task(concepts, answers=lambda a: a >> 3), "impatient")
    by_concept = ql.plan(concepts, "impatient").distribution(9)
    assert plan.success_for(9) == pytest.approx(by_concept[8:].sum())
    result = ql.learn(plan, concepts.teacher(9), shots=4000, seed=1)
    assert result.guess == 1
    assert result.counts[1] / 4000 == pytest.approx(plan.success_for(9), abs=0.03)


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("parity", [0, 1, 1, 0, 1, 0, 0, 1]),
        ("AND", [0, 0, 0, 0, 0, 0, 0, 1]),
        ("or", [0, 1, 1, 1, 1, 1, 1, 1]),
        ("majority", [0, 0, 0, 1, 0, 1, 1, 1]),
        ("weight", [0, 1, 1, 2, 1, 2, 2, 3]),
        ("weight=1", [0, 1, 1, 0, 1, 0, 0, 0]),
        ("01234567", [0, 1, 2, 3, 4, 5, 6, 7]),
        ("-1, 10, 2,0,0,0,0,0", [-1, 10, 2, 0, 0, 0, 0, 0]),
    ],
)
def test_answers_on_the_command_line(text, answers):
    assert task_of("bit-strings", ["--bits", "3"], text, None).answers.tolist() == answers


@pytest.mark.parametrize(
    ("answers", "prior", "message"),
    [
        ("odd", None, "--answers must be a list"),
        ("", None, "--answers must be a list"),
        ("0,1,,1", None, "--answers has an empty entry"),
        (None, "1,x,1,1", "--prior must be numbers"),
        (None, "1,1", "2 entries"),
    ],
)
def test_bad_words_on_the_command_line(answers, prior, message):
    with pytest.raises(ValueError, match=message):
        task_of("grover", ["--size", "4"], answers, prior)


def test_a_task_from_the_columns_of_a_table(tmp_path, capsys):
    file = tmp_path / "pets.csv"
    file.write_text("name,fur,eggs,kind,seen\ncat,1,0,mammal,5\nhen,0,1,bird,2\ndog,1,0,mammal,3\n")
    words = ["ceiling", "table", str(file), "--answers", "kind", "--prior", "seen"]
    assert main([*words, "--queries", "0", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["classical"] == pytest.approx(0.8)


def test_a_prior_on_the_command_line_is_written_as_in_a_file():
    task = task_of("grover", ["--size", "4"], None, "1/2, 25%,0.125,1/8")
    assert task.prior.tolist() == [0.5, 0.25, 0.125, 0.125]


def test_a_teacher_is_checked_against_a_task():
    task = ql.Task(ql.Grover(4), answers=[0, 0, 1, 1])
    assert ql.check_teacher(task, ql.Teacher("~x0 & x1")) == 2
