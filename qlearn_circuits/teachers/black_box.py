"""What an oracle's gates do to basis states, found by running them without noise."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ..gates.adoption import lowering_for
from ..gates.oracle import OracleGate
from ..support.arrays import Bools, Numbers
from ..support.progress import report
from ..synthesis.cost_models import MatrixProductState, Statevector
from ..synthesis.sketch import Sketch
from .aer_runs import run_on_basis_states, run_on_state
from .basis_states import BasisSimulator, Images, TooEntangled

COMPLETE_SECONDS = 5.0
"""An oracle is read at every point if that should take no longer."""
_INSTANT = 0.2
"""Seconds below which it does not pay to look for a faster way."""
_ENTRY_SECONDS, _AER_GATE_SECONDS = 6e-9, 1e-4
"""One step on an array's entry, and one gate on a matrix product state, as measured."""
_MAX_POINTS, _MAX_STATE_QUBITS = 2**24, 24
"""An array of that many complex numbers takes 256 MB."""
_BATCH_BITS = 2**24
"""The input bits to hold at once."""
_FIRST_POINTS = 16
"""These are run first, to catch most faults at once and to see what a point costs."""


class NotAnOracle(ValueError):
    """The gates do something that no oracle does."""

    def __init__(self, message: str, changed: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.changed = changed
        """The qubits that were seen to change."""


class BlackBox:
    """One oracle, which matters at the points below ``points``."""

    def __init__(self, oracle: OracleGate, points: int) -> None:
        self.oracle, self.points = oracle, points
        self._simulator = BasisSimulator(oracle.body)
        # Each angle may be rounded to five decimals. A real mistake is larger than the cap.
        self.tolerance = min(1e-4 + 1e-5 * self._simulator.angles, 0.05)
        self._entangled = False
        self._bit_phase = 0j
        """A bit form's global phase, once a point has been read."""
        self._all: Numbers | None = None

    def read(self, points: Sequence[int]) -> Numbers:
        """The factor that each point takes in the phase form: for a bit form, +1 or −1."""
        if self._all is not None and points == range(self.points):
            return self._all
        if self._all is not None and max(points) < self.points:
            return self._all[np.asarray(points)]
        size = _BATCH_BITS // self.oracle.num_qubits
        batches = (points[start : start + size] for start in range(0, len(points), size))
        return np.concatenate([self._factors(batch) for batch in batches])

    def read_all(self) -> Numbers | None:
        """The factor at every point, if that takes only seconds."""
        if self._all is None and self.points <= _MAX_POINTS and self._quickest_way:
            report(f"reading the {self.oracle.name} oracle at {self.points:,} points")
            at_once = self._quickest_way == "statevector"
            self._all = self._read_at_once() if at_once else self.read(range(self.points))
        return self._all

    @cached_property
    def point_seconds(self) -> float:
        """About how long one more point takes to read."""
        last = self.points - 1
        self.read([last * step // (_FIRST_POINTS - 1) for step in range(_FIRST_POINTS)])
        if self._entangled:
            return _AER_GATE_SECONDS * (len(self._on_a_line.ops) + self.oracle.num_qubits)
        return _ENTRY_SECONDS * (self._simulator.work + self.oracle.num_qubits)

    @cached_property
    def _quickest_way(self) -> str | None:
        seconds = {"points": self.points * self.point_seconds * (2 if self.oracle.bit else 1)}
        width = self.oracle.num_qubits
        if seconds["points"] > _INSTANT and width <= _MAX_STATE_QUBITS:
            seconds["statevector"] = Statevector().seconds(self._as_statevector, width)
        way = min(seconds, key=seconds.__getitem__)
        return way if seconds[way] <= COMPLETE_SECONDS else None

    @cached_property
    def _as_statevector(self) -> Sketch:
        return self._lowered(Statevector())

    @cached_property
    def _on_a_line(self) -> Sketch:
        return self._lowered(MatrixProductState())

    def _lowered(self, model: Statevector | MatrixProductState) -> Sketch:
        oracle = self.oracle
        call = lowering_for(model).lower(oracle, oracle.num_qubits - oracle.data_qubits)
        return Sketch(oracle.data_qubits).extend(call)

    def _images(self, inputs: Bools) -> Images:
        if not self._entangled:
            try:
                return self._simulator.run(inputs)
            except TooEntangled:
                self._entangled = True
        return run_on_basis_states(self._on_a_line, inputs)

    def _factors(self, points: Sequence[int]) -> Numbers:
        oracle, register, count = self.oracle, self.oracle.register, len(points)
        inputs = _as_bits(points, register)
        if oracle.bit:  # with the response qubit at 0, and then at 1
            inputs = np.vstack([np.tile(inputs, 2), np.arange(2 * count) >= count])
        changes, amplitudes = self._images(inputs)
        changes[: len(inputs)] ^= inputs

        def refuse(wrong: Any, fault: str, advice: str) -> None:
            if wrong.any():
                where = f"at point {points[int(wrong.argmax()) % count]}"
                changed = np.flatnonzero(changes.any(axis=1)).tolist()
                raise NotAnOracle(f"the {oracle.name} oracle {fault} ({where}); {advice}", changed)

        only_the_oracle = (
            "if this is a whole program, keep only its oracle, without the X and H gates that "
            "prepare and read the state; the query register must be the first qubits"
        )
        leaked = 1 - np.abs(amplitudes) ** 2 > self.tolerance**2
        refuse(leaked, "turns a basis state into a superposition", only_the_oracle)
        lost_layout = "if it was transpiled, save it as QPY, since OpenQASM loses its layout"
        moved = changes[:register].any(axis=0)
        refuse(moved, "changes the query register", f"{only_the_oracle}; {lost_layout}")
        dirty = f"leaves its work qubits, from qubit {oracle.data_qubits} on, dirty"
        refuse(changes[oracle.data_qubits :].any(axis=0), dirty, "uncompute them")
        if not oracle.bit:
            return amplitudes
        if not self._bit_phase:
            self._bit_phase = amplitudes[0]  # a global phase does no harm
        refuse(
            np.abs(amplitudes - self._bit_phase) > 2 * self.tolerance,
            "is not |x, b⟩ → |x, b ⊕ f(x)⟩",
            "no phase may be left behind, as a relative-phase Toffoli or a phase oracle leaves one",
        )
        return np.where(changes[register, :count], -1.0 + 0j, 1.0)

    def _read_at_once(self) -> Numbers:
        """One run on a state whose amplitudes all differ shows where each of them goes."""
        oracle, call = self.oracle, self._as_statevector
        responses = 2 if oracle.bit else 1
        before = np.zeros((2 ** (call.width - oracle.data_qubits), responses, 2**oracle.register))
        start = before[0, :, : self.points]
        start[:] = np.random.default_rng(0).uniform(1, 2, start.shape)
        start[1:] *= -1  # far from the amplitude that a flip would put in its place
        before /= math.sqrt(np.square(start).sum())
        end = run_on_state(call, before.ravel()).reshape(before.shape)[0, :, : self.points]
        if oracle.bit:
            kept, flipped = (np.abs(end / s - self._bit_phase).max(0) for s in (start, start[::-1]))
            factors, errors = np.where(flipped < kept, -1.0 + 0j, 1.0), np.minimum(kept, flipped)
        else:
            factors = (end / start)[0]
            errors = np.abs(np.abs(factors) - 1)
        if errors.max() > self.tolerance:  # single runs name the fault, if it is one
            self.read(np.argsort(-errors)[:_FIRST_POINTS].tolist())
        return factors


def _as_bits(points: Sequence[int], width: int) -> Bools:
    """By bit, then point."""
    if isinstance(points, range):
        packed = np.arange(points.start, points.stop, dtype="<u8").view(np.uint8)
    else:
        length = width // 8 + 1
        packed = np.frombuffer(b"".join(x.to_bytes(length, "little") for x in points), np.uint8)
    rows = np.ascontiguousarray(packed.reshape(len(points), -1).T)
    return np.unpackbits(rows, axis=0, count=width, bitorder="little").view(bool)
