"""Readout mitigation: estimate what the counts would be if no qubit were ever misread."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.transpiler import Target

ReadoutErrors = tuple[tuple[float, float], ...]
"""For each classical bit, the chance that a 0 is read as 1, and that a 1 is read as 0."""
_MOST_PADDED = 16
"""Where more words than this are right, their neighbours are mostly in the counts anyway."""


class Readings(NamedTuple):
    """The words that were read, those of them that are right, and how often a bit is misread."""

    words: Mapping[int, int]
    right: Collection[int]
    errors: ReadoutErrors

    def corrected(self) -> float:
        """The share of right words after M3's correction. By chance it may lie outside 0 … 1."""
        require_mitigation()
        from mthree import M3Mitigation

        if any(up + down >= 1 for up, down in self.errors):
            raise ValueError(
                "a measured qubit is misread half of the time, so its readout cannot be "
                "corrected; use the raw figure"
            )
        bits, mitigation = len(self.errors), M3Mitigation()
        mitigation.cals_from_matrices(
            np.array([[1 - up, down], [up, 1 - down]], dtype=np.float32) for up, down in self.errors
        )
        # M3 allows only for misreadings that occur in the counts, so with few shots it would
        # correct too little. The right words' neighbours are put in, with no shots.
        leading = sorted(self.right, key=lambda word: -self.words.get(word, 0))[:_MOST_PADDED]
        near = {word ^ flip: 0 for word in leading for flip in (0, *(1 << b for b in range(bits)))}
        counts = {f"{word:0{bits}b}": shots for word, shots in (near | dict(self.words)).items()}
        corrected = mitigation.apply_correction(counts, list(range(bits)))
        return sum(float(p) for word, p in corrected.items() if int(word, 2) in self.right)


def require_mitigation() -> None:
    """Raise now, before any run, if the library is missing."""
    try:
        import mthree  # noqa: F401
    except ImportError:
        raise ImportError(
            "readout mitigation needs mthree: pip install mthree, or the extra 'mitigation'"
        ) from None


def measured_qubits(compiled: QuantumCircuit) -> list[int]:
    """The qubit that each classical bit is read from."""
    read = {
        compiled.find_bit(item.clbits[0]).index: compiled.find_bit(item.qubits[0]).index
        for item in compiled.data
        if item.name == "measure"
    }
    return [read[bit] for bit in sorted(read)]


def readout_errors(compiled: QuantumCircuit, target: Target) -> ReadoutErrors | None:
    """From a target, which gives one error for both directions. None if it gives none."""
    known = target.get("measure", {})
    errors = [getattr(known.get((q,)), "error", None) or 0.0 for q in measured_qubits(compiled)]
    return tuple((float(error), float(error)) for error in errors) if any(errors) else None
