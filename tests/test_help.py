"""``help()`` is enough: every public name lists its arguments and has an example that runs."""

import doctest
import importlib
import inspect
import pkgutil
from pathlib import Path

import pytest

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.studies import plots
from qlearn_circuits.studies.sweep import read_sweep

REFERENCE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
PUBLIC = [
    *(getattr(ql, name) for name in ql.__all__),
    *(getattr(gates, name) for name in gates.__all__ if f"| `{name}(" in REFERENCE),
    *(getattr(plots, name) for name in plots.__all__),
    read_sweep,
]
MODULES = [
    found.name
    for found in pkgutil.walk_packages(ql.__path__, "qlearn_circuits.")
    if not found.name.endswith("__main__")
]


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_arguments_and_an_example(public):
    text = inspect.getdoc(public)
    assert "Args:" in text
    assert ">>>" in text.partition("Example:")[2]
    if inspect.isfunction(public):
        assert [
            name for name in inspect.signature(public).parameters if f"{name}:" not in text
        ] == []


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = {
        name: doctest.testmod(
            importlib.import_module(name), extraglobs={"ql": ql}, optionflags=flags
        )
        for name in ["qlearn_circuits", *MODULES]
    }
    assert sum(result.attempted for result in results.values()) > len(PUBLIC)
    assert [name for name, result in results.items() if result.failed] == []
