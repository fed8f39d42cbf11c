"""What a plan's circuit costs, in total and by part, without unrolling its iterations."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from ..concepts.base import ConceptClass
from ..gates.adoption import lowering_for
from ..learners.base import Plan, check_plan
from ..learners.program import Program
from ..support.checks import LimitError
from ..support.display import Summarised, Table, shown
from ..synthesis.cost_models import Definitions, FewestGates
from ..synthesis.lowering import Lowering
from ..synthesis.rotations import named
from ..synthesis.sketch import Sketch
from ..synthesis.standard import is_clifford
from ..teachers.teacher import Teacher
from ..theory.windows import Error
from .fault_tolerant import fewest_t_gates
from .options import TOLERANCE, CompileOptions

PART_HEADINGS = ("part", "calls", "two-qubit gates", "depth", "Toffolis", "T gates", "rotations")

_Wires = Sequence[tuple[int, ...]]


@dataclass(frozen=True)
class PartCost:
    """All the boxes of one kind together."""

    calls: int
    two_qubit_gates: int
    depth: int
    """Of the boxes one after the other. Neighbouring boxes overlap, so the total is less."""
    toffolis: int
    t_gates: int
    rotations: int


@dataclass(frozen=True, repr=False)
class Cost(Summarised):
    """The size of ``expand(plan.circuit(teacher))``, with all qubits connected."""

    concepts: str
    method: str
    qubits: int
    two_qubit_gates: int
    depth: int
    toffolis: int
    """Mostly the 4-T kind that is exact up to phases. Their gates are in the other figures."""
    t_gates: int
    rotations: int
    """One-qubit gates that are neither Clifford nor T."""
    parts: dict[str, PartCost]
    note: str | None = None
    _fault_tolerant: Callable[[], int | None] = field(default=int, compare=False)

    @cached_property
    def total_t_gates(self) -> int | None:
        """All T gates of the circuit that ``compile_for`` builds for a Clifford+T target.

        That circuit has its own constructions, and its rotations are T gates too. This is None
        if it has rotations and the tolerance is 0.
        """
        return self._fault_tolerant()

    def summary(self) -> dict[str, Any]:
        names = "concepts method qubits two_qubit_gates depth toffolis t_gates rotations"
        return {name: getattr(self, name) for name in names.split()} | {
            "total_t_gates": self.total_t_gates,
            "parts": {name: asdict(part) for name, part in self.parts.items()},
            "note": self.note,
        }

    def totals(self) -> list[tuple[str, str]]:
        """The figures of the whole circuit, for people."""
        return [row for row in super().rows() if row[0] != "parts"]

    def parts_table(self) -> Table:
        """The same for each part."""
        cells = [[name, *map(shown, astuple(part))] for name, part in self.parts.items()]
        return Table(cells, PART_HEADINGS)

    def rows(self) -> list[tuple[str, str]]:
        parts = [
            (f"  {row[0]}", f"{row[2]} two-qubit gates in {row[1]} calls")
            for row in self.parts_table().cells
        ]
        return self.totals() + parts


def typical_target(concepts: ConceptClass) -> int:
    """⌊0.6180339887·size⌋: a label with no special pattern of bits."""
    return concepts.size * 6180339887 // 10**10


def cost(
    plan: Plan,
    teacher: Teacher | None = None,
    *,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    quick: bool = False,
) -> Cost:
    """Count the qubits and gates of one run. For an adaptive method, of its one quantum stage.

    Args:
        plan: From :func:`plan`.
        teacher: An oracle's gates depend on its target. By default it is ⌊0.6180339887·size⌋.
        max_work_qubits: The most work qubits to use. By default, as many as help.
        tolerance: As in :func:`compile_for`.
        quick: Refuse a dense transform that takes long to synthesise.

    Example:
        >>> ql.cost(ql.plan(ql.Majority(12))).parts["membership"].calls
        3
    """
    check_plan(plan)
    teacher = teacher or plan.concepts.teacher(typical_target(plan.concepts))
    program = plan.program(plan.oracles(teacher))
    if program is None:
        return Cost(repr(plan.task), plan.method, 0, 0, 0, 0, 0, 0, {})

    lowering, width = lowering_for(Definitions() if quick else FewestGates()), program.width
    options = CompileOptions.checked(None, max_work_qubits, tolerance=tolerance)
    pool = range(width, width + options.work_cap)
    lowering.share(options.tolerance, lambda: _error(program, lowering, pool))
    parts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    counted: dict[tuple[Sketch, int], tuple[Counter[str], _Wires]] = {}
    levels: dict[int, int] = {}
    for steps, repeats in program.blocks:
        boxes = []
        for part, gate, qubits in steps if repeats else ():
            sketch, wires = lowering.place(gate, qubits, pool)
            width = max(width, max(wires) + 1)
            if (sketch, wires[0]) not in counted:
                counted[sketch, wires[0]] = _count(sketch, wires)
            figures, gates = counted[sketch, wires[0]]
            parts[part].update({name: figure * repeats for name, figure in figures.items()})
            boxes.append(gates)
        _repeat(levels, boxes, repeats)
    _advance(levels, [(qubit,) for qubit in range(program.readout_bits)])  # the measurements

    total = sum(parts.values(), Counter[str]())
    return Cost(
        concepts=repr(plan.task),
        method=plan.method,
        note=plan.concepts.note,
        _fault_tolerant=partial(_total_t_gates, program, options),
        qubits=width,
        depth=max(levels.values()),
        parts={part: PartCost(**figures) for part, figures in parts.items()},
        **{name: total[name] for name in ("two_qubit_gates", "toffolis", "t_gates", "rotations")},
    )


def _total_t_gates(program: Program, options: CompileOptions) -> int | None:
    blocks = [(steps, repeats) for steps, repeats in program.blocks if repeats]
    once = replace(program, blocks=[(steps, 1) for steps, _ in blocks]).circuit()
    counts = [repeats for steps, repeats in blocks for _ in steps]
    return fewest_t_gates(once, options, repeats=counts).t_gates


def _error(program: Program, lowering: Lowering, pool: range) -> Error:
    total = Error()
    for steps, repeats in program.blocks:
        for _, gate, qubits in steps if repeats else ():
            total += lowering.place(gate, qubits, pool)[0].error * repeats
    return total


def _count(sketch: Sketch, wires: list[int]) -> tuple[Counter[str], _Wires]:
    """One box's figures, and the qubits of each of its elementary gates."""
    if any(op.name == "unitary" for op, _ in sketch.ops):
        raise LimitError(
            "its dense transform takes long to turn into gates; ask for its cost alone"
        )
    flat = Sketch(0).extend(named(sketch), wires)
    gates = [on for _, on in flat.ops]
    single = Counter(op.name for op, on in flat.ops if len(on) == 1 and not is_clifford(op))
    t_gates = single["t"] + single["tdg"]
    figures = {
        "calls": 1,
        "two_qubit_gates": sum(len(on) == 2 for on in gates),
        "depth": max(_advance({}, gates).values(), default=0),
        "toffolis": sum(op.name in ("rccx", "ccx", "ccz") for op, _ in sketch.ops),
        "t_gates": t_gates,
        "rotations": single.total() - t_gates,
    }
    return Counter(figures), gates


def _advance(levels: dict[int, int], gates: Iterable[tuple[int, ...]]) -> dict[int, int]:
    """Move each qubit's depth on past these gates."""
    for on in gates:
        level = max(levels.get(on[0], 0), levels.get(on[-1], 0)) + 1
        levels[on[0]] = levels[on[-1]] = level
    return levels


def _repeat(levels: dict[int, int], boxes: list[_Wires], repeats: int) -> None:
    """Advance through a repeated block. Its depth profile soon recurs, and is then extrapolated."""
    touched = sorted({qubit for gates in boxes for on in gates for qubit in on})
    seen: dict[tuple[int, ...], tuple[int, int]] = {}
    while repeats and touched:
        for gates in boxes:
            _advance(levels, gates)
        repeats -= 1
        profile = tuple(levels[qubit] - levels[touched[0]] for qubit in touched)
        if profile in seen:
            repeats_then, level_then = seen.pop(profile)
            cycles, repeats = divmod(repeats, repeats_then - repeats)
            gain = cycles * (levels[touched[0]] - level_then)
            levels.update({qubit: levels[qubit] + gain for qubit in touched})
        seen[profile] = repeats, levels[touched[0]]
