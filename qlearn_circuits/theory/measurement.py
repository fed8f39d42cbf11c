"""The best measurement for telling pure states apart (the paper's §3).

Every solution of Proposition 3.1 that matters is the polar factor of A·diag(w), for some
weights w ≥ 0. With N(w) the nuclear norm of that matrix, the amplitudes are ∂N/∂w, and both
"best on average" and "best at worst" are convex problems in one variable for each state.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Numbers, Reals
from ..support.checks import within_limit
from ..support.progress import report

MAX_STATES = 2048
"""The most states, and the largest dimension."""

_INPUT_TOLERANCE = 1e-6
_GAP = 1e-10
_FAIRNESS = 1e-6
_MAX_STEPS = 80


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """A unitary S, then the computational basis, in which outcome i means state i."""

    transform: Numbers
    """S, of order max(dimension, states). It acts on the states padded with zeros."""
    amplitudes: Reals
    """The diagonal of S·A, which is real and non-negative."""
    success_probability: float
    """The squared amplitudes, averaged with the priors."""
    gap: float
    """No measurement succeeds more often than ``success_probability + gap``."""

    def __repr__(self) -> str:
        return (
            f"Measurement({len(self.amplitudes)} states, "
            f"success_probability={self.success_probability:.6g}, gap={self.gap:.1e})"
        )


def optimal_measurement(states: ArrayLike, priors: ArrayLike | None = None) -> Measurement:
    """Find the measurement that names the state correctly most often.

    Args:
        states: A real or complex matrix A whose columns are unit vectors, at most 2,048 by 2,048.
            They need not be independent.
        priors: The probability of each state. Equal by default.

    With equal priors, and a Gram matrix G whose root has a constant diagonal, S·A = √G.
    A state that the optimum never names gets an amplitude near zero, not exactly zero.
    """
    basis, columns = np.linalg.qr(unit_columns(states), mode="complete")
    columns = columns[: columns.shape[1]]
    chances = _checked_priors(priors, columns.shape[1])
    best, ceiling = _best_on_average(columns, chances)
    return best.measurement(basis, chances, ceiling)


def fairest_measurement(states: ArrayLike) -> Measurement:
    """Find the measurement whose smallest amplitude is largest, so that none is zero.

    ``success_probability`` is the average over the states, and ``gap`` bounds its distance from
    that of `optimal_measurement`.
    """
    basis, columns = np.linalg.qr(unit_columns(states), mode="complete")
    columns = columns[: columns.shape[1]]
    equal = _checked_priors(None, columns.shape[1])
    ceiling = _best_on_average(columns, equal)[1]
    return _best_at_worst(columns).measurement(basis, equal, ceiling)


def unit_columns(states: ArrayLike) -> Numbers:
    """Check that the columns are states, and remove the rounding from their norms."""
    array = _numeric("states", states, "biufc")
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"states must be a matrix with one state in each column, not of shape {array.shape}"
        )
    within_limit("the number of states", array.shape[1], MAX_STATES, "use fewer states")
    within_limit(
        "the dimension of the states",
        len(array),
        MAX_STATES,
        "write them in a basis of their span, with numpy.linalg.qr(states).R",
    )
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"states must be finite, but [{row}, {column}] is {array[row, column]}")
    array = array.astype(complex) if array.imag.any() else array.real.astype(float)
    norms = np.linalg.norm(array, axis=0)
    worst = np.abs(norms - 1).argmax()
    if abs(norms[worst] - 1) > _INPUT_TOLERANCE:
        raise ValueError(
            f"states must have columns of norm 1, but column {worst} has norm {norms[worst]:.7g}; "
            "each state is a column, so normalise them, or transpose the array if they are rows"
        )
    return array / norms


def aligned(transform: Numbers, states: Numbers) -> tuple[Numbers, Reals]:
    """Rephase the outcomes so that S·A has a non-negative diagonal. Return S and that diagonal."""
    dimension, count = states.shape
    diagonal = np.einsum("ij,ji->i", transform[:count, :dimension], states)
    phases = np.ones(len(transform), diagonal.dtype)
    phases[:count] = np.where(diagonal == 0, 1, np.sign(diagonal).conj())
    return phases[:, None] * transform, np.minimum(np.abs(diagonal), 1.0)


def _numeric(name: str, value: ArrayLike, kinds: str) -> Numbers:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} must be an array, but its rows differ in length") from None
    if array.dtype.kind not in kinds:
        wanted = "numbers" if "c" in kinds else "real numbers"
        raise TypeError(f"{name} must be an array of {wanted}, not {value!r:.60}")
    return array


def _checked_priors(priors: ArrayLike | None, count: int) -> Reals:
    if priors is None:
        return np.full(count, 1 / count)
    array = _numeric("priors", priors, "biuf").astype(float)
    if array.shape != (count,):
        raise ValueError(
            f"priors must hold one number for each of the {count} states (columns), "
            f"not have shape {array.shape}"
        )
    if not array.min() >= 0:
        raise ValueError(f"priors must be at least 0, but [{array.argmin()}] is {array.min()}")
    if abs(array.sum() - 1) > _INPUT_TOLERANCE:
        raise ValueError(f"priors must sum to 1, not {array.sum():.7g}; divide them by their sum")
    return array / array.sum()


class _Polar:
    """The polar decomposition of A·diag(w), for an A with no more rows than columns."""

    def __init__(self, columns: Numbers, weights: Reals) -> None:
        self.columns, self.weights = columns, weights
        left, self.values, self.right = np.linalg.svd(columns * weights, full_matrices=False)
        self.rotation = left.conj().T
        self.rotated = self.rotation @ columns
        self.amplitudes: Reals = np.abs((self.right.conj() * self.rotated).sum(axis=0))
        self.moments: Reals = self.values @ np.abs(self.right) ** 2
        """w·∂N/∂w. They sum to N."""

    @cached_property
    def curvature(self) -> Reals:
        """K[i, j] = −2·u_i·u_j·∂²N/∂u_i∂u_j, where u = w²."""
        # K sums over pairs of singular values with the kernel σσ′/(σ + σ′). That kernel has a
        # numerical rank near 15, which turns n⁴ operations into so many matrix products.
        roots = np.sqrt(np.maximum(self.values, 1e-16 * self.values[0]))
        sizes, modes = np.linalg.eigh(np.outer(roots, roots) / np.add.outer(roots**2, roots**2))
        total = np.zeros((len(self.weights),) * 2)
        for mode in (roots[:, None] * modes * np.sqrt(np.abs(sizes))).T[sizes > 1e-7]:
            total += np.abs(self.right.conj().T * mode @ self.right) ** 2
        return total

    def ceiling(self, priors: Reals) -> float:
        """Bound the success of every measurement by tr Z, for a Z ≥ p_i·|a_i⟩⟨a_i| (Holevo).

        Any Y > 0 has Y ≥ c_i·|a_i⟩⟨a_i| with 1/c_i = ⟨a_i|Y⁻¹|a_i⟩. So for each t ≥ 0,
        Z = t·Y + Σ max(0, p_i − t·c_i)·|a_i⟩⟨a_i| will do. Here Y is the positive polar factor.
        """
        values = self.values + 1e-15 * self.values[0]
        covered = 1 / (1 / values @ np.abs(self.rotated) ** 2)
        scales = priors / covered
        uncovered = np.maximum(priors - np.outer(scales, covered), 0).sum(axis=1)
        rounding = 8 * len(priors) * np.finfo(float).eps
        return float(min(1, (scales * values.sum() + uncovered).min() + rounding))

    def measurement(self, basis: Numbers, priors: Reals, ceiling: float) -> Measurement:
        """Complete the polar factor to a unitary on the states ``basis @ columns``."""
        rank, count = self.columns.shape
        factor = self.right.conj().T @ self.rotation
        if rank < count:
            spare = np.linalg.qr(factor, mode="complete").Q[:, rank:]
            transform = np.hstack([factor @ basis.conj().T, spare])
        else:
            transform = np.vstack([factor @ basis[:, :rank].conj().T, basis[:, rank:].conj().T])
        transform, amplitudes = aligned(transform, basis[:, :rank] @ self.columns)
        success = min(1.0, float(priors @ amplitudes**2))
        return Measurement(transform, amplitudes, success, max(0.0, ceiling - success))


def _best_on_average(columns: Numbers, priors: Reals) -> tuple[_Polar, float]:
    """Minimise Σ u/p − 2N over u = w². Return the best factor, and a ceiling on the success."""
    costs = 1 / np.maximum(priors, 0.1 * _GAP / len(priors))

    def derivatives(polar: _Polar) -> tuple[Reals, Reals]:
        return costs * polar.weights**2 - polar.moments, polar.curvature

    best = _Polar(columns, costs**-0.5)
    ceiling = 1.0
    for polar in _descend(best, best.values.sum() / len(priors), 2, derivatives):
        best = max(best, polar, key=lambda found: priors @ found.amplitudes**2)
        ceiling = min(ceiling, polar.ceiling(priors))
        gap = ceiling - priors @ best.amplitudes**2
        if gap <= _GAP:
            break
        report(f"optimal measurement: within {gap:.0e} of the best")
    return best, ceiling


def _best_at_worst(columns: Numbers) -> _Polar:
    """Minimise N − log Σw. No measurement has all its amplitudes above N/Σw."""

    def derivatives(polar: _Polar) -> tuple[Reals, Reals]:
        shares = polar.weights / polar.weights.sum()
        hessian = np.diag(polar.moments) - 2 * polar.curvature + np.outer(shares, shares)
        return polar.moments - shares, hessian

    best = _Polar(columns, np.ones(columns.shape[1]))
    for polar in _descend(best, 1 / best.values.sum(), 1, derivatives):
        best = max(best, polar, key=lambda found: found.amplitudes.min())
        shortfall = 1 - best.amplitudes.min() * polar.weights.sum() / polar.values.sum()
        if shortfall <= _FAIRNESS:
            break
        report(f"fairest measurement: within {shortfall:.0e} of the best")
    return best


def _descend(
    polar: _Polar, scale: float, power: int, derivatives: Callable[[_Polar], tuple[Reals, Reals]]
) -> Iterator[_Polar]:
    """Yield ``polar``, then the steps of an interior-point method from ``scale`` times its weights.

    The method is Mehrotra's, for a convex function of x = w^power ≥ 0. ``derivatives`` gives the
    gradient and Hessian for relative changes of x. ``slack`` is x times its Lagrange multiplier.
    """
    yield polar
    polar = _Polar(polar.columns, scale * polar.weights)
    slack = np.full(len(polar.weights), 0.1 * polar.moments.mean())
    for _ in range(_MAX_STEPS):
        gradient, hessian = derivatives(polar)
        system = hessian + np.diag(slack)
        guess = np.linalg.solve(system, -gradient)
        hoped = slack * (1 + _reach(guess) * guess) * (1 - _reach(-1 - guess) * (1 + guess))
        # Slack that falls far below the error in the gradient traps x at the boundary.
        floor = min(0.5 * np.abs(gradient - slack).max(), slack.mean())
        target = max(hoped.mean() ** 3 / slack.mean() ** 2, floor, 1e-15 * polar.moments.mean())
        step = np.linalg.solve(system, target - gradient)
        dual_step = target / slack - 1 - step
        growth = 1 + _reach(step) * step
        slack *= growth * (1 + _reach(dual_step) * dual_step)
        polar = _Polar(polar.columns, polar.weights * growth ** (1 / power))
        yield polar


def _reach(step: Numbers) -> float:
    """How much of a relative step can be taken with every variable staying positive."""
    return 0.99 / max(0.99, -step.min())
