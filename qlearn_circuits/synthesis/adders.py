"""Phases by Hamming weight through full adders: under 13n CX, with about n work qubits.

Bits of equal worth travel in pairs (x, x ⊕ y). Two adders then hand their carries on as such
a pair, at 6 CX an adder where separate bits take 8.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..support.arrays import Ints, Reals
from .counters import PhasesOn
from .sketch import Sketch


@dataclass
class _Column:
    """Bits of equal worth."""

    pairs: list[tuple[int, int]]
    single: int | None = None

    def __len__(self) -> int:
        return 2 * len(self.pairs) + (self.single is not None)


def adder_tree(
    inputs: int,
    width: int,
    angles: Callable[[Ints], Reals],
    phases_on: PhasesOn,
    *,
    offset: int | None = None,
    leave: int = 1,
) -> Sketch:
    """Add until ``leave`` bits are left, and apply ``angles(w)`` as a table on what remains.

    With an ``offset``, the phase must depend on the top bit of w + offset alone. The sum bits
    of the lower columns are then never finished. Work qubits follow the first ``width``.
    """
    sketch, wires, weights = added(inputs, width, offset, leave)
    return sketch.around(phases_on(wires, angles(weights)))


def added(
    inputs: int, width: int, offset: int | None = None, leave: int = 1
) -> tuple[Sketch, list[int], Ints]:
    """The adders, the wires that hold their result, and the weight for each word on those."""
    sketch = Sketch(width)
    pairs = [(qubit, qubit + 1) for qubit in range(0, inputs - 1, 2)]
    column = _Column(pairs, inputs - 1 if inputs % 2 else None)
    for first, second in pairs:
        sketch.cx(first, second)

    wires: list[int] = []
    level = 0
    while len(column) > leave:
        one = bool((offset or 0) >> level & 1)
        column, total = _add(sketch, column, one, finish=offset is None)
        if offset is None:
            wires.append(total)
        level += 1

    low = len(wires)
    wires += [wire for pair in column.pairs for wire in pair]
    wires += [] if column.single is None else [column.single]
    words = np.arange(2 ** len(wires))
    left = words >> low
    left ^= (left & (4 ** len(column.pairs) - 1) // 3) << 1
    weights = words % 2**low + (np.bitwise_count(left).astype(np.int64) << level)
    return sketch, wires, weights - (offset or 0) % 2**level


def _add(sketch: Sketch, column: _Column, one: bool, finish: bool) -> tuple[_Column, int]:
    """Add a column, and a constant 1 if ``one``. Return its carries and its sum bit's wire."""
    carries = _Column([])
    total, waiting = column.single, None
    sum_carries = one and total is not None
    for index, (first, differ) in enumerate(column.pairs):
        carry = sketch.work()
        alone = index == 0 and len(column.pairs) % 2 == 1
        if total is not None:
            sketch.cx(total, first)
        elif one:
            sketch.x(first)
        # With q = first ⊕ total: carry ⊕ old total = q·¬differ, carry ⊕ new total = q ∨ differ.
        # The two adders of a pair both refer to the total between them.
        opening = waiting is None and not alone
        negated = (differ, first) if opening else (differ,)
        sketch.x(*negated).toffoli(first, differ, carry).x(differ)
        if opening:
            sketch.x(carry)
            waiting = carry
        elif alone:
            carries.single = carry
            if total is not None:
                sketch.cx(total, carry)
            elif one:
                sketch.x(carry)
        elif waiting is not None and total is not None:
            sketch.cx(waiting, carry).cx(total, waiting)
            carries.pairs.append((waiting, carry))
            waiting = None

        if total is None:
            total = differ
            if one:
                sketch.x(total)
        elif finish or sum_carries or index + 1 < len(column.pairs):
            sketch.cx(differ, total)

    assert total is not None
    if sum_carries and carries.single is None:
        carries.single = total
    elif sum_carries and carries.single is not None:
        sketch.cx(carries.single, total)
        carries = _Column([*carries.pairs, (carries.single, total)])
    return carries, total
