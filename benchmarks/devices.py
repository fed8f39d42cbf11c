"""The tables of docs/devices.md: python benchmarks/devices.py [sizes] [estimates] [wide] [best]"""

import statistics
import sys
import time

import numpy as np
import stock
from qiskit import transpile

import qlearn_circuits as ql
from qlearn_circuits.compiling.costs import typical_target
from qlearn_circuits.running.aer.noisy import NoisySimulation

DEVICES = ("fake_kingston", "fake_boston", "fake_berlin")
SEED = 1
SIZES = [
    *(ql.Majority(bits) for bits in (3, 4, 5, 6, 8)),
    *(ql.Battleship(size, 3) for size in (8, 16, 64)),
    ql.Grover(8),
]
PLANS = [
    (ql.BernsteinVazirani(8), "impatient", {}),
    (ql.Majority(4), "impatient", {}),
    (ql.Majority(4), "exact", {}),
    (ql.Majority(6), "impatient", {}),
    (ql.Majority(6), "amplified", {"iterations": 1}),
    (ql.Majority(6), "patient", {"queries": 2}),
    (ql.Majority(8), "impatient", {}),
    (ql.HammingBall(5, 1), "amplified", {}),
    (ql.Grover(16), "amplified", {}),
    (ql.Grover(32), "fixed-point", {"success": 0.9}),
    (ql.Battleship(12, 3), "impatient", {}),
    (ql.Battleship(16, 3), "amplified", {"iterations": 1}),
    (ql.Battleship(32, 7), "impatient", {}),
    (ql.Battleship(64, 3), "amplified", {"iterations": 1}),
    (ql.Majority(5), "amplified", {}),
    (ql.HammingBall(6, 1), "impatient", {}),
    (ql.Grover(12), "exact", {}),
    (ql.Battleship(16, 5), "patient", {"queries": 2}),
]


def stock_impatient(concepts, target):
    return stock.amplified(concepts, target, stock.diagonal_oracle(concepts, target), 0)


def simulated(compiled, device, shots=5000):
    """Each outcome's share of a noisy simulation."""
    counts = NoisySimulation(compiled, device.target).sample(shots, SEED)
    return np.bincount([*counts.elements()], minlength=2**compiled.num_clbits) / shots


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def sizes(devices):
    """One query on the first device, beside stock Qiskit."""
    heading("Class", "Stock: CZ", "Ours: CZ", "Stock: success", "Ours: success")
    for concepts in SIZES:
        target, device = typical_target(concepts), devices[0]
        circuit = ql.plan(concepts, "impatient").circuit(concepts.teacher(target))
        theirs = stock_impatient(concepts, target)
        both = (
            transpile(theirs, device, optimization_level=3, seed_transpiler=SEED),
            ql.compile_for(circuit, device, SEED),
        )
        gates = (f"{each.count_ops()['cz']:,}" for each in both)
        row(f"`{concepts!r}`", *gates, *(f"{simulated(c, device)[target]:.2f}" for c in both))


def wide(devices):
    heading("Bits", "Qubits", "CZ", "Estimate", "Simulation", "Clean runs", "Ceiling", "Seconds")
    for bits in (6, 8, 10, 12, 14, 16, 20, 24):
        concepts = ql.Majority(bits)
        plan, teacher = ql.plan(concepts, "impatient"), concepts.teacher(typical_target(concepts))
        predicted, measured = ql.predict(plan, teacher, devices[0], seed=SEED), ["–"] * 3
        if bits <= 16:
            start = time.process_time()
            result = ql.learn(plan, teacher, devices[0], 1024, SEED)
            low, high = result.success_interval
            measured = [
                f"{result.success_rate:.3f} ({low:.3f} to {high:.3f})",
                f"{result.clean_success_rate:.3f}",
                f"{time.process_time() - start:.1f}",
            ]
        size = bits, predicted.qubits, predicted.two_qubit_gates
        estimate, ceiling = predicted.estimated_success, predicted.classical_ceiling
        row(*size, f"{estimate:.3g}", *measured[:2], f"{ceiling:.2g}", measured[2])


def best(devices):
    heading("Class", "Best method", "Queries", "Its estimate", "The default plan's", "Seconds")
    for concepts in (ql.Grover(16), ql.Majority(3), ql.Majority(8), ql.Battleship(32, 3)):
        start = time.process_time()
        plan = ql.plan_for(concepts, devices[0], seed=SEED)
        seconds = time.process_time() - start
        both = (ql.predict(each, None, devices[0], seed=SEED) for each in (plan, ql.plan(concepts)))
        estimated = (f"{each.estimated_success:.2f}" for each in both)
        queries = f"{plan.membership_queries} + {plan.equivalence_queries}"
        row(f"`{concepts!r}`", f"`{plan.method}`", queries, *estimated, f"{seconds:.0f}")


def estimates(devices):
    heading("Class", "Method", *(device.name for device in devices))
    pairs, ranks, rng = [], [], np.random.default_rng(SEED)
    for concepts, method, options in PLANS:
        plan, target, cells = ql.plan(concepts, method, **options), typical_target(concepts), []
        for device in devices:
            predicted = ql.predict(plan, None, device, seed=SEED)
            shares = simulated(predicted.circuit, device)
            pairs.append((predicted.estimated_success, shares[target]))
            mark = " ✗" if predicted.refusal else ""
            cells.append("{:.3f} / {:.3f}".format(*pairs[-1]) + mark)
            if (
                not predicted.refusal and concepts.geometry.complement is None
            ):  # or its negation ties
                runs = rng.multinomial(predicted.shots_needed, shares, size=1000)
                ranks.append((runs >= runs[:, [target]]).sum(axis=1))
        named = "".join(f", {name}={value}" for name, value in options.items())
        row(f"`{concepts!r}`", method + named, *cells)
    gaps = [abs(estimate - measured) for estimate, measured in pairs]
    ratios = [estimate / measured for estimate, measured in pairs]
    print(f"\n{len(pairs)} cases; gap: median {statistics.median(gaps):.3f}, most {max(gaps):.3f}")
    print(f"estimate / simulation: {min(ratios):.2f} to {max(ratios):.2f}")
    chances = sorted(round(float(np.mean(rank == 1)), 3) for rank in ranks)
    print(f"first after shots_needed; worst of {len(ranks)} cases: {chances[:4]}")


if __name__ == "__main__":
    models = [ql.backend_named(name) for name in DEVICES]
    for table in (sizes, estimates, wide, best):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table(models)
    print(f"\n{time.process_time():.0f} s of CPU")
