"""Choose each gate's construction, for a style of device and a number of work qubits."""

import functools
import math
from collections.abc import Hashable, Sequence

import numpy as np
from qiskit import transpile
from qiskit.circuit import ControlledGate, Gate, Instruction, Operation
from qiskit.circuit import library as lib
from qiskit.quantum_info import Operator

from ..gates.base import StructuredGate, Style
from ..gates.dense import DenseGate
from ..gates.point import PointPhaseGate
from ..gates.table import TablePhaseGate
from ..support.checks import LimitError
from .sketch import Sketch

_STANDARD = {name: op.base_class for name, op in lib.get_standard_gate_name_mapping().items()}
_AER_LACKS = {"ch", "cs", "csdg", "cu1", "cu3", "dcx", "iswap", "xx_minus_yy", "xx_plus_yy"}
_LINE_LACKS = _AER_LACKS | {"crx", "cry", "crz", "cu"}
_ROUTING = 4.0
"""What a gate between distant qubits costs on top, in swaps and in the waiting that they cause."""
_DEFINED_DENSE_QUBITS = 7
"""A larger matrix stays a ``UnitaryGate`` in a definition: synthesis would swamp a simulator."""


class TooFewWorkQubits(LimitError):
    """No construction of a gate fits in the work qubits on offer."""


class Lowering:
    """Turns any gate into standard gates, or Aer's own, and remembers what it has built."""

    def __init__(self, style: Style, *, keep_dense: bool = False) -> None:
        self.style = style
        self.keep_dense = keep_dense
        self._built: dict[Hashable, tuple[Operation, Sketch]] = {}

    def lower(self, op: Operation, work: int) -> Sketch:
        """The cheapest exact form of ``op``: its data qubits, then at most ``work`` clean ones."""
        if not isinstance(op, StructuredGate):
            key: Hashable = (id(op), work)
            if key not in self._built:
                self._built[key] = op, self.flatten(_opened(op, self.style), work)
            return self._built[key][1]
        key = (op.token, op.inverted, work)
        if key not in self._built:
            sketch = (
                self.lower(op.inverse(), work).inverse() if op.inverted else self._best(op, work)
            )
            self._built[key] = op, sketch
        return self._built[key][1]

    def is_final(self, op: Operation) -> bool:
        """Whether ``op`` needs no lowering in this style."""
        if isinstance(op, StructuredGate):
            return False
        # Qiskit goes by names alone, so a user's own gate called "swap" must not pass for one.
        if _STANDARD.get(op.name) is getattr(op, "base_class", False):
            if self.style.on_device or op.num_qubits == 1:
                return op.num_qubits > 0
            lacks = _LINE_LACKS if self.style is Style.LINE else _AER_LACKS
            return (op.num_qubits == 2 and op.name not in lacks) or op.name == "ccx"
        if self.style.on_device:
            return isinstance(op, lib.UnitaryGate) and self._stays_dense(op)
        if isinstance(op, lib.MCPhaseGate):
            return self.style is Style.STATEVECTOR and op.name == "mcphase"
        return isinstance(op, lib.UnitaryGate | lib.DiagonalGate | lib.PauliGate)

    def flatten(self, sketch: Sketch, work: int) -> Sketch:
        """Lower every gate of ``sketch``, with ``work`` clean qubits after its own."""
        flat = Sketch(sketch.width, sketch.phase)
        pool = range(sketch.width, sketch.width + work)
        final: dict[int, bool] = {}
        for op, on in sketch.ops:
            if id(op) not in final:
                final[id(op)] = self.is_final(op)
            if final[id(op)]:
                flat.ops.append((op, on))
            else:
                flat.extend(*self.place(op, on, pool))
        return flat

    def place(
        self, op: Operation, on: Sequence[int], pool: Sequence[int]
    ) -> tuple[Sketch, list[int]]:
        """Lower ``op`` with its own work qubits and those of ``pool``, and say where it goes."""
        wires = [*on, *pool]
        sketch = self.lower(op, len(wires) - getattr(op, "data_qubits", op.num_qubits))
        return sketch, wires[: sketch.width]

    def _best(self, gate: StructuredGate, work: int) -> Sketch:
        if isinstance(gate, DenseGate) and self._stays_dense(gate):
            return gate.native()
        fitting = []
        for sketch in gate.constructions(self.style, work):
            sketch.width = max(sketch.width, gate.data_qubits)
            if (left := gate.data_qubits + work - sketch.width) >= 0:
                try:
                    fitting.append(self.flatten(sketch, left))
                except TooFewWorkQubits:
                    continue
        if not fitting:
            raise TooFewWorkQubits(
                f"the gate '{gate.name}' on {gate.data_qubits} qubits needs up to "
                f"{gate.num_qubits - gate.data_qubits} work qubits and has {work}; "
                "allow more work qubits, or use a larger device"
            )
        return min(fitting, key=self._price) if len(fitting) > 1 else fitting[0]

    def _stays_dense(self, op: Operation) -> bool:
        return self.keep_dense and op.num_qubits > _DEFINED_DENSE_QUBITS

    def _price(self, sketch: Sketch) -> tuple[float, int]:
        if self.style is Style.STATEVECTOR:
            return statevector_seconds(sketch, sketch.width), sketch.width
        cost: float = two_qubit_gates(sketch)
        if self.style is Style.ROUTED:
            far = (on for _, on in elementary(sketch).ops if abs(on[0] - on[-1]) > 1)
            cost += _ROUTING * sum(1 for _ in far)
        return cost, sketch.width


