"""Runs the notebooks. As a script, it stores fresh outputs in those named, or in all."""

import json
import re
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def executed(path, folder):
    notebook = nbformat.read(path, as_version=4)
    options = {"record_timing": False, "coalesce_streams": True, "timeout": 600}
    NotebookClient(notebook, **options).execute(cwd=str(folder))
    notebook.metadata.language_info = {"name": "python"}
    return notebook


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def figures(notebook):
    return sum("image/png" in output.get("data", ()) for output in outputs(notebook))


def complaints(notebook):
    return [o for o in outputs(notebook) if o.output_type == "error" or o.get("name") == "stderr"]


def test_there_are_six():
    assert [path.name[0] for path in NOTEBOOKS] == list("123456")


@each_notebook
def test_it_runs_quietly_and_draws_its_stored_figures(path, tmp_path):
    fresh = executed(path, tmp_path)
    assert complaints(fresh) == []
    assert figures(fresh) == figures(nbformat.read(path, as_version=4)) > 0
    assert not list(tmp_path.iterdir())


@each_notebook
def test_it_is_stored_run_small_and_free_of_machine_details(path):
    stored = nbformat.read(path, as_version=4)
    nbformat.validate(stored)
    counts = [cell.execution_count for cell in stored.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert complaints(stored) == []
    assert path.stat().st_size < 300_000
    for output in outputs(stored):
        output.get("data", {}).pop("image/png", None)
    assert not re.search(r"/(home|tmp|Users)/| at 0x|\d\d:\d\d:\d\d", json.dumps(stored))


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else NOTEBOOKS:
        with tempfile.TemporaryDirectory() as folder:
            nbformat.write(executed(path, folder), path)
