"""Oracles from Python predicates and from Boolean expressions."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from qiskit.circuit.library import PhaseOracleGate

from ..gates.adoption import lowering_for
from ..gates.point import PointPhaseGate
from ..gates.table import TablePhaseGate
from ..support.checks import within_limit
from ..support.progress import report
from ..synthesis.cost_models import FewestGates
from ..synthesis.sketch import Sketch

MAX_POINTS = 2**20
"""A function is called at every point, and a wider table has too many gates to run."""
_TERM_VARIABLES = 12
"""Qiskit takes over a second to find the terms of an expression with more variables."""
_SYMBOLS = {"and": "&", "or": "|", "not": "~"}
_WORDS = r"(?i)\b(and|or|not)\b"


def predicate_sketch(form: str, predicate: Callable[[int], Any], bits: int, points: int) -> Sketch:
    """A sign on each of the first ``points`` states that ``predicate`` accepts."""
    within_limit(f"points to call {form} at", points, MAX_POINTS, "give the oracle as a circuit")
    report(f"calling {form} at {points:,} points")
    accepted = np.array([_reply(form, predicate, point) for point in range(points)])
    if accepted.sum() == 1:
        return Sketch.of(PointPhaseGate(bits, int(accepted.argmax())))
    return Sketch.of(TablePhaseGate(bits, math.pi * accepted))


def _reply(form: str, predicate: Callable[[int], Any], point: int) -> bool:
    try:
        reply = predicate(point)
    except Exception as error:
        error.add_note(f"{form} was called with the point {point}, as one int")
        raise
    if getattr(reply, "ndim", 0) or reply not in (0, 1):
        raise ValueError(
            f"{form} must return only 0 and 1, or False and True, and gave {reply!r:.40} at the "
            f"point {point}"
        )
    return bool(reply)


def parsed_expression(form: str, text: str) -> PhaseOracleGate:
    """Qiskit's gate for an expression, with a qubit for each variable as it first appears."""
    if re.search(_WORDS, text) and re.search("[&|^]", text):
        raise ValueError(
            f"{form} mixes words with symbols, which bind differently: {text!r:.60}; write "
            "& (and), | (or), ^ (xor) and ~ (not) throughout"
        )
    text = re.sub(_WORDS, lambda word: _SYMBOLS[word[0].lower()], text)
    try:
        gate = PhaseOracleGate(text.strip())
        gate.boolean_expression.simulate("0" * gate.num_qubits)  # finds what is not Boolean
    except (SyntaxError, ValueError, RecursionError):
        raise ValueError(
            f"{form} is no Boolean expression: {text!r:.60}; join the variables x0, x1, … with "
            "& (and), | (or), ^ (xor), ~ (not) and brackets"
        ) from None
    return gate


def variable_qubits(form: str, gate: PhaseOracleGate, register: int) -> list[int]:
    """The qubit that each of an expression's variables stands for."""
    names = gate.boolean_expression.args
    numbered = [re.fullmatch(r"(\D+)(0|[1-9]\d*)", name) for name in names]
    if all(numbered) and len({match[1] for match in numbered if match}) == 1:
        qubits = [int(match[2]) for match in numbered if match]
        if max(qubits) < register:
            return qubits
    elif len(names) == register and names == sorted(names):
        return list(range(register))
    raise ValueError(
        f"the variables of {form} ({', '.join(names):.60}) do not say which qubits they are; "
        f"call them x0 to x{register - 1}, where x0 is the least significant bit"
    )


def expression_sketch(form: str, gate: PhaseOracleGate, qubits: Sequence[int]) -> Sketch:
    """The cheaper of the expression's table, and Qiskit's exclusive sum of products for it."""
    bits, simulate = gate.num_qubits, gate.boolean_expression.simulate
    ways = [predicate_sketch(form, lambda x: simulate(f"{x:0{bits}b}"[::-1]), bits, 2**bits)]
    if bits <= _TERM_VARIABLES:
        ways.append(_terms(gate))
    lowering = lowering_for(FewestGates())
    if len(ways) > 1:
        ways.sort(key=lambda way: lowering.model.price(lowering.flatten(way, bits)))
    return Sketch(0).extend(ways[0], qubits)


def _terms(gate: PhaseOracleGate) -> Sketch:
    """The definition, of X and controlled Z gates, as rules that can be controlled cheaply."""
    sketch, flipped = Sketch(gate.num_qubits), set[int]()
    for op, on in Sketch.from_circuit(gate.definition).ops:
        if op.name == "x":
            flipped ^= set(on)
        else:
            point = getattr(op, "ctrl_state", 0) + 2 ** (len(on) - 1)
            point ^= sum(2**i for i, qubit in enumerate(on) if qubit in flipped)
            sketch.add(PointPhaseGate(len(on), point), *on)
    return sketch
