import json

import pytest

from qlearn_circuits.cli import main


def test_predict_prints_one_document(capsys):
    words = "predict majority --bits 4 --backend fake_manila --best-iterations --json"
    assert main(words.split()) == 0
    document = json.loads(capsys.readouterr().out)
    assert (document["iterations"], document["refusal"]) == (0, None)
    assert document["classical_ceiling"] < document["estimated_success"] < 1


def test_learn_simulates_a_model(capsys):
    assert main(["learn", "grover", "--size=4", "--target=2", "--backend=fake_manila"]) == 0
    assert "fake_manila (noisy simulation)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--backend aer", "must be a device"),
        ("--backend fake_manilla", "did you mean fake_manila"),
        (
            "--backend fake_manila --best-iterations --iterations 1",
            "leave out --method, --iterations",
        ),
    ],
)
def test_predict_errors(capsys, words, message):
    assert main(["predict", "grover", "--size", "4", *words.split()]) == 2
    assert message in capsys.readouterr().err
