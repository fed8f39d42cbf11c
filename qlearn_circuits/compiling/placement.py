"""Where on a device a circuit goes: on qubits and couplers that work, and on the best of them."""

import functools
import statistics

from qiskit.circuit import Gate
from qiskit.converters import dag_to_circuit
from qiskit.dagcircuit import DAGCircuit
from qiskit.passmanager import ConditionalController, PropertySet
from qiskit.transpiler import InstructionProperties, PassManager, Target
from qiskit.transpiler.passes import (
    ApplyLayout,
    BarrierBeforeFinalMeasurements,
    FilterOpNodes,
    SabreLayout,
    VF2Layout,
    VF2PostLayout,
)
from qiskit.transpiler.passes.layout.vf2_post_layout import VF2PostLayoutStopReason
from qiskit.transpiler.preset_passmanagers import generate_embed_passmanager

from ..synthesis.standard import STANDARD
from .calibration import DEAD, Calibration

_POOR = 8
"""A coupler with this many times the median error costs more than a detour around it."""
_FRACTIONAL = {"rzz": {"cz", "cx", "ecr"}, "rx": {"sx"}}
"""Gates with a free angle, and the gates that can do their work."""
_WAIT, _WAIT_SECONDS = Gate("qlearn_wait", 1, []), 2e-7
_GUARD = "final measurements"
_CALLS = 100_000
"""Steps of a search for matching qubits: a few hundredths of a second."""


class Region:
    """A device without its dead couplers and those of its dead qubits, and with their numbers kept.

    With ``choosy`` it lacks the poor couplers too.

    Attributes:
        target: It lacks the fractional gates, as long as the others are enough.
        fractional: The same with those gates, or None if that would add nothing.
    """

    def __init__(self, calibration: Calibration, *, choosy: bool = False) -> None:
        self.calibration, device = calibration, calibration.target
        extra = {
            name for name, whole in _FRACTIONAL.items() if name in device and whole & {*device}
        }
        known = STANDARD.keys() - extra
        errors = {key: error for key, error in calibration.errors.items() if key[0] in known}
        self._dead = {on[0] for (_, on), error in errors.items() if len(on) == 1 and error >= DEAD}
        typical = statistics.median([e for (_, on), e in errors.items() if len(on) == 2] or [0])
        self._limit = min(_POOR * typical, DEAD) if choosy and typical else DEAD
        self.target = self._target_without(extra)
        self.fractional = self._target_without(set()) if extra else None

    def _target_without(self, names: set[str]) -> Target:
        calibration, device = self.calibration, self.calibration.target
        target = Target(num_qubits=device.num_qubits, dt=device.dt)
        for name in (name for name in device if name not in names):
            operation = device.operation_from_name(name)
            if isinstance(operation, type):
                target.add_instruction(operation, name=name)
                continue
            kept = {on: known for on, known in device[name].items() if self._works(name, on)}
            if name in STANDARD and operation.num_qubits == 1 and None not in kept:
                # Qiskit takes a qubit with no figures for a perfect one.
                kept |= {(qubit,): InstructionProperties(error=1.0) for qubit in self._dead}
            if kept:
                target.add_instruction(operation, kept, name=name)
        decays = (calibration.decay(qubit) * _WAIT_SECONDS for qubit in range(device.num_qubits))
        waits = {(q,): InstructionProperties(error=min(e, DEAD)) for q, e in enumerate(decays)}
        target.add_instruction(_WAIT, waits)
        return target

    def _works(self, name: str, on: tuple[int, ...] | None) -> bool:
        if on is None:
            return True
        limit = self._limit if len(on) == 2 else DEAD
        return self.calibration.errors[name, on] < limit and self._dead.isdisjoint(on)

    @functools.cached_property
    def room(self) -> int:
        """The most qubits that are joined by its couplers."""
        coupling = self.target.build_coupling_map()
        return len(coupling.largest_connected_component()) if coupling else 1

    def layout(self, seed: int, effort: int) -> PassManager:
        """Place and route. Few tries for each seed give more varied results to choose from."""
        sabre = SabreLayout(
            self.target, seed=seed, max_iterations=effort, swap_trials=effort, layout_trials=effort
        )
        routed = [
            BarrierBeforeFinalMeasurements(_GUARD),
            sabre,
            FilterOpNodes(lambda node: node.label != _GUARD),
        ]
        embedded = generate_embed_passmanager(self.target).to_flow_controller()
        return PassManager(
            [
                VF2Layout(target=self.target, seed=-1, call_limit=_CALLS),
                ConditionalController(routed, condition=lambda known: known["layout"] is None),
                ConditionalController(
                    embedded, condition=lambda known: known["final_layout"] is None
                ),
            ]
        )

    def relocation(self, *, strict: bool) -> PassManager:
        """Move a routed circuit to the best qubits that are joined in the same way.

        ``strict`` is for a circuit in the device's own gates, whose waits are then known.
        """
        search = (
            _IdleAwareLayout(self)
            if strict
            else VF2PostLayout(self.target, strict_direction=False, seed=-1, call_limit=_CALLS)
        )
        moved = ConditionalController(ApplyLayout(), condition=_better_found)
        return PassManager([search, moved])


@functools.lru_cache(8)
def regions(calibration: Calibration) -> tuple[Region, Region]:
    """All of a device that works, and the part of that without poor couplers."""
    return Region(calibration), Region(calibration, choosy=True)


def _better_found(known: PropertySet) -> bool:
    return known["VF2PostLayout_stop_reason"] is VF2PostLayoutStopReason.SOLUTION_FOUND


class _IdleAwareLayout(VF2PostLayout):
    """Qiskit scores gates alone, so it is shown each qubit's waits as gates."""

    def __init__(self, region: Region) -> None:
        super().__init__(region.target, seed=-1, call_limit=_CALLS, strict_direction=True)
        self.calibration = region.calibration

    def run(self, dag: DAGCircuit) -> None:
        waited = [0.0] * dag.num_qubits()
        events, _ = self.calibration.timeline(dag_to_circuit(dag, False))
        for _, qubits, waits in events:
            for qubit, wait in zip(qubits, waits, strict=True):
                waited[qubit] += wait
        scored = dag.copy_empty_like()
        scored.compose(dag)
        for qubit, seconds in zip(dag.qubits, waited, strict=True):
            for _ in range(min(round(seconds / _WAIT_SECONDS), len(events))):
                scored.apply_operation_back(_WAIT, (qubit,), check=False)
        super().run(scored)
