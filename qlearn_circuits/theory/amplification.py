"""How long to amplify, and with which phases."""

import math

import numpy as np

from ..support.arrays import Reals

_SLACK = 1e-9
"""Ties such as s² = 1/2 arrive a few roundings off."""
AMPLITUDE_ROUNDING = 1e-12
"""Amplitudes whose ratio is this close to 1 differ only by rounding."""
_HARMLESS_LOSS = 1e-4
"""It would take a hundred million shots to notice a loss of success this small."""


def _turns(amplitude: float) -> float:
    """The real number of iterations that would reach certainty."""
    return math.pi / (4 * math.asin(min(amplitude, 1.0))) - 0.5


def paper_iterations(amplitude: float) -> int:
    """The paper's m: the integer nearest to π/(4θ) − 1/2, and the smaller one on a tie."""
    return max(math.ceil(_turns(amplitude) - 0.5 - _SLACK), 0)


def amplified_success(amplitudes: Reals, iterations: int) -> Reals:
    """sin²((2m + 1)θ) for each one-query amplitude sin θ."""
    return np.sin(float(2 * iterations + 1) * np.arcsin(np.minimum(amplitudes, 1.0))) ** 2


def overshoots(amplitudes: Reals) -> bool:
    """Whether the weakest target's m carries a stronger one too far past certainty."""
    weakest = amplitudes.min(keepdims=True)
    iterations, chance = paper_iterations(weakest[0]), weakest[0] ** 2
    enough = amplified_success(weakest, iterations)[0] - _HARMLESS_LOSS
    floor = max(chance, 1 - chance) - _SLACK  # Theorem 4.1
    return bool(amplified_success(amplitudes, iterations).min() < max(enough, floor))


def exact_schedule(amplitude: float) -> tuple[int, float]:
    """The fewest iterations that can end in certainty, and the amplitude at which they do."""
    # Near s = 1 the arcsine magnifies rounding, so certainty is tested on s itself.
    is_certain = amplitude > 1 - AMPLITUDE_ROUNDING
    iterations = 0 if is_certain else max(math.ceil(_turns(amplitude) - _SLACK), 1)
    return iterations, min(math.sin(math.pi / (4 * iterations + 2)), amplitude)


def detuning_angle(amplitude: float, part: float, goal: float) -> float | None:
    """The phase on a ``part`` of the amplitude that lowers the whole to ``goal``, if any does."""
    reach = 4 * (part / amplitude) * (1 - part / amplitude)
    drop = 1 - (goal / amplitude) ** 2
    if reach <= 0 or drop > reach + AMPLITUDE_ROUNDING / 10:
        return None
    return 2 * math.asin(math.sqrt(min(drop / reach, 1.0)))


class FixedPointSchedule:
    """Yoder, Low and Chuang's schedule (PRL 113, 210501).

    It gives at least ``success`` for every amplitude from ``amplitude`` up.
    """

    def __init__(self, amplitude: float, success: float) -> None:
        self.miss = 1 - success
        self._depth = math.atanh(math.sqrt(success))
        length = self._depth / math.atanh(min(amplitude, math.nextafter(1, 0)))
        self.iterations = max(math.ceil((length - 1) / 2), 0)
        self._length = 2 * self.iterations + 1

    def angles(self) -> list[tuple[float, float]]:
        """For each iteration, the phase on the target and the phase on the start state."""
        width = math.tanh(self._depth / self._length)
        alphas = [
            2 * math.atan2(1, math.tan(math.tau * j / self._length) * width)
            for j in range(1, self.iterations + 1)
        ]
        return [(-beta, -alpha) for alpha, beta in zip(alphas, alphas[::-1], strict=True)]

    def success(self, amplitudes: Reals) -> Reals:
        """1 − δ²·T_L(√(1 − s²)/γ)², in a form that keeps tiny amplitudes accurate."""
        rate = self._depth / self._length
        sines = np.sqrt(np.maximum((amplitudes * math.cosh(rate)) ** 2 - math.sinh(rate) ** 2, 0))
        return 1 - self.miss * np.cos(self._length * np.arcsin(np.minimum(sines, 1.0))) ** 2


def amplified_distribution(before: Reals, target: int, success: float) -> Reals:
    """Outcome probabilities after amplification, which scales all wrong outcomes alike."""
    chances = np.array(before)
    chances[target] = 0
    if (wrong := chances.sum()) > 0:
        chances *= (1 - success) / wrong
    chances[target] = success
    return chances
