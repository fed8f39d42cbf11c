"""``compile_for``: the best circuit for a given device or simulator."""

from qiskit import QuantumCircuit

from ..compiling.options import TOLERANCE, CompileOptions
from .runners.registry import Backend, runner_for


def compile_for(
    circuit: QuantumCircuit,
    backend: Backend,
    seed: int | None = None,
    *,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    honest_queries: bool = True,
) -> QuantumCircuit:
    """Build each gate in the way that suits ``backend``, and return a circuit that it accepts.

    Args:
        circuit: Usually ``plan.circuit(teacher)``. Other gates may stand beside ours.
        backend: A device, a simulator, a ``Target`` or a name. None is noiseless Aer.
        seed: For placement and routing. By default 0.
        max_work_qubits: The most work qubits to use, the teacher's included. By default, as
            many as help and the device has.
        tolerance: How far any outcome's probability may move in a noiseless run. 0 is exact.
        honest_queries: Whether, on a device, nothing outside an oracle call may depend on the
            secret. False lets the optimiser merge an oracle with the gates around it.

    Example:
        >>> from qiskit.transpiler import Target
        >>> concepts, device = ql.Majority(4), Target.from_configuration(["cx", "u", "measure"])
        >>> ql.compile_for(ql.plan(concepts).circuit(concepts.teacher(9)), device).count_ops()["cx"]
        19
    """
    options = CompileOptions.checked(
        seed, max_work_qubits, tolerance=tolerance, honest_queries=honest_queries
    )
    return runner_for(backend).compile(circuit, options)
