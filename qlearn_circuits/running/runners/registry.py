"""The kinds of backend, and the one place where a backend is resolved."""

from typing import TypeAlias

from qiskit.primitives import BaseSamplerV2
from qiskit.providers import BackendV2
from qiskit.transpiler import Target

from ..backends import backend_named
from ..ibm.options import IbmOptions
from .backend import BackendRunner
from .base import Runner
from .ibm import IbmRunner
from .model import ModelRunner
from .noiseless import NoiselessRunner
from .primitive import PrimitiveRunner
from .target import TargetRunner

Backend: TypeAlias = BackendV2 | BaseSamplerV2 | Target | Runner | str | None

RUNNERS: list[type[Runner]] = [
    IbmRunner,
    NoiselessRunner,
    ModelRunner,
    BackendRunner,
    TargetRunner,
    PrimitiveRunner,
]
"""The first that claims a backend runs it."""


def runner_for(backend: Backend, ibm: IbmOptions | None = None) -> Runner:
    """The runner for a backend, a sampler, a target or a name. None is noiseless Aer."""
    if isinstance(backend, Runner):
        return backend
    for kind in RUNNERS:
        if runner := kind.claim(backend, ibm or IbmOptions()):
            return runner
    if isinstance(backend, str):
        return runner_for(backend_named(backend), ibm)
    raise TypeError(
        f"backend must be None, a name, a BackendV2, a Target or a V2 sampler, not {backend!r:.60}"
    )
