import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from qiskit.providers.fake_provider import GenericBackendV2

import qlearn_circuits as ql
from qlearn_circuits.concepts.registry import FAMILIES
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS
from qlearn_circuits.studies import plots

PNG = b"\x89PNG"


@pytest.fixture
def ax():
    return Figure().subplots()


def labelled(ax):
    handles, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def test_the_query_matrix_has_a_column_for_each_concept(ax):
    rows = [[1, 0, 0], [1, 1, 0]]
    assert plots.query_matrix(ql.TruthTable(rows), ax) is ax
    assert ax.images[0].get_array().T.tolist() == rows


def test_majority_has_its_signs_by_weight(ax):
    marks = labelled(plots.spectrum(ql.Majority(4), ax))
    assert marks["λ < 0"].get_offsets().tolist() == [[0, 1.5], [1, 1.5], [4, 1.5]]
    assert marks["λ > 0"].get_offsets().tolist() == [[2, 0.5], [3, 0.5]]
    assert "weight" in ax.get_xlabel()


def test_complex_eigenvalues_show_their_phases_and_zeros(ax):
    marks = labelled(plots.spectrum(ql.Battleship(16, 4), ax))
    assert marks["zero"].get_offsets()[:, 0].tolist() == [4, 8, 12]
    assert ax.figure.axes[1].get_ylabel() == "phase of λ"


def test_a_class_without_symmetry_shows_singular_values(ax):
    plots.spectrum(ql.BernsteinVazirani(3), ax)
    assert np.allclose(ax.collections[-1].get_offsets()[:, 1], np.ones(8))


def test_success_follows_the_plans_and_noise_lowers_it(ax):
    concepts, device = ql.Grover(8), GenericBackendV2(3, seed=1)
    lines = labelled(plots.success(concepts, ax, backend=device, iterations=3, seed=1))
    ideal = [ql.plan(concepts, iterations=m).success_probability for m in range(4)]
    assert lines["ideal"].get_ydata() == pytest.approx(ideal)
    noisy = ax.containers[0].lines[0].get_ydata()
    assert noisy[0] == pytest.approx(ideal[0], abs=0.1)
    assert noisy[2] < ideal[2] - 0.03


def test_too_many_noisy_runs_are_refused(ax):
    with pytest.raises(ql.LimitError, match="iterations="):
        plots.success(ql.Grover(2**20), ax, backend=GenericBackendV2(3, seed=1))


@pytest.mark.parametrize(
    "concepts", [ql.Majority(4), ql.Majority(8), ql.Grover(5), ql.BernsteinVazirani(80)], ids=repr
)
def test_counts_and_predictions_both_sum_to_one(concepts, ax):
    plan = ql.plan(concepts)
    result = ql.learn(plan, concepts.teacher(3), seed=1)
    marks = labelled(plots.counts(result, plan, ax))
    measured = [bar.get_width() for bar in marks["measured, 95% interval"]]
    predicted = marks["predicted without noise"].get_xdata()
    assert (sum(measured), sum(predicted)) == pytest.approx((1, 1))
    assert (max(measured), max(predicted)) == pytest.approx(
        (result.success_rate, plan.success_probability)
    )


def test_without_a_guess_nothing_is_predicted_unless_the_target_is_given(ax):
    concepts = ql.Majority(3)
    plan = ql.plan(concepts)
    result = ql.learn(plan, ql.Teacher(concepts.teacher(1).membership), seed=1)
    assert list(labelled(plots.counts(result, plan, ax))) == ["measured, 95% interval"]
    assert "no answer" in ax.get_title()
    assert len(labelled(plots.counts(result, plan, Figure().subplots(), target=1))) == 2
    with pytest.raises(ValueError, match="the plan that was run"):
        plots.counts(replace(result, method="exact"), plan, ax)


@settings(max_examples=8)
@given(st.text("$\\_^{x<\n猫", max_size=8))
def test_names_stay_text(tmp_path_factory, name):
    concepts = ql.TruthTable([[0, 0], [0, 1], [1, 1]], names=[f"${name}$", "$\\no{$", "c"])
    plan, file = ql.plan(concepts, "classical"), tmp_path_factory.mktemp("names") / "a.svg"
    plots.save_result(ql.learn(plan, concepts.teacher(0)), plan, file)
    assert "<!-- $\\no{$ -->" in file.read_text("utf-8")


