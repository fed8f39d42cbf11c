"""The solvers and the checker, against theorems and against programs written out plainly."""

import itertools
import math

import cvxpy as cp
import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st

import qlearn_circuits as ql
from qlearn_circuits.theory.ceilings import checker, formulas
from qlearn_circuits.theory.ceilings.automorphisms import find_orbits
from qlearn_circuits.theory.ceilings.classical import tree_ceiling
from qlearn_circuits.theory.ceilings.proofs import FourierProof, TableProof
from qlearn_circuits.theory.ceilings.quantum import (
    QUICK_WORK,
    subclass_ceiling,
    symmetric_ceiling,
    table_ceiling,
)
from qlearn_circuits.theory.ceilings.table import Table


def random_task(seed, size=6, points=5):
    """Rows, and by turns no answers or some, and no prior or one with a zero."""
    random = np.random.default_rng(seed)
    labels = random.choice(2**points, size, replace=False)
    rows = (labels[:, None] >> np.arange(points) & 1).astype(bool)
    answers = random.permutation(size) % 3 if seed % 2 else np.arange(size)
    prior = random.permutation(np.append(random.dirichlet(np.ones(size - 1)), 0))
    return rows, answers, prior if seed % 4 > 1 else None


def best_learner(rows, answers, prior, queries):
    """The primal program, on the Gram matrices of a learner's states."""
    size = len(rows)
    signs = [np.ones(size), *(1 - 2.0 * rows.T)]
    gram, constraints = np.ones((size, size)), []
    for query in range(queries):
        if query == 0:  # the first Gram matrix has rank one, and so have its parts
            parts = [share * gram for share in cp.Variable(len(signs), nonneg=True)]
        else:
            parts = [cp.Variable((size, size), PSD=True) for _ in signs]
        constraints.append(sum(parts) == gram)
        gram = sum(cp.multiply(np.outer(s, s), part) for s, part in zip(signs, parts, strict=True))
    outcomes = [cp.Variable((size, size), PSD=True) for _ in range(answers.max() + 1)]
    right = cp.hstack([outcomes[answer][c, c] for c, answer in enumerate(answers)])
    goal = cp.Maximize(cp.min(right) if prior is None else prior @ right)
    return cp.Problem(goal, [*constraints, sum(outcomes) == gram]).solve(solver=cp.CLARABEL)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("size", "points", "queries"), [(6, 5, 1), (10, 4, 2)])
def test_random_tables_agree_with_a_plain_model(seed, size, points, queries):
    rows, answers, prior = random_task(seed, size, points)
    expected = best_learner(rows, answers, prior, queries)
    assert table_ceiling(rows, queries, answers, prior).value == pytest.approx(expected, abs=3e-4)


@pytest.mark.parametrize(("size", "queries"), [(7, 1), (12, 2), (40, 4)])
def test_every_solver_finds_zalkas_value(size, queries):
    zalka = math.sin((2 * queries + 1) * math.asin(size**-0.5)) ** 2
    rows = np.eye(size, dtype=bool)
    bounds = [
        table_ceiling(rows, queries),
        table_ceiling(rows, queries, symmetry=size > 12),
        symmetric_ceiling(ql.Grover(size).geometry.symmetry, queries),
    ]
    assert all(zalka <= bound.value < zalka + 1e-5 for bound in bounds)


def test_search_by_hamming_distance_has_zalkas_value():
    zalka = math.sin(7 * math.asin(1 / 8)) ** 2
    assert zalka <= symmetric_ceiling(ql.HammingBall(6, 0).symmetry, 3).value < zalka + 1e-5


@pytest.mark.parametrize(("bits", "queries"), [(3, 1), (4, 3), (6, 3)])
def test_reading_a_string_has_van_dams_value(bits, queries):
    van_dam = sum(math.comb(bits, i) for i in range(queries + 1)) / 2**bits
    assert van_dam <= table_ceiling(ql.BitStrings(bits).table(), queries).value < van_dam + 1e-5


def test_two_queries_search_an_ordered_list_of_six_and_not_of_seven():
    """Farhi, Goldstone, Gutmann and Sipser found the exact learner for six places."""
    six, seven = (table_ceiling(np.tri(n, n - 1, -1, dtype=bool), 2) for n in (6, 7))
    assert six.attainable > 1 - 1e-5
    assert seven.value < 1 - 1e-4


