"""BATTLESHIP's spectrum in closed form: the paper's (6.3), for odd and even lengths."""

import math

import numpy as np
from scipy.special import digamma

from ..support.arrays import Reals
from ..support.checks import within_limit
from ..support.progress import report

MAX_SPECTRUM_SIZE = 2**28
"""Up to here the spectrum is summed term by term, within seconds."""
_CHUNK = 2**16
_SERIES_TERMS = 2**18
"""With the rest extrapolated, these give s to six digits or more."""


def ship_mass(size: int, length: int, bit: int | None = None) -> float:
    """s = mean |λ|, or the part of it from the frequencies that have ``bit`` set."""
    if size > MAX_SPECTRUM_SIZE and not bit:
        heights = _height_series(size, length)
        if bit is None:
            return (abs(size - 2 * length) + 2 * heights) / size**1.5
        # The even frequencies are those of half the ring, or else the odd ones' mirror images.
        even = heights / 2 if size % 2 else _height_series(size // 2, length)
        return 2 * (heights - even) / size**1.5
    within_limit(
        "cells in a ring whose spectrum is summed",
        size,
        MAX_SPECTRUM_SIZE,
        "the methods 'amplified' and 'bisect' need no such sum",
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


def _height_series(size: int, length: int) -> float:
    """Σ |sin(π·j·d/N)|/sin(π·j/N) over 0 < j < N, for a large N.

    The Fourier series of |sin| turns it into (8/π)·Σ_k C(k·d mod N)/(4k² − 1), where C(m) is
    Σ cot(π(i + 1/2)/N) over i < m: a digamma function and a smooth rest.
    """
    residues = (k * length % size for k in range(1, _SERIES_TERMS + 1))
    m = np.array([float(min(residue, size - residue)) for residue in residues])
    sums = digamma(m + 0.5) - digamma(0.5) + np.log(np.sinc(m / float(size)))
    terms = sums / (4.0 * np.arange(1, _SERIES_TERMS + 1) ** 2 - 1)
    # C grows like a logarithm at most, so the last two octaves of k give all the further ones.
    earlier, last = (terms[_SERIES_TERMS // n : 2 * _SERIES_TERMS // n].sum() for n in (4, 2))
    return 8 / math.pi**2 * size * float(terms.sum() + 3 * last - earlier)


def square_wave(size: int, length: int) -> Reals:
    """π·⌈j·length/size⌉ modulo 2π, for every frequency j."""
    return math.pi * (-(-np.arange(size) * length // size) % 2)


def ship_angles(size: int, length: int) -> Reals:
    """The impatient transform's phase on every frequency, with its signs decided in integers."""
    # A ship of even length is centred half a cell past its label.
    angles = square_wave(size, length) + (length % 2 == 0) * math.pi * np.arange(size) / size
    angles[0] = math.pi * (2 * length > size)
    return angles
