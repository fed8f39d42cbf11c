"""BATTLESHIP's spectrum in closed form: the paper's (6.3), for odd and even lengths."""

import math

import numpy as np

from ..support.arrays import Reals
from ..support.checks import within_limit
from ..support.progress import report

MAX_SPECTRUM_SIZE = 2**28
_CHUNK = 2**16


def ship_mass(size: int, length: int, bit: int | None = None) -> float:
    """s = mean |λ|, or the part of it from the frequencies that have ``bit`` set."""
    within_limit(
        "cells in a ring whose spectrum is summed",
        size,
        MAX_SPECTRUM_SIZE,
        "the method 'bisect' needs no spectrum",
    )
    total = 0.0 if bit is not None else float(abs(size - 2 * length))
    for start in range(1, size // 2 + 1, _CHUNK):
        if start % 2**22 == 1 and start > 1:
            report(f"summing the spectrum: {2 * start / size:.0%}")
        j = np.arange(start, min(start + _CHUNK, size // 2 + 1))
        heights = np.sin(j * length % size * (math.pi / size)) / np.sin(j * (math.pi / size))
        # Frequencies j and N − j have the same height.
        own, mirrored = (1, 1) if bit is None else (j >> bit & 1, size - j >> bit & 1)
        total += 2 * float((heights * (own + mirrored * (2 * j != size))).sum())
    return total / size**1.5


def square_wave(size: int, length: int) -> Reals:
    """π·⌈j·length/size⌉ modulo 2π, for every frequency j."""
    return math.pi * (-(-np.arange(size) * length // size) % 2)


def ship_angles(size: int, length: int) -> Reals:
    """The impatient transform's phase on every frequency, with its signs decided in integers."""
    # A ship of even length is centred half a cell past its label.
    angles = square_wave(size, length) + (length % 2 == 0) * math.pi * np.arange(size) / size
    angles[0] = math.pi * (2 * length > size)
    return angles
