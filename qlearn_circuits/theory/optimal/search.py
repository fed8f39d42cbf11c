"""What the searches share: a ladder of ever larger learners, and the hunt for the fewest queries.

With enough workspace, the search has no local optima, for it is a semidefinite program in
disguise. So it starts with none, and takes more only where the goal is missed.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple, Protocol, TypeVar

from ...support.arrays import Reals
from ..descent import Objective, minimise

EQUALLY_GOOD = 4e-4
"""Successes this close count as equal, and the smaller learner wins. Twice it is below 1e-3."""
FLAWLESS = 1 - 1e-13
"""The success past which rounding leaves nothing to gain."""

_MARGIN = 1e-12
"""A descent aims this far past its goal, so that rounding in the gates cannot bring it back."""
_WINDOW = 12
"""The steps over which a descent's progress is judged: enough to refill L-BFGS's memory."""
_PATIENT = 3, 0.05
"""A ladder ends once this many rungs together have closed less than this share of the gap."""
_HASTY = 1, 0.5
"""The same where rungs are dear. Each doubling of a workspace gains less than the one before."""
NEARLY = 10 * EQUALLY_GOOD
"""A learner that misses its goal by less than this may be on a plateau, and is polished first."""


class Effort(NamedTuple):
    """A descent goes on while each window of steps meets one of these two marks."""

    share: float
    """Of the way to the target that it covers, on a logarithmic scale."""
    gain: float
    """By which it lowers the loss."""
    budget: float = 1.0
    """Whatever its progress, it ends after this share of the search's work for one learner."""


_TRYING = Effort(share=0.02, gain=math.inf)
_COMPARING = Effort(share=0.02, gain=3e-5)
"""Learners that miss the goal are taken far enough to be ranked."""
_POLISHING = Effort(share=0.002, gain=1e-6, budget=0.1)
"""The last digits are worth a few seconds."""


class Trial(Protocol):
    """A learner of a fixed size, whose transforms are still being improved."""

    queries: int
    success: float
    polished: bool

    def improve(self, goal: float, effort: Effort) -> None:
        """Descend until the success is ``goal``, or until :func:`descend` gives up."""


AnyTrial = TypeVar("AnyTrial", bound=Trial)


def aim(goal: float) -> float:
    """The success at which a descent for ``goal`` stops."""
    return min(goal + _MARGIN, FLAWLESS)


def descend(objective: Objective, point: Reals, target: float, effort: Effort, steps: int) -> Reals:
    """Lower a loss to ``target``, which is above 0, in at most this many steps."""
    losses: deque[float] = deque(maxlen=_WINDOW)
    for loss, reached in islice(minimise(objective, point), steps):
        point = reached
        losses.append(loss)
        if loss <= target:
            break
        slow = math.log(losses[0] / loss) < effort.share * math.log(loss / target)
        if len(losses) == _WINDOW and slow and losses[0] - loss < effort.gain:
            break
    return point


def polish(trial: Trial) -> None:
    """Take all the success that this size of learner can give."""
    if not trial.polished:
        trial.improve(FLAWLESS, _POLISHING)
    trial.polished = True


def reaches(trial: Trial, goal: float, effort: Effort = _TRYING) -> bool:
    """Improve a trial for as long as ``goal`` looks within reach, and say whether it was."""
    trial.improve(goal, effort)
    if effort is _TRYING and goal - NEARLY < trial.success < goal:
        polish(trial)
    return trial.success >= goal


def best(ladder: Iterable[AnyTrial], goal: float) -> AnyTrial | None:
    """The first trial to reach ``goal``, or else the first that is as good as any."""
    if not (tried := _climb(ladder, goal, _COMPARING)):
        return None
    leader = max(tried, key=_success)
    if leader.success < goal:
        polish(leader)
    enough = goal if leader.success >= goal else leader.success - EQUALLY_GOOD
    return next(trial for trial in tried if trial.success >= enough)


def fewest(
    ladder: Callable[[int], Iterable[AnyTrial]], goal: float, least: int, most: int, downwards: bool
) -> AnyTrial | None:
    """A learner that reaches ``goal`` with the fewest queries found, from ``least`` to ``most``.

    Args:
        ladder: Gives the trials for a number of queries, smallest first.
        goal: The success to reach.
        least: Fewer queries are known to fail.
        most: No more are tried.
        downwards: Whether the answer is near ``most``, so that the search runs down from there.
    """
    found: AnyTrial | None = None
    queries = most if downwards else least
    while least <= queries <= most:
        if not (tried := _climb(ladder(queries), goal, _TRYING)):
            break
        leader = max(tried, key=_success)
        if leader.success >= goal:
            found, most, queries = leader, queries - 1, queries - 1
        elif found or downwards:
            break
        else:
            # The angle arcsin √success grows about linearly with the queries, as in Grover's.
            reached, wanted = (math.asin(math.sqrt(p)) for p in (leader.success, goal))
            more = int(queries * (wanted - reached) / max(reached, wanted / 2))
            least, queries = queries + 1, min(most, queries + max(1, more))
    return found


def while_gaining(
    ladder: Iterable[AnyTrial], goal: float, *, hasty: bool = False
) -> Iterator[AnyTrial]:
    """Hand out trials, to be improved in turn, for as long as the larger ones do better."""
    rungs, share = _HASTY if hasty else _PATIENT
    successes: list[float] = []
    for trial in ladder:
        yield trial
        successes.append(trial.success)
        if len(successes) > rungs:
            before = max(successes[:-rungs])
            if max(successes) - before < share * (goal - before):
                return


def _climb(ladder: Iterable[AnyTrial], goal: float, effort: Effort) -> list[AnyTrial]:
    """Try ever larger learners until one reaches ``goal``. Return all that were tried."""
    tried: list[AnyTrial] = []
    for trial in ladder:
        tried.append(trial)
        if reaches(trial, goal, effort):
            break
    return tried


def _success(trial: Trial) -> float:
    return trial.success
