"""The shots that a plan needs, given noise and the wrong answers that it gives without noise."""

import math

import numpy as np

from ..learners.base import Plan
from ..support.arrays import Reals
from .estimates import answer_shares, estimated_success
from .shots import CANDIDATES, NOISE_ODDS, shots_to_lead, shots_to_stand_out

_MOST_OUTCOMES = 2**16
"""A longer distribution takes longer than the rest of a prediction, so only noise is weighed."""
_MOST_TARGETS = 32
"""Where targets differ, those with the least success are looked at."""
_TIE = 1e-9


def shots_needed(plan: Plan, errors: float, bits: int, confirms: bool) -> int | None:
    """For the right answer to come first, 19 times in 20. None if it never does.

    A teacher who ``confirms`` settles an exact tie, as between a concept and its negation.
    """
    shares = answer_shares(plan)
    shots = (
        1 if shares is not None else shots_to_stand_out(estimated_success(plan, errors, bits), bits)
    )
    if plan.concepts.size > _MOST_OUTCOMES:
        return shots
    kept = math.exp(-errors)
    for target in _hardest_targets(plan):
        if shots is None:
            break
        ideal = plan.distribution(target)
        right = target if plan.task.names_concept else int(plan.task.codes[target])
        random: Reals = np.full(len(ideal), 0.5**bits) if shares is None else shares
        raised = NOISE_ODDS * random / (1 + (NOISE_ODDS - 1) * random)
        tied = np.abs(ideal - ideal[right]) < _TIE
        settled = confirms and plan.readout.labels and tied.sum() <= CANDIDATES
        rivals = (kept * ideal + (1 - kept) * raised)[
            ~tied if settled else np.arange(len(ideal)) != right
        ]
        shots = shots_to_lead(kept * ideal[right] + (1 - kept) * random[right], rivals, shots)
    return shots


def _hardest_targets(plan: Plan) -> list[int]:
    """With a prior, a plan may give up rare targets, so the likeliest one stands for all."""
    if plan.task.prior is not None:
        return [int(np.argmax(plan.task.prior))]
    return np.argsort(plan.successes, kind="stable")[:_MOST_TARGETS].tolist()
