"""One try at fitting a shape to a region of a device."""

import functools
import math

from qiskit import QuantumCircuit
from qiskit.transpiler import (
    PassManager,
    StagedPassManager,
    Target,
    TranspilerError,
    generate_preset_pass_manager,
)
from qiskit.transpiler.passes import FilterOpNodes, Optimize1qGatesDecomposition
from qiskit.transpiler.passes.layout.vf2_layout import VF2LayoutStopReason

from ..support.progress import report
from .binding import Template
from .placement import Region
from .queries import FENCES
from .shapes import Shape, fill

_SMALLEST_SAFE_ANGLE = 1e-3
"""Optimisation levels 2 and 3 round away two-qubit rotations not far below this."""
_MOST_GATES_TO_POLISH = 100_000
"""Beyond this, Qiskit's full optimisation takes minutes and gains under one percent."""
_WITHOUT_FENCES = FilterOpNodes(lambda node: node.label not in FENCES)


class Try:
    """A shape, placed and routed with one seed. It is judged with generic gates in its slots."""

    def __init__(self, shape: Shape, level: int, region: Region, seed: int) -> None:
        self._level, self._region = level, region
        self._small = len(shape.circuit) <= _MOST_GATES_TO_POLISH
        report(f"transpiling {len(shape.circuit):,} gates")
        manager = StagedPassManager(
            ["init", "layout", "routing"],
            init=_region_preset(region, level, False).init,
            layout=region.layout(seed, 4 if self._small else 1),
            routing=region.relocation(strict=False),
        )
        self._routed = _run(manager, shape.circuit)
        found = manager.property_set["VF2Layout_stop_reason"]
        self.needed_routing = found is not VF2LayoutStopReason.SOLUTION_FOUND

    @functools.cached_property
    def stand_in(self) -> QuantumCircuit:
        """The compiled circuit with generic gates in its slots, on the qubits that suit it best."""
        filled = fill(self._routed.copy_empty_like(), self._routed.data, None)
        properties: dict[str, object] = {}
        self._routed.layout.write_into_property_set(properties)
        moving = PassManager([_WITHOUT_FENCES]) + self._region.relocation(strict=True)
        return moving.run(_finish(self._region, self._level, filled), property_set=properties)

    def template(self) -> Template:
        """What is kept of the best try."""
        final = self.stand_in if self._small else self._routed
        before, after = self._routed.layout.initial_layout, final.layout.initial_layout
        moves = {
            self._routed.qubits[place]: final.qubits[after[qubit]]
            for qubit, place in before.get_virtual_bits().items()
        }
        finish = functools.partial(_finish, self._region, self._level, fractional=True)
        return Template(self._routed, finish, moves, final.copy_empty_like())


def _finish(
    region: Region, level: int, routed: QuantumCircuit, *, fractional: bool = False
) -> QuantumCircuit:
    """A routed circuit in the device's gates, with the ``fractional`` ones if those do better."""
    calibration, device = region.calibration, region.calibration.target

    def optimised(circuit: QuantumCircuit, with_fractional: bool) -> QuantumCircuit:
        preset = _region_preset(region, level, with_fractional)
        stages = [preset.translation, preset.optimization]
        if device.has_angle_bounds():
            # A target does not tell its bounds, so only the device's own can bring angles in.
            bounded = _preset(device, level).translation
            target = region.fractional if with_fractional else region.target
            stages += [bounded, PassManager(Optimize1qGatesDecomposition(target=target)), bounded]
        # Adding pass managers with + would lengthen the first, which is used again.
        return _run(PassManager([stage.to_flow_controller() for stage in stages]), circuit)

    whole = optimised(routed, False)
    if not fractional or region.fractional is None:
        return whole
    both = whole, optimised(whole, True)
    return min(both, key=lambda each: (calibration.budget(each).errors, len(each)))


def translated(circuit: QuantumCircuit, target: Target) -> QuantumCircuit:
    """A fenced circuit in the gates of a device that needs no routing."""
    report(f"transpiling {len(circuit):,} gates")
    manager = _preset(target, level_for(circuit))
    manager.post_optimization = PassManager([_WITHOUT_FENCES])
    return _run(manager, circuit)


def level_for(circuit: QuantumCircuit) -> int:
    """Qiskit's highest optimisation level that is exact and quick on this circuit."""
    if len(circuit) > _MOST_GATES_TO_POLISH:
        return 1
    angles = {value for item in circuit.data for value in item.params if isinstance(value, float)}
    tiny = any(1e-12 < abs(math.remainder(a, math.pi / 2)) < _SMALLEST_SAFE_ANGLE for a in angles)
    return 1 if tiny else 3


@functools.lru_cache(8)
def _region_preset(region: Region, level: int, fractional: bool) -> StagedPassManager:
    """Making one takes as long as running it on a small circuit."""
    return _preset(region.fractional if fractional else region.target, level)


def _preset(target: Target, level: int) -> StagedPassManager:
    # Naming a layout method keeps Qiskit from moving the circuit again at the end.
    return generate_preset_pass_manager(
        level, target=target, seed_transpiler=0, layout_method="trivial"
    )


def _run(manager: PassManager, circuit: QuantumCircuit) -> QuantumCircuit:
    try:
        return manager.run(circuit)
    except TranspilerError as error:
        raise ValueError(f"the device cannot run this circuit: {error.message}") from error
