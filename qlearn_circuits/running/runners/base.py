"""What every runner does: compile, predict and sample."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self

from qiskit import QuantumCircuit

from ...compiling.options import CompileOptions
from ...learners.base import Plan
from ...prediction.prediction import Device
from ...support.seeds import derived
from ...teachers.teacher import Teacher
from ..ibm.options import IbmOptions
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


class Runner(ABC):
    """A backend, resolved. A new kind is a subclass, and a line in the registry."""

    name: str
    remote = False
    """Whether a run waits in a queue and spends an allowance."""
    noisy = True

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
        oracles, readout = plan.oracles(teacher), plan.readout
        program = plan.program(oracles)
        sampler = Sampler("classical", lambda shots, seed: Counter())
        if program is not None:
            sampler = self.sampler(program.circuit(barriers=options.barriers), options)
        rounds, clean = itertools.count(), Counter[int]()

        def sample(shots: int) -> Counter[int]:
            seed = derived(options.seed, "shots", next(rounds))
            every, unspoilt = readout.split(sampler.sample(shots, seed))
            clean.update(unspoilt)
            return every

        runs = plan.run(oracles, sample, shots)
        if sampler.checks_work and not plan.adaptive:
            runs.clean = clean
        figures = Figures.of(plan)
        return conclude(figures, oracles, runs, shots, sampler.name, options.seed, sampler.errors)

    def submit(
        self, plan: Plan, teachers: Sequence[Teacher], shots: int, options: CompileOptions
    ) -> Any:
        """Send a job that outlives the process."""
        raise ValueError(
            "submit needs an IBM device, such as ibm_kingston or least-busy, not "
            f"{self.name!r:.60}; to simulate, use learn"
        )
