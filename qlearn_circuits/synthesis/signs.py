"""Any table of signs without a rotation, in about 16·√N T gates."""

import math

import numpy as np

from ..support.arrays import Bools
from .sketch import Sketch


def signs_by_products(negative: Bools) -> Sketch:
    """Write the table as a sum of products of bits, modulo 2.

    Each product is one of the low half of the bits times one of the high half. Those are put on
    work qubits, once each, and a CZ joins them.
    """
    bits = len(negative).bit_length() - 1
    terms = np.array(negative, dtype=bool)
    for bit in range(bits):
        halves = terms.reshape(-1, 2, 2**bit)
        halves[:, 1] ^= halves[:, 0]
    compute, signs = Sketch(bits), Sketch(bits, math.pi if terms[0] else 0.0)
    wires = {1 << bit: bit for bit in range(bits)}

    def product(mask: int) -> int:
        if mask not in wires:
            lowest = mask & -mask
            factors = wires[lowest], product(mask ^ lowest)
            wires[mask] = compute.work()
            compute.toffoli(*factors, wires[mask])
        return wires[mask]

    for term in (np.flatnonzero(terms[1:]) + 1).tolist():
        low = term % 2 ** (bits // 2)
        if low in (0, term):  # all in one half
            low = term & -term
        if low == term:
            signs.p(math.pi, wires[term])
        else:
            signs.cz(product(low), product(term ^ low))
    return compute.around(signs)
