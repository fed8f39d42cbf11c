import math

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from hypothesis import assume, given
from hypothesis import strategies as st

from qlearn_circuits.support.checks import LimitError
from qlearn_circuits.support.progress import progress
from qlearn_circuits.theory import patient
from qlearn_circuits.theory.patient import best_schedule, shortest_schedule
from qlearn_circuits.theory.symmetry import GroupSymmetry, WeightSymmetry


def ball(bits, radius):
    return WeightSymmetry(np.arange(bits + 1) <= radius)


def majority(bits):
    return ball(bits, bits // 2)


def ship(size, length):
    return GroupSymmetry((np.arange(size) + (length - 1) // 2) % size < length)


def scattered(shape):
    return GroupSymmetry(np.random.default_rng(1).random(shape) < 0.5)


def dense_run(values, angles):
    """Every target's final state, and its chance of the target or its complement."""
    fourier = np.ones((1, 1))
    for order in values.shape:
        fourier = np.kron(fourier, scipy.linalg.dft(order, scale="sqrtn"))
    axes = range(values.ndim)
    table = np.array([np.roll(values, shift, axes).ravel() for shift in np.ndindex(values.shape)])
    states, successes = [], []
    for concept in table:
        state = fourier.conj().T[:, 0]
        for row in angles:
            transform = fourier.conj().T @ np.diag(np.exp(1j * row)) @ fourier
            state = transform @ np.diag((-1.0) ** concept) @ state
        right = (table == concept).all(axis=1) | (table != concept).all(axis=1)
        states.append(state)
        successes.append(np.sum(np.abs(state[right]) ** 2))
    return states, successes


def assert_matches_dense(symmetry, schedule):
    if isinstance(symmetry, WeightSymmetry):
        shape = (2,) * symmetry.bits
        orbits = np.array([x.bit_count() for x in range(2**symmetry.bits)])
    else:
        shape, orbits = symmetry.shape, np.arange(symmetry.signs.size)
    values = (symmetry.signs[orbits] < 0).reshape(shape)
    states, successes = dense_run(values, schedule.angles[:, orbits])
    np.testing.assert_allclose(successes, schedule.success_probability, atol=1e-11, rtol=0)
    for target, state in enumerate(states):
        np.testing.assert_allclose(symmetry.spread(schedule.state, target), state, atol=1e-11)


@st.composite
def small_classes(draw):
    if draw(st.booleans()):
        bits = draw(st.integers(1, 5))
        return ball(bits, draw(st.integers(0, bits - 1)))
    shape = draw(st.sampled_from([(2,), (3,), (6,), (7,), (16,), (3, 4), (2, 5), (2, 2, 2, 2)]))
    size = math.prod(shape)
    values = draw(st.lists(st.booleans(), min_size=size, max_size=size))
    symmetry = GroupSymmetry(np.reshape(values, shape))
    assume(symmetry.twin is None)
    return symmetry


@given(small_classes(), st.integers(1, 6), st.integers(0, 99))
def test_best_schedule_does_what_it_states(symmetry, queries, seed):
    schedule = best_schedule(symmetry, queries, seed=seed)
    assert schedule.angles.shape == (queries, symmetry.signs.size)
    assert_matches_dense(symmetry, schedule)
    assert schedule.success_probability >= symmetry.amplitude**2 - 1e-9


@given(small_classes(), st.sampled_from([0.01, 0.5, 0.9, 0.999, 1]), st.integers(0, 99))
def test_shortest_schedule_reaches_its_goal(symmetry, success, seed):
    schedule = shortest_schedule(symmetry, success, seed=seed)
    assert min(success, 1 - 1e-9) <= schedule.success_probability <= 1
    assert_matches_dense(symmetry, schedule)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("family", "arguments", "most"),
    [
        (majority, (16,), 4),
        (majority, (33,), 5),
        (majority, (64,), 5),
        (majority, (256,), 6),
        (ship, (1024, 255), 4),
        (ship, (4096, 1023), 5),
        (ship, (256, 3), 7),
        (ship, (64, 4), 4),
        (ship, (2, 1), 1),
        (ball, (12, 1), 14),
        (scattered, ((3, 4),), 2),
        (scattered, ((2,) * 8,), 2),
    ],
)
def test_query_counts(family, arguments, most, seed):
    schedule = shortest_schedule(family(*arguments), 0.99, seed=seed)
    assert schedule.queries <= most
    assert schedule.success_probability >= 0.99


@pytest.mark.parametrize(("symmetry", "most"), [(majority(1024), 7), (ship(4096, 3), 28)])
def test_query_counts_of_large_classes(symmetry, most):
    assert shortest_schedule(symmetry, 0.99).queries <= most


def test_ordered_search_on_605_items_takes_four_queries():
    symmetry = ship(1210, 605)
    for schedule in (best_schedule(symmetry, 4), shortest_schedule(symmetry, 0.9999)):
        assert schedule.queries == 4
        assert np.sum(np.abs(schedule.state[[0, 605]]) ** 2) >= 0.9999


@pytest.mark.parametrize("success", [0.3, 0.99, 1])
def test_unstructured_search_takes_grovers_count(success):
    turn = math.asin(2**-6)
    grover = math.ceil((math.asin(math.sqrt(success)) / turn - 1) / 2)
    assert shortest_schedule(ball(12, 0), success).queries == grover


def test_two_queries_match_a_global_optimiser():
    values = np.arange(8) < 1
    found = scipy.optimize.differential_evolution(
        lambda x: -dense_run(values, x.reshape(2, 2)[:, [0] + [1] * 7])[1][0],
        [(-np.pi, np.pi)] * 4,
        seed=0,
        maxiter=10,
    )
    assert best_schedule(GroupSymmetry(values), 2).success_probability >= -found.fun - 1e-9


@pytest.mark.parametrize("symmetry", [majority(6), ship(12, 4), scattered((3, 4))])
def test_one_query_is_impatient_learning(symmetry):
    schedule = best_schedule(symmetry, 1)
    np.testing.assert_array_equal(schedule.angles, [symmetry.impatient_angles])
    assert schedule.success_probability == pytest.approx(symmetry.amplitude**2)


@pytest.mark.parametrize("queries", [5, 6, 7, patient.MAX_QUERIES])
@pytest.mark.parametrize("symmetry", [majority(8), majority(9), ship(4, 1), ship(2, 1)])
def test_spare_queries_keep_certainty(symmetry, queries):
    schedule = best_schedule(symmetry, queries)
    assert schedule.queries == queries
    assert schedule.success_probability >= 1 - 1e-9


def test_the_seed_fixes_the_schedule():
    first, again, other = (shortest_schedule(ship(32, 5), 0.99, seed=s).angles for s in (3, 3, 4))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_progress_is_reported():
    messages = []
    with progress(messages.append):
        shortest_schedule(majority(16), 0.99)
    assert any("4 queries" in message for message in messages)


def test_an_unreachable_goal_gives_the_best_found(monkeypatch):
    monkeypatch.setattr(patient, "MAX_QUERIES", 3)
    with pytest.raises(ValueError, match=r"best found is 0\.95\d+, with queries=3.*'amplified'"):
        shortest_schedule(majority(16), 0.99)


def test_the_search_ends_when_its_work_is_spent(monkeypatch):
    monkeypatch.setattr(patient, "MAX_WORK", 10**5)
    equal_pairs = GroupSymmetry(np.arange(8) % 4 == 0)
    with pytest.raises(ValueError, match=r"best found is 0\.5, with queries=\d;"):
        shortest_schedule(equal_pairs, 0.99)


@pytest.mark.parametrize(
    "call",
    [
        lambda: shortest_schedule(ball(60, 0), 0.99),
        lambda: shortest_schedule(ball(60, 59), 0.5),
        lambda: shortest_schedule(ship(2**16, 1), 0.99),
        lambda: shortest_schedule(majority(10**6), 0.99),
        lambda: best_schedule(majority(4), patient.MAX_QUERIES + 1),
        lambda: best_schedule(ship(2**16, 3), 100),
    ],
)
def test_work_past_the_limits_is_refused_before_any_search(call):
    messages = []
    with progress(messages.append), pytest.raises(LimitError, match=r"limit of .*'amplified'"):
        call()
    assert not messages


@pytest.mark.parametrize(
    ("function", "value", "error", "name"),
    [
        (best_schedule, 0, ValueError, "queries"),
        (best_schedule, 2.0, TypeError, "queries"),
        (shortest_schedule, 0, ValueError, "success"),
        (shortest_schedule, 1.01, ValueError, "success"),
        (shortest_schedule, math.nan, ValueError, "success"),
        (shortest_schedule, True, TypeError, "success"),
        (shortest_schedule, "0.9", TypeError, "success"),
    ],
)
def test_bad_arguments_are_named(function, value, error, name):
    with pytest.raises(error, match=name):
        function(majority(4), value)
