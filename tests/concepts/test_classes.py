import numpy as np
import pytest
from dense import root_gram, table
from hypothesis import given
from hypothesis import strategies as st

import qlearn_circuits as ql


def test_each_rule_by_example():
    def accepted(concepts, concept):
        return [x for x in range(concepts.points) if concepts.accepts(concept, x)]

    assert accepted(ql.BernsteinVazirani(3), 0b011) == [1, 2, 5, 6]
    assert accepted(ql.Grover(5), 3) == [3]
    assert accepted(ql.Battleship(10, 3), 0) == [0, 1, 9]
    assert accepted(ql.Battleship(10, 4), 8) == [0, 7, 8, 9]
    assert accepted(ql.Majority(3), 0b110) == [2, 4, 6, 7]
    assert accepted(ql.Majority(2), 0b01) == [0, 1, 3]
    assert accepted(ql.HammingBall(4, 1), 0b1000) == [0, 8, 9, 10, 12]
    assert accepted(ql.DistanceRule("0100"), 0) == [1, 2, 4]
    assert accepted(ql.HiddenShift([[1, 1, 0], [0, 0, 0]]), 5) == [3, 5]
    assert accepted(ql.Paley(7), 0) == [3, 5, 6, 7]


def test_bigship_takes_the_floor_of_its_fraction():
    assert ql.Battleship(100, alpha=0.29).length == 29
    assert ql.Battleship(2**60, alpha=0.25).length == 2**58


@given(st.integers(2, 60), st.data())
def test_any_ships_amplitude(size, data):
    concepts = ql.Battleship(size, data.draw(st.integers(1, size - 1)))
    assert ql.plan(concepts).amplitude == pytest.approx(root_gram(concepts)[0, 0], abs=1e-10)


@given(st.lists(st.booleans(), min_size=2, max_size=7))
def test_any_rule_by_distance_is_planned_or_has_equal_concepts(values):
    size = 2 ** (len(values) - 1)
    rows = np.array(values)[np.bitwise_count(np.arange(size)[:, None] ^ np.arange(size))]
    if len(np.unique(rows, axis=0)) < size:
        with pytest.raises(ValueError, match="tell them apart"):
            ql.DistanceRule(values)
    else:
        concepts = ql.DistanceRule(values)
        assert ql.plan(concepts).amplitude == pytest.approx(root_gram(concepts)[0, 0], abs=1e-10)


@given(st.integers(2, 40), st.data())
def test_the_classical_learner_of_any_ball(bits, data):
    radius = data.draw(st.integers(max(bits // 2 - 4, 0), min(bits // 2 + 3, bits - 1)))
    concepts, target = ql.HammingBall(bits, radius), data.draw(st.integers(0, 2**bits - 1))
    result = ql.learn(ql.plan(concepts, "classical"), concepts.teacher(target), shots=1)
    assert result.guess == target
    assert result.total_membership_queries <= result.membership_queries


def test_huge_classes_are_planned_without_tables():
    for concepts in (
        ql.Majority(1000),
        ql.HammingBall(600, 280),
        ql.Battleship(2**22, 3),
        ql.Grover(2**60),
        ql.BernsteinVazirani(1000),
    ):
        plan = ql.plan(concepts)
        assert plan.success_probability > 0.99
        assert ql.plan(concepts, "exact").success_probability > 1 - 1e-9
    with pytest.raises(ql.LimitError, match="success_for"):
        plan.distribution(0)


def test_tables_with_names_and_from_a_predicate():
    concepts = ql.TruthTable.from_predicate(lambda d, x: x % d == 0, [2, 3, 5], 11)
    assert concepts.names == ("2", "3", "5")
    assert list(np.flatnonzero(table(concepts)[1])) == [0, 3, 6, 9]
    result = ql.learn(ql.plan(concepts, "exact"), concepts.teacher("5"), shots=5)
    assert (result.guess, result.guess_name) == (2, "5")


def test_hadamard_tables_are_recognised():
    rows = ql.Paley(11).table()[::-1]
    assert ql.TruthTable(rows).hadamard
    assert ql.plan(ql.TruthTable(rows)).success_probability == 1
    assert ql.cost(ql.plan(ql.TruthTable(ql.BernsteinVazirani(6).table()))).two_qubit_gates == 0


def test_numpy_integers_are_fine():
    concepts = ql.Battleship(np.int64(16), np.uint8(3))
    result = ql.learn(
        ql.plan(concepts), concepts.teacher(np.int32(5)), shots=np.int64(99), seed=np.int8(1)
    )
    assert type(result.guess) is int
    assert result.guess == 5


@pytest.mark.parametrize(
    ("build", "error", "cause"),
    [
        (lambda: ql.Majority(0), ValueError, "bits must be from 1"),
        (lambda: ql.Majority(10**9), ValueError, "10,000"),
        (lambda: ql.Majority(8.0), TypeError, "integer"),
        (lambda: ql.Grover(True), TypeError, "integer"),
        (lambda: ql.Grover(1), ValueError, "size must be from 2"),
        (lambda: ql.Battleship(8, 8), ValueError, "fills the ring"),
        (lambda: ql.Battleship(8, -1), ValueError, "length"),
        (lambda: ql.Battleship(8), TypeError, "length"),
        (lambda: ql.Battleship(8, alpha=0.01), ValueError, "no cell"),
        (lambda: ql.HammingBall(4, 4), ValueError, "radius"),
        (lambda: ql.Majority(4).teacher(16), ValueError, "0 to 15"),
        (lambda: ql.Majority(4).teacher("0101"), TypeError, "integer"),
        (lambda: ql.HiddenShift([1, 0, 1, 0]), ValueError, "0 and 2 are equal"),
        (lambda: ql.HiddenShift([1, 2]), ValueError, r"values\[1\] is 2"),
        (lambda: ql.TruthTable([[1, -1], [1, 1]]), ValueError, "matrix < 0"),
        (lambda: ql.TruthTable([[1, 0], [1]]), ValueError, "same length"),
        (lambda: ql.plan(ql.TruthTable([[1], [0], [1]], ["a", "b", "c"])), ValueError, "a = c"),
        (lambda: ql.TruthTable([[1], [0]], ["a", "a"]), ValueError, "both named"),
        (lambda: ql.Paley(9), ValueError, "odd prime"),
        (lambda: ql.Majority(20).query_matrix(), ql.LimitError, "4,096"),
    ],
)
def test_bad_arguments(build, error, cause):
    with pytest.raises(error, match=cause):
        build()
