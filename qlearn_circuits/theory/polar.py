"""The solver behind the best measurements: weights for a polar decomposition.

Every solution of Proposition 3.1 that matters is the polar factor of A·diag(w), for some
weights w ≥ 0. With N(w) the nuclear norm of that matrix, the amplitudes are ∂N/∂w, and both
"best on average" and "best at worst" are convex problems in one variable for each state.
"""

import copy
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from ..support.arrays import Numbers, Reals
from ..support.progress import report

_GAP = 1e-10
"""The certified distance from the best success at which to stop. Rounding allows little less."""
_FAIRNESS = 1e-10
"""Below the slack in counting iterations, so that a tie such as s² = 1/2 is seen as one."""
_MAX_STEPS = 80
"""A guard against stalling. The result then carries the gap that was reached."""
_NEWTON_STEPS = 6
"""Each step doubles the correct digits, so more would not help."""
_NEWTON_REACH = 0.5
"""A larger relative step means that some weight is on its way to zero, which needs a barrier."""
_EPSILON, _ROUNDING = 1e-16, 1e-15
"""The relative error of one float, and of a short computation. They keep divisors above zero."""
_SMALLEST_MODE = 1e-7
"""The Hessian only steers the steps, so this many digits of it are plenty."""
_RIDGE = 1e-9
"""Dependent states make the Hessian singular. So much on its diagonal hardly changes a step."""
_FIRST_SLACK, _TO_BOUNDARY = 0.1, 0.99
"""The usual choices in interior-point methods: the first barrier, and the share of a full step."""


class Polar:
    """The polar decomposition of A·diag(w), for an A with no more rows than columns."""

    def __init__(self, columns: Numbers, weights: Reals) -> None:
        self.columns, self.weights = columns, weights
        left, self.values, self.right = np.linalg.svd(columns * weights, full_matrices=False)
        self.rotation = left.conj().T
        self.rotated = self.rotation @ columns
        self.amplitudes: Reals = np.abs((self.right.conj() * self.rotated).sum(axis=0))
        self.moments: Reals = self.values @ np.abs(self.right) ** 2
        """w·∂N/∂w. They sum to N."""

    def scaled(self, factor: float) -> "Polar":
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
        roots = np.sqrt(np.maximum(self.values, _EPSILON * self.values[0]))
        sizes, modes = np.linalg.eigh(np.outer(roots, roots) / np.add.outer(roots**2, roots**2))
        total = np.zeros((len(self.weights),) * 2)
        for mode in (roots[:, None] * modes * np.sqrt(np.abs(sizes))).T[sizes > _SMALLEST_MODE]:
            total += np.abs(self.right.conj().T * mode @ self.right) ** 2
        return total

    def ceiling(self, priors: Reals) -> float:
        """Bound the success of every measurement by tr Z, for a Z ≥ p_i·|a_i⟩⟨a_i| (Holevo).

        Any Y > 0 has Y ≥ c_i·|a_i⟩⟨a_i| with 1/c_i = ⟨a_i|Y⁻¹|a_i⟩. So for each t ≥ 0,
        Z = t·Y + Σ max(0, p_i − t·c_i)·|a_i⟩⟨a_i| will do. Here Y is the positive polar factor.
        """
        values = self.values + _ROUNDING * self.values[0]
        covered = 1 / (1 / values @ np.abs(self.rotated) ** 2)
        scales = priors / covered
        uncovered = np.maximum(priors - np.outer(scales, covered), 0).sum(axis=1)
        rounding = 8 * len(priors) * np.finfo(float).eps
        return float(min(1, (scales * values.sum() + uncovered).min() + rounding))


