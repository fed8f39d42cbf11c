"""The best measurement for telling pure states apart (the paper's §3)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Numbers, Reals
from ..support.checks import within_limit
from .polar import Polar, best_at_worst, best_on_average

MAX_STATES = 2048
MAX_ENTRIES = 2**24
"""States times their dimension. The work is done in their span, so the dimension may be large."""
MAX_ORDER = 4096
"""The largest transform that is written out as a square matrix."""

_INPUT_TOLERANCE = 1e-6
"""Norms and sums may be this far from 1, as those of single-precision numbers are."""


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
    best, ceiling = best_on_average(columns, chances)
    return _measurement(best, basis, chances, ceiling)


def fairest_measurement(states: ArrayLike) -> Measurement:
    """Find the measurement whose smallest amplitude is largest, so that none is zero.

    ``success_probability`` is the average over the states, and ``gap`` bounds its distance from
    that of `optimal_measurement`, though not tightly.
    """
    basis, columns = np.linalg.qr(unit_columns(states))
    equal = _checked_priors(None, columns.shape[1])
    best = best_at_worst(columns)
    return _measurement(best, basis, equal, best.ceiling(equal))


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


def _measurement(polar: Polar, basis: Numbers, priors: Reals, ceiling: float) -> Measurement:
    """The polar factor, as a measurement of the states ``basis @ polar.columns``."""
    images, amplitudes = aligned(polar.right.conj().T @ polar.rotation, polar.columns)
    success = min(1.0, float(priors @ amplitudes**2))
    return Measurement(basis, images, amplitudes, success, max(0.0, ceiling - success))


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
