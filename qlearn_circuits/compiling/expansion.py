"""Replace a circuit's boxes by their best constructions, and give them work qubits."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator

from qiskit.circuit import (
    AncillaRegister,
    Barrier,
    CircuitInstruction,
    ClassicalRegister,
    ControlFlowOp,
    Delay,
    Operation,
    QuantumCircuit,
    Reset,
)

from ..gates.adoption import lowering_for
from ..gates.base import StructuredGate
from ..gates.oracle import OracleGate
from ..support.checks import LimitError, within_limit
from ..support.progress import report
from ..synthesis.cost_models import CostModel, Feature, FewestGates
from ..synthesis.sketch import Sketch
from ..synthesis.standard import elementary
from ..theory.windows import Error
from .options import PLENTY, TOLERANCE, CompileOptions

MAX_GATES = 10_000_000
WORK_CHECK = "work_check"
"""The classical register into which work qubits are measured."""
FENCE = "end of oracle call"
"""The label of a barrier that keeps an optimiser from cancelling one call against the next."""


class Expansion:
    """A circuit with each distinct gate lowered once, but not yet unrolled.

    Qubits that the circuit uses only as its gates' work qubits are always clean, so they form
    one pool with those that are added. Any of the last ones that end up unused are dropped.
    """

    uses: Counter[Sketch]
    """How often each lowered gate occurs."""
    _placed: list[tuple[CircuitInstruction, Sketch | None, list[int]]]

    def __init__(
        self,
        circuit: QuantumCircuit,
        model: CostModel,
        options: CompileOptions,
        device_qubits: int | None = None,
    ) -> None:
        if not isinstance(circuit, QuantumCircuit):
            raise TypeError(
                f"circuit must be a QuantumCircuit, such as plan.circuit(teacher), "
                f"not {type(circuit).__name__}"
            )
        self.source, self.options, self.lowering = circuit, options, lowering_for(model)
        index = {qubit: i for i, qubit in enumerate(circuit.qubits)}
        # Iterations repeat the same few boxes, so each is looked at once.
        items: list[tuple[CircuitInstruction, list[int]]] = []
        numbers: dict[Hashable, int] = {}
        order = []
        for place, item in enumerate(circuit.data):
            op = item.operation
            key = (op.token, item.qubits) if isinstance(op, StructuredGate) else place
            order.append(numbers.setdefault(key, len(items)))
            if order[-1] == len(items):
                items.append((item, [index[qubit] for qubit in item.qubits]))

        busy: set[int] = set()
        lent: set[int] = set()
        for item, on in items:
            data = getattr(item.operation, "data_qubits", len(on))
            if not isinstance(item.operation, Barrier):
                busy.update(on[:data])
            lent.update(on[data:])
        lent -= busy
        self._fixed = max(set(index.values()) - lent, default=-1) + 1
        room = circuit.num_qubits + PLENTY if device_qubits is None else device_qubits
        if self._fixed > room:
            raise LimitError(
                f"the circuit needs at least {self._fixed} qubits and the device has {room}; "
                "use a smaller class or a larger device"
            )
        pool = sorted(q for q in lent if q < room) + list(range(circuit.num_qubits, room))
        pool = pool[: options.work_cap]

        def lower_all() -> Error:
            placed = [self._place(item, on, lent, pool) for item, on in items]
            self._placed = [placed[number] for number in order]
            self.uses = Counter(sketch for _, sketch, _ in self._placed if sketch is not None)
            return sum((sketch.error * uses for sketch, uses in self.uses.items()), Error())

        self.error = self.lowering.share(options.tolerance, lower_all)
        """That of the approximate transforms. Its bound is within the tolerance."""
        wires = {id(on): on for _, sketch, on in self._placed if sketch is not None}
        used = busy.union(*wires.values())
        self.width = max(self._fixed, max(used, default=-1) + 1)
        self._work = sorted(used.intersection(pool))
        self.work_qubits = len(self._work)

    def _place(
        self, item: CircuitInstruction, on: list[int], lent: set[int], pool: list[int]
    ) -> tuple[CircuitInstruction, Sketch | None, list[int]]:
        if self._is_kept(item):
            return item, None, on
        report(f"choosing constructions: {item.name}")
        return item, *self.lowering.place(item.operation, [q for q in on if q not in lent], pool)

    def _is_kept(self, item: CircuitInstruction) -> bool:
        op = item.operation
        if isinstance(op, StructuredGate):
            return False
        if item.clbits or item.is_directive() or isinstance(op, Reset | Delay | ControlFlowOp):
            return True
        return item.is_parameterized() or self.lowering.is_final(op)

    def total(self, measure: Callable[[Sketch], float]) -> float:
        """The sum of ``measure`` over the unrolled circuit's lowered gates."""
        return sum(measure(sketch) * uses for sketch, uses in self.uses.items())

    @property
    def gates(self) -> int:
        return int(self.total(lambda sketch: len(sketch.ops)))

    @property
    def operations(self) -> Iterator[Operation]:
        """Every distinct instruction of the unrolled circuit, some more than once."""
        yield from (item.operation for item, sketch, _ in self._placed if sketch is None)
        yield from (op for sketch in self.uses for op, _ in sketch.ops)

    def circuit(self, *, fences: bool = False) -> QuantumCircuit:
        """Unroll. With ``fences``, a labelled barrier stands between any two oracle calls."""
        within_limit(
            "gates in a circuit",
            self.gates,
            MAX_GATES,
            "it can be planned and costed, but only a smaller one can be built and run",
        )
        report(f"assembling {self.gates:,} gates")
        circuit = self._empty()
        on_device = self.lowering.model.offers(Feature.GATES)
        blocks = {s: (elementary(s) if on_device else s).to_circuit() for s in self.uses}
        calls_left = sum(isinstance(item.operation, OracleGate) for item, _, _ in self._placed)
        for item, sketch, wires in self._placed:
            if sketch is not None:
                circuit.compose(blocks[sketch], wires, inplace=True, copy=False)
            elif isinstance(item.operation, Barrier):
                whole = len(wires) == self.source.num_qubits
                kept = range(self.width) if whole else [q for q in wires if q < self.width]
                circuit.barrier(kept, label=item.label)
            else:
                circuit._append(item)
            if isinstance(item.operation, OracleGate):
                calls_left -= 1
                if fences and calls_left:
                    circuit.barrier(label=FENCE)
        if self.options.measure_work and self._work:
            circuit.add_register(check := ClassicalRegister(len(self._work), WORK_CHECK))
            circuit.measure(self._work, check)
        return circuit

    def _empty(self) -> QuantumCircuit:
        source = self.source
        if self.width == source.num_qubits or source.num_vars:
            circuit = source.copy_empty_like()
        else:
            kept = source.qubits[: self._fixed]
            circuit = QuantumCircuit(
                kept,
                source.clbits,
                *(register for register in source.qregs if set(register) <= set(kept)),
                *source.cregs,
                name=source.name,
                global_phase=source.global_phase,
                metadata=dict(source.metadata),
            )
        if self.width > circuit.num_qubits:
            taken = {register.name for register in (*circuit.qregs, *circuit.cregs)}
            name = "work"
            while name in taken:
                name += "_"
            circuit.add_register(AncillaRegister(self.width - circuit.num_qubits, name))
        return circuit


def expand(
    circuit: QuantumCircuit, *, max_work_qubits: int | None = None, tolerance: float = TOLERANCE
) -> QuantumCircuit:
    """The circuit in CX, CZ and one-qubit gates, with the fewest two-qubit gates that we know.

    Each box becomes its best construction, with nothing optimised across boxes. This is the
    circuit that :func:`cost` describes.

    Args:
        circuit: Usually ``plan.circuit(teacher)``. Other gates may stand beside ours.
        max_work_qubits: The most work qubits to use. By default, as many as help.
        tolerance: As in :func:`compile_for`.

    Example:
        >>> concepts = ql.Majority(4)
        >>> ql.expand(ql.plan(concepts).circuit(concepts.teacher(9))).num_nonlocal_gates()
        19
    """
    return Expansion(
        circuit, FewestGates(), CompileOptions.checked(None, max_work_qubits, tolerance=tolerance)
    ).circuit()
