"""Ways to build one circuit. The one with the fewest gates need not be best once it is routed."""

from contextlib import suppress
from dataclasses import replace

from ..support.checks import LimitError
from ..synthesis.cost_models import CostModel, FewestGates, NeighbourGates
from ..synthesis.standard import two_qubit_gates
from .expansion import Expansion

_MOST_TABLE_QUBITS = 8
"""Short of work qubits a gate may fall back on a table, which doubles with each qubit."""
_ROUTING_OVERHEAD = 3.5
"""Routing seldom multiplies the two-qubit gates by more, so a candidate this much larger loses."""


def candidates(first: Expansion, room: int) -> list[Expansion]:
    """``first``, the same with fewer work qubits, and built for gates between neighbours."""
    circuit = first.source
    data = circuit.num_qubits - circuit.num_ancillas
    caps = {data.bit_length(), *(range(3) if data <= _MOST_TABLE_QUBITS else ())}
    fewer = [cap for cap in sorted(caps) if cap < first.work_qubits]
    ways: list[tuple[CostModel, int]] = [(FewestGates(), cap) for cap in fewer]
    ways.append((NeighbourGates(), first.options.work_cap))
    found = {(first.width, first.total(two_qubit_gates)): first}
    for model, cap in ways:
        with suppress(LimitError):
            other = Expansion(circuit, model, replace(first.options, max_work_qubits=cap), room)
            found.setdefault((other.width, other.total(two_qubit_gates)), other)
    most = _ROUTING_OVERHEAD * first.total(two_qubit_gates)
    return [built for (_, gates), built in found.items() if gates <= most]
