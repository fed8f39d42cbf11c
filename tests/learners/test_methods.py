import numpy as np
import pytest
from dense import calls, outcomes
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import qlearn_circuits as ql
from qlearn_circuits.teachers.oracles import Oracles

tables = (
    st.integers(2, 5)
    .flatmap(
        lambda points: st.lists(
            st.tuples(*[st.booleans()] * points), min_size=2, max_size=8, unique=True
        )
    )
    .map(ql.TruthTable)
)


def successes(plan):
    concepts = plan.concepts
    return [outcomes(plan.circuit(concepts.teacher(a)))[a] for a in range(concepts.size)]


@settings(max_examples=15)
@given(tables)
def test_any_table_is_learned_as_planned(concepts):
    for method, floor in (("impatient", 0), ("amplified", 0.499), ("exact", 1 - 1e-9)):
        plan = ql.plan(concepts, method)
        measured = successes(plan)
        np.testing.assert_allclose(
            measured, [plan.success_for(a) for a in range(concepts.size)], atol=1e-8
        )
        assert plan.average_success == pytest.approx(np.mean(measured))
        assert min(measured) >= floor


@given(tables, st.floats(0.05, 0.9999))
def test_fixed_point_has_its_floor_for_every_target(concepts, success):
    assume(concepts.size <= 5)
    assert min(successes(ql.plan(concepts, "fixed-point", success=success))) >= success - 1e-9


def test_a_concept_that_the_best_average_neglects_is_still_learned():
    rows = ["00000", "00111", "01010", "10000", "10010", "10011", "10100"]
    concepts = ql.TruthTable([[int(digit) for digit in row] for row in rows])
    assert successes(ql.plan(concepts, "impatient"))[3] < 1e-6
    assert min(successes(ql.plan(concepts))) > 0.64


def test_exact_takes_at_most_one_more_iteration():
    ships = [ql.Battleship(size, length) for size in range(2, 50) for length in range(1, size)]
    balls = [ql.HammingBall(bits, radius) for bits in range(1, 25) for radius in range(bits)]
    for concepts in [*ships, *balls]:
        exact = ql.plan(concepts, "exact")
        assert exact.success_probability > 1 - 1e-9
        assert exact.iterations <= ql.plan(concepts).iterations + 1


@given(st.integers(2, 32), st.data())
def test_exact_and_membership_only_on_any_ship(size, data):
    concepts = ql.Battleship(size, data.draw(st.integers(1, size - 1)))
    target = data.draw(st.integers(0, size - 1))
    teacher = concepts.teacher(target)
    assert outcomes(ql.plan(concepts, "exact").circuit(teacher))[target] > 1 - 1e-9
    alone = ql.plan(concepts, "membership-only", iterations=1)
    circuit = alone.circuit(ql.Teacher(membership=teacher.membership))
    assert calls(circuit)["membership"] == alone.membership_queries
    with_both = outcomes(ql.plan(concepts, iterations=1).circuit(teacher))
    np.testing.assert_allclose(outcomes(circuit), with_both, atol=1e-9)


@given(st.integers(2, 300), st.data())
def test_bisect_always_ends_with_the_right_ship(size, data):
    concepts = ql.Battleship(size, data.draw(st.integers(1, size - 1)))
    target = data.draw(st.sampled_from([0, size - 1, size // 3]))
    plan = ql.plan(concepts, "bisect")
    result = ql.learn(plan, concepts.teacher(target), shots=200, seed=size)
    assert result.counts == {target: 200}
    assert (
        plan.expected_queries - 1.5
        <= result.total_membership_queries / 200
        <= 1.25 * plan.expected_queries
    )


def test_adaptive_runs_count_every_call(monkeypatch):
    asked, ask = [], Oracles.ask
    monkeypatch.setattr(Oracles, "ask", lambda self, x: asked.append(x) or ask(self, x))
    concepts = ql.Majority(11)
    plan, teacher = ql.plan(concepts, "odd-majority"), concepts.teacher(1234)
    result = ql.learn(plan, teacher, shots=1, seed=1)
    made = calls(plan.program(plan.oracles(teacher)).circuit())
    assert result.total_membership_queries == made["membership"] + len(asked) == 4
    assert result.total_equivalence_queries == made["equivalence"] == 2

    asked.clear()
    ship = ql.Battleship(256, 64)  # a quarter of the ring: the search cannot miss
    result = ql.learn(ql.plan(ship, "bisect"), ship.teacher(3), shots=1, seed=1)
    assert result.total_membership_queries == 1 + len(asked) == 8


@pytest.mark.parametrize("target", [0, 37, 300, 511])
def test_odd_majority_has_the_distribution_that_it_states(target):
    concepts = ql.Majority(9)
    plan = ql.plan(concepts, "odd-majority")
    counts = ql.learn(plan, concepts.teacher(target), shots=200_000, seed=1).counts
    measured = np.array([counts.get(label, 0) for label in range(512)]) / 200_000
    np.testing.assert_allclose(measured, plan.distribution(target), atol=0.004)


def test_patient_goals():
    concepts = ql.Majority(7)
    by_queries = [ql.plan(concepts, "patient", queries=k) for k in (1, 2, 3, 4)]
    assert [plan.membership_queries for plan in by_queries] == [1, 2, 3, 4]
    reached = [outcomes(plan.circuit(concepts.teacher(77)))[77] for plan in by_queries]
    np.testing.assert_allclose(reached, [plan.success_probability for plan in by_queries])
    assert reached == sorted(reached)
    fewest = ql.plan(concepts, "patient", success=0.9).membership_queries
    assert reached[fewest - 2] < 0.9 <= reached[fewest - 1]
    with pytest.raises(ValueError, match="not both"):
        ql.plan(concepts, "patient", success=0.9, queries=3)


def test_patient_finds_ordered_search_on_605_items():
    plan = ql.plan(ql.Battleship(1210, 605), "patient", success=0.9999)
    assert (len(plan.angles), plan.membership_queries) == (4, 5)
    assert plan.pair_success >= 0.9999


def test_patient_majority_is_polynomial_and_runs_wide():
    concepts = ql.Majority(32)
    plan = ql.plan(concepts, "patient")
    assert ql.cost(plan).two_qubit_gates < 4000
    result = ql.learn(plan, concepts.teacher(0xDEADBEEF), seed=1)
    assert result.guess == 0xDEADBEEF
    assert result.success_rate > 0.98


def test_barriers_stand_around_each_oracle_call():
    concepts = ql.Majority(8)
    names = [
        item.name for item in ql.plan(concepts).circuit(concepts.teacher(1), barriers=True).data
    ]
    oracles = [i for i, name in enumerate(names) if name in ("membership", "equivalence")]
    assert len(oracles) == 4
    assert all(names[i - 1] == names[i + 1] == "barrier" for i in oracles)


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("quick", {}, "choose from"),
        ("amplified", {"iterations": -1}, "iterations"),
        ("amplified", {"success": 0.9}, "it is for fixed-point, patient"),
        ("fixed-point", {"success": 1}, "'exact'"),
        ("bisect", {}, "for ships"),
        ("odd-majority", {}, "odd number"),
        ("membership-only", {}, "'patient'"),
    ],
)
def test_bad_plans(method, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        ql.plan(ql.Majority(4), method, **options)
