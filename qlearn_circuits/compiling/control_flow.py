"""Going through a circuit's instructions, those inside branches and loops included."""

from collections.abc import Iterator, Sequence

from qiskit.circuit import (
    CircuitInstruction,
    ControlFlowOp,
    ForLoopOp,
    QuantumCircuit,
    Qubit,
    WhileLoopOp,
)

WHILE_ROUNDS = 1000
"""The tolerance holds for a while loop of up to this many rounds."""


def leaves(
    circuit: QuantumCircuit, wires: Sequence[int], rounds: int = 1
) -> Iterator[tuple[CircuitInstruction, list[int], int]]:
    """Each instruction that is no control flow, its wires, and how often it may run."""
    index = dict(zip(circuit.qubits, wires, strict=True))
    for item in circuit.data:
        op, on = item.operation, [index[qubit] for qubit in item.qubits]
        if isinstance(op, ControlFlowOp):
            for body in op.blocks:
                yield from leaves(body, on, rounds * _rounds(op))
        else:
            yield item, on, rounds


def rebuild(
    built: QuantumCircuit,
    source: QuantumCircuit,
    wires: Sequence[int],
    steps: Iterator[tuple[QuantumCircuit | None, list[int]]],
    work: Sequence[int],
) -> None:
    """Fill ``built`` with ``source``, whose :func:`leaves` are replaced by ``steps``.

    Args:
        built: An empty circuit that starts with the qubits of ``source``.
        source: A whole circuit, or a body of control flow.
        wires: The number that each qubit of ``built`` has in the whole circuit.
        steps: For each leaf, its replacement or None, and the wires that this goes on.
        work: The wires that every body is given beside its own.
    """
    qubits = dict(zip(wires, built.qubits, strict=True))
    index = dict(zip(source.qubits, wires, strict=False))
    for item in source.data:
        if item.is_control_flow():
            on = list(dict.fromkeys([*(index[qubit] for qubit in item.qubits), *work]))
            bodies = [_widened(body, len(on)) for body in item.operation.blocks]
            for body, old in zip(bodies, item.operation.blocks, strict=True):
                rebuild(body, old, on, steps, work)
            op = item.operation.replace_blocks(bodies)
            built.append(op, [qubits[wire] for wire in on], item.clbits, copy=False)
            continue
        block, on = next(steps)
        if block is not None:
            places = [qubits[wire] for wire in on[: block.num_qubits]]
            built.compose(block, places, inplace=True, copy=False)
        elif item.name == "barrier":
            kept = wires if len(on) == source.num_qubits else [q for q in on if q in qubits]
            built.barrier([qubits[wire] for wire in kept], label=item.label)
        elif item.name in ("break_loop", "continue_loop"):
            leave = item.operation.base_class(built.num_qubits, len(item.clbits))
            built.append(leave, built.qubits, item.clbits)
        else:
            built._append(item)


def _rounds(op: ControlFlowOp) -> int:
    if isinstance(op, ForLoopOp):
        return len(op.params[0])
    return WHILE_ROUNDS if isinstance(op, WhileLoopOp) else 1


def _widened(body: QuantumCircuit, width: int) -> QuantumCircuit:
    empty = body.copy_empty_like()
    empty.add_bits([Qubit() for _ in range(width - body.num_qubits)])
    return empty
