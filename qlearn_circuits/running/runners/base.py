"""What every runner does: compile, predict and sample."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

from qiskit import QuantumCircuit

from ...compiling.options import CompileOptions
from ...learners.base import Plan, Runs
from ...prediction.prediction import Device
from ...support.seeds import derived
from ...teachers.teacher import Teacher
from ..guessing import Verdict, first_confirmed
from ..ibm.options import IbmOptions
from ..mitigation import ReadoutErrors
from ..results import Figures, Result, conclude


class Sampler(NamedTuple):
    """A compiled circuit on its backend."""

    name: str
    sample: Callable[[int, int], Counter[int]]
    """From a number of shots and a seed to counts."""
    errors: float | None = None
    """The errors to expect in a run: None without noise, and 0 for noise of unknown size."""
    checks_work: bool = False
    """Whether each shot also holds the work qubits, above the readout's bits."""
    readout_errors: ReadoutErrors | None = None


class Runner(ABC):
    """A backend, resolved. A new kind is a subclass, and a line in the registry."""

    name: str
    remote = False
    """Whether a run waits in a queue and spends an allowance."""
    noisy = True
    simulated = True
    """Whether its shots come from a simulator."""

    @classmethod
    @abstractmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        """The runner for ``backend``, if it is of this kind."""

    @abstractmethod
    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        """The best circuit that the backend accepts."""

    @abstractmethod
    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        """Compile ``circuit``, once for any number of runs."""

    def device(self, qubits: int) -> Device:
        """The calibration that predictions rest on, for a circuit of at least ``qubits``."""
        raise TypeError(
            f"backend must be a device, a model such as fake_kingston or a Target, not "
            f"{self.name}; without noise, the plan's own success_probability is the prediction"
        )

    def learn(self, plan: Plan, teacher: Teacher, shots: int, options: CompileOptions) -> Result:
        """Run the learner, and put its likeliest answers to the teacher."""
        session = _Session(self, plan, teacher, replace(options, shots=shots))
        return session.result(plan.run(session.oracles, session.sample, shots), shots)

    def learn_until_confirmed(
        self, plan: Plan, teacher: Teacher, shots: int, options: CompileOptions
    ) -> Result:
        """Run the learner once at a time, at most ``shots`` times, until the teacher says yes."""
        if self.remote:
            raise ValueError(
                f"until_confirmed would queue a job on {self.name} for every run; leave it out, "
                "and use few shots"
            )
        if not (plan.readout.labels and plan.oracles(teacher).can_confirm):
            raise ValueError(
                "until_confirmed needs an equivalence oracle, and a plan that finds the concept "
                "itself; leave it out"
            )
        session = _Session(self, plan, teacher, options)
        runs, verdict = first_confirmed(
            lambda: plan.run(session.oracles, session.sample, 1),
            shots,
            plan.readout,
            session.oracles,
        )
        return session.result(runs, runs.counts.total() or shots, verdict)

    def submit(
        self, plan: Plan, teachers: Sequence[Teacher], shots: int, options: CompileOptions
    ) -> Any:
        """Send a job that outlives the process."""
        raise ValueError(
            "submit needs an IBM device, such as ibm_kingston or least-busy, not "
            f"{self.name!r:.60}; to simulate, use learn"
        )


class _Session:
    """A plan against one teacher, compiled once for any number of runs."""

    def __init__(
        self, runner: Runner, plan: Plan, teacher: Teacher, options: CompileOptions
    ) -> None:
        self.plan, self.oracles, self._seed = plan, plan.oracles(teacher), options.seed
        self._sampler = Sampler("classical", lambda shots, seed: Counter())
        if (program := plan.program(self.oracles)) is not None:
            self._sampler = runner.sampler(program.circuit(barriers=options.barriers), options)
        self._rounds, self._clean = itertools.count(), Counter[int]()

    def sample(self, shots: int) -> Counter[int]:
        seed = derived(self._seed, "shots", next(self._rounds))
        every, clean = self.plan.readout.split(self._sampler.sample(shots, seed))
        self._clean.update(clean)
        return every

    def result(self, runs: Runs, shots: int, verdict: Verdict | None = None) -> Result:
        sampler, as_read = self._sampler, not self.plan.adaptive
        if sampler.checks_work and as_read:
            runs.clean = self._clean
        return conclude(
            Figures.of(self.plan),
            self.oracles,
            runs,
            shots,
            sampler.name,
            self._seed,
            sampler.errors,
            readout_errors=sampler.readout_errors if as_read else None,
            verdict=verdict,
        )
