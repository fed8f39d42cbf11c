"""What a run on a device should give, before anything is spent on it."""

import math
import statistics
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from qiskit import QuantumCircuit
from qiskit.transpiler import Target

from ..compiling.calibration import Budget, Calibration, expected_errors
from ..compiling.costs import cost, typical_target
from ..compiling.devices import fit
from ..compiling.options import CompileOptions
from ..concepts.base import ConceptClass
from ..learners.base import Plan
from ..learners.methods.amplified import Amplified
from ..learners.methods.classical import classical_ceiling
from ..learners.methods.impatient import Impatient
from ..support.checks import LimitError, brief
from ..support.display import Summarised
from ..support.progress import report
from ..teachers.teacher import Teacher
from .shots import noisy_success, shots_to_stand_out
from .smaller_classes import smaller_classes

_HOPELESS = 12.0
"""With this many errors before routing, a long circuit is not routed to learn how many more."""
_ALWAYS_ROUTED = 2000
"""So few two-qubit gates are routed in about a second, hopeless or not."""
_MARGIN = 4
"""A plan that is recommended should still work with this fraction of the shots."""


class Device(NamedTuple):
    """What a prediction needs of a backend."""

    name: str
    target: Target


class Prediction(Summarised):
    """One plan on one device. Made by :func:`predict`.

    Attributes:
        qubits: Those that the circuit touches, work and routing included.
        duration: Of one run, in seconds; None if the device gives no times.
        routed: False for a circuit so far out of reach that it was not compiled. Its figures
            then leave out routing, one-qubit gates, idling and readout.
        expected_errors: In one run, from ``gates``, ``idling`` and ``readout``.
        estimated_success: Of one run under the device's noise, for the worst target.
        shots_needed: For the concept to stand out from noise 19 times in 20; None if it never does.
        classical_ceiling: No classical learner with one run's queries succeeds more often.
    """

    def __init__(
        self,
        plan: Plan,
        teacher: Teacher | None,
        device: Device,
        shots: int,
        options: CompileOptions,
    ) -> None:
        concepts = plan.concepts
        self.plan, self.shots, self._device, self._options = plan, shots, device, options
        self._teacher = teacher or concepts.teacher(typical_target(concepts))
        program = plan.program(plan.oracles(self._teacher))
        if program is None:
            raise ValueError(
                f"the method {plan.method!r} runs no circuit for {concepts!r}, so a device "
                "changes nothing; run it with learn, or use the method 'amplified'"
            )
        self._program = program
        self.concepts, self.method, self.iterations = repr(plan.task), plan.method, plan.iterations
        self.backend: str = device.name

        calibration = Calibration(self._device.target)
        budget = self._unrouted_budget(calibration)
        self.routed = budget.two_qubit_gates <= _ALWAYS_ROUTED or budget.errors < _HOPELESS
        if self.routed:
            budget = calibration.budget(self.circuit)
        self.qubits, self.two_qubit_gates = budget.qubits, budget.two_qubit_gates
        self.duration = budget.duration or None
        self.expected_errors = {k: getattr(budget, k) for k in ("gates", "idling", "readout")}
        self.success_probability = plan.success_probability
        self.estimated_success = noisy_success(
            plan.success_probability, budget.errors, program.readout_bits
        )
        needed = shots_to_stand_out(self.estimated_success, program.readout_bits)
        self.shots_needed = needed if self.routed else None
        self.membership_queries = plan.membership_queries
        self.equivalence_queries = plan.equivalence_queries
        self.classical_ceiling = classical_ceiling(
            concepts, plan.membership_queries, plan.equivalence_queries
        )
        self.note = concepts.note
        if plan.adaptive:
            self.note = (
                "the figures are for one run of the quantum stage; the classical queries that "
                "follow it are taken to be right, and may repair some of its errors"
            )

    @cached_property
    def circuit(self) -> QuantumCircuit:
        """The circuit as compiled for the device."""
        circuit = self._program.circuit(barriers=self._options.barriers)
        return fit(circuit, self._device.target, self._options)

    def _unrouted_budget(self, calibration: Calibration) -> Budget:
        """With no routing, and every gate on a typical coupler."""
        width, room = self._program.width, self._device.target.num_qubits or math.inf
        if width > room:
            raise LimitError(
                f"{self.concepts} needs at least {width} qubits and {self.backend} has {room}; "
                "use a smaller class or a larger device"
            )
        work = int(min(self._options.work_cap, room - width))
        counted = cost(self.plan, self._teacher, max_work_qubits=work)
        pairs = [key for key in calibration.errors if len(key[1]) == 2]
        error = statistics.median([calibration.errors[key] for key in pairs] or [0.0])
        seconds = min((calibration.durations[key] for key in pairs), default=0.0)
        gates = counted.two_qubit_gates
        layers = gates / max(counted.qubits // 2, 1)
        return Budget(counted.qubits, gates, layers * seconds, gates * expected_errors(error), 0, 0)

    def shows_signal(self, shots: int) -> bool:
        """Whether the concept should stand out in so many shots, or most single runs find it."""
        needed = self.shots_needed
        return needed is not None and (needed <= shots or self.estimated_success > 0.5)

    @cached_property
    def refusal(self) -> str | None:
        """None if the shots should show a signal. Otherwise why not, and what would."""
        if self.shows_signal(self.shots):
            return None
        least, most = self._bounds
        more = f", and it needs about {brief(self.shots_needed)} shots" if self.shots_needed else ""
        if other := self.alternative:
            way_out = f"{other._name()} would work (about {other.estimated_success:.2g})"
        elif shots_to_stand_out(self.success_probability, self._program.readout_bits):
            way_out = "use more shots, a smaller class or another device"
        else:
            way_out = "it does no better without noise, so use the method 'exact'"
        return (
            f"{self._name()} would return only noise on {self.backend} in {self.shots:,} shots: "
            f"with {least}{brief(self.two_qubit_gates)} two-qubit gates its estimated success is "
            f"{most}{self.estimated_success:.2g}{more}; {way_out}"
        )

    @cached_property
    def alternative(self) -> "Prediction | None":
        """A smaller plan that should show a signal: on this class if it can, or a smaller one."""
        report("looking for a smaller plan")
        for plan in self._shorter_plans():
            with suppress(ValueError):  # the teacher may lack an oracle that it needs
                if (same := self._other(plan, self._teacher)).shows_signal(self.shots):
                    return same
        classes, found = smaller_classes(self.plan.concepts), None
        while classes:
            middle = len(classes) // 2
            tried = self._other(Impatient(classes[middle]))
            if tried.shows_signal(self.shots // _MARGIN):
                classes, found = classes[middle + 1 :], tried
            else:
                classes = classes[:middle]
        return found

    def _shorter_plans(self) -> Iterator[Plan]:
        if self.plan.queries > 1:
            with suppress(ValueError):
                yield Impatient(self.plan.concepts)
                best = best_plan(self.plan.concepts, self._device, None, self._options.seed)
                if 1 < best.queries < self.plan.queries:
                    yield best

    def _other(self, plan: Plan, teacher: Teacher | None = None) -> "Prediction":
        options = self._options if teacher else CompileOptions(self._options.seed)
        return Prediction(plan, teacher, self._device, self.shots, options)

    @property
    def _bounds(self) -> tuple[str, str]:
        return ("", "") if self.routed else ("at least ", "at most ")

    def _name(self) -> str:
        count = (
            f" and iterations={brief(self.iterations or 0)}" if self.method == "amplified" else ""
        )
        return f"{self.concepts} with the method {self.method!r}{count}"

    def summary(self) -> dict[str, Any]:
        names = (
            "concepts method iterations backend qubits two_qubit_gates duration routed "
            "expected_errors success_probability estimated_success shots shots_needed "
            "membership_queries equivalence_queries classical_ceiling refusal note"
        )
        return {name: getattr(self, name) for name in names.split()}

    def rows(self) -> list[tuple[str, str]]:
        least, most = self._bounds
        errors = ", ".join(f"{n:.3g} from {key}" for key, n in self.expected_errors.items() if n)
        membership, equivalence = brief(self.membership_queries), brief(self.equivalence_queries)
        noiseless = f"{self.success_probability:.4f} without noise"
        return [
            ("concepts", self.concepts),
            ("method", self.method),
            ("backend", self.backend),
            ("queries per run", f"{membership} membership + {equivalence} equivalence"),
            ("qubits", f"{least}{self.qubits}"),
            ("two-qubit gates", least + brief(self.two_qubit_gates)),
            ("duration", f"{least}{self.duration * 1e6:,.1f} µs a run" if self.duration else "–"),
            ("errors per run", least + errors if errors else "none are known"),
            ("estimated success", f"{most}{self.estimated_success:.3g} ({noiseless})"),
            ("classical ceiling", f"{self.classical_ceiling:.3g} with the same queries"),
            ("shots needed", brief(self.shots_needed) if self.shots_needed else "out of reach"),
            ("verdict", self.refusal or f"{self.shots:,} shots should show a signal"),
            *([("note", self.note)] if self.note else []),
        ]


def best_plan(concepts: ConceptClass, device: Device, teacher: Teacher | None, seed: int) -> Plan:
    """The amplified plan whose iteration count succeeds most often under the device's noise."""
    full = Amplified(concepts)
    tried: dict[int, Prediction] = {}

    def errors(iterations: int) -> float:
        if iterations not in tried:
            whole = iterations == full.iterations
            plan = full if whole else Amplified(concepts, iterations=iterations)
            tried[iterations] = Prediction(plan, teacher, device, 1, CompileOptions(seed))
        return sum(tried[iterations].expected_errors.values())

    # An iteration holds W twice and gains ninefold at most, so it cannot pay if W loses as much.
    if errors(0) < math.log(9) and full.iterations:
        # sin²((2m + 1)θ)·exp(−λm) peaks where tan((2m + 1)θ) = 4θ/λ.
        theta = math.asin(full.amplitude)
        peak = (math.atan2(4 * theta, max(errors(1) - errors(0), 0)) / theta - 1) / 2
        for iterations in (math.floor(peak), math.ceil(peak)):
            errors(min(max(iterations, 0), full.iterations))
    return max((tried[m] for m in sorted(tried)), key=lambda p: p.estimated_success).plan
