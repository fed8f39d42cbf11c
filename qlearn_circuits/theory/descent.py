"""L-BFGS with a preconditioner that changes at every step."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np

from ..support.arrays import Reals

_MEMORY = 8
"""The moves that L-BFGS remembers. Thirty save no steps on our problems."""
_BACKTRACKS, _SHORTER = 12, 0.3
"""A step that fails is cut to this share, so many times: to a millionth in all."""
_SUFFICIENT = 1e-4
"""Armijo's usual share of the gain that the gradient promises."""
_DAMPING = 0.01
"""The share of the mean curvature that is added to each, as some may be 0."""
_TINY = 1e-100
"""Keeps the scaling finite where all of them are."""

Scaling = Callable[[Reals], Reals]
"""Multiplies a gradient by an estimate of the inverse curvature."""
Objective = Callable[[Reals], tuple[float, Reals, Scaling]]
"""Gives the loss at a point, its gradient, and the scaling that suits that point."""


def minimise(objective: Objective, point: Reals) -> Iterator[tuple[float, Reals]]:
    """Yield L-BFGS's losses and points until its line search fails.

    A point has one row for each transform of a learner. Curvatures span many orders of magnitude
    and move with the point. Scaling by them at each step, which SciPy's L-BFGS cannot do, saves
    most of the steps.
    """
    history: deque[tuple[Reals, Reals, float]] = deque(maxlen=_MEMORY)
    loss, gradient, scaled = objective(point)
    while True:
        yield loss, point
        step, weights = -gradient, []
        for move, change, product in reversed(history):
            weights.append(_dot(move, step) / product)
            step -= weights[-1] * change
        if history:
            _, change, product = history[-1]
            step = scaled(step) * (product / _dot(change, scaled(change)))
        else:
            step = scaled(step) / len(point)
        for move, change, product in history:
            step += (weights.pop() - _dot(change, step) / product) * move
        for _ in range(_BACKTRACKS):
            new_loss, new_gradient, scaled = objective(point + step)
            if new_loss < loss + _SUFFICIENT * min(0.0, _dot(gradient, step)):
                break
            step *= _SHORTER
        else:
            return
        change = new_gradient - gradient
        if (product := _dot(step, change)) > 0:
            history.append((step, change, product))
        point, loss, gradient = point + step, new_loss, new_gradient


def by_curvature(curvature: Reals, damping: float = _DAMPING) -> Scaling:
    """The scaling for variables that each have a curvature of their own."""
    scale = 1 / (curvature + damping * curvature.mean() + _TINY)
    return lambda gradient: scale * gradient


def _dot(left: Reals, right: Reals) -> float:
    # BLAS would start threads for this, and its rounding would depend on their number.
    return float(np.einsum("i,i", left.ravel(), right.ravel()))
