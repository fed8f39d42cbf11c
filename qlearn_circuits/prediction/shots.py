"""From a circuit's errors to its success, and from that to the shots that show it."""

import math

import numpy as np
import scipy

from ..support.arrays import Reals

_RISK = 0.025
"""Of each way to be misled: the concept falls short, or some other outcome stands out."""
_MOST_SHOTS = 10**9
"""A hundred times what one job may hold."""
CANDIDATES = 8
"""How many of the most frequent outcomes are put to the equivalence oracle."""
NOISE_ODDS = 1.5
"""Noise is not quite uniform, so an outcome is allowed this many times its fair odds."""


def noisy_success(ideal: float, errors: float, bits: int) -> float:
    """The chance of the right outcome on ``bits`` measured qubits, with ``errors`` expected."""
    kept = math.exp(-errors)
    return kept * ideal + (1 - kept) * 0.5**bits


def noise_share(bits: int) -> float:
    """The most that noise alone is taken to give to one outcome."""
    return NOISE_ODDS / (NOISE_ODDS + _others(bits))


def _others(bits: int) -> float:
    return 2.0 ** min(bits, 1000) - 1  # the largest floats are near 2^1024


def shots_to_stand_out(success: float, bits: int) -> int | None:
    """The shots in which the concept gets a count that noise gives to no outcome."""
    others, rival = _others(bits), noise_share(bits)
    shots = 1
    while success > rival and shots <= _MOST_SHOTS:
        count = _least_count(shots, success)
        if count and scipy.special.bdtrc(count - 1, shots, rival) * others <= _RISK:
            return shots
        shots += 1 + shots // 16
    return None


def _least_count(shots: int, success: float) -> int:
    """The count that the concept reaches but for ``_RISK``. Loading scipy.stats takes a second."""
    if success >= 1:
        return shots
    if scipy.special.bdtr(0, shots, success) >= _RISK:
        return 0
    return math.ceil(scipy.special.bdtrik(_RISK, shots, success))


def shots_to_lead(success: float, rivals: Reals, least: int = 1) -> int | None:
    """The shots, from ``least`` up, in which the answer gets more than each of its ``rivals``."""
    # The square root of a count is nearly normal, with a variance of 1/4 at most.
    gaps, repeats = np.unique(np.round(math.sqrt(success) - np.sqrt(rivals), 7), return_counts=True)
    shots = least
    while np.all(gaps > 0) and shots <= _MOST_SHOTS:
        if repeats @ scipy.special.ndtr(-math.sqrt(2 * shots) * gaps) <= _RISK:
            return shots
        shots += 1 + shots // 16
    return None