@pytest.mark.parametrize("family", FAMILIES.values())
def test_every_family_can_be_saved(family, tmp_path):
    plots.save_plan(ql.plan(family(*family.examples[-1])), tmp_path / "plan.png")
    assert (tmp_path / "plan.png").read_bytes().startswith(PNG)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_drawn(method):
    for concepts in (ql.Battleship(16, 3), ql.Majority(5)):
        try:
            plan = ql.plan(concepts, method)
        except NotApplicable:
            continue
        star = plots.budget(plan, Figure().subplots()).lines[-1]
        assert star.get_xydata().tolist() == [[plan.queries, plan.success_probability]]
        result = ql.learn(plan, concepts.teacher(2), seed=1)
        marks = labelled(plots.counts(result, plan, Figure().subplots()))
        assert sum(marks["predicted without noise"].get_xdata()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("concepts", "method"),
    [
        (ql.Majority(2000), "amplified"),
        (ql.Majority(2002), "amplified"),
        (ql.HammingBall(3000, 0), "classical"),
        (ql.BernsteinVazirani(10_000), "impatient"),
        (ql.Battleship(2**256, 2**254), "bisect"),
        (ql.Grover(2**200), "exact"),
        (ql.Battleship(2**16, 4), "amplified"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_widest_plans_can_be_saved(concepts, method, tmp_path):
    plots.save_plan(ql.plan(concepts, method), tmp_path / "plan.png")
    assert (tmp_path / "plan.png").read_bytes().startswith(PNG)


def test_a_sweep_has_a_line_for_each_learner_and_option(ax):
    sizes = {"size": [4, 16, 64], "length": [3, 5]}
    rows = ql.sweep("battleship", ["classical", "amplified"], **sizes, run=False, workers=0)
    lines = labelled(plots.queries(rows, ax))
    assert lines["amplified, length=3"].get_xydata().tolist() == [[2, 1], [4, 1], [6, 4]]
    assert lines["classical, length=5"].get_xydata().tolist() == [[4, 6], [6, 15]]
    gates = labelled(plots.gates(rows, Figure().subplots()))
    assert list(gates) == ["amplified, length=3", "amplified, length=5"]
    assert all(line.get_color() == lines[name].get_color() for name, line in gates.items())


@pytest.mark.parametrize(("name", "message"), [("a.txt", ".png"), ("no/a.png", "no folder")])
def test_a_bad_file_is_refused(name, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        plots.check_file(tmp_path / name)


def test_without_matplotlib_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match="the extra 'plot'"):
        plots.check_file(tmp_path / "a.png")
    with pytest.raises(ImportError, match="the extra 'plot'"):
        plots.spectrum(ql.Majority(4))


def test_saving_a_plan_loads_neither_pyplot_nor_qiskit(tmp_path):
    code = (
        "import sys, qlearn_circuits as ql; from qlearn_circuits.studies import plots;"
        "plots.save_plan(ql.plan(ql.Majority(4)), 'a.pdf');"
        "print({'matplotlib.pyplot', 'qiskit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path).strip() == b"set()"


def test_learners_lie_under_the_quantum_ceiling(ax):
    lines = labelled(plots.ceilings(ql.Majority(4), ax, queries=2))
    quantum, classical = (lines[f"{kind} ceiling"].get_ydata() for kind in ("quantum", "classical"))
    assert classical == pytest.approx([1 / 16, 2 / 16, 4 / 16])
    assert lines["optimal"].get_ydata() == pytest.approx(quantum[1:], abs=1e-3)
    assert lines["patient"].get_ydata()[1] == pytest.approx(0.9587, abs=1e-4)
    assert lines["amplified (with equivalence)"].get_xdata().tolist() == [1]


def test_a_weaker_ceiling_is_drawn_as_one(ax):
    lines = labelled(plots.ceilings(ql.Battleship(2**200, 2**198), ax))
    assert "quantum ceiling (a weaker bound)" in lines


@pytest.mark.parametrize("method", ["optimal", "impatient"])
def test_a_task_is_drawn_by_its_answers(method, ax, tmp_path):
    task = ql.Task(ql.BitStrings(2), answers=["no", "no", "no", "yes"])
    plan = ql.plan(task, method)
    result = ql.learn(plan, task.teacher(3), seed=1)
    marks = labelled(plots.counts(result, plan, ax, target=3))
    assert [label.get_text() for label in ax.get_yticklabels()] == ["no", "yes"]
    assert marks["predicted without noise"].get_xdata()[1] == pytest.approx(plan.success_for(3))
    assert len(labelled(plots.counts(result, plan, Figure().subplots()))) == 1
    for draw in plots.query_matrix, plots.spectrum, plots.success:
        assert "BitStrings(2)" in draw(task, Figure().subplots()).get_title()
    assert "Task(" in plots.budget(plan, Figure().subplots()).get_title()
