"""Experiments on simulators. Those on IBM's client are in ``tests/ibm``."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import scipy
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, depolarizing_error

import qlearn_circuits as ql
from qlearn_circuits.cli import main
from qlearn_circuits.running.runners.noiseless import NoiselessRunner
from qlearn_circuits.studies import plots
from qlearn_circuits.studies.experiment import read_experiment
from qlearn_circuits.studies.experiment.statistics import pooled, shots_for_each

UNEVEN = ql.TruthTable([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [0, 1, 0]])


class Scripted(NoiselessRunner):
    """Aer, but a share of the shots reports a dirty work qubit and a wrong outcome."""

    def __init__(self, spoilt=0.0, fail_at=None):
        super().__init__(None)
        self.spoilt, self.fail_at, self.runs = spoilt, fail_at, 0

    def sampler(self, circuit, options):
        self.runs += 1
        if self.runs == self.fail_at:
            raise KeyboardInterrupt
        honest = super().sampler(circuit, options)

        def sample(shots, seed):
            lost = round(shots * self.spoilt)
            counts = honest.sample(shots - lost, seed)
            return counts + Counter({2**circuit.num_clbits + (max(counts) ^ 1): lost})

        return honest._replace(sample=sample, checks_work=True)


# Statistics


@pytest.mark.parametrize("sampled", [4, 16, 190, 200])
def test_the_interval_covers_the_class_average(sampled):
    random = np.random.default_rng(1)
    chances, covered, plain = random.beta(4, 6, 200), 0, 0
    for _ in range(400):
        hits = random.binomial(500, random.choice(chances, sampled, replace=False))
        found = pooled(hits, [500] * sampled, [1] * sampled, sampled / 200)
        covered += found.low <= chances.mean() <= found.high
        plain += abs(found.success - chances.mean()) < 1.96 * (0.24 / 500 / sampled) ** 0.5
    assert 0.92 <= covered / 400 <= 0.995
    assert sampled == 200 or plain / 400 < 0.85  # an interval from the shots alone would not do


def test_with_every_target_only_the_shots_are_in_doubt():
    exact = scipy.stats.binomtest(120, 300).proportion_ci()
    assert pooled([0, 20, 100], [100] * 3, [1] * 3, 1) == pytest.approx((0.4, *exact))
    one_of_many = pooled([900], [1000], [1], 0.01)
    assert one_of_many.low < 0.05


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 50), st.floats(1e-6, 1)), min_size=1), st.floats(0, 1))
def test_the_interval_holds_the_success(trials, covered):
    hits, weights = zip(*trials, strict=True)
    success, low, high = pooled(hits, [50] * len(hits), weights, covered)
    assert 0 <= low <= success + 1e-12
    assert success - 1e-12 <= high <= 1


def test_the_shots_decide_even_if_the_device_does_half_as_well():
    shots = 32 * shots_for_each(32, 0.002, 0.0005)
    hits = np.random.default_rng(1).binomial(shots, 0.00125, 200)
    assert np.mean([pooled([n], [shots], [1], 1).low > 0.0005 for n in hits]) > 0.9
    assert shots_for_each(32, 0.5, 0.5) == shots_for_each(32, 0.9, 0.1) < shots / 32


# Figures


def test_a_row_pools_the_real_runs_of_every_target():
    plan = ql.plan(UNEVEN, "impatient")
    (row,) = ql.experiment(UNEVEN, "impatient")
    assert sorted(trial.target for trial in row.trials) == list(range(5))
    assert row.success == pytest.approx(sum(t.counts[t.target] for t in row.trials) / row.shots)
    assert row.success_low < plan.average_success < row.success_high
    assert (row.classical_ceiling, row.advantage, row.all_targets) == (
        pytest.approx(0.4),
        True,
        True,
    )


def test_the_ceiling_is_for_the_average_and_not_the_worst_target():
    task = ql.Task(ql.BitStrings(3), answers=lambda a: a > 0)
    (row,) = ql.experiment(task, "impatient", run=False)
    assert row.classical_ceiling == pytest.approx(7 / 8)  # by always saying yes
    assert ql.ceiling(task, 1).classical < 0.7


def test_yes_no_and_undecided():
    rows = ql.experiment("grover", size=8, iterations=[0, 1], shots=50)
    assert [(row.classical_ceiling, row.advantage) for row in rows] == [
        (0.25, True),
        (0.625, False),
    ]
    (row,) = ql.experiment("grover", size=4, shots=1)
    assert (row.success, row.advantage, row.verdict) == (1, None, "undecided")


def test_discarded_shots_count_against_the_advantage():
    (row,) = ql.experiment(ql.Grover(4), backend=Scripted(spoilt=0.75), shots=100)
    assert (row.success, row.advantage) == (0.25, False)
    assert (row.clean_success, row.clean_share, row.queries_per_clean_shot) == (1, 0.25, 4)


def test_a_prior_weighs_the_targets():
    task = ql.Task(UNEVEN, prior=[0, 6, 1, 1, 0])
    (every,) = ql.experiment(task, "impatient")
    assert {trial.target: trial.weight for trial in every.trials} == pytest.approx(
        {1: 0.75, 2: 0.125, 3: 0.125}
    )
    assert every.success_low < ql.plan(task, "impatient").success_probability < every.success_high
    (drawn,) = ql.experiment(task, "impatient", random_targets=2)
    assert (drawn.all_targets, drawn.targets) == (False, 2)
    assert {trial.target for trial in drawn.trials} <= {1, 2, 3}


def test_a_sample_follows_the_seed():
    def targets(seed):
        (row,) = ql.experiment(ql.BernsteinVazirani(70), random_targets=3, shots=2, seed=seed)
        assert row.success == 1
        return [trial.target for trial in row.trials]

    assert targets(1) == targets(1) != targets(2)


def test_a_class_that_fails_leaves_the_others():
    rows = ql.experiment("battleship", ["impatient", "bisect"], size=[2, 8], length=3, shots=20)
    assert [row.success is not None for row in rows] == [False, False, True, False]
    assert "classical queries" in rows[3].error


def test_a_device_model_is_predicted_timed_and_mitigated():
    lines = []
    (row,) = ql.experiment(
        ql.Grover(4), backend="fake_manila", shots=4000, mitigate=True, announce=lines.append
    )
    assert row.success == pytest.approx(row.estimated_success, abs=0.03)
    assert row.success + 0.02 < row.mitigated_success <= 1
    assert 16_000 * 250e-6 < row.device_seconds < 16_000 * 270e-6
    assert lines == [f"device time: at least {row.device_seconds:.1f} s on a real device"]
    assert "fake_manila (simulation)" in repr(ql.experiment(ql.Grover(2), None, "fake_manila"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": [1, 2]}, "picked"),
        ({"targets": "all", "random_targets": 2}, "not both"),
        ({"shots": 0}, "shots"),
        ({"best_plan": True}, "noisy backend"),
        ({"record": "job.json"}, "output="),
        ({"bitz": 3}, "spelling"),
    ],
)
def test_mistakes_are_refused_before_any_work(options, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        ql.experiment("grover", size=4, output=tmp_path / "e.jsonl", **options)
    assert not list(tmp_path.iterdir())


# Files


def test_an_interrupted_experiment_resumes_to_the_same_rows(tmp_path):
    file, options = tmp_path / "e.jsonl", {"size": [4, 5], "shots": 50}
    with pytest.raises(KeyboardInterrupt):
        ql.experiment("grover", backend=Scripted(fail_at=7), output=file, **options)
    done, unfinished = read_experiment(file)
    assert (done.success, unfinished.success, unfinished.advantage) == (1, None, None)
    assert unfinished.error == "3 of 5 targets are not counted yet"
    runner = Scripted()
    rows = ql.experiment("grover", backend=runner, output=file, **options)
    assert runner.runs == 3
    assert rows == read_experiment(file) == ql.experiment("grover", backend=Scripted(), **options)


def test_a_file_cut_anywhere_is_completed(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda handle: None)
    file = tmp_path / "e.jsonl"
    rows = ql.experiment("grover", size=2, shots=9, output=file)
    whole = file.read_bytes()
    ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]
    for cut in [0, 9, *(end + offset for end in ends for offset in (-1, 0, 1))]:
        file.write_bytes(whole[:cut])
        assert ql.experiment("grover", size=2, shots=9, output=file) == rows
        assert read_experiment(file) == rows


def test_other_noise_never_reuses_old_counts(tmp_path):
    options = {"size": 2, "shots": 9, "output": tmp_path / "e.jsonl"}
    for seed in (1, 2, 2):
        ql.experiment("grover", backend=GenericBackendV2(2, seed=seed), **options)
    assert len(read_experiment(options["output"])) == 2
    noise = NoiseModel()
    noise.add_all_qubit_quantum_error(depolarizing_error(0.1, 1), "sx")
    with pytest.raises(ValueError, match="other noise"):
        ql.experiment("grover", backend=AerSimulator(noise_model=noise), **options)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: [b"my thesis\n"], "not an experiment's file"),
        (lambda lines: [lines[0].replace(b"1", b"2"), *lines[1:]], "version 2.*upgrade"),
        (lambda lines: [lines[0], *lines[2:]], "line 2: .*design"),
        (lambda lines: [*lines, lines[-1]], "line 5: .*counted twice"),
        (lambda lines: [*lines[:2], lines[2][:30] + b"\n", lines[3]], "line 3: .*JSON"),
        (lambda lines: [*lines[:3], lines[3].replace(b'{"0x', b'{"0xf')], "line 4: .*wider"),
    ],
    ids=range(6),
)
def test_other_files_are_refused_and_left_alone(edit, message, tmp_path):
    file = tmp_path / "e.jsonl"
    ql.experiment("grover", size=2, shots=9, output=file)
    content = b"".join(edit(file.read_bytes().splitlines(keepends=True)))
    file.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        ql.experiment("grover", size=2, shots=9, output=file)
    assert file.read_bytes() == content


# The plot and the command


def test_the_plot_has_the_measurement_the_prediction_and_the_ceiling():
    rows = ql.experiment("majority", bits=[4, 2], random_targets=3, shots=100)
    ax = plots.advantage(rows, Figure().subplots())
    lines = {line.get_label(): line.get_xydata().tolist() for line in ax.lines}
    assert lines["classical ceiling"] == [[2, 0.5], [4, 0.125]]
    assert np.allclose(lines["predicted"], [[2, 1], [4, 49 / 64]])
    points, _, (bars,) = ax.containers[0]
    assert points.get_ydata().tolist() == [1, rows[0].success]
    assert bars.get_segments()[1][:, 1] == pytest.approx(
        [rows[0].success_low, rows[0].success_high]
    )


def test_a_sweep_plots_its_measured_success():
    rows = ql.sweep("majority", bits=[2, 4], targets=[1, 2], shots=100, workers=0)
    ax = plots.measured(rows, Figure().subplots())
    assert ax.containers[0][0].get_ydata().tolist() == [1, (rows[2].hits + rows[3].hits) / 200]


def test_the_command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line = "experiment bit-strings --bits 2..4+2 --answers parity --method optimal --success 1"
    line += " --shots 30 -o e.jsonl"
    assert main([*line.split(), "--no-run"]) == 0
    assert ("all 16 × 30" in capsys.readouterr().out, os.listdir()) == (True, [])
    assert main([*line.split(), "--json", "--plot", "e.png"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [(r["success"], r["classical_ceiling"], r["advantage"]) for r in rows] == [
        (1, pytest.approx(0.5), True)
    ] * 2
    assert Path("e.png").read_bytes().startswith(b"\x89PNG")
    assert main(["experiment", "majority", "--bits", "4", "--method", "bisect"]) == 1
