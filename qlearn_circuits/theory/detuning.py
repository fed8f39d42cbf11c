"""Lower all the amplitudes of a measurement to one value, so that amplification ends together.

The amplitude that a state gives up must go to some other outcome. An outcome that names no state
can always take it. Without one there may be no solution at all: at the fairest measurement the
weakest states fix their own outcomes, which can fix the strongest state's outcome too.
Then a flag qubit takes the excess.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Numbers, Reals
from ..support.progress import report
from .measurement import Measurement, aligned

_TOLERANCE = 5e-13
"""Amplitudes this close are equal: a little above the rounding of a large matrix product."""
_ATTEMPTS, _MAX_STEPS = 3, 100
"""The effort spent on saving the flag qubit."""
_FIRST_DAMPING, _MAX_DAMPING = 0.1, 1e8
"""Past the second, steps are too short to change anything."""
_RIDGE = 1e-15
"""It keeps the system solvable once the error is down to rounding."""
_PATIENCE = 12
"""A search that has not halved its error in so many steps has met a boundary."""


class Leak(NamedTuple):
    """After the transform, each outcome keeps a share of its chance, and the rest sets a flag."""

    kept: Reals
    flips: int
    """The flag flips these bits of the label. With none, the mark must pass over flagged states."""

    def moved(self, chances: Reals) -> Reals:
        """The chance of each label after the leak, from that before it."""
        lost = (1 - self.kept) * chances
        return self.kept * chances + lost[np.arange(len(lost)) ^ self.flips]


def leak_down_to(outcomes: Numbers, amplitude: float) -> Leak:
    """The leak that leaves every state this amplitude on what is marked. There always is one.

    Args:
        outcomes: S·A, which is square and of an order that is a power of two.
        amplitude: At most the smallest entry of its diagonal.
    """
    chances, goal, labels = np.abs(outcomes) ** 2, amplitude**2, np.arange(len(outcomes))
    own = chances.diagonal()
    for flips in sorted(range(1, len(labels)), key=int.bit_count):
        # A state keeps some of its own outcome, and gains what its partner's outcome gives up.
        partner = labels ^ flips
        stray = chances[partner, labels]
        determinant = own * own[partner] - stray * stray[partner]
        kept = (goal - stray) * own[partner] + stray * (goal - stray[partner])
        kept = np.clip(kept / np.maximum(determinant, _TOLERANCE * goal**2), 0, 1)
        if np.abs(own * kept + stray * (1 - kept[partner]) - goal).max() <= _TOLERANCE:
            return Leak(kept, flips)
    return Leak(np.minimum(goal / own, 1), 0)


def detuned_measurement(
    states: Numbers, start: Measurement, amplitude: float
) -> Measurement | None:
    """Turn ``start``, a measurement of ``states``, until every amplitude is ``amplitude``.

    The result takes no more qubits than ``start``. If they have room for a spare outcome, it
    always exists. Otherwise it is searched for, and ``None`` means that none was found.

    Args:
        states: The matrix whose columns ``start`` tells apart.
        start: The measurement to turn.
        amplitude: Above 0, and at most the smallest amplitude of ``start``.
    """
    if not 0 < amplitude <= start.amplitudes.min() + _TOLERANCE:
        raise ValueError(
            f"amplitude must be above 0 and at most {start.amplitudes.min():.12g}, "
            f"the smallest amplitude of start, not {amplitude}"
        )
    dimension, count = states.shape
    columns = start.basis.conj().T @ states
    if dimension > count or count.bit_count() > 1:
        images = _with_spare_outcome(start.images, columns, amplitude)
    else:
        rng, outcomes = np.random.default_rng(0), start.images @ columns
        attempts = (_level(outcomes, amplitude, rng) for _ in range(_ATTEMPTS))
        if (turn := next((turn for turn in attempts if turn is not None), None)) is None:
            return None
        images = turn @ start.images
    gap = max(0.0, start.success_probability + start.gap - amplitude**2)
    return Measurement(start.basis, *aligned(images, columns), float(amplitude**2), gap)


def _with_spare_outcome(images: Numbers, columns: Numbers, amplitude: float) -> Numbers:
    """Rotate each outcome in turn with one more outcome, which changes no other amplitude.

    State i has amplitudes r·(cos φ, sin φ) on the two, and r is at least ``amplitude``. So a
    rotation that leaves it r·cos ψ = ``amplitude`` exists, whatever the spare one holds by then.
    """
    rows = np.vstack([images, np.zeros_like(images[0])])
    for index, state in enumerate(columns.T):
        pair = rows[[index, -1]]
        own, spare = pair @ state
        length = np.hypot(abs(own), abs(spare))
        gather = np.array([[own.conjugate(), spare.conjugate()], [-spare, own]]) / length
        keep = min(amplitude / length, 1.0)
        leak = np.sqrt(1 - keep**2)
        rows[[index, -1]] = np.array([[keep, -leak], [leak, keep]]) @ gather @ pair
    return rows


def _level(images: Numbers, amplitude: float, rng: np.random.Generator) -> Numbers | None:
    """Find a unitary T with |diag(T·images)| = amplitude, by Levenberg–Marquardt steps."""
    order = len(images)
    excess = np.abs(images.diagonal()) - amplitude
    if np.abs(excess).max() <= _TOLERANCE:
        return np.eye(order)
    # An optimal measurement is a critical point, so leave it by about the angle that is needed.
    noise = rng.normal(size=(order, order)) + 1j * rng.normal(size=(order, order))
    angle = np.sqrt(np.abs(excess).mean() / (amplitude + excess.mean()))
    turn, amplitudes = aligned(_rotation(noise * angle / np.sqrt(2 * order)), images)
    damping, errors = _FIRST_DAMPING, []
    for _ in range(_MAX_STEPS):
        error = amplitude - amplitudes
        if (largest := np.abs(error).max()) <= _TOLERANCE:
            return turn
        errors.append(np.linalg.norm(error))
        if len(errors) > _PATIENCE and errors[-1] > errors[-1 - _PATIENCE] / 2:
            break
        report(f"detuning: amplitudes within {largest:.0e}")
        # Amplitude i rises fastest along |i⟩⟨b_i| − |b_i⟩⟨i|; gram holds their overlaps.
        turned = turn @ images
        gram = np.diag(np.linalg.norm(turned, axis=0) ** 2) - (turned * turned.T).real
        rates = np.linalg.solve(gram + (damping * largest + _RIDGE) * np.eye(order), error)
        trial, reached = aligned(_rotation((turned * rates).conj().T) @ turn, images)
        if np.linalg.norm(amplitude - reached) < errors[-1]:
            turn, amplitudes, damping = trial, reached, damping / 2
        elif (damping := damping * 8) > _MAX_DAMPING:
            break
    return None


def _rotation(generator: Numbers) -> Numbers:
    """The Cayley transform: a unitary that is exp(generator − generator†) to second order."""
    half, identity = (generator - generator.conj().T) / 2, np.eye(len(generator))
    return np.linalg.solve(identity - half, identity + half)
