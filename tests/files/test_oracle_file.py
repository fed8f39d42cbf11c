import numpy as np
import pytest
from oracles import oracle
from qiskit import qasm2, qasm3, qpy
from qiskit.quantum_info import Operator

import qlearn_circuits as ql
from qlearn_circuits.files.oracle_file import read_oracle

TWO = 'OPENQASM 2.0;\ninclude "qelib1.inc";\n'
THREE = 'OPENQASM 3.0;\ninclude "stdgates.inc";\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "oracle"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_oracle(path)

    (tmp_path / "mine.inc").write_text("gate both a, b { cz a, b; }")
    return read


def test_what_qiskit_writes(read, tmp_path):
    answers = np.arange(8) % 3 == 0
    circuit = oracle(answers, 3, bit=True, work=True)
    for text in (qasm2.dumps(circuit), qasm3.dumps(circuit)):
        loaded = read(text.replace("\n", "\r\n").encode("utf-8-sig"))
        teacher = ql.Teacher(membership_bit=loaded, qubits=3)
        assert [teacher.ask_membership(x) for x in range(8)] == list(answers)
    with (tmp_path / "saved").open("wb") as file:
        qpy.dump(circuit, file)
    assert read_oracle(tmp_path / "saved") == circuit


@pytest.mark.parametrize(
    "content",
    [
        'include "qelib1.inc"; qreg r[2]; cz r[0],r[1];',
        'include "stdgates.inc"; qubit[2] r; cz r[0], r[1];',
        "/* first */ " + THREE + "// not OPENQASM 2\nqubit a; qubit b; cz a, b;",
        TWO + "// the gate cp is a phase\nqreg r[2]; cp(pi) r[0],r[1];",
        TWO + "qreg r[2]; cs r[0],r[1]; cs r[1],r[0];",
        TWO + "qreg r[2]; gphase(0.4) ; cz r[0],r[1];",
        TWO + "gate swap a,b { cz a,b; } qreg r[2]; swap r[0],r[1];",
        TWO + "gate both a,b { cp(2*asin(1)) a,b; } qreg r[2]; both r[0],r[1];",
        TWO + "opaque delay(t) a; qreg r[2]; delay(5) r[0]; cz r[0],r[1];",
        TWO + 'include "mine.inc"; qreg r[2]; both r[0],r[1];',
        THREE + 'include "mine.inc"; qubit[2] r; both r[0], r[1];',
        TWO + "gate inner a,b { cz a,b; } gate outer a,b { inner a,b; } // no call",
        THREE + "gate only a, b { ctrl @ z a, b; }",
        THREE + "qubit[2] r; for int i in [0:3] { cp(pi/4) r[0], r[1]; }",
        THREE + "cz $0, $1;",
        (TWO + "// é\nqreg r[2]; cz r[0],r[1];").encode("cp1252"),
    ],
)
def test_ways_to_write_one_oracle(read, content):
    gate = ql.Teacher(read(content)).membership
    assert Operator(gate).equiv(np.diag([1, 1, 1, -1]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("a,b\n1,0", "cannot read.*line 1"),
        (b"\xff", "cannot read"),
        (TWO.encode("utf-16"), "not UTF-8"),
        (TWO + "qreg r[1]; frob r[0];", "'frob' is not defined"),
        (THREE + "qubit[2] r;\nfor int i in [0:1] { z r[i]; }\nz r;", "for loop on line 4"),
        (THREE + "qubit r;\ndef f(qubit a) { z a; }", "subroutine definition on line 4"),
        ("OPENQASM 3.0; qubit r; z r;", 'add the line include "stdgates.inc"'),
        (THREE + 'include "absent.inc";', "includes 'absent.inc'"),
        (THREE + "gate mark a { z a; } qubit[2] r;", "'mark' and never applies it"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)
