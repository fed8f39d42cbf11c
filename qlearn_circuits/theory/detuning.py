"""Lower all the amplitudes of a measurement to one value, so that amplification ends exactly."""

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Numbers
from ..support.progress import report
from .measurement import Measurement, aligned, unit_columns

_TOLERANCE = 5e-13
_ATTEMPTS = 3
_MAX_STEPS = 100
_SPARE_OUTCOMES = 8
"""Outcomes that name no state can take up amplitude. A few are enough, and more cost time."""


def detuned_measurement(states: ArrayLike, start: Measurement, amplitude: float) -> Measurement:
    """Turn ``start``, a measurement of ``states``, until every amplitude is ``amplitude``.

    The result is complex in general, and accurate to 1e-12. ``amplitude`` must not exceed the
    smallest of ``start``. Even so there may be no solution, which is a ``ValueError``: two states
    may leave too little room, and so may an amplitude at the very limit of what some can share.
    """
    columns = unit_columns(states)
    dimension, count = columns.shape
    if (len(start.amplitudes), len(start.transform)) != (count, max(dimension, count)):
        raise ValueError(
            f"start must be a measurement of these {count} states of dimension {dimension}, "
            f"not {start} of order {len(start.transform)}"
        )
    if not 0 < amplitude <= start.amplitudes.min() + _TOLERANCE:
        raise ValueError(
            f"amplitude must be above 0 and at most {start.amplitudes.min():.12g}, "
            f"the smallest amplitude of start, not {amplitude}"
        )
    rng = np.random.default_rng(0)
    rows = start.transform[: count + _SPARE_OUTCOMES]
    for _ in range(_ATTEMPTS):
        turn = _level(rows[:, :dimension] @ columns, amplitude, rng)
        if turn is not None:
            transform = np.vstack([turn @ rows, start.transform[len(rows) :]])
            gap = max(0.0, start.success_probability + start.gap - amplitude**2)
            return Measurement(*aligned(transform, columns), float(amplitude**2), gap)
    raise ValueError(
        f"found no measurement that gives all {count} states the amplitude {amplitude:.12g}; "
        "try a smaller amplitude"
    )


def _level(images: Numbers, amplitude: float, rng: np.random.Generator) -> Numbers | None:
    """Find a unitary T with |diag(T·images)| = amplitude, by Levenberg–Marquardt steps."""
    order, count = images.shape
    excess = np.abs(images.diagonal()) - amplitude
    if np.abs(excess).max() <= _TOLERANCE:
        return np.eye(order)
    # An optimal measurement is a critical point, so leave it by about the angle that is needed.
    noise = rng.normal(size=(order, order)) + 1j * rng.normal(size=(order, order))
    angle = np.sqrt(np.abs(excess).mean() / (amplitude + excess.mean()))
    turn, amplitudes = aligned(_rotation(noise * angle / np.sqrt(2 * order)), images)
    damping = 0.1
    for _ in range(_MAX_STEPS):
        error = amplitude - amplitudes
        if (largest := np.abs(error).max()) <= _TOLERANCE:
            return turn
        report(f"detuning: amplitudes within {largest:.0e}")
        # Amplitude i rises fastest along |i⟩⟨b_i| − |b_i⟩⟨i|; gram holds their overlaps.
        turned = turn @ images
        square = turned[:count]
        gram = np.diag(np.linalg.norm(turned, axis=0) ** 2) - (square * square.T).real
        rates = np.linalg.solve(gram + (damping * largest + 1e-15) * np.eye(count), error)
        generator = np.zeros_like(turn)
        generator[:count] = (turned * rates).conj().T
        trial, reached = aligned(_rotation(generator) @ turn, images)
        if np.linalg.norm(amplitude - reached) < np.linalg.norm(error):
            turn, amplitudes, damping = trial, reached, damping / 2
        elif (damping := damping * 8) > 1e8:
            break
    return None


def _rotation(generator: Numbers) -> Numbers:
    """The Cayley transform: a unitary that is exp(generator − generator†) to second order."""
    half, identity = (generator - generator.conj().T) / 2, np.eye(len(generator))
    return np.linalg.solve(identity - half, identity + half)
