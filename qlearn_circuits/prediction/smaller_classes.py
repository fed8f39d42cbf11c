"""Smaller classes like a given one, to recommend where it is out of a device's reach."""

import inspect
from collections.abc import Callable
from contextlib import suppress

from ..concepts.base import ConceptClass

_MOST_QUBITS = 8
"""What is recommended should be small enough to simulate first."""
_SCALES = (*range(1, 17), *(2**bits for bits in range(5, _MOST_QUBITS + 1)))


def smaller_classes(concepts: ConceptClass) -> list[ConceptClass]:
    """Smaller classes of the same family, one for each width.

    Only a family that whole numbers describe can be scaled down. A table has no smaller kin.
    """
    family: Callable[..., ConceptClass] = type(concepts)
    values = [getattr(concepts, name, None) for name in inspect.signature(family).parameters]
    scale, *others = [value for value in values if type(value) is int] or [0]
    scaled = [
        (smaller, *(min(value, max(smaller // 2 - 1, 1)) for value in others))
        for smaller in _SCALES
        if smaller < scale
    ]
    by_width = {}
    for arguments in scaled:
        with suppress(TypeError, ValueError):
            found = family(*arguments)
            by_width[found.qubits] = found
    widths = range(2, min(concepts.qubits, _MOST_QUBITS + 1))
    return [by_width[width] for width in widths if width in by_width]
