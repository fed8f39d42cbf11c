"""Rebuild the comparison with stock Qiskit, side by side, as Markdown tables.

python benchmarks/run.py [gates] [rings] [t] [oracles] [time] [width] [planning]
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import stock
from qiskit import QuantumCircuit
from qiskit.transpiler import Target

import qlearn_circuits as ql
from qlearn_circuits.compiling.costs import typical_target
from qlearn_circuits.compiling.options import TOLERANCE

SHOTS = 1000
Row = Iterable[object]


def gates() -> Iterator[Row]:
    yield "Class", "m", "Stock CX", "Our CX", "Stock ÷ ours", "Our qubits"
    device = Target.from_configuration([*stock.BASIS, "measure"], num_qubits=160)
    ships = [(16, 3), (64, 3), (256, 3), (256, 37), (1024, 3), (1024, 257), (2048, 613)]
    ships += [(4096, 3), (4096, 1025), (4096, 1500)]
    ships += [(256, 7), (256, 63), (2048, 1023), (2048, 1024)]
    majorities = map(ql.Majority, (4, 6, 8, 10, 12, 16, 32, 64))
    cases = [(each, None) for each in (*majorities, *(ql.Battleship(*ship) for ship in ships))]
    for concepts, chosen in (*cases, (ql.Battleship(2048, 1025), 512)):
        plan, target = ql.plan(concepts), chosen or typical_target(concepts)
        ours = ql.compile_for(plan.circuit(concepts.teacher(target)), device, seed=1)
        count = ours.count_ops()["cx"]
        theirs = stock.cx_count(concepts, target, plan.iterations) if concepts.qubits <= 12 else 0
        against = (f"{theirs:,}", f"{theirs / count:.1f}") if theirs else ("exponential", "")
        yield (
            f"`{concepts}`" + f", target {chosen}" * bool(chosen),
            plan.iterations,
            against[0],
            f"{count:,}",
            against[1],
            ours.num_qubits,
        )


def rings() -> Iterator[Row]:
    yield "Class", "Transforms", "Dense transforms alone, CX", "Our whole circuit, CX", "Our qubits"
    ships = [(40, 3), (100, 3), (101, 4), (1000, 3), (1000, 4), (1009, 3), (1000, 301), (10007, 5)]
    plans = [ql.plan(ql.Battleship(*ship)) for ship in ships]
    once = [ql.Battleship(1_000_003, 3), ql.Battleship(1_000_003, 333_334)]
    once += [ql.Paley(1019), random_shift(1009), random_shift(30, 35)]
    for plan in (*plans, *(ql.plan(concepts, "impatient") for concepts in once)):
        cost = ql.cost(plan)
        calls = cost.parts["transform"].calls
        dense = calls * stock.dense_cx(plan.concepts.qubits)
        yield f"`{plan.concepts}`", calls, f"{dense:,}", f"{cost.two_qubit_gates:,}", cost.qubits


def t_gates() -> Iterator[Row]:
    yield "Class", "Stock T", "Our T", "Stock ÷ ours", "`total_t_gates`", "Our qubits"
    device = Target.from_configuration(["cx", "h", "s", "sdg", "t", "tdg", "x", "z", "measure"])
    ships = [(16, 3), (64, 3), (256, 3), (256, 37), (256, 63), (256, 128), (512, 4), (1024, 301)]
    others = [ql.Battleship(100, 3), ql.Battleship(1000, 3), ql.Majority(64)]
    compared = [*map(ql.Majority, (4, 8, 10)), *(ql.Battleship(*ship) for ship in ships)]
    for concepts in (*compared, *others):
        plan, target = ql.plan(concepts), typical_target(concepts)
        ours = ql.compile_for(plan.circuit(concepts.teacher(target)), device)
        count, against = stock.t_gates(ours), ("", "")
        if concepts in compared:
            theirs = stock.t_count(concepts, target, plan.iterations, TOLERANCE)
            against = f"{theirs:,}", f"{theirs / count:.1f}"
        counted = f"{ql.cost(plan).total_t_gates:,}"
        yield f"`{concepts}`", against[0], f"{count:,}", against[1], counted, ours.num_qubits


def oracles() -> Iterator[Row]:
    sizes = (4, 6, 8, 12, 16, 32, 64, 128)
    yield "Membership oracle, CX for n =", *sizes
    for name, family in {
        "MAJORITY": ql.Majority,
        "Ship of 3": lambda n: ql.Battleship(2**n, 3),
        "Ship of N/4 + 1": lambda n: ql.Battleship(2**n, 2**n // 4 + 1),
    }.items():
        yield name, *(f"{oracle_gates(family(n)):,}" for n in sizes)


def oracle_gates(concepts: ql.ConceptClass) -> int:
    gate = concepts.teacher(typical_target(concepts)).membership
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return int(ql.expand(circuit).num_nonlocal_gates())


def learn(concepts: ql.ConceptClass) -> ql.Result:
    teacher = concepts.teacher(typical_target(concepts))
    return ql.learn(ql.plan(concepts), teacher, shots=SHOTS, seed=1)


def seconds(work: Callable[[], object]) -> float:
    """CPU seconds: the best of three runs, or one if it is slow."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def timing() -> Iterator[Row]:
    yield "Class", "Stock, s", "Ours, s", "Stock ÷ ours"
    cases = [partial(ql.Majority, n) for n in (4, 8, 14, 16, 20)]
    ships = [(64, 3), (4096, 3), (4096, 1025), (16384, 3), (65536, 20001)]
    for build in (*cases, *(partial(ql.Battleship, *ship) for ship in ships)):
        concepts = build()
        run = partial(
            stock.run, concepts, typical_target(concepts), ql.plan(concepts).iterations, SHOTS
        )
        theirs = min(seconds(partial(run, level)) for level in (0, 1))
        ours = seconds(lambda build=build: learn(build()))
        yield f"`{concepts}`", f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}"


