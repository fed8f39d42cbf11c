"""Ways to build one circuit. The one with the fewest gates need not be best once it is routed."""

from contextlib import suppress

from ..gates.base import Style
from ..support.checks import LimitError
from ..synthesis.lowering import two_qubit_gates
from .expansion import Expansion, work_cap

_MOST_TABLE_QUBITS = 8
"""Short of work qubits a gate may fall back on a table, which doubles with each qubit."""
_ROUTING_OVERHEAD = 3.5
"""Routing seldom multiplies the two-qubit gates by more, so a variant this much larger loses."""


def variants(first: Expansion, max_work_qubits: int | None, room: int) -> list[Expansion]:
    """``first``, the same with fewer work qubits, and built for gates between neighbours."""
    circuit = first.source
    data = circuit.num_qubits - circuit.num_ancillas
    caps = {data.bit_length(), *(range(3) if data <= _MOST_TABLE_QUBITS else ())}
    options = [(Style.GATES, cap) for cap in sorted(caps) if cap < first.work_qubits]
    found = {(first.width, first.total(two_qubit_gates)): first}
    for style, cap in (*options, (Style.ROUTED, work_cap(max_work_qubits))):
        with suppress(LimitError):
            other = Expansion(circuit, style, cap, room)
            found.setdefault((other.width, other.total(two_qubit_gates)), other)
    most = _ROUTING_OVERHEAD * first.total(two_qubit_gates)
    return [variant for (_, gates), variant in found.items() if gates <= most]
