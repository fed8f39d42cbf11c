"""Constructions: the ways to build a gate, each with what it needs of the machine."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, ClassVar, NamedTuple

from .cost_models import CostModel, Feature
from .sketch import Sketch

Build = Callable[[Any, CostModel, int], Iterator[Sketch]]
"""From a gate, a cost model and the work qubits on offer to exact sketches of the gate."""


class Construction(NamedTuple):
    """One way to build a kind of gate. It yields nothing for a gate that it does not suit."""

    build: Build
    needs: Feature
    decisive: bool
    """Whether it beats those that follow it for reasons that no price shows."""


def construction(
    needs: Feature = Feature.NOTHING, *, decisive: bool = False
) -> Callable[[Build], Construction]:
    """Register a gate's method as one of its constructions. Of equal prices, the first wins."""
    return lambda build: Construction(build, needs, decisive)


class Buildable:
    """What choosing needs to know of a gate: its data qubits, and the ways to build it."""

    data_qubits: int
    token: Hashable
    """Equal in copies of the gate, which Qiskit makes freely, and in nothing else."""
    undoes: "Buildable | None" = None
    """The gate that this is the inverse of. Its construction, reversed, serves for both."""
    _constructions: ClassVar[tuple[Construction, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = (value for value in vars(cls).values() if isinstance(value, Construction))
        cls._constructions = (*cls._constructions, *own)

    def constructions(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Exact sketches of the gate for this machine. They may hold other gates of ours.

        Any that takes more than ``work`` work qubits is passed over by the caller.
        """
        for build, needs, decisive in self._constructions:
            if model.offers(needs):
                sketches = list(build(self, model, work))
                yield from sketches
                if decisive and sketches:
                    return