def two_qubit_gates(sketch: Sketch) -> int:
    """The CX gates that a lowered sketch comes to."""
    return sum(_cx_cost(op.name) for op, on in sketch.ops if len(on) > 1)


def statevector_seconds(sketch: Sketch, width: int) -> float:
    """Roughly how long Aer takes over a lowered sketch on ``width`` qubits."""
    entries = passes = 0.0
    for op, on in sketch.ops:
        if op.name == "unitary":
            entries, passes = entries + 4 ** len(on) / 50, passes + 2 ** len(on) / 2
        elif op.name == "diagonal":
            entries, passes = entries + 2 ** len(on), passes + 2
        else:
            passes += 0.3 if op.name in ("x", "cx", "cp", "mcphase") else 1
    return 25e-6 * len(sketch.ops) + 0.4e-6 * entries + 1e-9 * passes * 2.0 ** min(width, 200)


def elementary(sketch: Sketch) -> Sketch:
    """A sketch of standard gates, in CX, CZ and one-qubit gates alone."""
    flat = Sketch(sketch.width, sketch.phase)
    opened: dict[int, Sketch] = {}
    for op, on in sketch.ops:
        if len(on) == 1 or op.name in ("cx", "cz"):
            flat.ops.append((op, on))
            continue
        if id(op) not in opened:
            opened[id(op)] = elementary(Sketch.from_circuit(op.definition))
        flat.extend(opened[id(op)], on)
    return flat


@functools.cache
def _cx_cost(name: str) -> int:
    if name not in _STANDARD or name in ("cx", "cz"):
        return 1
    definition = lib.get_standard_gate_name_mapping()[name].definition
    return sum(_cx_cost(item.name) for item in definition.data if len(item.qubits) > 1)


def is_qiskits(op: Instruction) -> bool:
    """Whether ``op`` is one of Qiskit's own kinds, and no plain gate around somebody's circuit."""
    kind = op.base_class
    return kind not in (Gate, Instruction) and kind.__module__.startswith("qiskit.")


def _opened(op: Operation, style: Style) -> Sketch:
    """A gate from outside the package, one level down, in our gates where they do better."""
    if isinstance(op, lib.DiagonalGate):
        return Sketch.of(TablePhaseGate(op.num_qubits, np.angle(op.params)))
    if isinstance(op, lib.UnitaryGate):
        return Sketch.of(DenseGate(op.to_matrix()))
    if isinstance(op, ControlledGate) and op.num_qubits == 2 and not style.on_device:
        return Sketch.of(lib.UnitaryGate(Operator(op), check_input=False))
    if isinstance(op, ControlledGate) and op.num_qubits == op.num_ctrl_qubits + 1 > 3:
        base, target = op.base_gate, op.num_ctrl_qubits
        if isinstance(base, lib.XGate | lib.ZGate | lib.PhaseGate):
            angle = float(base.params[0]) if base.params else math.pi
            point = Sketch.of(PointPhaseGate(op.num_qubits, op.ctrl_state + 2**target, angle))
            return Sketch(0).h(target).around(point) if isinstance(base, lib.XGate) else point
    if isinstance(op, Instruction) and op.definition is not None:
        simple = type(op) is ControlledGate or op.name in _STANDARD or op.num_qubits <= 2
        if simple or not is_qiskits(op):
            return Sketch.from_circuit(op.definition)
    elif type(op) in (Gate, Instruction):
        raise ValueError(f"the gate '{op.name}' is opaque; give it a definition")
    # Qiskit's own high-level gates have better syntheses than their definitions.
    alone = Sketch.of(op).to_circuit()
    basis = ["cx", "u", "h", "x", "z", "p", "cp", "ccx"]
    return Sketch.from_circuit(
        transpile(alone, basis_gates=basis, optimization_level=0, qubits_initially_zero=False)
    )
