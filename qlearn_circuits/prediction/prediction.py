"""What a run on a device should give, before anything is spent on it."""

import math
import statistics
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from qiskit import QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.transpiler import Target

from ..compiling.calibration import Budget, Calibration, expected_errors
from ..compiling.costs import cost, typical_target
from ..compiling.expansion import work_cap
from ..concepts.base import ConceptClass, check_class
from ..learners.base import AdaptivePlan, Plan, check_plan
from ..learners.methods.amplified import Amplified
from ..learners.methods.classical import classical_ceiling
from ..learners.methods.impatient import Impatient
from ..running.compiling import compile_for
from ..support.checks import LimitError, brief, integer
from ..support.display import Summarised
from ..support.progress import report
from ..teachers.teacher import Teacher
from .shots import noisy_success, shots_to_stand_out
from .smaller_classes import smaller_classes

_HOPELESS = 12.0
"""With this many errors before routing, a long circuit is not routed to learn how many more."""
_ALWAYS_ROUTED = 2000
_MARGIN = 4
"""A plan that is recommended should still work with this fraction of the shots."""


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
        backend: BackendV2 | Target,
        shots: int,
        seed: int | None,
        barriers: bool = False,
        max_work_qubits: int | None = None,
    ) -> None:
        concepts = plan.concepts
        self.plan, self.shots, self._seed, self._barriers = plan, shots, seed, barriers
        self._device, self._max_work_qubits = backend, max_work_qubits
        self._target = _target_of(backend)
        self._teacher = teacher or concepts.teacher(typical_target(concepts))
        program = plan.program(plan.oracles(self._teacher))
        if program is None:
            raise ValueError(
                f"the method {plan.method!r} runs no circuit for {concepts!r}, so a device "
                "changes nothing; run it with learn, or use the method 'amplified'"
            )
        self._program = program
        self.concepts, self.method, self.iterations = repr(concepts), plan.method, plan.iterations
        self.backend: str = getattr(backend, "name", "the device")

        calibration = Calibration(self._target)
        budget = self._unrouted_budget(calibration)
        self.routed = budget.two_qubit_gates <= _ALWAYS_ROUTED or budget.errors < _HOPELESS
        if self.routed:
            budget = calibration.budget(self.circuit)
        self.qubits, self.two_qubit_gates = budget.qubits, budget.two_qubit_gates
        self.duration = budget.duration or None
        self.expected_errors = {k: getattr(budget, k) for k in ("gates", "idling", "readout")}
        self.success_probability = plan.success_probability
        self.estimated_success = noisy_success(plan.success_probability, budget, program.register)
        needed = shots_to_stand_out(self.estimated_success, program.register)
        self.shots_needed = needed if self.routed else None
        self.membership_queries = plan.membership_queries
        self.equivalence_queries = plan.equivalence_queries
        self.classical_ceiling = classical_ceiling(
            concepts, plan.membership_queries, plan.equivalence_queries
        )
        self.note = concepts.note
        if isinstance(plan, AdaptivePlan):
            self.note = (
                "the figures are for one run of the quantum stage; the classical queries that "
                "follow it are taken to be right, and may repair some of its errors"
            )

    @cached_property
    def circuit(self) -> QuantumCircuit:
        """The circuit as compiled for the device."""
        circuit = self._program.circuit(barriers=self._barriers)
        return compile_for(circuit, self._target, self._seed, max_work_qubits=self._max_work_qubits)

    def _unrouted_budget(self, calibration: Calibration) -> Budget:
        """With no routing, and every gate on a typical coupler."""
        width, room = self._program.width, self._target.num_qubits or math.inf
        if width > room:
            raise LimitError(
                f"{self.concepts} needs at least {width} qubits and {self.backend} has {room}; "
                "use a smaller class or a larger device"
            )
        work = int(min(work_cap(self._max_work_qubits), room - width))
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
        elif shots_to_stand_out(self.success_probability, self._program.register):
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
                best = plan_for(self.plan.concepts, self._device, seed=self._seed)
                if 1 < best.queries < self.plan.queries:
                    yield best

    def _other(self, plan: Plan, teacher: Teacher | None = None) -> "Prediction":
        compiling = (self._barriers, self._max_work_qubits) if teacher else (False, None)
        return Prediction(plan, teacher, self._device, self.shots, self._seed, *compiling)

    @property
    def _bounds(self) -> tuple[str, str]:
        return ("", "") if self.routed else ("at least ", "at most ")

    def _name(self) -> str:
        count = f" and iterations={brief(self.iterations or 0)}" * (self.method == "amplified")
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


def predict(
    plan: Plan,
    teacher: Teacher | None,
    backend: BackendV2 | Target,
    *,
    shots: int = 1024,
    seed: int | None = None,
    barriers: bool = False,
    max_work_qubits: int | None = None,
) -> Prediction:
    """Estimate what ``learn`` would give on a device, from its calibration alone.

    Args:
        plan: From :func:`plan` or :func:`plan_for`.
        teacher: Its oracles are compiled. None stands for the target ⌊0.6180339887·size⌋.
        backend: A device, a device model or a ``Target``. Nothing is sent to it.
        shots: The number of runs that the verdict is for.
        seed: As in :func:`compile_for`.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
    """
    check_plan(plan)
    shots = integer("shots", shots, 1)
    return Prediction(plan, teacher, backend, shots, seed, barriers, max_work_qubits)


def plan_for(
    concepts: ConceptClass,
    backend: BackendV2 | Target,
    *,
    teacher: Teacher | None = None,
    seed: int | None = None,
) -> Plan:
    """The amplified plan whose iteration count succeeds most often under the device's noise.

    Oracles are priced at the target ⌊0.6180339887·size⌋, so the plan does not depend on the
    secret. Give a ``teacher`` only to price your own oracle circuits instead.
    """
    check_class(concepts)
    full = Amplified(concepts)
    tried: dict[int, Prediction] = {}

    def errors(iterations: int) -> float:
        if iterations not in tried:
            whole = iterations == full.iterations
            plan = full if whole else Amplified(concepts, iterations=iterations)
            tried[iterations] = Prediction(plan, teacher, backend, 1, seed)
        return sum(tried[iterations].expected_errors.values())

    # An iteration holds W twice and gains ninefold at most, so it cannot pay if W loses as much.
    if errors(0) < math.log(9) and full.iterations:
        # sin²((2m + 1)θ)·exp(−λm) peaks where tan((2m + 1)θ) = 4θ/λ.
        theta = math.asin(full.amplitude)
        peak = (math.atan2(4 * theta, max(errors(1) - errors(0), 0)) / theta - 1) / 2
        for iterations in (math.floor(peak), math.ceil(peak)):
            errors(min(max(iterations, 0), full.iterations))
    return max((tried[m] for m in sorted(tried)), key=lambda p: p.estimated_success).plan


def _target_of(backend: object) -> Target:
    target = getattr(backend, "target", backend)
    if not isinstance(target, Target):
        given = "noiseless Aer" if backend is None else f"{backend!r:.60}"
        raise TypeError(
            f"backend must be a device, a model such as fake_kingston or a Target, not {given}; "
            "without noise, the plan's own success_probability is the prediction"
        )
    return target
