"""Noiseless runs on Aer: the method, and the constructions, that finish soonest."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.quantum_info import Clifford
from qiskit_aer import AerSimulator

from ...compiling.expansion import Expansion
from ...compiling.options import CompileOptions
from ...gates.base import expected_bond
from ...support.checks import LimitError
from ...support.progress import report
from ...synthesis.cost_models import MatrixProductState, Statevector
from ...synthesis.line_counter import STEP
from ...synthesis.lowering import TooFewWorkQubits
from ...synthesis.sketch import Sketch
from ...synthesis.standard import keeps_stabilizers
from ..counts import checked, counts_of
from .memory import available_memory, check_memory, dense_bytes

MAX_HOURS = 6
METHODS = ("statevector", "matrix_product_state", "stabilizer")

_QUICK = 0.05
"""Seconds below which it does not pay to look for a faster method."""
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
            if portable:
                self.circuit = self.circuit.decompose(STEP)
        if asked == "automatic":
            self._settings |= _OUR_OPTIONS[self.method]

    def sample(self, shots: int, seed: int) -> Counter[int]:
        wait = f", about {self.seconds:,.0f} s" if self.seconds > 5 else ""
        report(f"running {self.circuit.num_qubits} qubits on Aer as a {self.method}{wait}")
        if self.method == "stabilizer":
            return self._sample_tableau(shots, seed)
        return counts_of(self._run(self.circuit, shots, seed))

    def _run(self, circuit: QuantumCircuit, shots: int, seed: int) -> Any:
        return checked(
            self.simulator.run(circuit, shots=shots, seed_simulator=seed, **self._settings)
        )

    def _sample_tableau(self, shots: int, seed: int) -> Counter[int]:
        """Measure once on Aer, and draw the other shots from the circuit's final tableau.

        Aer would collapse the whole tableau again for each shot. But the outcomes of a stabilizer
        state are equally likely, and differ by the X parts of its stabilizers.
        """
        result = self._run(self.circuit, 1, seed)
        gates = Sketch.from_circuit(self.circuit)
        measured = [on[0] for op, on in gates.ops if op.name == "measure"]
        gates.ops = [(op, on) for op, on in gates.ops if op.name != "measure"]
        flips = Clifford(gates.to_circuit()).stab_x[:, measured]
        packed = np.packbits(flips[flips.any(axis=1)], axis=1, bitorder="little")
        counts = Counter(dict.fromkeys(counts_of(result), shots))
        rng = np.random.default_rng(seed)
        for row in packed:
            flip, split = int.from_bytes(row.tobytes(), "little"), Counter[int]()
            for outcome, runs in counts.items():
                flipped = int(rng.binomial(runs, 0.5))
                split.update({outcome: runs - flipped, outcome ^ flip: flipped})
            counts = +split
        return counts


def _ways(circuit: QuantumCircuit, methods: list[str], options: CompileOptions) -> list[_Way]:
    """The ways to simulate ``circuit`` by one of ``methods``."""
    ways: list[_Way] = []
    failure: ValueError = ValueError(
        "the stabilizer method lacks gates of this circuit; use the method 'automatic'"
    )
    try:
        if "statevector" in methods:
            ways.append(_statevector(circuit, options))
    except LimitError as error:
        failure = error
    try:
        if methods != ["statevector"] and not (ways and ways[0].seconds < _QUICK):
            ways += _along_a_line(circuit, methods, options)
    except LimitError as error:
        failure = error
    if not ways:
        raise failure
    return ways


def _statevector(circuit: QuantumCircuit, options: CompileOptions) -> _Way:
    """Each work qubit doubles the cost, so none is used unless a gate cannot do without."""
    if circuit.num_clbits > _HOPELESS_QUBITS:
        check_memory(dense_bytes(circuit.num_clbits), available_memory(), "it as a statevector")
    model = Statevector()
    try:
        expansion = Expansion(circuit, model, replace(options, max_work_qubits=0))
    except TooFewWorkQubits:
        cap = min(options.work_cap, circuit.num_qubits)
        expansion = Expansion(circuit, model, replace(options, max_work_qubits=cap))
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
    line = Expansion(circuit, MatrixProductState(), options)
    width, reach = line.width, 1.0
    if "stabilizer" in methods and all(map(keeps_stabilizers, line.operations)):
        return [_Way(5e-11 * width**3, 16.0 * width**2, "stabilizer", line)]
    if "matrix_product_state" not in methods:
        return []
    if math.isinf(bond) and len(methods) == 1:  # whoever asks for this method knows their circuit
        bond = 2
    elif math.isinf(bond):  # the state may be as entangled as the register can be
        bond, reach = 2.0 ** min(width // 2, circuit.num_clbits + 1, 100), width / 4
    links = line.total(lambda sketch: sum((len(on) - 1) ** 2 for _, on in sketch.ops))
    seconds = 15e-6 * line.gates + links * reach * _link_seconds(bond)
    # Beside the tensors, Aer takes about 2 kB for each entry of the smaller ones, as measured.
    memory = 32 * (width + 64) * bond**2 + 2048 * width * min(bond, 256) ** 2 + line.total(_bytes)
    return [_Way(seconds, memory, "matrix_product_state", line)]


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
    entries = {"unitary": 4, "diagonal": 2}
    return sum(1500 + 64 * entries.get(op.name, 0) ** len(on) for op, on in sketch.ops)
