import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from qlearn_circuits.support.checks import LimitError
from qlearn_circuits.theory import gamma
from qlearn_circuits.theory.gamma import classical_lower_bound, gamma_interval, quantum_lower_bound


def ship(size, length):
    labels = np.arange(size)
    return (labels - labels[:, None]) % size < length


def majority(bits):
    labels = np.arange(2**bits)
    return np.bitwise_count(labels ^ labels[:, None]) <= bits / 2


def parities(bits):
    labels = np.arange(2**bits)
    return np.bitwise_count(labels & labels[:, None]) % 2 == 1


def brute_gamma(rows):
    return min(
        Fraction(max(min(sum(c), size - sum(c)) for c in zip(*subset, strict=True)), size)
        for size in range(2, len(rows) + 1)
        for subset in itertools.combinations(rows.tolist(), size)
    )


@functools.cache
def best_tree_depth(concepts):
    if len(concepts) == 1:
        return 0
    splits = ({c for c in concepts if c[x]} for x in range(len(min(concepts))))
    return 1 + min(
        max(best_tree_depth(frozenset(yes)), best_tree_depth(concepts - yes))
        for yes in splits
        if 0 < len(yes) < len(concepts)
    )


@st.composite
def tables(draw, most=9):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = random.integers(2, most + 1), random.integers(1, 2 * most)
    rows = np.unique(random.random(shape) < draw(st.sampled_from([0.1, 0.25, 0.5, 0.9])), axis=0)
    assume(len(rows) > 1)
    return random.permutation(rows)


@given(tables())
def test_enumeration_matches_the_definition(rows):
    assert gamma_interval(rows) == (brute_gamma(rows),) * 2


@given(tables())
def test_enumeration_in_small_blocks_matches_the_definition(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gamma, "_BLOCK", 4)
        assert gamma_interval(rows) == (brute_gamma(rows),) * 2


@given(tables(most=20))
def test_the_interval_holds_the_exact_value(rows):
    exact = gamma_interval(rows)[0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gamma, "MAX_EXACT_CONCEPTS", 0)
        lower, upper = gamma_interval(rows)
    assert Fraction(1, len(rows)) <= lower <= exact <= upper <= Fraction(1, 2)


@pytest.mark.parametrize("size", [3, 4, 7, 12, 16])
def test_battleship(size):
    for length in range(1, size):
        known = min(Fraction(length, size), Fraction(size - length, size), Fraction(1, 3))
        assert gamma_interval(ship(size, length)) == (known, known)


@pytest.mark.parametrize(
    ("rows", "known"),
    [
        (majority(1), Fraction(1, 2)),
        (majority(2), Fraction(1, 4)),
        (majority(3), Fraction(1, 4)),
        (majority(4), Fraction(1, 4)),
        (ship(24, 5), Fraction(5, 24)),
        (np.tile(ship(24, 5), 2000), Fraction(5, 24)),
        (ship(300, 1), Fraction(1, 300)),
        (parities(4), Fraction(1, 3)),
        (parities(8), Fraction(1, 3)),
    ],
)
def test_known_values(rows, known):
    assert gamma_interval(rows) == (known, known)


def test_the_search_finds_a_small_hard_set():
    assert gamma_interval(majority(7))[1] <= Fraction(1, 4)


def test_a_search_problem_hidden_in_the_largest_table_is_found():
    random = np.random.default_rng(0)
    rows = random.random((2048, 2048)) < 0.5
    rows[random.permutation(2048)[:100]] = rows[0] ^ np.eye(100, 2048, dtype=bool)
    lower, upper = gamma_interval(rows)
    assert Fraction(1, 110) <= lower <= upper <= Fraction(1, 100)


@given(tables(most=8))
def test_no_decision_tree_beats_the_bounds(rows):
    upper = gamma_interval(rows)[1]
    depth = best_tree_depth(frozenset(map(tuple, rows.tolist())))
    assert 1 <= classical_lower_bound(upper, len(rows)) <= depth
    assert 1 <= quantum_lower_bound(upper, *rows.shape) <= depth


@pytest.mark.parametrize("size", [2, 3, 4, 5, 16, 100, 1000, 2**20, 2**60])
def test_the_bounds_are_nearly_tight_for_grover(size):
    turn = math.asin(size**-0.5)
    grover = math.ceil((math.asin(math.sqrt(2 / 3)) / turn - 1) / 2)
    assert 0.75 * grover <= quantum_lower_bound(Fraction(1, size), size, size) <= grover
    assert classical_lower_bound(Fraction(1, size), size) == size - 1


@pytest.mark.parametrize("bits", [2, 3, 10, 1000])
def test_the_bounds_are_tight_for_bernstein_vazirani(bits):
    assert classical_lower_bound(Fraction(1, 3), 2**bits) == bits
    assert quantum_lower_bound(Fraction(1, 3), 2**bits, 2**bits) == 1


def test_learning_every_bit_takes_about_half_as_many_quantum_queries():
    assert 500 <= quantum_lower_bound(Fraction(1, 2), 2**1000, 1000) <= 500 + math.isqrt(1000)


def test_huge_classes_stay_in_integers():
    assert classical_lower_bound(Fraction(3, 2**60), 2**1000) == 2**60 // 3
    assert 2**997 < quantum_lower_bound(Fraction(3, 2**2000), 2**2000, 2**2000) < 2**998


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: gamma_interval(np.ones((1, 3), bool)), ValueError, "at least 2 concepts"),
        (lambda: gamma_interval(np.ones(3, bool)), ValueError, "shape"),
        (lambda: gamma_interval(np.ones((2, 3), bool)), ValueError, "rows 0 and 1 are equal"),
        (lambda: gamma_interval(ship(4, 1)[[0, 1, 2, 1]]), ValueError, "rows 1 and 3 are equal"),
        (lambda: gamma_interval(np.ones((5000, 13), bool)), LimitError, "concepts"),
        (lambda: gamma_interval(np.ones((2048, 2049), bool)), LimitError, "entries"),
        (lambda: classical_lower_bound(Fraction(0), 4), ValueError, "gamma_upper"),
        (lambda: classical_lower_bound(Fraction(1, 2), 1), ValueError, "size"),
        (lambda: quantum_lower_bound(Fraction(1, 3), 9, 3), ValueError, "points"),
    ],
)
def test_bad_arguments_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
