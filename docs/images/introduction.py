"""Draws the pictures of docs/introduction.md. Run it from the project's folder."""

from pathlib import Path

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

import qlearn_circuits as ql

SECRET, BLUE, ORANGE = 37, "#0072B2", "#E69F00"


def steps(ships: ql.ConceptClass) -> Figure:
    """The class, the state after one query, and what a measurement then gives."""
    figure = Figure(figsize=(12, 3.4), layout="constrained")
    table, state, once, amplified = figure.subplots(1, 4)
    cells = np.arange(ships.size)
    shades = ships.table().astype(int)
    shades[SECRET] *= 2
    table.imshow(shades, cmap=ListedColormap(["#F2F2F2", BLUE, ORANGE]), aspect="auto")
    table.set(title="The class: a row for each ship", xlabel="cell x", ylabel="concept")
    signs = ships.query_matrix()[:, SECRET]
    state.bar(cells, signs, width=1, color=np.where(signs < 0, ORANGE, BLUE))
    state.set(title="After one query", xlabel="cell x", ylabel="amplitude")
    for axes, method, title in (
        (once, "impatient", "After the transform S"),
        (amplified, "amplified", "After amplification"),
    ):
        chances = ql.plan(ships, method).distribution(SECRET)
        axes.bar(cells, chances, width=1, color=np.where(cells == SECRET, ORANGE, BLUE))
        axes.set(title=title, xlabel="outcome", ylabel="probability", ylim=(0, 1.05))
    return figure


if __name__ == "__main__":
    folder, ships = Path(__file__).parent, ql.Battleship(64, 3)
    steps(ships).savefig(folder / "introduction.png", dpi=90)
    circuit = ql.plan(ships).circuit(ships.teacher(SECRET))
    ql.draw(circuit, "mpl").savefig(folder / "circuit.png", dpi=60, bbox_inches="tight")
