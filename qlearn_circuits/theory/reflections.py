"""Grover's schedule for any class with a shift symmetry: reflections between the queries."""

import math

import numpy as np

from ..support.arrays import Numbers, Reals

_TINY = 1e-300
"""Stands in for a divisor of 0, where any phase will do."""


def reflection_phases(uniform: Reals, first: Numbers, queries: int) -> Reals:
    """The phase to put on frequency 0 after each query, if the impatient transform follows.

    All are π but the last two. One of those is softened where π would overshoot, and the other
    brings frequency 0 into line with the rest.

    Args:
        uniform: The label 0, in the Fourier basis.
        first: The Fourier state after one query.
        queries: At least 1.
    """
    # The state stays in the plane of the equal superposition and its image under a query.
    kept = float(first[0].real)
    moved = math.sqrt(max(1 - kept**2, 0))
    query = np.array([[kept, moved], [moved, -kept]])
    phases, state = np.full(queries, math.pi), query[0].astype(complex)
    for _ in range(queries - 2):
        state = query @ (state * [-1, 1])
    if queries > 1:
        # Success is largest with this much of the state on frequency 0.
        spread = float(uniform[1:] @ np.abs(first[1:])) / (moved or _TINY)
        wanted = uniform[0] ** 2 / (uniform[0] ** 2 + spread**2)
        stays, returns = (query[0] * state).real
        cosine = (wanted - stays**2 - returns**2) / (2 * stays * returns or _TINY)
        phases[-2] = math.acos(np.clip(cosine, -1, 1))
        state = query @ (state * [np.exp(1j * phases[-2]), 1])
    phases[-1] = np.angle(state[1] * state[0].conjugate() * kept)
    return phases
