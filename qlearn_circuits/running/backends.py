"""Backends by name."""

import difflib

from qiskit.providers import BackendV2

from .ibm.service import ibm_backend, is_ibm_name


def backend_named(
    name: str, *, instance: str | None = None, qubits: int | None = None
) -> BackendV2 | None:
    """The backend that a command or a sweep names.

    Args:
        name: ``aer``, which is noiseless and gives None; a device model such as
            ``fake_kingston``; an IBM device such as ``ibm_kingston``; or ``least-busy``.
        instance: The IBM instance to use.
        qubits: The fewest qubits that an IBM device must have.

    Example:
        >>> ql.backend_named("fake_manila").num_qubits
        5
    """
    if not isinstance(name, str):
        raise TypeError(f"a backend's name must be a string such as 'aer', not {name!r:.60}")
    if name.lower() == "aer":
        return None
    if is_ibm_name(name):
        return ibm_backend(name.lower(), instance=instance, qubits=qubits)
    key = name.lower().replace("_", "").replace("-", "").removesuffix("v2")
    try:
        models = _device_models()
    except ImportError:
        if key.startswith("fake"):
            raise ValueError(
                f"the device model {name!r} comes with qiskit-ibm-runtime; "
                "install it, or the extra 'ibm', with pip"
            ) from None
        models = {}
    for known, model in models.items():
        if known.replace("_", "") == key:
            return model()
    places = [known.removeprefix("fake_") for known in models]
    near = [f"fake_{p}" for p in difflib.get_close_matches(key.removeprefix("fake"), places)]
    hint = f" (did you mean {' or '.join(near)}?)" if near else ""
    raise ValueError(
        f"there is no backend {name!r:.60}{hint}; use aer, a device model such as "
        "fake_kingston, an IBM device such as ibm_kingston, or least-busy"
    )


def _device_models() -> dict[str, type[BackendV2]]:
    from qiskit_ibm_runtime import fake_provider

    kinds = (kind for kind in vars(fake_provider).values() if isinstance(kind, type))
    return {name: kind for kind in kinds if (name := getattr(kind, "backend_name", None))}
