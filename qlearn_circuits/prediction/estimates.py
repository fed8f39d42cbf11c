"""A plan's success under a device's noise, from its errors or roughly from its gate count."""

import math
import statistics

import numpy as np

from ..compiling.calibration import DEAD, Budget, Calibration, expected_errors
from ..compiling.costs import Cost
from ..concepts.tasks import MAX_TABULATED
from ..learners.base import Plan
from ..support.arrays import Reals
from .shots import noisy_success

HOPELESS = 12.0
"""With this many errors before routing, not one run in 100,000 is free of them."""


def unrouted_budget(counted: Cost, calibration: Calibration) -> Budget:
    """With no routing, and every two-qubit gate on a typical coupler."""
    pairs = [key for key, error in calibration.errors.items() if len(key[1]) == 2 and error < DEAD]
    error = statistics.median([calibration.errors[key] for key in pairs] or [0.0])
    seconds = min((calibration.durations[key] for key in pairs), default=0.0)
    gates = counted.two_qubit_gates
    layers = gates / max(counted.qubits // 2, 1)
    return Budget(counted.qubits, gates, layers * seconds, gates * expected_errors(error), 0, 0)


def answer_shares(plan: Plan) -> Reals | None:
    """The share of random words that gives each of ``task.values``, if some give the same one."""
    task, readout = plan.task, plan.readout
    if readout.answer is None or not readout.labels or task.concepts.size > MAX_TABULATED:
        return None
    return np.bincount(task.codes, minlength=len(task.values)) / 2**readout.bits


def estimated_success(plan: Plan, errors: float, bits: int) -> float:
    """The plan's success with ``errors`` expected in a run, of which any leaves a random word."""
    kept = math.exp(-errors)
    if (shares := answer_shares(plan)) is None:
        return noisy_success(plan.success_probability, errors, bits)
    return plan.task.score(kept * plan.successes + (1 - kept) * shares[plan.task.codes])
