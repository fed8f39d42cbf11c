import pytest
from dense import outcomes
from matplotlib.colors import to_hex

import qlearn_circuits as ql
from qlearn_circuits.files.drawing import outlined


def circuit_for(concepts):
    return ql.plan(concepts, iterations=1).circuit(concepts.teacher(5))


def test_the_teachers_boxes_have_colours_of_their_own():
    axes = ql.draw(circuit_for(ql.Battleship(16, 3)), "mpl").axes[0]
    fills = [to_hex(patch.get_facecolor()) for patch in axes.patches]
    assert (fills.count("#e69f00"), fills.count("#f0e442"), fills.count("#0072b2")) == (3, 1, 7)


@pytest.mark.parametrize(
    "concepts", [ql.Battleship(16, 3), ql.Majority(4), ql.Battleship(12, 3)], ids=repr
)
def test_an_outline_opens_the_transforms_and_changes_nothing(concepts):
    circuit = circuit_for(concepts)
    opened = outlined(circuit)
    assert opened.count_ops()["membership"] == 3
    assert "impatient_transform" not in opened.count_ops()
    assert outcomes(opened) == pytest.approx(outcomes(circuit), abs=1e-6)


def test_latex_is_ascii():
    source = ql.draw(circuit_for(ql.Battleship(16, 3)), "latex_source", outline=True)
    assert source.isascii()
    assert "\\Qcircuit" in source
    assert "Membership" in source
