"""Choosing: each gate's cheapest construction, for a cost model and a number of work qubits."""

from collections.abc import Callable, Hashable, Sequence

from qiskit import transpile
from qiskit.circuit import ControlledGate, Gate, Instruction, Operation

from ..support.checks import LimitError
from ..theory.windows import Error
from .constructions import Buildable
from .cost_models import CostModel
from .sketch import Sketch
from .standard import STANDARD, is_qiskits

Opener = Callable[[Operation, CostModel], Sketch]
"""Takes a gate from outside the package one level down."""


class TooFewWorkQubits(LimitError):
    """No construction of a gate fits in the work qubits on offer."""


def opened_by_qiskit(op: Operation, model: CostModel) -> Sketch:
    """A gate from outside the package, by its definition or by Qiskit's synthesis of it."""
    if isinstance(op, Instruction) and op.definition is not None:
        simple = type(op) is ControlledGate or op.name in STANDARD or op.num_qubits <= 2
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


class Lowering:
    """Turns any gate into those that a cost model accepts, and remembers what it has built."""

    def __init__(self, model: CostModel, opened: Opener = opened_by_qiskit) -> None:
        self.model, self._opened = model, opened
        # The gate is kept too, so that no other object can take over its id.
        self._built: dict[tuple[Hashable, int], tuple[Operation, Sketch]] = {}

    def lower(self, op: Operation, work: int) -> Sketch:
        """The cheapest exact form of ``op``: its data qubits, then at most ``work`` clean ones."""
        key = (op.token if isinstance(op, Buildable) else id(op), work)
        if key not in self._built:
            if not isinstance(op, Buildable):
                sketch = self.flatten(self._opened(op, self.model), work)
            elif op.undoes is not None:
                sketch = self.lower(op.undoes, work).inverse()
            else:
                sketch = self._cheapest(op, work)
            self._built[key] = op, sketch
        return self._built[key][1]

    def share(self, tolerance: float, error: Callable[[], Error]) -> Error:
        """Divide ``tolerance`` among a circuit's approximate gates.

        ``error`` lowers the circuit's gates with this object and adds up their errors. It is
        called until the sum is within the tolerance, which as a rule is once or twice.
        """
        self.model = self.model.within(tolerance)
        while (total := error()).bound > tolerance:
            shares = self.model.approximations  # too few, or the sum is over by a rounding error
            self.model = self.model.within(
                tolerance, total.gates if total.gates > shares else 2 * shares
            )
            self._built = {key: got for key, got in self._built.items() if not got[1].error.gates}
        return total

    def is_final(self, op: Operation) -> bool:
        """Whether ``op`` needs no lowering."""
        return not isinstance(op, Buildable) and self.model.accepts(op)

    def flatten(self, sketch: Sketch, work: int) -> Sketch:
        """Lower every gate of ``sketch``, with ``work`` clean qubits after its own."""
        flat = Sketch(sketch.width, sketch.phase)
        flat.error = sketch.error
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
        data = op.data_qubits if isinstance(op, Buildable) else op.num_qubits
        sketch = self.lower(op, len(on) + len(pool) - data)
        return sketch, [*on, *pool[: sketch.width]][: sketch.width]

    def _cheapest(self, gate: Operation, work: int) -> Sketch:
        fitting = []
        for sketch in gate.constructions(self.model, work):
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
        if len(fitting) == 1:  # pricing a long sketch takes time
            return fitting[0]
        return min(fitting, key=lambda sketch: (self.model.price(sketch), sketch.width))
