"""Classical queries to a black box: one noiseless run of its gate on a basis state."""

from qiskit_aer import AerSimulator

from ..gates.adoption import lowering_for
from ..gates.oracle import OracleGate
from ..synthesis.cost_models import MatrixProductState
from ..synthesis.sketch import Sketch, set_bits

_SURE = 1 - 1e-6


class Probe:
    """Runs one oracle on Aer. As a matrix product state, a basis state is cheap at any width."""

    def __init__(self, oracle: OracleGate) -> None:
        self._register = oracle.register
        self._call = lowering_for(MatrixProductState()).lower(
            oracle, oracle.num_qubits - oracle.data_qubits
        )

    def answer(self, point: int) -> bool | None:
        """What a bit oracle writes for ``point``; None if it is not sure of it."""
        chance = self._chance(Sketch(self._register).flip(point).extend(self._call), self._register)
        return None if 1 - _SURE < chance < _SURE else chance >= _SURE

    def signs_differ(self, first: int, second: int) -> bool:
        """Whether a phase oracle surely gives these two labels opposite signs."""
        pivot, *others = set_bits(first ^ second)
        both = Sketch(self._register).h(pivot)
        for qubit in others:
            both.cx(pivot, qubit)
        return self._chance(both.flip(first).around(self._call), pivot) >= _SURE

    def _chance(self, sketch: Sketch, qubit: int) -> float:
        """The probability that ``qubit`` ends as 1."""
        circuit = sketch.to_circuit()
        circuit.save_probabilities([qubit])
        simulator = AerSimulator(method="matrix_product_state", enable_truncation=False)
        result = simulator.run(circuit, shots=1).result()
        if not result.success:
            raise ValueError(f"Aer could not run the teacher's oracle: {result.status}")
        return float(result.data()["probabilities"][1])
