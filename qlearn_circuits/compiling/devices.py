"""Fit a circuit to a device: choose constructions, place and route them, and keep the best."""

import functools
import math

from qiskit import QuantumCircuit
from qiskit.transpiler import Target

from ..support.checks import LimitError
from ..support.seeds import derived
from ..synthesis.cost_models import FewestGates
from ..synthesis.standard import two_qubit_gates
from .binding import Template
from .calibration import DEAD, Calibration
from .candidates import candidates
from .expansion import Expansion
from .options import CompileOptions
from .placement import Region, regions
from .queries import fenced
from .routing import Try, level_for, translated
from .shapes import Shape
from .work_check import add_work_check, split_work_check

_EFFORT, _OVERHEAD = 6000, 120
"""The two-qubit gates to route in all tries together, and what a try costs beyond its own."""
_OPEN_TURNS, _FINALISTS = 3, 2
"""Every candidate is routed this often, and then the remaining tries go to the best few."""
_LUCK = 1.3
"""Further tries seldom lower a candidate's errors by a larger factor than this."""
_REMEMBERED = 32
"""Templates to keep: enough for the sizes of an experiment, or the plans of a search."""


def fit(
    circuit: QuantumCircuit, target: Target, options: CompileOptions, *, quick: bool = False
) -> QuantumCircuit:
    """The circuit in the instructions of ``target``, built and placed for the fewest errors.

    The search sees only the circuit's :class:`Shape`. Its result is remembered, so a further
    secret of the same shape costs no more than compiling its oracle calls. A ``quick``
    search routes each construction just once.
    """
    coupling = target.build_coupling_map()
    calibration = Calibration(target)
    complete = coupling is None or len(coupling.get_edges()) >= math.perm(coupling.size(), 2)
    if coupling is None or (complete and max(calibration.errors.values(), default=0) < DEAD):
        room = target.num_qubits or None
        expansion = Expansion(fenced(circuit, options, room), FewestGates(), options, room)
        return translated(expansion.circuit(), target)

    room = regions(calibration)[0].room
    try:
        first = Expansion(fenced(circuit, options, room), FewestGates(), options, room)
    except LimitError as error:
        if lost := target.num_qubits - room:
            raise type(error)(f"{error} ({lost} more of its qubits are dead or cut off)") from None
        raise
    gates = first.total(two_qubit_gates)
    built = candidates(first, room) if gates < _EFFORT else [first]
    circuits, work = zip(*(split_work_check(way.circuit()) for way in built), strict=True)
    shapes = [Shape(each) for each in circuits]
    # Routes grow with the width, and so does the time to find them. Few gates have few routes.
    affordable = _EFFORT // (gates * max(first.width / 20, 1) + _OVERHEAD)
    tries = 1 if quick else int(min(affordable, gates + len(built)))
    search = _remembered_search if gates < _EFFORT else _search
    ways = tuple((shape, level_for(shape.source)) for shape in shapes)
    winner, template = search(ways, calibration, derived(options.seed, "compile"), tries)
    compiled = template.bind(shapes[winner])
    add_work_check(compiled, work[winner])
    return compiled


def _search(
    ways: tuple[tuple[Shape, int], ...], calibration: Calibration, seed: int, tries: int
) -> tuple[int, Template]:
    """Which shape, at its optimisation level, has the fewest expected errors, and its template."""
    working, good = regions(calibration)
    best: dict[int, tuple[tuple[float, int], Try]] = {}
    field = list(range(len(ways)))
    settled: set[tuple[int, Region]] = set()
    done = turn = 0
    while done < max(tries, 1):
        for way in field:
            shape, level = ways[way]
            region = good if turn % 2 == 0 and shape.circuit.num_qubits <= good.room else working
            if (way, region) in settled:
                continue
            tried = Try(shape, level, region, derived(seed, "layout", turn))
            if len(ways) == 1 and tries <= 1:
                return way, tried.template()
            if not tried.needed_routing:  # so another seed would change nothing
                settled.add((way, region))
            budget = calibration.budget(tried.stand_in)
            score = budget.errors, budget.two_qubit_gates
            if way not in best or score < best[way][0]:
                best[way] = score, tried
        done, turn = done + len(field), turn + 1
        field.sort(key=lambda way: best[way][0])
        if turn >= _OPEN_TURNS:
            most = _LUCK * best[field[0]][0][0]
            field = [way for way in field[:_FINALISTS] if best[way][0][0] <= most]
    return field[0], best[field[0]][1].template()


_remembered_search = functools.lru_cache(_REMEMBERED)(_search)