@pytest.mark.parametrize(
    "concepts",
    [
        ql.Majority(4),
        ql.DistanceRule("100110"),
        ql.Battleship(18, 4),
        ql.Battleship(16, 8),
        ql.HiddenShift([[1, 0, 0, 0, 1], [0, 1, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("queries", [1, 2])
def test_a_symmetry_does_not_change_the_ceiling(concepts, queries):
    rows, by_shifts = concepts.table(), symmetric_ceiling(concepts.geometry.symmetry, queries)
    for symmetry in {True, concepts.size > 20}:
        by_table = table_ceiling(rows, queries, symmetry=symmetry)
        assert by_table.value == pytest.approx(by_shifts.value, abs=1e-5)


def test_a_subclass_bounds_its_class():
    symmetry = ql.Majority(40).symmetry
    whole, part = symmetric_ceiling(symmetry, 2), subclass_ceiling(symmetry, 2, QUICK_WORK)
    assert whole.value < part.value < 0.56
    assert part.proof.diagonals.shape == (2, 33)


def test_short_diagonals_are_checked_against_every_rule_that_a_query_can_have():
    """The same matrices, written out on the subclass's table, prove the same bound."""
    concepts, hadamard = ql.DistanceRule("1000110"), scipy.linalg.hadamard(8) / math.sqrt(8)
    diagonals = np.array([[0.4, 0.9, 1.1, 1.3], [0.3, 0.4, 0.5, 0.6]]) * [[0.4], [1]]
    weights = np.bitwise_count(np.arange(8))
    first, last = (hadamard * row[weights] @ hadamard for row in diagonals)
    signs = [np.ones(8), *(1 - 2.0 * concepts.table()[:8].T)]
    start = max(s @ first @ s / 8 for s in signs)
    growth = max(scipy.linalg.eigvalsh(s[:, None] * last * s, first)[-1] for s in signs)
    expected = start * growth * np.linalg.inv(last)[0, 0]
    assert expected > 1  # so compare before the bound is capped at 1
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(checker, "_rounded_up", float)
        assert FourierProof(diagonals).check(concepts.symmetry) == pytest.approx(expected)


@pytest.fixture(scope="module")
def solved():
    rows, answers, _ = random_task(0, 12, 4)
    symmetries = [ql.Majority(8).symmetry, ql.Battleship(32, 3).geometry.symmetry]
    by_shifts = [(symmetry, symmetric_ceiling(symmetry, 2)) for symmetry in symmetries]
    return rows, answers, table_ceiling(rows, 2), by_shifts


@settings(max_examples=40)
@given(seed=st.integers(0, 999), power=st.integers(-9, 1), scale=st.sampled_from([1, 0.5, 0.999]))
def test_no_change_to_a_proof_takes_its_bound_below_the_optimum(solved, seed, power, scale):
    rows, answers, bound, by_shifts = solved
    random = np.random.default_rng(seed)

    def changed(values):
        values = values * (1 + 10.0**power * random.normal(size=values.shape))
        values[random.integers(2)] *= scale
        return values

    proof = TableProof(bound.proof.pattern, changed(bound.proof.entries), bound.proof.prior)
    assert proof.check(rows, answers) >= bound.attainable > 0.8
    for symmetry, bound in by_shifts:
        assert FourierProof(changed(bound.proof.diagonals)).check(symmetry) >= bound.attainable


@pytest.mark.parametrize("odd", [np.nan, np.inf, -1e300, 0.0])
def test_numbers_that_are_no_proof_give_the_bound_one(solved, odd):
    rows, answers, bound, by_shifts = solved
    proof = TableProof(bound.proof.pattern, np.full_like(bound.proof.entries, odd), np.ones(12))
    assert proof.check(rows, answers) == 1
    for symmetry, bound in by_shifts:
        assert FourierProof(np.full_like(bound.proof.diagonals, odd)).check(symmetry) == 1


def test_the_symmetry_of_a_shuffled_table_is_found():
    pairs = list(itertools.combinations(range(7), 2))
    rows = np.array([[x >> i & 1 or x >> j & 1 for x in range(128)] for i, j in pairs], dtype=bool)
    random = np.random.default_rng(0)
    shuffled = random.permutation(random.permutation(rows), axis=1) ^ (random.random(128) < 0.5)
    orbits = find_orbits(Table(shuffled))
    # Two pairs share two items, one or none. A test that can fail has one to five items.
    assert (orbits.pairs.max() + 1, orbits.concepts.max() + 1, orbits.points.max() + 1) == (3, 1, 5)


def all_trees(rows, answers, queries, left):
    """For each decision tree, the concepts among ``left`` on which it is right."""
    found = {frozenset(c for c in left if answers[c] == answer) for answer in set(answers)}
    for column in rows.T if queries else ():
        sides = [[c for c in left if column[c] == reply] for reply in (False, True)]
        no, yes = (all_trees(rows, answers, queries - 1, side) for side in sides)
        found |= {a | b for a in no for b in yes}
    return found


@pytest.mark.parametrize("seed", range(12))
def test_classical_ceilings_agree_with_a_list_of_all_trees(seed):
    rows, answers, prior = random_task(seed, 9, 4)
    queries = 1 + seed % 3 // 2 + seed // 8
    trees = all_trees(rows, answers, queries, range(9))
    right = np.array([[c in tree for tree in trees] for c in range(9)], dtype=float)
    if prior is None:  # the least total weight of trees that is right once on each concept
        expected = 1 / scipy.optimize.linprog(np.ones(len(trees)), -right, -np.ones(9)).fun
    else:
        expected = (prior @ right).max()
    assert tree_ceiling(Table(rows, answers, prior), queries) == (pytest.approx(expected), True)
    with pytest.MonkeyPatch.context() as patch:  # as on a table too large to look for a symmetry
        patch.setattr("qlearn_circuits.theory.ceilings.classical.MAX_ENTRIES", 0)
        assert tree_ceiling(Table(rows, answers, prior), queries).value == pytest.approx(expected)
    cut_short = tree_ceiling(Table(rows, answers, prior), queries, work=6000)
    assert cut_short.value >= expected - 1e-12
    assert not cut_short.exact


def test_the_bound_for_ordered_search_is_that_of_its_authors():
    """They state it as a number of queries for an error ε."""
    items, queries = 2**40, 5
    error = 1 - formulas.search_ceiling(items, queries)
    harmonic = scipy.special.digamma(items + 1) + np.euler_gamma
    needed = (1 - 2 * math.sqrt(error * (1 - error))) * (harmonic - 1) / math.pi
    assert needed == pytest.approx(queries)
