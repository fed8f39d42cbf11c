"""On a task, the methods that know nothing of tasks learn the concept and report its answer."""

import numpy as np
import pytest
from dense import outcomes

import qlearn_circuits as ql
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS

OTHERS = [method for method in METHODS if method != "optimal"]


def plans(task):
    for method in OTHERS:
        try:
            yield ql.plan(task, method)
        except NotApplicable:
            continue


@pytest.mark.parametrize(
    "concepts", [ql.Battleship(12, 3), ql.Majority(3), ql.BitStrings(3)], ids=repr
)
def test_every_method_reports_the_answer(concepts):
    answers = np.array([(-7, 100, 3)[a % 3] for a in range(concepts.size)])
    task, target = ql.Task(concepts, answers), 4
    for plan in plans(task):
        plain = ql.plan(concepts, plan.method)
        assert (plan.queries, plan.adaptive) == (plain.queries, plain.adaptive)
        assert plan.success_probability >= plain.success_probability - 1e-12
        if not plan.adaptive:
            labels = outcomes(plan.circuit(task.teacher(target)))[: concepts.size]
            assert plan.success_for(target) == pytest.approx(labels[answers == 100].sum())
        result = ql.learn(plan, task.teacher(target), shots=600, seed=1)
        assert result.guess == 100, plan.method
        assert set(result.counts) <= {-7, 100, 3}
        assert result.counts[100] / 600 == pytest.approx(plan.success_for(target), abs=0.07)


def test_a_prior_weighs_each_targets_success():
    concepts = ql.TruthTable.from_predicate(lambda d, x: x % d == 0, range(2, 10), 16)
    plain = ql.plan(concepts, "impatient")
    plan = ql.plan(ql.Task(concepts, prior=[3, 0, 0, 0, 0, 0, 1, 0]), "impatient")
    expected = 0.75 * plain.success_for(0) + 0.25 * plain.success_for(6)
    assert plan.success_probability == plan.average_success == pytest.approx(expected)
    assert ql.learn(plan, concepts.teacher(6), seed=1).guess == 6


def test_equal_rows_with_one_answer():
    task = ql.Task(ql.TruthTable([[0, 0, 1], [0, 1, 0], [0, 0, 1], [1, 1, 0]]), [5, 6, 5, 7])
    tried = list(plans(task))
    assert {"impatient", "exact", "classical"} <= {plan.method for plan in tried}
    for plan in tried:
        for twin in (0, 2):
            result = ql.learn(plan, task.teacher(twin), seed=1)
            assert (result.guess, result.confirmed) == (5, True), plan.method


def test_a_class_too_large_to_list_its_answers():
    task = ql.Task(ql.BernsteinVazirani(40), lambda a: a % 1000)
    for method in ("amplified", "classical", "optimal"):
        assert ql.learn(ql.plan(task, method), task.teacher(2**39 + 1), shots=9).guess == 889
