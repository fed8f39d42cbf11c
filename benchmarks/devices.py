"""The tables of docs/devices.md: python benchmarks/devices.py [sizes] [plain] [estimates]"""

import statistics
import sys
import time

import numpy as np
import stock
from qiskit import transpile
from qiskit_aer import AerSimulator

import qlearn_circuits as ql
from qlearn_circuits.compiling.calibration import Calibration
from qlearn_circuits.compiling.costs import typical_target
from qlearn_circuits.running.aer.noisy import NoisySimulation
from qlearn_circuits.running.backends import backend_named
from qlearn_circuits.running.predicting import predict
from qlearn_circuits.running.results import CANDIDATES

DEVICES = ("fake_kingston", "fake_boston", "fake_berlin")
SEED = 1
SIZES = [
    *(ql.Majority(bits) for bits in (2, 3, 4, 5, 6, 8, 16)),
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


def simulated(compiled, device):
    """Each outcome's share of a rehearsal. Wide circuits pay for each shot, so they get fewer."""
    shots = 20_000 if Calibration(device.target).budget(compiled).qubits <= 10 else 600
    counts = NoisySimulation(compiled, device.target).sample(shots, SEED)
    return np.array([counts[label] for label in range(2**compiled.num_clbits)]) / shots


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def sizes(devices):
    heading("Class", *(f"{device.name}: {who}" for device in devices for who in ("stock", "ours")))
    for concepts in SIZES:
        target, cells = typical_target(concepts), []
        circuit = ql.plan(concepts, "impatient").circuit(concepts.teacher(target))
        for device in devices:
            ours = ql.compile_for(circuit, device, SEED)
            if concepts.qubits > 8:
                cells += ["–", ours.count_ops()["cz"]]
                continue
            theirs = stock_impatient(concepts, target)
            for each in (
                transpile(theirs, device, optimization_level=3, seed_transpiler=SEED),
                ours,
            ):
                gates = each.count_ops().get("cz", 0)
                cells.append(f"{gates:,}, {simulated(each, device)[target]:.2f}")
        row(f"`{concepts!r}`", *cells)


def plain(devices):
    """Aer's own model of the first device, which has no idle errors unless delays are added."""
    heading("Class", "CZ", f"Success on {devices[0].name}")
    aer = AerSimulator.from_backend(devices[0], method="density_matrix", seed_simulator=SEED)
    for concepts in map(ql.Majority, (4, 6, 8)):
        target = typical_target(concepts)
        circuit = ql.plan(concepts, "impatient").circuit(concepts.teacher(target))
        ours = ql.compile_for(circuit, devices[0], SEED)
        hits = aer.run(ours, shots=20_000).result().get_counts().int_outcomes()[target]
        row(f"`{concepts!r}`", ours.count_ops()["cz"], f"{hits / 20_000:.3f}")


def estimates(devices):
    heading("Class", "Method", *(device.name for device in devices))
    pairs, ranks, rng = [], [], np.random.default_rng(SEED)
    for concepts, method, options in PLANS:
        plan, target, cells = ql.plan(concepts, method, **options), typical_target(concepts), []
        for device in devices:
            predicted = predict(plan, None, device, seed=SEED)
            shares = simulated(predicted.circuit, device)
            pairs.append((predicted.estimated_success, shares[target]))
            cells.append("{:.3f} / {:.3f}".format(*pairs[-1]) + " ✗" * bool(predicted.refusal))
            if not predicted.refusal and concepts.complement is None:  # or its negation ties
                runs = rng.multinomial(predicted.shots_needed, shares, size=1000)
                ranks.append((runs >= runs[:, [target]]).sum(axis=1))
        named = "".join(f", {name}={value}" for name, value in options.items())
        row(f"`{concepts!r}`", method + named, *cells)
    gaps = [abs(estimate - measured) for estimate, measured in pairs]
    ratios = [estimate / measured for estimate, measured in pairs]
    print(f"\n{len(pairs)} cases; gap: median {statistics.median(gaps):.3f}, most {max(gaps):.3f}")
    print(f"estimate / simulation: {min(ratios):.2f} to {max(ratios):.2f}")
    for top in (1, CANDIDATES):
        chances = sorted(round(float(np.mean(rank <= top)), 3) for rank in ranks)
        print(f"in the top {top} after shots_needed; worst of {len(ranks)} cases: {chances[:4]}")


if __name__ == "__main__":
    models = [backend_named(name) for name in DEVICES]
    for table in (sizes, plain, estimates):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            table(models)
    print(f"\n{time.process_time():.0f} s of CPU")
