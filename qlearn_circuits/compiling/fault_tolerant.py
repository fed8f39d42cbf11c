"""Clifford+T circuits: the constructions with the fewest T gates, and their rotations' share."""

import functools
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from qiskit import QuantumCircuit
from qiskit.transpiler import Target, TranspilerError, generate_preset_pass_manager

from ..support.checks import LimitError, within_limit
from ..support.progress import report
from ..support.seeds import derived
from ..synthesis.cost_models import FewestTGates
from ..synthesis.gradient import GradientGate, gradient_state
from ..synthesis.rotations import (
    FINEST_ROTATION,
    approximated,
    expected_t_gates,
    folded,
    named,
    t_count,
)
from ..synthesis.sketch import Sketch
from .expansion import MAX_GATES, Expansion
from .options import CompileOptions

_RING_SHARE = 0.5
"""Of the tolerance. Rotations get all that the rings leave, and halving theirs costs 3 T each."""
_SURE_ADDITIONS = 4
"""A register that serves more transforms than this has paid for its preparation."""
_FEW_ANGLES = 32
"""Synthesis takes 10 ms an angle. With more angles than this, the estimate's errors average out."""
_GATES_PER_T = 2.5
"""A synthesised rotation has an H, and half the time an S, beside each T."""


class TCircuit:
    """A circuit with its constructions chosen and its T gates counted, but not yet unrolled."""

    def __init__(self, expansion: Expansion, tolerance: float) -> None:
        self.expansion = expansion
        self._folded = {sketch: folded(sketch) for sketch in expansion.runs}
        counts = [(t_count(self._folded[s]), runs) for s, runs in expansion.runs.items()]
        self._register = gradient_state(max((count.gradient for count, _ in counts), default=0))
        self.additions = sum(runs for count, runs in counts if count.gradient)
        """How many of the gates that run use the gradient register."""
        counts.append((t_count(self._register), 2))
        self._plain = sum(count.t_gates * runs for count, runs in counts)
        self.rotations: Counter[float] = Counter()
        for count, runs in counts:
            self.rotations.update({angle: n * runs for angle, n in count.rotations.items()})
        self.error = (tolerance - expansion.error.bound) / max(self.rotations.total(), 1)
        """What each rotation may be off by."""
        self.shared_qubits = self._register.width

    @functools.cached_property
    def t_gates(self) -> int | None:
        """None if the circuit has rotations and must be exact."""
        if self.rotations and not self.error:
            return None
        each = expected_t_gates
        if len(self.rotations) <= _FEW_ANGLES and self.error >= FINEST_ROTATION:
            each = _synthesised_t_gates
        return self._plain + sum(round(each(a, self.error) * n) for a, n in self.rotations.items())

    def circuit(self) -> QuantumCircuit:
        if self.t_gates is None or (self.rotations and self.error < FINEST_ROTATION):
            raise LimitError(
                f"the circuit has {self.rotations.total():,} rotations, which Clifford and T gates "
                f"only approximate, and each needs at least {FINEST_ROTATION} of the tolerance; "
                "use a larger tolerance"
            )
        within_limit(
            "gates in a circuit",
            round(_GATES_PER_T * self.t_gates),
            MAX_GATES,
            "cost() counts its T gates, but only a smaller one can be built",
        )
        report(f"synthesising {len(self.rotations):,} rotations")
        return self.expansion.circuit(
            lambda sketch: self._finished(self._folded[sketch]), self._finished(self._register)
        )

    def _finished(self, sketch: Sketch) -> Sketch:
        """With its rotations approximated, and its gradients added to the register after it."""
        result, carry = Sketch(sketch.width, sketch.phase), sketch.width
        for op, on in sketch.ops:
            if op.name == "p":
                result.extend(approximated(op.params[0], self.error), on)
            elif isinstance(op, GradientGate):
                result.extend(named(op.as_addition()), [*on, *range(carry, carry + len(on) + 1)])
            else:
                result.ops.append((op, on))
        return result


def fewest_t_gates(
    circuit: QuantumCircuit,
    options: CompileOptions,
    room: int | None = None,
    repeats: Sequence[int] = (),
) -> TCircuit:
    """The cheaper of the circuit with a phase-gradient register and without, of those that fit."""

    def built(gradient: bool, reserved: int = 0) -> TCircuit:
        own = replace(
            options,
            tolerance=_RING_SHARE * options.tolerance,
            max_work_qubits=options.work_cap - reserved,
        )
        left = None if room is None else room - reserved
        expansion = Expansion(circuit, FewestTGates(gradient), own, left, repeats)
        return TCircuit(expansion, options.tolerance)

    def fits(way: TCircuit) -> bool:
        within_cap = way.expansion.work_qubits + way.shared_qubits <= options.work_cap
        return within_cap and (room is None or way.expansion.width + way.shared_qubits <= room)

    ways = [built(gradient=True)]
    if reserved := ways[0].shared_qubits:
        if not fits(ways[0]) and reserved <= options.work_cap:
            with suppress(LimitError):
                ways.append(built(True, reserved))
        if not (fits(ways[0]) and ways[0].additions > _SURE_ADDITIONS):
            ways.insert(0, built(gradient=False))
    return min(filter(fits, ways), key=lambda way: (way.t_gates is None, way.t_gates or 0))


def fit_clifford_t(
    circuit: QuantumCircuit, target: Target, options: CompileOptions
) -> QuantumCircuit:
    """The circuit in the gates of a Clifford+T ``target``. Routing adds Clifford gates only.

    Nothing is optimised across boxes, so no oracle call merges with its neighbours.
    """
    built = fewest_t_gates(circuit, options, target.num_qubits or None).circuit()
    report(f"transpiling {len(built):,} gates")
    manager = generate_preset_pass_manager(
        0, target=target, layout_method="sabre", seed_transpiler=derived(options.seed, "compile")
    )
    try:
        return manager.run(built)
    except TranspilerError as error:
        raise ValueError(f"the device cannot run this circuit: {error.message}") from error


def _synthesised_t_gates(angle: float, error: float) -> float:
    return t_count(approximated(angle, error)).t_gates
