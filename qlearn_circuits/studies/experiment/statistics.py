"""From each target's hits to one success with its interval, and the shots that this takes."""

import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ...running.results import proportion_interval

_Z = 1.959964
"""The normal quantile of a 95% interval."""
_POWER_Z = 1.644854
"""That of a 95% chance of reaching a verdict."""
FEWEST_SHOTS = 4096
"""For a class. The interval is then at most ±0.016, and the device takes about a second."""
_MOST_SHOTS = 2**17
"""For a class, unless the user asks for more: about half a minute on the device."""
_FEWEST_FOR_A_TARGET = 8


class Pooled(NamedTuple):
    success: float
    low: float
    high: float


def pooled(hits: ArrayLike, shots: ArrayLike, weights: ArrayLike, covered: float) -> Pooled:
    """The average success over a class's targets, with a 95% interval.

    ``covered`` is the share of the targets that were run. If it is 1, they may have unequal
    ``weights``. If not, they are a random sample, and their spread says how far the others may
    move the average. The interval is Clopper–Pearson's for as many independent shots as would
    give the same variance.
    """
    counts, shares = np.asarray(shots, float), np.asarray(weights, float)
    rates, shares = np.asarray(hits) / counts, shares / shares.sum()
    success, targets = min(float(shares @ rates), 1.0), len(rates)
    variance = float(shares**2 @ (rates * (1 - rates) / counts))
    effective = float(1 / (shares**2 @ (1 / counts)))
    if covered < 1 and targets > 1:
        variance = (1 - covered) * float(rates.var(ddof=1)) / targets + covered * variance
    if variance > 0:
        effective = min(effective, success * (1 - success) / variance)
    if covered < 1:
        # The spread is itself estimated from few targets. At worst each one is a single shot.
        student = float(scipy.special.stdtrit(targets - 1, 0.975)) if targets > 1 else math.inf
        effective = max(effective * (_Z / student) ** 2, targets)
    return Pooled(success, *proportion_interval(success * effective, effective))


def advantage(interval: Pooled, ceiling: float) -> bool | None:
    """Whether the success is above the ceiling; None if the interval holds the ceiling."""
    if interval.low <= ceiling <= interval.high:
        return None
    return interval.low > ceiling


def shots_to_decide(success: float, ceiling: float) -> float:
    """The shots in which a success is told from the ceiling 19 times in 20."""
    if success == ceiling:
        return math.inf
    spread = _Z * math.sqrt(ceiling * (1 - ceiling)) + _POWER_Z * math.sqrt(success * (1 - success))
    return (spread / max(abs(success - ceiling), 1e-100)) ** 2


def shots_for_each(targets: int, success: float, ceiling: float, fewest: int = FEWEST_SHOTS) -> int:
    """A power of two that decides even if the device shows only half of the predicted gap."""
    total = float(fewest)
    if shots_to_decide(success, ceiling) <= _MOST_SHOTS:  # or else more shots would be wasted
        cautious = shots_to_decide((success + ceiling) / 2, ceiling)
        total = min(max(total, cautious), _MOST_SHOTS)
    return max(2 ** math.ceil(math.log2(max(total / targets, 1))), _FEWEST_FOR_A_TARGET)
