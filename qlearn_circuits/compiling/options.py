"""How a circuit is to be compiled, as one value."""

from dataclasses import dataclass
from typing import Self

from ..support.checks import flag, fraction, integer
from ..support.seeds import seed_for_building

TOLERANCE = 1e-6
"""The default: a million shots could not show such a change."""
PLENTY = 30_000
"""More work qubits than any construction takes."""


@dataclass(frozen=True)
class CompileOptions:
    """The user's choices. :meth:`checked` makes them from arguments."""

    seed: int = 0
    """For placement and routing."""
    max_work_qubits: int | None = None
    barriers: bool = False
    """Whether a program's circuit has a barrier on each side of every oracle call."""
    tolerance: float = TOLERANCE
    """How far any outcome's probability may move in a noiseless run."""
    honest_queries: bool = True
    """Whether, on a device, nothing outside an oracle call may depend on the secret."""
    measure_work: bool = False
    """Whether the work qubits are measured too, into bits that follow the circuit's own."""
    shots: int = 1024
    """The runs to expect. They can make one method of simulation faster than another."""

    @classmethod
    def checked(
        cls,
        seed: int | None = None,
        max_work_qubits: int | None = None,
        barriers: bool = False,
        tolerance: float = TOLERANCE,
        honest_queries: bool = True,
    ) -> Self:
        if max_work_qubits is not None:
            max_work_qubits = integer("max_work_qubits", max_work_qubits, 0)
        exact = tolerance == 0 and tolerance is not False
        tolerance = 0.0 if exact else fraction("tolerance", tolerance)
        barriers, honest = flag("barriers", barriers), flag("honest_queries", honest_queries)
        return cls(seed_for_building(seed), max_work_qubits, barriers, tolerance, honest)

    @property
    def work_cap(self) -> int:
        """The most work qubits to use."""
        return PLENTY if self.max_work_qubits is None else min(self.max_work_qubits, PLENTY)
