"""The window under which a ring of N cells is repeated, and the error that it leaves.

A state on the ring is repeated Q = 2^k times and multiplied by a bell-shaped window. A Fourier
transform on M = Q·2ⁿ points then puts frequency j of the ring into its own bin: the M/N points
around j·M/N. Write V for all of this, V_in for the part that lands in the right bin, and V_out
for the rest. A phase G by bin stands in for the phase D by frequency, and

    G·V − V·D = G·V_out − V_out·D.

So at most 2‖V_out‖ leaks out of the ring, and what stays in it is off by at most
2‖V_in†·V_out‖ + 2‖V_out‖². Neither figure depends on D.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Numbers, Reals

MAX_MEASURED_SIZE = 4096
"""Larger rings take so many queries that no filter's own error would allow a shorter window."""
_LANCZOS_STEPS = 12
"""The error of a filter with few edges has low rank, so its norm settles to six digits by then."""


@dataclass(frozen=True)
class Error:
    """How far some approximate gates, one after the other, are from the exact ones."""

    leak: float = 0.0
    """The amplitude that may leave the states whose work qubits are clean."""
    drift: float = 0.0
    """The error, as an operator norm, within those states."""
    gates: int = 0

    def __add__(self, other: "Error") -> "Error":
        if not other.gates:
            return self
        return Error(self.leak + other.leak, self.drift + other.drift, self.gates + other.gates)

    def __mul__(self, uses: int) -> "Error":
        return Error(self.leak * uses, self.drift * uses, self.gates * uses)

    @property
    def bound(self) -> float:
        """The most that the probability of any set of outcomes can move.

        Exact gates keep clean states clean, and so keep the others apart from them. What has
        leaked has probability leak² at most, and returns only by a second leak, which adds
        leak²/2 to the drift. A probability moves by the drift and half of what has leaked.
        """
        return self.drift + self.leak**2


WINDOW_ERRORS = {2: Error(0.09, 6e-3, 1), 3: Error(3e-4, 5e-7, 1), 4: Error(3e-9, 2e-14, 1)}
"""By k, for any filter on any ring: the largest values of the two norms, rounded up."""
LONGEST_FITTED = max(WINDOW_ERRORS)
"""Floats cannot fit a longer window. Longer ones are cos^(Q − 1), whose spectrum is known."""


def cosine_error(extra: int) -> Error:
    """Its spectrum, 1/Γ((Q + 1)/2 ± ν), is below 2^−Q of its peak past the bin's edge."""
    leak = 2.0 ** (4 - 2**extra)
    return Error(leak, leak, 1)


WINDOW_ERRORS |= {extra: cosine_error(extra) for extra in (6, 7, 8)}


def margin(extra: int) -> float:
    """How far a bin's edge may be misplaced, as a share of the bin, within those errors."""
    return 1 / 2 ** (extra + 4)


@functools.cache
def window_terms(extra: int) -> Reals:
    """The weights of the window's Q waves that leave the least energy outside a bin.

    The waves make ±1/2, ±3/2, … turns over the Q repeats, so the window is 0 at both ends.
    """
    if extra > LONGEST_FITTED:
        waves = 2**extra - 1
        weights = np.array([math.comb(waves, wave) / 2**waves for wave in range(waves + 1)])
        return weights / np.linalg.norm(weights)
    half = 2 ** (extra - 1)
    turns = np.arange(half) + 0.5
    outside = np.arange(half + 1 / 64, 80 * half, 1 / 32)[:, None]
    spectra = np.sinc(outside - turns) + np.sinc(outside + turns)
    upper = np.abs(np.linalg.svd(spectra, full_matrices=False)[2][-1])
    return np.concatenate([upper[::-1], upper]) / math.sqrt(2)


def measured_error(extra: int, phases: Numbers, by_point: Numbers, shift: float = 0.0) -> Error:
    """The error of one filter, which is far below that of the worst.

    Args:
        extra: The window's qubits.
        phases: D, on each frequency j.
        by_point: G, on each point y. Frequency j is centred on y + 1/2 = j·M/N.
        shift: How many cells the window moves back between going in and coming out.
    """
    size, points = len(phases), len(by_point)
    cells = np.arange(-size << extra - 1, size << extra - 1)
    turns = (np.arange(2**extra) + 0.5 - 2 ** (extra - 1)) / len(cells)

    def window(moved: float) -> Numbers:
        bell = np.cos(math.tau * np.outer(cells + 0.5 + moved, turns)) @ window_terms(extra)
        return bell * np.exp(-1j * math.pi * cells / points) / 2 ** (extra / 2)

    def spread(state: Numbers, bell: Numbers) -> Numbers:
        line = np.zeros(points, dtype=complex)
        line[cells] = bell * np.tile(np.fft.ifft(state, norm="ortho"), 2**extra)
        return np.fft.fft(line, norm="ortho")

    def gather(spectrum: Numbers, bell: Numbers) -> Numbers:
        line = np.fft.ifft(spectrum, norm="ortho")[cells] * bell.conj()
        return np.fft.fft(line.reshape(-1, size).sum(axis=0), norm="ortho")

    first, last = window(-shift / 2), window(shift / 2)

    def wrong(state: Numbers) -> Numbers:
        return by_point * spread(state, first) - spread(phases * state, last)

    def wrong_adjoint(spectrum: Numbers) -> Numbers:
        return gather(by_point.conj() * spectrum, first) - phases.conj() * gather(spectrum, last)

    leak = _norm(lambda state: wrong_adjoint(wrong(state)), size)
    drift = _norm(lambda state: wrong_adjoint(spread(gather(wrong(state), last), last)), size)
    return Error(leak, drift, 1)


def _norm(gram: Callable[[Numbers], Numbers], size: int) -> float:
    """‖A‖ from the map A†·A, by Lanczos's method with its residual added."""
    basis = [np.exp(1j * np.random.default_rng(0).uniform(0, math.tau, size)) / math.sqrt(size)]
    images = [gram(basis[0])]
    for _ in range(_LANCZOS_STEPS):
        basis.append(np.linalg.qr(np.transpose([*basis, images[-1]]))[0][:, -1])
        images.append(gram(basis[-1]))
    values, vectors = np.linalg.eigh(np.conj(basis) @ np.transpose(images))
    residual = vectors[:, -1] @ (np.array(images) - values[-1] * np.array(basis))
    return math.sqrt(values[-1] + np.linalg.norm(residual))
