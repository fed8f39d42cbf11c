"""Replace a circuit's boxes by their best constructions, and give them work qubits."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from qiskit.circuit import (
    AncillaRegister,
    Barrier,
    BreakLoopOp,
    CircuitInstruction,
    ClassicalRegister,
    ContinueLoopOp,
    Delay,
    Operation,
    QuantumCircuit,
    Reset,
)

from ..gates.adoption import lowering_for
from ..gates.base import StructuredGate
from ..support.checks import LimitError, within_limit
from ..support.progress import report
from ..synthesis.cost_models import CostModel, Feature, FewestGates
from ..synthesis.rotations import named
from ..synthesis.sketch import Sketch
from ..theory.windows import Error
from .control_flow import leaves, rebuild
from .options import PLENTY, TOLERANCE, CompileOptions

MAX_GATES = 10_000_000
WORK_CHECK = "work_check"
"""The classical register into which work qubits are measured."""

_Placed = tuple[CircuitInstruction, Sketch | None, list[int]]
"""An instruction, its lowered form unless it is kept as it is, and the qubits that this is on."""


class Expansion:
    """A circuit with each distinct gate lowered once, but not yet unrolled.

    Qubits that the circuit uses only as its gates' work qubits are always clean, so they form
    one pool with those that are added. Any of the last ones that end up unused are dropped.
    """

    uses: Counter[Sketch]
    """How often each lowered gate occurs."""
    runs: Counter[Sketch]
    """How often each is carried out at most, with loops and ``repeats`` counted."""
    _placed: list[_Placed]

    def __init__(
        self,
        circuit: QuantumCircuit,
        model: CostModel,
        options: CompileOptions,
        device_qubits: int | None = None,
        repeats: Sequence[int] = (),
    ) -> None:
        """``repeats`` says how often each of the first instructions is to be counted."""
        if not isinstance(circuit, QuantumCircuit):
            raise TypeError(
                f"circuit must be a QuantumCircuit, such as plan.circuit(teacher), "
                f"not {type(circuit).__name__}"
            )
        self.source, self.options, self.lowering = circuit, options, lowering_for(model)
        # Iterations repeat the same few boxes, so each is looked at once.
        items: list[tuple[CircuitInstruction, list[int]]] = []
        numbers: dict[Hashable, int] = {}
        order: list[int] = []
        runs: Counter[int] = Counter()
        for place, (item, on, rounds) in enumerate(leaves(circuit, range(circuit.num_qubits))):
            op = item.operation
            key = (op.token, *on) if isinstance(op, StructuredGate) else place
            order.append(numbers.setdefault(key, len(items)))
            runs[order[-1]] += rounds * (repeats[place] if place < len(repeats) else 1)
            if order[-1] == len(items):
                items.append((item, on))
        self._branches = [item.operation for item in circuit.data if item.is_control_flow()]

        busy: set[int] = set()
        lent: set[int] = set()
        for item, on in items:
            data = getattr(item.operation, "data_qubits", len(on))
            if not isinstance(item.operation, Barrier | BreakLoopOp | ContinueLoopOp):
                busy.update(on[:data])
            lent.update(on[data:])
        lent -= busy
        kept = set(range(circuit.num_qubits)) - (set() if self._branches else lent)
        self._fixed = max(kept, default=-1) + 1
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
            self.runs = Counter()
            for number, (_, sketch, _) in enumerate(placed):
                if sketch is not None:
                    self.runs[sketch] += runs[number]
            return sum((sketch.error * count for sketch, count in self.runs.items()), Error())

        self.error = self.lowering.share(options.tolerance, lower_all)
        """That of the approximate transforms. Its bound is within the tolerance."""
        wires = {id(on): on for _, sketch, on in self._placed if sketch is not None}
        used = busy.union(*wires.values())
        self.width = max(self._fixed, max(used, default=-1) + 1)
        self._work = sorted(used.intersection(pool))
        self.work_qubits = len(self._work)

    def _place(
        self, item: CircuitInstruction, on: list[int], lent: set[int], pool: list[int]
    ) -> _Placed:
        op = item.operation
        if not isinstance(op, StructuredGate):
            fixed = isinstance(op, Reset | Delay | BreakLoopOp | ContinueLoopOp) or not on
            if fixed or item.clbits or item.is_directive() or item.is_parameterized():
                return item, None, on
            if self.lowering.is_final(op):  # but a fault-tolerant machine must count its rotations
                counted = self.lowering.model.offers(Feature.T_GATES)
                return item, Sketch.of(op) if counted else None, on
        report(f"choosing constructions: {item.name}")
        return item, *self.lowering.place(op, [q for q in on if q not in lent], pool)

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
        yield from self._branches
        yield from (op for sketch in self.uses for op, _ in sketch.ops)

    def circuit(
        self, finish: Callable[[Sketch], Sketch] | None = None, shared: Sketch | None = None
    ) -> QuantumCircuit:
        """Unroll.

        Args:
            finish: Gives each lowered gate its last form, on its own qubits and then shared ones.
            shared: Prepares qubits that follow all others. It is undone at the end.
        """
        within_limit(
            "gates in a circuit",
            self.gates,
            MAX_GATES,
            "it can be planned and costed, but only a smaller one can be built and run",
        )
        report(f"assembling {self.gates:,} gates")
        if finish is None:
            finish = named if self.lowering.model.offers(Feature.GATES) else Sketch.copy
        shared = shared or Sketch(0)
        circuit = self._empty(self.width + shared.width)
        common = range(self.width, circuit.num_qubits) if shared.width else range(0)
        blocks = {sketch: finish(sketch).to_circuit() for sketch in self.uses}
        if shared.width:
            circuit.compose(shared.to_circuit(), common[: shared.width], inplace=True)
        steps = (
            (None, on) if sketch is None else (blocks[sketch], [*on, *common])
            for _, sketch, on in self._placed
        )
        rebuild(circuit, self.source, range(circuit.num_qubits), steps, [*self._work, *common])
        if shared.width:
            circuit.compose(shared.inverse().to_circuit(), common[: shared.width], inplace=True)
        if self.options.measure_work and self._work:
            circuit.add_register(check := ClassicalRegister(len(self._work), WORK_CHECK))
            circuit.measure(self._work, check)
        return circuit

    def _empty(self, width: int) -> QuantumCircuit:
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
        if width > circuit.num_qubits:
            taken = {register.name for register in (*circuit.qregs, *circuit.cregs)}
            name = "work"
            while name in taken:
                name += "_"
            circuit.add_register(AncillaRegister(width - circuit.num_qubits, name))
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
