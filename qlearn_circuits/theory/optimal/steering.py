"""Turning a pointer: a workspace that holds the position of one bit of the frequency.

For a frequency of weight w among n bits, the pointer stays in a plane: the equal superposition of
the positions of its zeros, and that of its ones. Two cheap phases act in that plane, as in Grover's
search. One is on the equal superposition u of all positions, by an angle chosen for each weight.
The other is on the ones, by a fixed angle. About √n rounds of both reach any direction.
"""

import math
from typing import NamedTuple

import numpy as np

from ...support.arrays import Numbers, Reals

MARK = 2 * math.pi / 3
"""The phase on the ones. π would be fastest at low weights, but cannot steer at w = n/2."""

_NEGLIGIBLE = 1e-9
"""An amplitude or an angle this small moves no probability by more than rounding does."""


class _Range(NamedTuple):
    """Of polar angles from u, on the Bloch sphere of the plane."""

    low: Reals
    high: Reals

    def widened(self, step: Reals) -> "_Range":
        """The angles that one round reaches, if it moves the state by ``step`` in any direction."""
        return _Range(self._distance(step), math.pi - self._distance(math.pi - step))

    def holds(self, angles: Reals) -> bool:
        return bool(self._distance(angles).max() <= _NEGLIGIBLE)

    def _distance(self, angles: Reals) -> Reals:
        return np.maximum(0, np.maximum(self.low - angles, angles - self.high))


def even_pointer(bits: int) -> Reals:
    """u for each weight, as its amplitudes on the zeros and on the ones."""
    ones = np.arange(bits + 1) / bits
    return np.sqrt(np.stack([1 - ones, ones], axis=-1))


def steering(start: Numbers, end: Numbers) -> Reals:
    """The phases on u that bring each vector of ``start`` parallel to its weight's ``end``.

    Args:
        start: By weight, by the value of the response qubit, and by the bit pointed at.
        end: By weight, and by the bit pointed at.

    Returns:
        Phases by round, weight and response. ``MARK`` comes between each round and the next.
    """
    zeros, ones = even_pointer(len(start) - 1).T
    basis = np.array([[zeros, -ones], [ones, zeros]]).transpose(2, 0, 1)
    mark = basis.transpose(0, 2, 1) * [1, np.exp(1j * MARK)] @ basis
    step = _polar(mark[:, :1])
    state, goal = start @ basis, end[:, np.newaxis] @ basis
    lengths = np.linalg.norm(state, axis=-1, keepdims=True)
    state = np.where(lengths < _NEGLIGIBLE, goal, state / np.maximum(lengths, _NEGLIGIBLE))

    ranges = [_Range(_polar(goal), _polar(goal))]
    while not ranges[-1].holds(_polar(state)):
        ranges.append(ranges[-1].widened(step))
    phases = []
    for allowed in ranges[-2::-1]:
        reach = _Range(_polar(state), _polar(state)).widened(step)
        polar = (np.maximum(reach.low, allowed.low) + np.minimum(reach.high, allowed.high)) / 2
        # After the mark, the amplitude on u is the sum of these two.
        kept, gained = np.moveaxis(mark[:, :1] * state, -1, 0)
        excess = np.cos(polar / 2) ** 2 - np.abs(kept) ** 2 - np.abs(gained) ** 2
        cosine = excess / np.maximum(2 * np.abs(kept * gained), np.finfo(float).tiny)
        phases.append(np.arccos(cosine.clip(-1, 1)) + np.angle(gained * kept.conj()))
        state[..., 0] *= np.exp(1j * phases[-1])
        state = state @ mark  # it is symmetric
    along, across = np.moveaxis(goal * state.conj(), -1, 0)
    return np.array([*phases, np.angle(along * across.conj())])


def steer(phases: Reals, state: Numbers) -> Numbers:
    """Apply the rounds of :func:`steering` to a state."""
    even = even_pointer(len(state) - 1)[:, np.newaxis]
    for index, angles in enumerate(phases):
        if index:
            state = state * [1, np.exp(1j * MARK)]
        change = np.expm1(1j * angles) * np.sum(even * state, axis=-1)
        state = state + change[..., np.newaxis] * even
    return state


def _polar(states: Numbers) -> Reals:
    return 2 * np.arctan2(np.abs(states[..., 1]), np.abs(states[..., 0]))
