"""Cost models: what a machine offers, which gates it takes as they are, and what is cheap on it."""

import copy
import enum
from abc import ABC, abstractmethod
from typing import Self

from qiskit.circuit import Operation
from qiskit.circuit import library as lib

from ..theory.windows import Error
from .dense import AerMultiplexer
from .gradient import GradientGate
from .rotations import folded, t_count
from .sketch import Sketch
from .standard import elementary, is_standard, two_qubit_gates


class Feature(enum.Flag):
    """What a construction may need of a machine."""

    NOTHING = 0
    GATES = enum.auto()
    """It runs elementary gates, so tricks that save some of them pay."""
    MATRICES = enum.auto()
    """It applies a diagonal, or a small matrix, in one step."""
    MULTI_CONTROL = enum.auto()
    """It applies a phase or a flip with any number of controls in one step."""
    LINE = enum.auto()
    """Its qubits stand in a line, so that gates between neighbours are the cheapest."""
    T_GATES = enum.auto()
    """It is fault-tolerant: Clifford gates are nearly free, and a rotation is many T gates."""
    GRADIENT = enum.auto()
    """It keeps a phase-gradient register, which makes halving phases cheap."""


class CostModel(ABC):
    """What is cheap on one kind of machine. Of a gate's constructions, the lowest price wins."""

    features: Feature
    table_qubits: int
    """The widest table of phases that it can hold."""
    small_table_qubits: int
    """Up to this width a plain table can beat arithmetic, and so is worth pricing."""
    tolerance = 1e-13
    """What the approximate gates of a circuit may add up to. By default, rounding error."""
    approximations = 1
    """How many gates share the tolerance."""

    def within(self, tolerance: float, approximations: int = 1) -> Self:
        """The same machine, for a circuit with this error budget."""
        model = copy.copy(self)
        model.tolerance, model.approximations = tolerance, approximations
        return model

    def allows(self, error: Error) -> bool:
        """Whether one gate's error is within its share of the tolerance."""
        return (error * self.approximations).bound <= self.tolerance

    def offers(self, needs: Feature) -> bool:
        """Whether the machine has all of these features."""
        return needs in self.features

    @abstractmethod
    def accepts(self, op: Operation) -> bool:
        """Whether the machine takes this gate of Qiskit's as it is."""

    @abstractmethod
    def price(self, sketch: Sketch) -> float:
        """The cost of a sketch whose gates it accepts."""


class FewestGates(CostModel):
    """A device with all qubits connected, where two-qubit gates count."""

    features = Feature.GATES
    table_qubits = 20
    small_table_qubits = 7

    def accepts(self, op: Operation) -> bool:
        return is_standard(op)

    def price(self, sketch: Sketch) -> float:
        return two_qubit_gates(sketch)


class NeighbourGates(FewestGates):
    """A device with few couplers."""

    features = Feature.GATES | Feature.LINE
    routing_gates = 4.0
    """What a gate between distant qubits costs on top: a swap, and the waiting that it causes."""

    def price(self, sketch: Sketch) -> float:
        distant = sum(abs(on[0] - on[-1]) > 1 for _, on in elementary(sketch).ops)
        return super().price(sketch) + self.routing_gates * distant


class FewestTGates(FewestGates):
    """A fault-tolerant machine, with or without a phase-gradient register."""

    rotation_t_gates = 90
    """What one rotation takes when a thousand of them share the default tolerance."""
    two_qubit_share = 0.01
    """Enough to decide between constructions with as many T gates."""

    def __init__(self, gradient: bool = False) -> None:
        self.features = Feature.GATES | Feature.T_GATES
        if gradient:
            self.features |= Feature.GRADIENT

    def accepts(self, op: Operation) -> bool:
        return isinstance(op, GradientGate) or super().accepts(op)

    def price(self, sketch: Sketch) -> float:
        count = t_count(folded(sketch))
        t_gates = count.t_gates + self.rotation_t_gates * count.rotations.total()
        return t_gates + self.two_qubit_share * super().price(sketch)


class Definitions(FewestGates):
    """For the definitions that Qiskit sees, in which a large matrix stays a ``UnitaryGate``."""

    synthesised_qubits = 7
    """The gates of a wider matrix would swamp a simulator that could apply it in one step."""

    def accepts(self, op: Operation) -> bool:
        large = isinstance(op, lib.UnitaryGate) and op.num_qubits > self.synthesised_qubits
        return large or super().accepts(op)


class _Aer(CostModel):
    small_table_qubits = 11
    lacks = frozenset(
        {"ch", "cs", "csdg", "cu1", "cu3", "dcx", "iswap", "xx_minus_yy", "xx_plus_yy"}
    )
    """Standard two-qubit gates that this simulation method does not have."""

    def accepts(self, op: Operation) -> bool:
        if is_standard(op):
            return op.name == "ccx" or (op.num_qubits <= 2 and op.name not in self.lacks)
        return isinstance(op, lib.UnitaryGate | lib.DiagonalGate | lib.PauliGate)


class Statevector(_Aer):
    """Aer's statevector, where each instruction is a pass over the state."""

    features = Feature.MATRICES | Feature.MULTI_CONTROL
    table_qubits = 24

    # Fitted to timings of Aer on one core.
    _INSTRUCTION_SECONDS, _ENTRY_SECONDS, _AMPLITUDE_SECONDS = 25e-6, 0.4e-6, 1e-9
    _PARTIAL_PASS = 0.3
    """A permutation or a controlled phase touches only part of the state."""
    _MATRIX_ENTRY = 1 / 4
    """A matrix is handed over as an array, and a diagonal entry by entry."""

    def accepts(self, op: Operation) -> bool:
        if isinstance(op, lib.MCPhaseGate | lib.MCXGate) and op.name in ("mcphase", "mcx"):
            return True
        return isinstance(op, AerMultiplexer) or super().accepts(op)

    def price(self, sketch: Sketch) -> float:
        return self.seconds(sketch, sketch.width)

    def seconds(self, sketch: Sketch, width: int) -> float:
        """Roughly how long Aer takes over a sketch, in a circuit of ``width`` qubits."""
        entries = passes = 0.0
        for op, on in sketch.ops:
            if op.name == "unitary":
                entries += self._MATRIX_ENTRY * 4 ** len(on)
                passes += 2 ** len(on) / 2
            elif isinstance(op, AerMultiplexer):
                entries += self._MATRIX_ENTRY * 2 ** len(on) * len(op.params[0])
                passes += len(op.params[0]) / 2
            elif op.name == "diagonal":
                entries += 2 ** len(on)
                passes += 2
            elif op.name in ("ccx", "mcx"):
                passes += 2.0 ** (2 - len(on)) * self._PARTIAL_PASS
            else:
                passes += self._PARTIAL_PASS if op.name in ("x", "cx", "cp", "mcphase") else 1
        loading = self._INSTRUCTION_SECONDS * len(sketch.ops) + self._ENTRY_SECONDS * entries
        return loading + self._AMPLITUDE_SECONDS * passes * amplitudes(width)


class MatrixProductState(_Aer):
    """Aer's matrix product state, where each two-qubit gate is a decomposition."""

    features = Feature.MATRICES | Feature.LINE
    table_qubits = 16
    lacks = _Aer.lacks | {"crx", "cry", "crz", "cu"}

    def price(self, sketch: Sketch) -> float:
        return two_qubit_gates(sketch)


def amplitudes(qubits: int) -> float:
    """2^qubits for estimates: capped far above any real state, so that products stay finite."""
    return 2.0 ** min(qubits, 200)
