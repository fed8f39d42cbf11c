"""A circuit as a file: OpenQASM 3, QPY or a drawing."""

import io

from qiskit import QuantumCircuit, qasm3, qpy

from .drawing import draw

TEXT_FORMATS = ("text", "qasm3", "latex")
_PICTURES = ("png", "svg", "pdf")


def checked_format(name: str) -> str:
    """The format's own name, if there is such a format."""
    name = "qasm3" if name.lower() == "qasm" else name.lower()
    known = (*TEXT_FORMATS, "qpy", *_PICTURES)
    if name not in known:
        raise ValueError(
            f"there is no format {name!r}; use --format with one of {', '.join(known)}"
        )
    return name


def exported(circuit: QuantumCircuit, name: str) -> bytes:
    """The content of a file in this format."""
    stream = io.BytesIO()
    if name == "qpy":
        qpy.dump(circuit, stream)
        return stream.getvalue()
    if name == "qasm3":
        return str(qasm3.dumps(circuit)).encode()
    if name == "text":
        return f"{draw(circuit)}\n".encode()
    if name == "latex":
        return str(draw(circuit, "latex_source")).encode()
    figure = draw(circuit, "mpl")
    figure.savefig(stream, format=name, bbox_inches="tight")
    return stream.getvalue()


def has_matrices(circuit: QuantumCircuit) -> bool:
    """Whether it holds instructions that OpenQASM lacks, or would export without their phase."""
    boxes = {item.name: item.operation for item in circuit.data if not item.is_standard_gate()}
    if boxes.keys() & {"unitary", "diagonal", "pauli"}:
        return True
    definitions = (getattr(box, "definition", None) for box in boxes.values())
    return any(has_matrices(definition) for definition in definitions if definition)
