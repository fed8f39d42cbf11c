"""The AND of many wires, with two work qubits."""

from collections.abc import Sequence

from .sketch import Sketch


def conjunction(sketch: Sketch, wires: Sequence[int], keep: int = 1) -> list[int]:
    """Add Toffolis until ``keep`` wires are all 1 exactly when all of ``wires`` were.

    Each Toffoli removes one wire, and two work qubits are enough: where a pair is 1 1, its
    qubits serve as work space for what follows, and elsewhere the answer is 0 anyway (Khattar
    and Gidney's conditionally clean ancillas). The last wire keeps its value.
    """
    if len(wires) <= keep:
        return list(wires)
    parts, used = [sketch.work()], 2
    sketch.toffoli(wires[0], wires[1], parts[0])
    while used + 1 < len(wires) and len(parts) + len(wires) - used > keep:
        parts.append(wires[used - 1])
        sketch.x(parts[-1]).toffoli(wires[used], wires[used + 1], parts[-1])
        used += 2
    parts += wires[used:]
    while len(parts) > keep:
        if len(parts) == 2:
            target = sketch.work()
        else:
            target = wires[2 * len(parts) - 6]
            sketch.x(target)
        sketch.toffoli(parts.pop(), parts.pop(), target)
        parts.append(target)
    return parts