def measured(work: Callable[[], Row]) -> Row:
    """What ``work`` reports, with its time and the process's peak memory."""
    start = time.process_time()
    cells = work()
    elapsed = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return *cells, f"{elapsed:.3g}", f"{megabytes:,.0f}"


def each_alone(works: Iterable[Callable[[], Row]]) -> Iterator[Row]:
    """A fresh process for each, so that its peak memory is its own."""
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        yield from pool.map(measured, works)


def wide_run(concepts: ql.ConceptClass) -> Row:
    result = learn(concepts)
    success = f"{result.success_probability:.3f}", f"{result.success_rate:.3f}"
    return f"`{concepts}`", result.backend, *success


def width() -> Iterator[Row]:
    yield "Class", "Method", "Predicted", "Measured", "Seconds", "Peak MB"
    classes = [
        ql.Battleship(10007, 5),
        ql.BernsteinVazirani(1000),
        *map(ql.Majority, (32, 64, 128)),
    ]
    yield from each_alone(partial(wide_run, concepts) for concepts in classes)


def random_states(count: int) -> np.ndarray:
    states = np.random.default_rng(1).normal(size=(count, count, 2)) @ [1, 1j]
    return states / np.linalg.norm(states, axis=0)


def random_shift(*shape: int) -> ql.HiddenShift:
    return ql.HiddenShift(np.random.default_rng(1).random(shape) < 0.5)


PLANNING: dict[str, Callable[[], object]] = {
    "Plan `Majority(1000)`": lambda: ql.plan(ql.Majority(1000)),
    "Plan `Battleship(2**22, 3)`": lambda: ql.plan(ql.Battleship(2**22, 3)),
    "Plan a random `HiddenShift` on Z₂²²": lambda: ql.plan(random_shift(*[2] * 22)),
    "The same on a ring of prime size 2²² − 3": lambda: ql.plan(random_shift(2**22 - 3)),
    "Patient plan for `Majority(1024)`": lambda: ql.plan(ql.Majority(1024), "patient"),
    "Patient plan for `Battleship(4096, 1023)`": lambda: ql.plan(
        ql.Battleship(4096, 1023), "patient"
    ),
    "Cost of `Battleship(2**24, 3)`": lambda: ql.cost(ql.plan(ql.Battleship(2**24, 3))),
    "Cost of `Battleship(10**9 + 7, 10**8)`, with its T gates": lambda: ql.cost(
        ql.plan(ql.Battleship(10**9 + 7, 10**8))
    ).summary(),
    "Optimal measurement, 32 random complex states": lambda: ql.optimal_measurement(
        random_states(32)
    ),
    "The same for 512": lambda: ql.optimal_measurement(random_states(512)),
}


def planned(name: str) -> Row:
    PLANNING[name]()
    return [name]


def planning() -> Iterator[Row]:
    yield "Work", "Seconds", "Peak MB"
    yield from each_alone(partial(planned, name) for name in PLANNING)


TABLES = {
    "gates": gates,
    "rings": rings,
    "t": t_gates,
    "oracles": oracles,
    "time": timing,
    "width": width,
    "planning": planning,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        for index, row in enumerate(TABLES[name]()):
            cells = [str(cell) for cell in row]
            print(f"| {' | '.join(cells)} |", flush=True)
            if index == 0:
                print("|---" * len(cells) + "|")
        print()
