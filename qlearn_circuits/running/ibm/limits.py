"""What IBM would reject only after the upload, or the queue. Its client checks none of this."""

import math
from collections.abc import Sequence
from typing import Any

from qiskit import QuantumCircuit

from ...gates.oracle import OracleGate
from ...learners.base import Plan
from ...support.checks import LimitError, within_limit
from ...teachers.teacher import Teacher
from .service import asking

MAX_EXECUTIONS = 10_000_000
MAX_CIRCUIT_TWO_QUBIT_GATES = 400_000
MAX_JOB_TWO_QUBIT_GATES = 5_000_000
MAX_SECONDS = 3 * 3600

_FEWER = "use fewer shots or targets"


def qubits_needed(plan: Plan, teacher: Teacher) -> int:
    """The narrowest device for the plan's circuit. A plan without one circuit is refused."""
    if plan.adaptive:
        raise ValueError(
            f"the method {plan.method!r} chooses later queries from earlier answers, so each "
            "query would wait in IBM's queue as a job of its own; nothing was submitted. Use the "
            "method 'amplified' or 'impatient' there, or run this one on a simulator"
        )
    program = plan.program(plan.oracles(teacher))
    assert program is not None
    calls = (step.gate for step in program.steps if isinstance(step.gate, OracleGate))
    return max([program.width, *(call.body.width for call in calls)])


def executions(circuits: int, shots: int, twirling: bool) -> int:
    """The shots that each circuit will get, if one job can hold them all."""
    if twirling:  # the client rounds up to whole randomisations
        each = max(64, math.ceil(shots / 32))
        shots = each * math.ceil(shots / each)
    within_limit("shots × targets in one IBM job", circuits * shots, MAX_EXECUTIONS, _FEWER)
    return shots


def check_circuits(circuits: Sequence[QuantumCircuit], backend: Any) -> None:
    """Refuse circuits that the device cannot run, or that are too large for a job."""
    from qiskit_ibm_runtime.utils.utils import is_isa_circuit

    gates = [circuit.num_nonlocal_gates() for circuit in circuits]
    smaller = "use a smaller class or fewer iterations"
    within_limit("two-qubit gates in a circuit", max(gates), MAX_CIRCUIT_TWO_QUBIT_GATES, smaller)
    within_limit("two-qubit gates in a job", sum(gates), MAX_JOB_TWO_QUBIT_GATES, smaller)
    for circuit in circuits:
        if complaint := is_isa_circuit(circuit, backend.target):
            raise ValueError(f"{backend.name} cannot run the circuit: {complaint} Use another one")
        backend.check_faulty(circuit)


def device_seconds(circuits: Sequence[QuantumCircuit], backend: Any, shots: int) -> float:
    """The least device time that the job takes: the circuits, and the pause after each shot."""
    pause = getattr(backend.configuration(), "default_rep_delay", 0.0)
    seconds = shots * sum(pause + each.estimate_duration(backend.target) for each in circuits)
    within_limit("seconds on the device in one job", math.ceil(seconds), MAX_SECONDS, _FEWER)
    return float(seconds)


def check_allowance(service: Any, instance: str, seconds: float) -> None:
    """A job that outlasts the instance's time would use it all up, and may return nothing."""
    with asking("read the instance's usage", service):
        if service.active_instance() != instance:  # it reports on the one that it used last
            service.backends(instance=instance)
        left = service.usage().get("usage_remaining_seconds", math.inf)
    if seconds > left:
        raise LimitError(
            f"the job takes at least {seconds:,.1f} s on the device and the instance has "
            f"{left:,.0f} s left; {_FEWER}, or submit anyway with insist=True or --insist"
        )


def can_decouple(circuits: Sequence[QuantumCircuit], backend: Any) -> bool:
    """Dynamical decoupling needs a fixed schedule, and X gates to put in its gaps."""
    fixed = not any(circuit.has_control_flow_op() for circuit in circuits)
    return fixed and {"x", "delay"} <= set(backend.target.operation_names)
