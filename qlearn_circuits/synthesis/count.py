"""How much of a Hamming weight must be counted to settle a phase."""

import math
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Reals
from .sketch import TOLERANCE, wrapped


@dataclass(frozen=True)
class Count:
    """A phase written as slope·w + table[(w + offset) mod 2^bits], for the weight w.

    The slope is a phase on each input, so it is free, and it saves the counter's top bit:
    a threshold is the top bit of w + offset, which is the sum less its low bits.
    """

    table: Reals
    offset: int = 0
    slope: float = 0.0
    linear: bool = False
    """Whether the table is itself a constant plus −slope times its index."""

    @property
    def bits(self) -> int:
        return len(self.table).bit_length() - 1


def threshold_count(inputs: int, threshold: int, below: float, angle: float = math.pi) -> Count:
    """The phase ``below`` for weights under ``threshold``, and ``angle`` more from there on."""
    period = 2 ** (max(threshold, inputs + 1 - threshold) - 1).bit_length()
    offset, slope = period - threshold, angle / period
    return Count(below + slope * (offset - np.arange(period)), offset, slope, linear=True)


def shortest_count(angles: Reals) -> Count:
    """Any phase by weight: it repeats, apart from a slope, with the count's period."""
    for bits in range((len(angles) - 1).bit_length()):
        steps = angles[2**bits :] - angles[: -(2**bits)]
        if np.all(np.abs(wrapped(steps - steps[0])) < TOLERANCE):
            slope = steps[0] / 2**bits
            return Count(angles[: 2**bits] - slope * np.arange(2**bits), slope=slope)
    return whole_count(angles)


def whole_count(angles: Reals, offset: int = 0) -> Count:
    """Every bit of w + offset, with no slope: what a controlled phase needs."""
    size = 2 ** (len(angles) - 1 + offset).bit_length()
    return Count(np.pad(angles, (offset, size - offset - len(angles)), mode="edge"), offset)
