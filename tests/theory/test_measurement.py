import cvxpy as cp
import numpy as np
import pytest
import scipy.linalg
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from qlearn_circuits.support.checks import LimitError
from qlearn_circuits.support.progress import progress
from qlearn_circuits.theory import polar as solver
from qlearn_circuits.theory.detuning import detuned_measurement
from qlearn_circuits.theory.measurement import fairest_measurement, optimal_measurement


def normalised(matrix):
    return matrix / np.linalg.norm(matrix, axis=0)


def draw(kind, dimension, count, seed=0):
    rng = np.random.default_rng(seed)
    real, other = rng.normal(size=(2, dimension, count))
    kinds = {
        "real": real,
        "complex": real + 1j * other,
        "signs": np.sign(real),
        "pairs": np.sign(np.hstack([real[:, : (count + 1) // 2], -real]))[:, :count],
        "clusters": np.eye(dimension)[:, rng.integers(dimension, size=count)] + 1e-3 * real,
    }
    return normalised(kinds[kind])


def grover(size):
    return normalised(1 - 2 * np.eye(size))


def images(measurement, states):
    return measurement.transform[:, : len(states)] @ states


def assert_consistent(measurement, states, priors=None):
    transform = measurement.transform
    assert_allclose(transform.conj().T @ transform, np.eye(len(transform)), atol=1e-12)
    outcomes = measurement.apply(states)
    assert_allclose(outcomes, images(measurement, states)[: len(outcomes)], atol=1e-12)
    assert len(transform) <= 2 ** (max(states.shape) - 1).bit_length()
    diagonal = outcomes.diagonal()
    assert_allclose(diagonal, measurement.amplitudes, rtol=0, atol=1e-12)
    assert measurement.amplitudes.min() >= 0
    success = np.average(np.abs(diagonal) ** 2, weights=priors)
    assert measurement.success_probability == pytest.approx(success, abs=1e-11)


def semidefinite_chances(states):
    """The chance of naming each state under a general POVM, and the POVM's constraints."""
    kind = {"hermitian" if np.iscomplexobj(states) else "symmetric": True}
    effects = [cp.Variable((len(states),) * 2, **kind) for _ in states.T]
    chances = cp.hstack([a.conj() @ e @ a for a, e in zip(states.T, effects, strict=True)])
    constraints = [sum(effects) == np.eye(len(states)), *(e >> 0 for e in effects)]
    return cp.real(chances) if chances.is_complex() else chances, constraints


def maximum(objective, constraints):
    return cp.Problem(cp.Maximize(objective), constraints).solve(cp.SCS, eps=1e-9)


# The middle state lies between the others, so the best guess on average never names it.
CROWDED = np.array([[np.cos(t), np.sin(t)] for t in (-0.5, 0.0, 0.5)]).T
EXAMPLES = {
    "real": draw("real", 5, 5),
    "complex": draw("complex", 4, 4),
    "complex wide": draw("complex", 3, 7),
    "square": draw("signs", 8, 8),
    "tall": draw("signs", 9, 4),
    "wide": draw("signs", 4, 11),
    "pairs": draw("pairs", 6, 7),
    "crowded": CROWDED,
}
examples = pytest.mark.parametrize("states", EXAMPLES.values(), ids=EXAMPLES)
seeds = st.integers(0, 2**32)
any_states = st.builds(
    draw,
    st.sampled_from(["real", "complex", "signs", "pairs", "clusters"]),
    st.integers(1, 12),
    st.integers(1, 12),
    seeds,
)


@examples
@pytest.mark.parametrize("skew", [1, 0.7, 0.05])
def test_optimum_agrees_with_a_semidefinite_program(states, skew):
    priors = skew ** np.arange(states.shape[1])
    priors = priors / priors.sum()
    found = optimal_measurement(states, priors)
    chances, constraints = semidefinite_chances(states)
    best = maximum(priors @ chances, constraints)
    assert found.success_probability == pytest.approx(best, abs=1e-7)
    assert found.gap <= 1e-9


@examples
@pytest.mark.parametrize("steps", [0, 2, 4])
def test_gap_holds_when_the_search_is_cut_short(states, steps, monkeypatch):
    best = optimal_measurement(states).success_probability
    monkeypatch.setattr(solver, "_MAX_STEPS", steps)
    early = optimal_measurement(states)
    assert early.success_probability + early.gap >= best


@given(any_states, seeds, st.sampled_from([0, 1, 30]))
def test_any_states_and_priors_reach_a_certified_optimum(states, seed, skew):
    rng = np.random.default_rng(seed)
    priors = rng.random(states.shape[1]) ** skew
    priors[1:] *= rng.random(len(priors) - 1) < 0.8
    found = optimal_measurement(states, priors / priors.sum())
    assert_consistent(found, states, priors)
    assert np.iscomplexobj(found.transform) == np.iscomplexobj(states)
    assert 0 <= found.gap <= 1e-9


@given(seeds, st.floats(0, 1))
def test_two_states_meet_the_helstrom_bound(seed, prior):
    states = draw("complex", 3, 2, seed)
    difference = states * [prior, prior - 1] @ states.conj().T
    helstrom = (1 + np.linalg.norm(difference, "nuc")) / 2
    found = optimal_measurement(states, [prior, 1 - prior])
    assert found.success_probability == pytest.approx(helstrom, abs=1e-9)


@pytest.mark.parametrize("measure", [optimal_measurement, fairest_measurement])
@pytest.mark.parametrize("row", [[-1, 1, 1, 1, 1], [-1, -1, -1, 1, 1, 1], [1, 1j, -1, 2]])
def test_constant_diagonal_gives_the_root_of_the_gram_matrix(measure, row):
    states = normalised(scipy.linalg.circulant(row))
    assert_allclose(images(measure(states), states), scipy.linalg.polar(states)[1], atol=1e-12)


def test_fairest_measurement_keeps_a_state_that_the_optimum_drops():
    best, fair = optimal_measurement(CROWDED), fairest_measurement(CROWDED)
    assert best.amplitudes[1] < 1e-4
    assert fair.amplitudes[1] > 0.5
    assert fair.success_probability + fair.gap >= best.success_probability


@examples
def test_fairest_measurement_agrees_with_a_semidefinite_program(states):
    chances, constraints = semidefinite_chances(states)
    best = maximum(cp.min(chances), constraints)
    assert fairest_measurement(states).amplitudes.min() ** 2 == pytest.approx(best, rel=1e-5)


@given(any_states)
def test_fairest_measurement_is_never_worse_than_the_root(states):
    fair = fairest_measurement(states)
    assert_consistent(fair, states)
    assert fair.amplitudes.min() >= scipy.linalg.polar(states)[1].diagonal().real.min() - 1e-12


def test_large_problems_take_few_steps_and_report_them():
    reports = []
    with progress(reports.append):
        found = optimal_measurement(draw("signs", 48, 200))
    assert 0 < len(reports) < 30
    assert found.gap <= 1e-9
    assert repr(found).startswith("Measurement(200 states, success_probability=0.2")


@pytest.mark.parametrize(
    ("states", "priors", "error", "message"),
    [
        (CROWDED.T, None, ValueError, "transpose"),
        ([1, 0], None, ValueError, "one state in each column"),
        (np.zeros((2, 0)), None, ValueError, "one state in each column"),
        ([[1, 0], [0]], None, ValueError, "differ in length"),
        ([["1"]], None, TypeError, "array of numbers"),
        ([[1, np.nan]], None, ValueError, r"\[0, 1\] is nan"),
        (np.ones((1, 2049)), None, LimitError, "2,048"),
        (np.broadcast_to(1, (2**23, 3)), None, LimitError, "states times their dimension"),
        (np.eye(2), [1], ValueError, "each of the 2 states"),
        (np.eye(2), [1, 1], ValueError, "sum to 1"),
        (np.eye(2), [2, -1], ValueError, r"\[1\] is -1"),
        (np.eye(2), [1, np.nan], ValueError, r"\[1\] is nan"),
        (np.eye(2), [1j, 1], TypeError, "real numbers"),
    ],
)
def test_bad_arguments(states, priors, error, message):
    with pytest.raises(error, match=message):
        optimal_measurement(states, priors)


@pytest.mark.parametrize("states", [grover(3), grover(4), np.eye(3), *EXAMPLES.values()])
@pytest.mark.parametrize("amplitude", [0.5, np.sin(np.pi / 10)])
def test_detuning_levels_every_amplitude(states, amplitude):
    start = fairest_measurement(states)
    amplitude = min(amplitude, start.amplitudes.min() * 0.999)
    found = detuned_measurement(states, start, amplitude)
    assert_consistent(found, states)
    assert_allclose(found.amplitudes, amplitude, rtol=0, atol=1e-12)
    assert amplitude**2 + found.gap >= optimal_measurement(states).success_probability - 1e-12
    assert np.array_equal(found.transform, detuned_measurement(states, start, amplitude).transform)


@given(st.integers(3, 24), st.integers(3, 12), seeds, st.floats(0.6, 1))
def test_detuning_from_unequal_amplitudes(dimension, count, seed, share):
    states = draw("real", max(dimension, count), count, seed)
    start = optimal_measurement(states)
    amplitude = share * start.amplitudes.min()
    found = detuned_measurement(states, start, amplitude)
    assert_consistent(found, states)
    assert_allclose(found.amplitudes, amplitude, rtol=0, atol=1e-12)


@pytest.mark.parametrize("share", [1, 1 - 1e-10])
def test_detuning_at_the_optimum_itself(share):
    start = optimal_measurement(grover(5))
    amplitude = share * start.amplitudes.min()
    found = detuned_measurement(grover(5), start, amplitude)
    assert_allclose(found.amplitudes, amplitude, rtol=0, atol=1e-12)


def test_detuning_errors():
    start = optimal_measurement(grover(3))
    for amplitude in (1.0, 0.0, np.nan):
        with pytest.raises(ValueError, match="amplitude must be above 0 and at most"):
            detuned_measurement(grover(3), start, amplitude)


def test_only_a_spare_outcome_can_lower_equal_states():
    # Equal states share one unit vector, so their squared amplitudes sum to 1 unless some is lost.
    three, four = np.ones((1, 3)), np.ones((1, 4))
    assert detuned_measurement(four, fairest_measurement(four), 0.4) is None
    found = detuned_measurement(three, fairest_measurement(three), 0.4)
    assert_allclose(np.abs(found.apply(three)[:, 0]) ** 2, [0.16, 0.16, 0.16, 0.52])


@given(any_states, st.floats(0.01, 1) | st.just(1))
def test_detuning_with_a_spare_outcome_never_fails(states, share):
    assume(len(states) > states.shape[1] or states.shape[1] not in (1, 2, 4, 8))
    start = fairest_measurement(states)
    found = detuned_measurement(states, start, share * start.amplitudes.min())
    assert_consistent(found, states)
    assert_allclose(found.amplitudes, share * start.amplitudes.min(), rtol=0, atol=1e-12)


def test_few_long_states_are_measured_in_their_span():
    states = draw("signs", 5, 4)
    repeated = np.repeat(states, 4096, axis=0) / 64
    found = optimal_measurement(repeated)
    assert_allclose(found.apply(repeated), optimal_measurement(states).apply(states), atol=1e-8)
    with pytest.raises(LimitError, match="images @ basis"):
        _ = found.transform
