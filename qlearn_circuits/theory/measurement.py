"""The best measurement for telling pure states apart (the paper's §3).

Every solution of Proposition 3.1 that matters is the polar factor of A·diag(w), for some
weights w ≥ 0. With N(w) the nuclear norm of that matrix, the amplitudes are ∂N/∂w, and both
"best on average" and "best at worst" are convex problems in one variable for each state.
"""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Numbers, Reals
from ..support.checks import within_limit
from ..support.progress import report

MAX_STATES = 2048
MAX_ENTRIES = 2**24
"""States times their dimension. The work is done in their span, so the dimension may be large."""
MAX_ORDER = 4096
"""The largest transform that is written out as a square matrix."""

_INPUT_TOLERANCE = 1e-6
_GAP = 1e-10
_FAIRNESS = 1e-10
"""Below the slack in counting iterations, so that a tie such as s² = 1/2 is seen as one."""
_MAX_STEPS = 80
_NEWTON_STEPS = 6
_NEWTON_REACH = 0.5
"""A larger relative step means that some weight is on its way to zero, which needs a barrier."""


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """A unitary S, then the computational basis, in which outcome i means state i."""

    basis: Numbers
    """Orthonormal columns whose span holds the states. Only there does S matter."""
    images: Numbers
    """S·basis, with a row for each outcome that can occur."""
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

    @cached_property
    def transform(self) -> Numbers:
        """S as a matrix of order max(dimension, outcomes). It acts on states padded with zeros."""
        order = max(len(self.basis), len(self.images))
        within_limit(
            "the order of a transform written as a matrix",
            order,
            MAX_ORDER,
            "on the states it equals images @ basis.conj().T, which is smaller",
        )
        return completed(self.images, order) @ completed(self.basis, order).conj().T

    def apply(self, states: Numbers) -> Numbers:
        """S·states, for states in the span: the amplitude of each outcome that can occur."""
        return self.images @ (self.basis.conj().T @ states)


def optimal_measurement(states: ArrayLike, priors: ArrayLike | None = None) -> Measurement:
    """Find the measurement that names the state correctly most often.

    Args:
        states: A real or complex matrix A whose columns are unit vectors: at most 2,048 of them,
            and 2²⁴ entries in all. They need not be independent.
        priors: The probability of each state. Equal by default.

    With equal priors, and a Gram matrix G whose root has a constant diagonal, S·A = √G.
    A state that the optimum never names gets an amplitude near zero, not exactly zero.

    Example:
        >>> best = optimal_measurement([[1, 0.6], [0, 0.8]])
        >>> round(best.success_probability, 6)
        0.9
    """
    basis, columns = np.linalg.qr(unit_columns(states))
    chances = _checked_priors(priors, columns.shape[1])
    best, ceiling = _best_on_average(columns, chances)
    return best.measurement(basis, chances, ceiling)


def fairest_measurement(states: ArrayLike) -> Measurement:
    """Find the measurement whose smallest amplitude is largest, so that none is zero.

    ``success_probability`` is the average over the states, and ``gap`` bounds its distance from
    that of `optimal_measurement`, though not tightly.
    """
    basis, columns = np.linalg.qr(unit_columns(states))
    equal = _checked_priors(None, columns.shape[1])
    best = _best_at_worst(columns)
    return best.measurement(basis, equal, best.ceiling(equal))


def unit_columns(states: ArrayLike) -> Numbers:
    """Check that the columns are states, and remove the rounding from their norms."""
    array = _numeric("states", states, "biufc")
    if array.ndim != 2 or not array.size:
        raise ValueError(
            f"states must be a matrix with one state in each column, not of shape {array.shape}"
        )
    within_limit("the number of states", array.shape[1], MAX_STATES, "use fewer states")
    within_limit("states times their dimension", array.size, MAX_ENTRIES, "use fewer states")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"states must be finite, but [{row}, {column}] is {array[row, column]}")
    is_complex = np.iscomplexobj(array) and array.imag.any()
    array = np.asarray(array, complex) if is_complex else np.asarray(array.real, float)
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


def completed(columns: Numbers, order: int) -> Numbers:
    """A unitary of this order that starts with these orthonormal columns, padded with zeros."""
    padded = np.pad(columns, ((0, order - len(columns)), (0, 0)))
    if padded.shape[1] == order:
        return padded
    return np.hstack([padded, np.linalg.qr(padded, mode="complete").Q[:, padded.shape[1] :]])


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

    def scaled(self, factor: float) -> "_Polar":
        """The decomposition for ``factor`` times the weights, which has the same unitary part."""
        scaled = copy.copy(self)
        scaled.weights, scaled.values = factor * self.weights, factor * self.values
        scaled.moments = factor * self.moments
        return scaled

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
        """The polar factor, as a measurement of the states ``basis @ columns``."""
        images, amplitudes = aligned(self.right.conj().T @ self.rotation, self.columns)
        success = min(1.0, float(priors @ amplitudes**2))
        return Measurement(basis, images, amplitudes, success, max(0.0, ceiling - success))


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


_Derivatives = Callable[[_Polar], tuple[Reals, Reals]]


def _descend(
    polar: _Polar, scale: float, power: int, derivatives: _Derivatives
) -> Iterator[_Polar]:
    """Yield ``polar``, then steps from ``scale`` times its weights towards the minimum.

    The function is convex in x = w^power ≥ 0, and ``derivatives`` gives its gradient and Hessian
    for relative changes of x. Newton's method is quickest where no weight ends at zero.
    """
    yield polar
    start = polar = polar.scaled(scale)
    for _ in range(min(_NEWTON_STEPS, _MAX_STEPS)):
        gradient, hessian = derivatives(polar)
        ridge = 1e-9 * polar.moments.mean() * np.eye(len(gradient))
        step = np.linalg.solve(hessian + ridge, -gradient)
        if np.abs(step).max() > _NEWTON_REACH:
            break
        polar = _Polar(polar.columns, polar.weights * (1 + step) ** (1 / power))
        yield polar
    yield from _interior_point(start, power, derivatives)


def _interior_point(polar: _Polar, power: int, derivatives: _Derivatives) -> Iterator[_Polar]:
    """Mehrotra's method. ``slack`` is x times its Lagrange multiplier."""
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
