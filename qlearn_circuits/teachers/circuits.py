"""A user's circuit, as toolkits and transpilers leave it, made into a plain list of gates."""

from collections.abc import Sequence

from qiskit.circuit import (
    BoxOp,
    ControlFlowOp,
    Delay,
    ForLoopOp,
    Gate,
    Instruction,
    QuantumCircuit,
    Reset,
)
from qiskit.circuit.library import SwapGate
from qiskit.transpiler.passes import UnrollForLoops

from ..synthesis.sketch import Sketch


def sketch_of(form: str, oracle: QuantumCircuit | Instruction) -> Sketch:
    """A private copy of an oracle's gates, on the qubits that its author gave it."""
    circuit = oracle
    if isinstance(oracle, Instruction):
        circuit = QuantumCircuit(oracle.num_qubits, oracle.num_clbits)
        circuit.append(oracle, circuit.qubits, circuit.clbits)
    sketch = _unitary(form, circuit.copy())
    if circuit.layout is None:
        return sketch
    try:
        starts = circuit.layout.initial_index_layout(filter_ancillas=True)
    except TypeError:  # OpenQASM's physical qubits give a layout with no circuit behind it
        return sketch
    return _placed_back(sketch, starts, circuit.layout.final_index_layout())


def with_response(sketch: Sketch, response: int, register: int) -> Sketch:
    """The same gates, with qubit ``response`` moved to just after the query register."""
    order = [qubit for qubit in range(sketch.width) if qubit != response]
    order.insert(register, response)
    return _in_order(sketch, order)


def _unitary(form: str, circuit: QuantumCircuit) -> Sketch:
    if any(isinstance(item.operation, ForLoopOp) for item in circuit.data):
        circuit = UnrollForLoops()(circuit)
    if circuit.parameters:
        raise ValueError(f"{form} has unbound parameters; bind them with assign_parameters")
    if circuit.num_vars:
        raise ValueError(f"{form} must be a unitary circuit, and has classical variables")
    sketch = Sketch(circuit.num_qubits, float(circuit.global_phase))
    for op, on in Sketch.from_circuit(circuit).ops:
        if isinstance(op, BoxOp):
            sketch.extend(_unitary(form, op.body), on)
        elif isinstance(op, Reset | ControlFlowOp) or (op.num_clbits and op.definition is None):
            raise ValueError(
                f"{form} must be a unitary circuit, and holds a '{op.name}'. If it is a whole "
                "program, keep only its oracle: leave out the gates that prepare and read the "
                "state too, not just the measurements"
            )
        elif isinstance(op, Instruction) and not isinstance(op, Gate) and op.definition is not None:
            gate = Gate(op.name, op.num_qubits, [], label=op.label)
            gate.definition = _unitary(form, op.definition).to_circuit()
            sketch.add(gate, *on)
        elif not isinstance(op, Delay):
            sketch.add(op, *on)
    return sketch


def _placed_back(sketch: Sketch, starts: Sequence[int], ends: Sequence[int]) -> Sketch:
    """Undo a transpiler's layout and routing. Other qubits that it used become work qubits."""
    places = list(ends)
    for qubit, start in enumerate(starts):
        if (place := places[qubit]) != start:
            sketch.add(SwapGate(), place, start)
            if start in places:
                places[places.index(start)] = place
            places[qubit] = start
    used = {qubit for _, on in sketch.ops for qubit in on}
    return _in_order(sketch, [*starts, *sorted(used.difference(starts))])


def _in_order(sketch: Sketch, order: Sequence[int]) -> Sketch:
    """The sketch whose qubit i is ``order[i]`` of this one."""
    place = {qubit: i for i, qubit in enumerate(order)}
    moved = Sketch(len(order), sketch.phase)
    moved.ops = [(op, tuple(place[qubit] for qubit in on)) for op, on in sketch.ops]
    return moved
