"""What a run on a device should give, before anything is spent on it."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from qiskit import QuantumCircuit
from qiskit.transpiler import Target

from ..compiling.calibration import Budget, Calibration
from ..compiling.costs import cost, typical_target
from ..compiling.devices import fit
from ..compiling.options import CompileOptions
from ..concepts.ceilings import classical_ceiling
from ..concepts.tasks import Task
from ..learners.base import Plan
from ..learners.methods.impatient import Impatient
from ..learners.registry import METHODS, options_of
from ..support.checks import LimitError, brief
from ..support.display import Summarised
from ..support.progress import report
from ..teachers.teacher import Teacher
from .estimates import HOPELESS, estimated_success, unrouted_budget
from .rivals import shots_needed
from .search import prospects
from .shots import shots_to_stand_out
from .smaller_classes import smaller_classes

_ALWAYS_ROUTED = 2000
"""So few two-qubit gates are routed in about a second, hopeless or not."""
_MARGIN = 4
"""A smaller class that is recommended should still work with this fraction of the shots."""
_ROUNDING = 1e-9
"""Successes this close are equal."""
_SHORTLIST, _FINALISTS = 10, 3
"""How many plans of a search get a quick compilation, and how many of those a full one."""
_QUICK_LOSS = 0.75
"""A full compilation leaves at least this share of a quick one's errors, on IBM's models."""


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
        estimated_success: Of one run under the device's noise, for the worst target, or on
            average under a task's prior.
    """

    def __init__(
        self,
        plan: Plan,
        teacher: Teacher | None,
        device: Device,
        shots: int,
        options: CompileOptions,
        *,
        quick: bool = False,
    ) -> None:
        self._quick = quick
        concepts = plan.concepts
        self.plan, self.shots, self._device, self._options = plan, shots, device, options
        self._teacher = teacher or concepts.teacher(typical_target(concepts))
        oracles = plan.oracles(self._teacher)
        program, self._confirms = plan.program(oracles), oracles.can_confirm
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
        self.routed = budget.two_qubit_gates <= _ALWAYS_ROUTED or budget.errors < HOPELESS
        if self.routed:
            budget = calibration.budget(self.circuit)
        self.qubits, self.two_qubit_gates = budget.qubits, budget.two_qubit_gates
        self.duration = budget.duration or None
        self.expected_errors = {k: getattr(budget, k) for k in ("gates", "idling", "readout")}
        self.success_probability = plan.success_probability
        self._errors = budget.errors
        self.estimated_success = estimated_success(plan, budget.errors, program.readout_bits)
        self.membership_queries = plan.membership_queries
        self.equivalence_queries = plan.equivalence_queries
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
        return fit(circuit, self._device.target, self._options, quick=self._quick)

    @cached_property
    def shots_needed(self) -> int | None:
        """For the right answer to come first 19 times in 20; None if it never does."""
        return self._shots_with(self._errors) if self.routed else None

    @cached_property
    def classical_ceiling(self) -> float:
        """No classical learner with one run's queries succeeds more often."""
        queries = self.membership_queries, self.equivalence_queries
        return classical_ceiling(self.plan.task, *queries, quick=True)

    @property
    def loses_to_classical(self) -> bool | None:
        """Whether the estimate is below that ceiling. None without honest queries."""
        if not self._options.honest_queries:
            return None
        return self.estimated_success < self.classical_ceiling * (1 - _ROUNDING)

    def _shots_with(self, errors: float) -> int | None:
        return shots_needed(self.plan, errors, self._program.readout_bits, self._confirms)

    def _unrouted_budget(self, calibration: Calibration) -> Budget:
        width, room = self._program.width, self._device.target.num_qubits or math.inf
        if width > room:
            raise LimitError(
                f"{self.concepts} needs at least {width} qubits and {self.backend} has {room}; "
                "use a smaller class or a larger device"
            )
        work = int(min(self._options.work_cap, room - width))
        counted = cost(
            self.plan, self._teacher, max_work_qubits=work, tolerance=self._options.tolerance
        )
        return unrouted_budget(counted, calibration)

    def finds_answer(self, shots: int) -> bool:
        """Whether the right answer should lead in so many shots, or most single runs give it."""
        needed = self.shots_needed
        return needed is not None and (needed <= shots or self.estimated_success > 0.5)

    @cached_property
    def refusal(self) -> str | None:
        """None if the shots should find the answer. Otherwise why not, and what would."""
        if self.finds_answer(self.shots):
            return None
        noiseless = self._shots_with(0.0) if self.routed else 1
        if other := self.alternative:
            way_out = f"{other._name()} would work (about {other.estimated_success:.2g})"
        elif noiseless:
            way_out = "use more shots, a smaller class or another device"
        else:
            way_out = "use the method 'exact'"
        if noiseless is None:
            return (
                f"{self._name()} gives a wrong answer at least as often as the right one even "
                f"without noise, so no number of shots would help; {way_out}"
            )
        least, most = self._bounds
        more = f", and it needs about {brief(self.shots_needed)} shots" if self.shots_needed else ""
        return (
            f"{self._name()} would return only noise on {self.backend} in {self.shots:,} shots: "
            f"with {least}{brief(self.two_qubit_gates)} two-qubit gates its estimated success is "
            f"{most}{self.estimated_success:.2g}{more}; {way_out}"
        )

    @cached_property
    def alternative(self) -> "Prediction | None":
        """A plan that should find the answer: for this class if there is one, or a smaller one.

        It is compiled quickly, so ``predict`` may give it a slightly higher estimate.
        """
        report("looking for a smaller plan")
        for plan in self._other_plans():
            with suppress(ValueError):  # it may not fit the device
                if (same := self._other(plan, self._teacher)).finds_answer(self.shots):
                    return same
        # A task's answers do not carry over to another class.
        classes = smaller_classes(self.plan.concepts) if self.plan.task.names_concept else []
        found = None
        while classes:
            middle = len(classes) // 2
            tried = self._other(Impatient(classes[middle]))
            if tried.finds_answer(self.shots // _MARGIN):
                classes, found = classes[middle + 1 :], tried
            else:
                classes = classes[:middle]
        return found

    def _other_plans(self) -> Iterator[Plan]:
        """The shortest and the most promising, unless even their hopeful figures are too low."""
        # q queries multiply the amplitude by 2q + 1 at most, and may cost half of what ours do.
        each, amplitude = self._errors / max(self.plan.queries, 1) / 2, self.plan.amplitude
        queries = max(2 / each, 1) if each else math.inf  # past this, errors outweigh the gain
        if not self._could_lead(min((2 * queries + 1) * amplitude, 1) ** 2):
            return
        task, calibration = self.plan.task, Calibration(self._device.target)
        found = prospects(task, calibration, self._teacher, self._options.seed, with_goals=False)
        shortest = min(found, key=lambda prospect: prospect.plan.queries)
        for plan, _, success in dict.fromkeys([shortest, found[0]]):
            if self._could_lead(success):
                yield plan

    def _could_lead(self, success: float) -> bool:
        needed = shots_to_stand_out(success, self._program.readout_bits)
        return success > 0.5 or (needed is not None and needed <= self.shots)

    def _other(self, plan: Plan, teacher: Teacher | None = None) -> "Prediction":
        options = self._options if teacher else CompileOptions(self._options.seed)
        return Prediction(plan, teacher, self._device, self.shots, options, quick=True)

    @property
    def _bounds(self) -> tuple[str, str]:
        return ("", "") if self.routed else ("at least ", "at most ")

    def _name(self) -> str:
        count = ""
        if self.method in METHODS and "iterations" in options_of(self.method):
            count = f" and iterations={brief(self.iterations or 0)}"
        return f"{self.concepts} with the method {self.method!r}{count}"

    def _verdict(self) -> str:
        found = f"{self.shots:,} shots should find the answer"
        if self.loses_to_classical is None:
            return f"{found}, but without honest queries the classical ceiling does not apply"
        if self.loses_to_classical:
            return f"{found}, but a run loses to the classical ceiling, so it shows no advantage"
        return found

    def summary(self) -> dict[str, Any]:
        names = (
            "concepts method iterations backend qubits two_qubit_gates duration routed "
            "expected_errors success_probability estimated_success shots shots_needed "
            "membership_queries equivalence_queries classical_ceiling loses_to_classical "
            "refusal note"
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
            ("verdict", self.refusal or self._verdict()),
            *([("note", self.note)] if self.note else []),
        ]


def best_plan(task: Task, device: Device, teacher: Teacher | None, seed: int) -> Plan:
    """The plan, of any method, that succeeds most often under the device's noise."""
    options, calibration = CompileOptions(seed), Calibration(device.target)
    tried: list[Prediction] = []
    refusals = []
    for plan, errors, hope in prospects(task, calibration, teacher, seed)[:_SHORTLIST]:
        if tried and (math.isinf(errors) or hope <= max(p.estimated_success for p in tried)):
            break
        try:
            tried.append(Prediction(plan, teacher, device, 1, options, quick=True))
        except LimitError as refusal:  # it does not fit the device
            refusals.append(refusal)
    if not tried:
        raise refusals[0]

    tried.sort(key=lambda each: -round(each.estimated_success, 9))
    close = [
        each.plan
        for each in tried[:_FINALISTS]
        if each.routed
        and each.estimated_success * math.exp((1 - _QUICK_LOSS) * each._errors)
        > tried[0].estimated_success * (1 + _ROUNDING)
    ]
    if len(close) < 2:
        return tried[0].plan
    return max(
        close, key=lambda plan: Prediction(plan, teacher, device, 1, options).estimated_success
    )
