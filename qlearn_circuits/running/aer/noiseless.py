"""Noiseless runs on Aer: the method, and the constructions, that finish soonest."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Operation
from qiskit.quantum_info import Clifford
from qiskit_aer import AerSimulator

from ...compiling.expansion import Expansion
from ...compiling.options import CompileOptions
from ...gates.base import expected_bond
from ...gates.turns import line_model
from ...support.checks import LimitError
from ...support.progress import report
from ...synthesis.cost_models import Statevector
from ...synthesis.line_counter import STEP
from ...synthesis.lowering import TooFewWorkQubits
from ...synthesis.sketch import Sketch
from ...synthesis.standard import keeps_stabilizers
from ..counts import checked, counts_of
from .final_states import from_matrix_product, from_probabilities, from_tableau, unmeasured
from .fusion import fused
from .memory import available_memory, check_memory, dense_bytes

MAX_HOURS = 6
METHODS = ("statevector", "matrix_product_state", "stabilizer")

_QUICK = 0.05
"""Seconds below which it does not pay to look for a faster method."""
_SLOW, _FEW_WORK_QUBITS = 0.5, 6
"""Past half a second, a state 2⁶ times as large can beat the dense matrices that it saves."""
_SHOTS_AT_ONCE = 2**17
"""Aer takes 120 bytes and a microsecond for each shot that it draws itself."""
_GATE_SECONDS, _SITE_SECONDS = 15e-6, 50e-6
"""Loading one gate, and sampling one qubit of a matrix product state, as timed."""
_HOPELESS_QUBITS = 50
"""No machine holds such a statevector, so its gates are not even built."""
_OUR_OPTIONS: dict[str, dict[str, Any]] = {
    # The constructions come fused already.
    "statevector": {"fusion_enable": False},
    "matrix_product_state": {"matrix_product_state_truncation_threshold": 1e-12},
    "stabilizer": {},
}


class _Way(NamedTuple):
    """One way to simulate a circuit, and what it should take."""

    seconds: float
    memory: float
    method: str
    expansion: Expansion


class Simulation:
    """A circuit in the instructions that suit Aer best, ready to be sampled."""

    def __init__(
        self,
        circuit: QuantumCircuit,
        simulator: AerSimulator | None,
        options: CompileOptions,
        *,
        portable: bool = False,
    ) -> None:
        """``portable`` keeps to what the simulator would choose itself if handed the circuit."""
        self.simulator = simulator or AerSimulator()
        asked = self.simulator.options.method
        automatic = ["statevector", "stabilizer"] if portable else list(METHODS)
        methods = automatic if asked == "automatic" else [asked]
        if "statevector" in methods and not portable:
            circuit = fused(circuit)
        ways = _ways(circuit, methods, options)
        room = available_memory(self.simulator)
        best = min(ways, key=lambda way: (max(way.memory, room), way.seconds))
        check_memory(best.memory, room, f"{best.expansion.width} qubits as a {best.method}")
        _check_time(best.seconds)
        self.method, self.seconds = best.method, best.seconds
        self.circuit = best.expansion.circuit()
        self._settings: dict[str, Any] = {"method": self.method}
        if self.method == "matrix_product_state":
            # Aer takes every two-qubit matrix to double the bond, and refuses what would fit.
            self._settings["max_memory_mb"] = -1
            self._settings["enable_truncation"] = False  # or idle qubits would leave the state
            if portable:
                self.circuit = self.circuit.decompose(STEP)
        if asked == "automatic":
            self._settings |= _OUR_OPTIONS[self.method]

    def sample(self, shots: int, seed: int) -> Counter[int]:
        wait = f", about {self.seconds:,.0f} s" if self.seconds > 5 else ""
        report(f"running {self.circuit.num_qubits} qubits on Aer as a {self.method}{wait}")
        as_aer_does = self.method == "statevector" and shots <= _SHOTS_AT_ONCE
        if as_aer_does or (parts := unmeasured(self.circuit)) is None:
            return self._sample_on_aer(shots, seed)
        (gates, qubits), rng = parts, np.random.default_rng(seed)
        if self.method == "stabilizer":
            (one_shot,) = self._sample_on_aer(1, seed)
            return from_tableau(Clifford(gates), qubits, one_shot, shots, rng)
        if self.method == "statevector":
            gates.save_probabilities(qubits, label="state")
            return from_probabilities(self._run(gates, 1, seed).data()["state"], shots, rng)
        gates.save_matrix_product_state(label="state")
        return from_matrix_product(self._run(gates, 1, seed).data()["state"], qubits, shots, rng)

    def _sample_on_aer(self, shots: int, seed: int) -> Counter[int]:
        return counts_of(self._run(self.circuit, shots, seed))

    def _run(self, circuit: QuantumCircuit, shots: int, seed: int) -> Any:
        return checked(
            self.simulator.run(circuit, shots=shots, seed_simulator=seed, **self._settings)
        )


def _ways(circuit: QuantumCircuit, methods: list[str], options: CompileOptions) -> list[_Way]:
    """The ways to simulate ``circuit`` by one of ``methods``."""
    ways: list[_Way] = []
    failure: ValueError = ValueError(
        "the stabilizer method lacks gates of this circuit; use the method 'automatic'"
    )
    try:
        if "statevector" in methods:
            ways += _as_statevector(circuit, options)
    except LimitError as error:
        failure = error
    try:
        if methods != ["statevector"] and not any(way.seconds < _QUICK for way in ways):
            ways += _along_a_line(circuit, methods, options)
    except LimitError as error:
        failure = error
    if not ways:
        raise failure
    return ways


def _as_statevector(circuit: QuantumCircuit, options: CompileOptions) -> list[_Way]:
    """Each work qubit doubles the cost, so they are tried only where they are few, or needed."""
    if circuit.num_clbits > _HOPELESS_QUBITS:
        check_memory(dense_bytes(circuit.num_clbits), available_memory(), "it as a statevector")
    try:
        ways = [_statevector(circuit, options, 0)]
    except TooFewWorkQubits:
        return [_statevector(circuit, options, circuit.num_qubits)]
    if ways[0].seconds > _SLOW and 0 < circuit.num_ancillas <= _FEW_WORK_QUBITS:
        ways.append(_statevector(circuit, options, circuit.num_ancillas))
    return ways


def _statevector(circuit: QuantumCircuit, options: CompileOptions, work: int) -> _Way:
    model = Statevector()
    expansion = Expansion(
        circuit, model, replace(options, max_work_qubits=min(options.work_cap, work))
    )
    width = expansion.width
    seconds = expansion.total(lambda sketch: model.seconds(sketch, width))
    memory = dense_bytes(width) + expansion.total(_bytes)
    return _Way(seconds, memory, "statevector", expansion)


def _along_a_line(
    circuit: QuantumCircuit, methods: list[str], options: CompileOptions
) -> list[_Way]:
    """As a stabilizer circuit if it is one, or else as a matrix product state."""
    bond = expected_bond(item.operation for item in circuit.data)
    if math.isfinite(bond):  # known to be hopeless before any gate is built?
        _check_time(circuit.num_qubits * _link_seconds(bond))
    line = Expansion(circuit, line_model(item.operation for item in circuit.data), options)
    width, reach, ways = line.width, 1.0, []
    if "stabilizer" in methods and all(map(keeps_stabilizers, line.operations)):
        # Aer's one measurement of the tableau, as timed.
        ways.append(_Way(5e-11 * width**3, 16.0 * width**2, "stabilizer", line))
    if "matrix_product_state" not in methods:
        return ways
    links = line.total(lambda sketch: sum((len(on) - 1) ** 2 for _, on in sketch.ops))
    if not links:
        bond = 1
    elif math.isinf(bond) and len(methods) == 1:  # whoever asks for it knows their circuit
        bond = 2
    elif math.isinf(bond):  # the state may be as entangled as the register can be
        bond, reach = 2.0 ** min(width // 2, circuit.num_clbits + 1, 100), width / 4
    seconds = _GATE_SECONDS * line.gates + links * reach * _link_seconds(bond)
    seconds += width * (_SITE_SECONDS + options.shots * _shot_seconds(bond))
    # Beside the tensors, Aer takes about 2 kB for each entry of the smaller ones, as measured.
    memory = 32 * (width + 64) * bond**2 + 2048 * width * min(bond, 256) ** 2 + line.total(_bytes)
    return [*ways, _Way(seconds, memory, "matrix_product_state", line)]


def _shot_seconds(bond: float) -> float:
    """One qubit of one shot, if no other shot has the same outcome."""
    return 1e-7 + 1e-9 * bond**2


def _link_seconds(bond: float) -> float:
    """One singular value decomposition."""
    return 20e-6 + 2e-8 * bond**3


def _check_time(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise LimitError(
            f"this run would take Aer {seconds / 3600:,.3g} hours or more, over the limit of "
            f"{MAX_HOURS}; it can be planned and costed, but only a smaller one can be run"
        )


def _bytes(sketch: Sketch) -> float:
    """What Qiskit and Aer hold for these instructions."""
    return sum(1500 + 64 * _entries(op, len(on)) for op, on in sketch.ops)


def _entries(op: Operation, qubits: int) -> int:
    """The numbers in an instruction's matrices."""
    if op.name == "multiplexer":
        return 2**qubits * len(op.params[0])
    return {"unitary": 4**qubits, "diagonal": 2**qubits}.get(op.name, 0)
