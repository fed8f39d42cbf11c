"""Fit a circuit to a device: choose constructions, place and route them, and keep the best."""

import math

from qiskit import QuantumCircuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.transpiler import (
    PassManager,
    Target,
    TransformationPass,
    TranspilerError,
    generate_preset_pass_manager,
)
from qiskit.transpiler.passes import Optimize1qGatesDecomposition

from ..support.checks import LimitError
from ..support.progress import report
from ..support.seeds import derived
from ..synthesis.cost_models import FewestGates
from ..synthesis.standard import two_qubit_gates
from .calibration import Calibration
from .candidates import candidates
from .expansion import FENCE, Expansion
from .options import CompileOptions
from .placement import DEAD, Region

_SMALLEST_SAFE_ANGLE = 1e-3
"""Optimisation levels 2 and 3 round away two-qubit rotations not far below this."""
_MOST_GATES_TO_POLISH = 100_000
"""Beyond this, Qiskit's full optimisation takes minutes and gains under one percent."""
_EFFORT, _OVERHEAD = 6000, 120
"""The two-qubit gates to route in all tries together, and what a try costs beyond its own."""
_OPEN_TURNS, _FINALISTS = 3, 2
"""Every candidate is routed this often, and then the remaining tries go to the best few."""


class _RemoveFences(TransformationPass):
    def run(self, dag: DAGCircuit) -> DAGCircuit:
        for node in dag.named_nodes("barrier"):
            if node.label == FENCE:
                dag.remove_op_node(node)
        return dag


class _Candidate:
    """One way to build the circuit, unrolled once for any number of tries."""

    def __init__(self, expansion: Expansion) -> None:
        self.unrolled, self.gates = expansion.circuit(fences=True), expansion.gates
        polish = self.gates <= _MOST_GATES_TO_POLISH and not _has_tiny_rotation(self.unrolled)
        self.level = 3 if polish else 1

    def translate(self, target: Target, seed: int, region: Region | None = None) -> QuantumCircuit:
        """Run Qiskit's transpiler, exactly and without letting two oracle calls merge."""
        report(f"transpiling {self.gates:,} gates")
        manager = generate_preset_pass_manager(
            self.level, target=target, seed_transpiler=seed, layout_method="trivial"
        )
        manager.post_optimization = PassManager(
            [_RemoveFences(), Optimize1qGatesDecomposition(target=target)]
        )
        if region is not None:
            small = self.gates <= _MOST_GATES_TO_POLISH
            manager.layout = region.layout(seed, 4 if small else 1)
            manager.routing = region.relocation(strict=False)
            if small:
                manager.post_optimization += region.relocation(strict=True)
        try:
            return manager.run(self.unrolled)
        except TranspilerError as error:
            raise ValueError(f"the device cannot run this circuit: {error.message}") from error


def fit(circuit: QuantumCircuit, target: Target, options: CompileOptions) -> QuantumCircuit:
    """The circuit in the instructions of ``target``, built and placed for the fewest errors."""
    seed = derived(options.seed, "compile")
    coupling = target.build_coupling_map()
    calibration = Calibration(target)
    complete = coupling is None or len(coupling.get_edges()) >= math.perm(coupling.size(), 2)
    if coupling is None or (complete and max(calibration.errors.values(), default=0) < DEAD):
        expansion = Expansion(circuit, FewestGates(), options, target.num_qubits or None)
        return _Candidate(expansion).translate(target, seed)

    working, good = Region(calibration), Region(calibration, choosy=True)
    try:
        first = Expansion(circuit, FewestGates(), options, working.room)
    except LimitError as error:
        if lost := target.num_qubits - working.room:
            raise type(error)(f"{error} ({lost} more of its qubits are dead or cut off)") from None
        raise
    gates = first.total(two_qubit_gates)
    built = candidates(first, working.room) if gates < _EFFORT else [first]
    # Routes grow with the width, and so does the time to find them.
    tries = _EFFORT // (gates * max(first.width / 20, 1) + _OVERHEAD)
    best: dict[_Candidate, tuple[tuple[float, int], QuantumCircuit]] = {}
    field = [_Candidate(expansion) for expansion in built]
    done = turn = 0
    while done < max(tries, 1):
        for candidate in field:
            choosy = turn % 2 == 0 and candidate.unrolled.num_qubits <= good.room
            region = good if choosy else working
            compiled = candidate.translate(region.target, derived(seed, "layout", turn), region)
            if gates >= _EFFORT:
                return compiled
            budget = calibration.budget(compiled)
            score = budget.errors, budget.two_qubit_gates
            if candidate not in best or score < best[candidate][0]:
                best[candidate] = score, compiled
        done, turn = done + len(field), turn + 1
        field.sort(key=lambda candidate: best[candidate][0])
        if turn >= _OPEN_TURNS:
            del field[_FINALISTS:]
    return best[field[0]][1]


def _has_tiny_rotation(circuit: QuantumCircuit) -> bool:
    """Whether an angle is near a multiple of π/2, but not on it."""
    angles = {value for item in circuit.data for value in item.params if isinstance(value, float)}
    return any(1e-12 < abs(math.remainder(a, math.pi / 2)) < _SMALLEST_SAFE_ANGLE for a in angles)
