"""What IBM would reject only after the upload, or the queue. Its client checks none of this."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from qiskit import QuantumCircuit

from ...compiling.calibration import Calibration
from ...compiling.options import CompileOptions
from ...compiling.queries import fenced
from ...gates.oracle import OracleGate
from ...learners.base import Plan
from ...support.checks import LimitError, within_limit
from ...teachers.teacher import Teacher
from .announcing import Announce
from .service import asking

MAX_EXECUTIONS = 10_000_000
MAX_CIRCUIT_TWO_QUBIT_GATES = 5_000_000
MAX_INSTRUCTIONS = 26_800_000
"""Of the control system, for one qubit in a whole job."""
MAX_SECONDS = 3 * 3600
USUAL_PAUSE = 250e-6
"""The seconds between two shots on IBM's devices, for a device that does not give its own."""

# The control instructions that IBM's validation counts. It lists no fractional gates, so rx is
# taken as sx, and rzz as the other two-qubit gates.
_INSTRUCTIONS = {"rz": 1, "delay": 1, "sx": 2, "x": 2, "rx": 2, "measure": 10, "reset": 17}
_OTHER_GATE, _CIRCUIT_START = 5, 50
_DECOUPLED_WAIT = 3 * _INSTRUCTIONS["delay"] + 2 * _INSTRUCTIONS["x"]
_TWIRL = 3 * _INSTRUCTIONS["rz"] + 2 * _INSTRUCTIONS["sx"]

_FEWER = "use fewer shots or targets"


class Load(NamedTuple):
    """What circuits take of a job's limits."""

    executions: int
    seconds: float
    """The circuits, and the pause after each shot. IBM's overhead comes on top."""
    instructions: Counter[int]
    """By qubit."""

    def plus(self, other: "Load") -> "Load":
        return Load(
            self.executions + other.executions,
            self.seconds + other.seconds,
            self.instructions + other.instructions,
        )

    def check(self) -> None:
        """Refuse more than one job can hold."""
        within_limit("shots × targets in one IBM job", self.executions, MAX_EXECUTIONS, _FEWER)
        within_limit(
            "seconds on the device in one job", math.ceil(self.seconds), MAX_SECONDS, _FEWER
        )
        within_limit(
            "control instructions for one qubit in an IBM job",
            max(self.instructions.values(), default=0),
            MAX_INSTRUCTIONS,
            "use fewer targets, a smaller plan, or no decoupling",
        )


def into_jobs(loads: Sequence[Load]) -> list[range]:
    """Divide circuits, in their order, among as few jobs as the limits allow."""
    starts, total = [0], None
    for index, load in enumerate(loads):
        load.check()
        total = load if total is None else total.plus(load)
        try:
            total.check()
        except LimitError:
            starts.append(index)
            total = load
    return [range(*ends) for ends in zip(starts, [*starts[1:], len(loads)], strict=True)]


def qubits_needed(plan: Plan, teacher: Teacher, options: CompileOptions) -> int:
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
    once = replace(program, blocks=[(steps, min(repeats, 1)) for steps, repeats in program.blocks])
    circuit = once.circuit()
    responses = fenced(circuit, options, None).num_qubits - circuit.num_qubits  # honest queries
    return max([program.width + responses, *(call.body.width for call in calls)])


def executions(circuits: int, shots: int, twirling: bool) -> int:
    """The shots that each circuit will get, if one job can hold them all."""
    if twirling:  # the client rounds up to whole randomisations
        each = max(64, math.ceil(shots / 32))
        shots = each * math.ceil(shots / each)
    Load(circuits * shots, 0, Counter()).check()
    return shots


def check_circuit(circuit: QuantumCircuit, backend: Any) -> None:
    """Refuse a circuit that the device cannot run."""
    from qiskit_ibm_runtime.utils.utils import is_isa_circuit

    gates, smaller = circuit.num_nonlocal_gates(), "use a smaller class or fewer iterations"
    within_limit("two-qubit gates in a circuit", gates, MAX_CIRCUIT_TWO_QUBIT_GATES, smaller)
    if complaint := is_isa_circuit(circuit, backend.target):
        raise ValueError(f"{backend.name} cannot run the circuit: {complaint} Use another one")
    backend.check_faulty(circuit)


def control_instructions(
    circuit: QuantumCircuit, calibration: Calibration, *, decoupling: bool, twirling: bool
) -> Counter[int]:
    """For each qubit, with every wait taken as long enough for decoupling to fill it."""
    counted: Counter[int] = Counter()
    for item, qubits, waits in calibration.timeline(circuit)[0]:
        cost = _INSTRUCTIONS.get(item.name, _OTHER_GATE)
        twirled = twirling and (len(qubits) == 2 or item.name == "measure")
        if twirled:
            cost += _TWIRL
        for qubit, wait in zip(qubits, waits, strict=True):
            counted[qubit] += cost
            if decoupling and (wait > 1e-12 or twirled):  # twirling schedules the layers anew
                counted[qubit] += _DECOUPLED_WAIT
    return Counter({qubit: count + _CIRCUIT_START for qubit, count in counted.items()})


def check_allowance(service: Any, instance: str, seconds: float, announce: Announce) -> None:
    """A job that outlasts the instance's limit would use it all up, and may return nothing.

    An allocation is not a limit: it is a share of the queue, and an instance may run past it.
    """
    with asking("read the instance's usage", service):
        if service.active_instance() != instance:  # it reports on the one that it used last
            service.backends(instance=instance)
        usage = service.usage()
    anyway = "submit anyway with insist=True or --insist"
    if usage.get("usage_limit_reached"):
        raise LimitError(
            "the instance or its plan has reached its usage limit, so a job would wait until "
            f"there is time again; use another instance, or {anyway}"
        )
    left = usage.get("usage_remaining_seconds", math.inf)
    if seconds <= left:
        return
    if usage.get("usage_limit_seconds"):
        raise LimitError(
            f"this takes at least {seconds:,.1f} s on the device and the instance has "
            f"{left:,.0f} s left; {_FEWER}, or {anyway}"
        )
    announce(f"this goes past the instance's allocation, of which {left:,.0f} s are left")


def can_decouple(circuits: Sequence[QuantumCircuit], backend: Any) -> bool:
    """Dynamical decoupling needs a fixed schedule, and X gates to put in its gaps."""
    fixed = not any(circuit.has_control_flow_op() for circuit in circuits)
    return fixed and {"x", "delay"} <= set(backend.target.operation_names)


def check_twirling(backend: Any) -> None:
    """Refuse a backend with fractional gates, which cannot be twirled."""
    if {"rzz", "rx"} & set(backend.target.operation_names):
        raise ValueError(
            f"IBM does not allow twirling with fractional gates, which this {backend.name} has; "
            "give the device by its name, load it with use_fractional_gates=False, or do not twirl"
        )
