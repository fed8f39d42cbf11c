"""From a circuit's errors to its success, and from that to the shots that show it."""

import math

import scipy

from ..compiling.calibration import Budget

_RISK = 0.025
"""Of each way to be misled: the concept falls short, or some other outcome stands out."""
_MOST_SHOTS = 10**9


def noisy_success(ideal: float, budget: Budget, bits: int) -> float:
    """The chance of the right outcome on ``bits`` measured qubits."""
    kept = math.exp(-budget.errors)
    return kept * ideal + (1 - kept) * 0.5**bits


def shots_to_stand_out(success: float, bits: int) -> int | None:
    """The shots in which the concept gets a count that noise gives to no outcome.

    Noise is not quite uniform, so each outcome is allowed 1.5 times its fair odds.
    """
    others = 2.0 ** min(bits, 1000) - 1
    rival = 1.5 / (1.5 + others)
    shots = 1
    while success > rival and shots <= _MOST_SHOTS:
        count = scipy.stats.binom.ppf(_RISK, shots, success)
        if count and scipy.special.bdtrc(count - 1, shots, rival) * others <= _RISK:
            return shots
        shots += 1 + shots // 16
    return None