def best_on_average(columns: Numbers, priors: Reals) -> tuple[Polar, float]:
    """Minimise Σ u/p − 2N over u = w². Return the best factor, and a ceiling on the success."""
    # Raising the priors of zero this far moves the success by a tenth of the gap at most.
    costs = 1 / np.maximum(priors, 0.1 * _GAP / len(priors))

    def derivatives(polar: Polar) -> tuple[Reals, Reals]:
        return costs * polar.weights**2 - polar.moments, polar.curvature

    best = Polar(columns, costs**-0.5)
    ceiling = 1.0
    for polar in _descend(best, best.values.sum() / len(priors), 2, derivatives):
        best = max(best, polar, key=lambda found: priors @ found.amplitudes**2)
        ceiling = min(ceiling, polar.ceiling(priors))
        gap = ceiling - priors @ best.amplitudes**2
        if gap <= _GAP:
            break
        report(f"optimal measurement: within {gap:.0e} of the best")
    return best, ceiling


def best_at_worst(columns: Numbers) -> Polar:
    """Minimise N − log Σw. No measurement has all its amplitudes above N/Σw."""

    def derivatives(polar: Polar) -> tuple[Reals, Reals]:
        shares = polar.weights / polar.weights.sum()
        hessian = np.diag(polar.moments) - 2 * polar.curvature + np.outer(shares, shares)
        return polar.moments - shares, hessian

    best = Polar(columns, np.ones(columns.shape[1]))
    for polar in _descend(best, 1 / best.values.sum(), 1, derivatives):
        best = max(best, polar, key=lambda found: found.amplitudes.min())
        shortfall = 1 - best.amplitudes.min() * polar.weights.sum() / polar.values.sum()
        if shortfall <= _FAIRNESS:
            break
        report(f"fairest measurement: within {shortfall:.0e} of the best")
    return best


_Derivatives = Callable[[Polar], tuple[Reals, Reals]]


def _descend(polar: Polar, scale: float, power: int, derivatives: _Derivatives) -> Iterator[Polar]:
    """Yield ``polar``, then steps from ``scale`` times its weights towards the minimum.

    The function is convex in x = w^power ≥ 0, and ``derivatives`` gives its gradient and Hessian
    for relative changes of x. Newton's method is quickest where no weight ends at zero.
    """
    yield polar
    start = polar = polar.scaled(scale)
    for _ in range(min(_NEWTON_STEPS, _MAX_STEPS)):
        gradient, hessian = derivatives(polar)
        ridge = _RIDGE * polar.moments.mean() * np.eye(len(gradient))
        step = np.linalg.solve(hessian + ridge, -gradient)
        if np.abs(step).max() > _NEWTON_REACH:
            break
        polar = Polar(polar.columns, polar.weights * (1 + step) ** (1 / power))
        yield polar
    yield from _interior_point(start, power, derivatives)


def _interior_point(polar: Polar, power: int, derivatives: _Derivatives) -> Iterator[Polar]:
    """Mehrotra's method. ``slack`` is x times its Lagrange multiplier."""
    slack = np.full(len(polar.weights), _FIRST_SLACK * polar.moments.mean())
    for _ in range(_MAX_STEPS):
        gradient, hessian = derivatives(polar)
        system = hessian + np.diag(slack)
        guess = np.linalg.solve(system, -gradient)
        hoped = slack * (1 + _reach(guess) * guess) * (1 - _reach(-1 - guess) * (1 + guess))
        # Slack that falls far below the error in the gradient traps x at the boundary.
        floor = min(0.5 * np.abs(gradient - slack).max(), slack.mean())
        target = max(hoped.mean() ** 3 / slack.mean() ** 2, floor, _ROUNDING * polar.moments.mean())
        step = np.linalg.solve(system, target - gradient)
        dual_step = target / slack - 1 - step
        growth = 1 + _reach(step) * step
        slack *= growth * (1 + _reach(dual_step) * dual_step)
        polar = Polar(polar.columns, polar.weights * growth ** (1 / power))
        yield polar


def _reach(step: Numbers) -> float:
    """How much of a relative step can be taken with every variable staying positive."""
    return _TO_BOUNDARY / max(_TO_BOUNDARY, -step.min())
