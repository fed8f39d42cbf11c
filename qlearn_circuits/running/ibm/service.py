"""The user's IBM account: which instance and device to use, and errors that hide its token."""

import contextlib
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from qiskit.providers import BackendV2

from ...support.progress import report

LEAST_BUSY = "least-busy"
_AUTO = "auto"
"""The client's word for an instance that is not named."""
_UNPAID = ("free", "trial")
"""IBM's kinds of plan that cost nothing, in the order that the client prefers them."""

_NO_ACCOUNT = (
    "no IBM account was found; save one with QiskitRuntimeService.save_account, or set "
    "QISKIT_IBM_TOKEN. To simulate a device without one, use the backend fake_kingston"
)
_NAME_ONE = "to spend on one, name it with instance= or --instance"
_log = logging.getLogger(__name__)


class JobError(RuntimeError):
    """IBM could not be reached, refused a request, or ended a job without a result."""


def is_ibm_name(name: object) -> bool:
    """Whether ``name`` stands for real hardware, which takes an account."""
    return isinstance(name, str) and (name.lower() == LEAST_BUSY or name.lower().startswith("ibm_"))


def is_ibm_backend(backend: object) -> bool:
    """Whether this is a real device. If the client is not loaded, it cannot be one."""
    client = sys.modules.get("qiskit_ibm_runtime")
    return client is not None and isinstance(backend, client.IBMBackend)


def ibm_backend(
    name: str, *, instance: str | None = None, qubits: int | None = None, fractional: bool = False
) -> BackendV2:
    """An IBM device, through the saved account or the ``QISKIT_IBM_…`` variables.

    Args:
        name: Such as ``"ibm_kingston"``, or ``"least-busy"`` for the working device with the
            shortest queue.
        instance: A name or CRN. By default, or with ``"auto"``, the account's own, or else only
            its free and trial ones.
        qubits: The fewest qubits that will do.
        fractional: Whether to offer the device's fractional gates, if it has any.
    """
    service = connect(instance or os.environ.get("QISKIT_IBM_INSTANCE") or None)
    with asking("list the devices", service):
        crns = _usable_instances(service)
        wanted = None if name == LEAST_BUSY else name
        found = [
            device
            for crn in crns
            for device in service.backends(wanted, instance=crn, use_fractional_gates=fractional)
        ]
        offered = found or [device for crn in crns for device in service.backends(instance=crn)]
        devices = [(device, device.configuration().n_qubits, device.status()) for device in found]
        paid = [entry["name"] for entry in service.instances() if entry["crn"] not in crns]
    others = f". Other instances ({', '.join(paid)}) were left out; {_NAME_ONE}" if paid else ""
    if not crns:
        raise ValueError(f"the IBM account has no free instance, nor one on trial{others}")
    if not offered:  # the client hides a failure to list them
        raise JobError(f"IBM listed no devices; check the network and the instance{others}")
    if not found:
        names = ", ".join(sorted({device.name for device in offered}))
        raise ValueError(f"there is no device {name!r:.40}; the account offers {names}{others}")

    widest = max(width for _, width, _ in devices)
    if widest < (qubits or 0):
        raise ValueError(
            f"the circuit needs at least {qubits} qubits and {wanted or 'the widest device'} has "
            f"{widest}; use a smaller class or a larger device{others}"
        )
    # A device that is paused for maintenance is operational, and may have the shortest queue.
    working = [
        (status.status_msg != "active", status.pending_jobs, index)
        for index, (_, width, status) in enumerate(devices)
        if width >= (qubits or 0) and status.operational
    ]
    if not working:
        what = f"{wanted} is not" if wanted else "no device that is wide enough is"
        raise JobError(f"{what} operational now; try later, or use another device{others}")
    return calibrated(devices[min(working)[-1]][0])


def calibrated(backend: Any) -> BackendV2:
    """The backend with its calibration, which the client would load on first use, unguarded."""
    with asking(f"read the calibration of {backend.name}", backend.service):
        _ = backend.target
    return backend


def connect(instance: str | None) -> Any:
    """The client's service for the user's account."""
    from qiskit_ibm_runtime import QiskitRuntimeService

    with asking("sign in to IBM"):
        return QiskitRuntimeService(instance=instance)


def paying_instance(backend: Any, instance: str | None) -> str:
    """The CRN that a job on ``backend`` is charged to, if that is free or the user named it."""
    service, crn = backend.service, str(backend._instance)  # the client has no public name for it
    with asking("list the instances", service):
        name = next((entry["name"] for entry in service.instances() if entry["crn"] == crn), crn)
        named = instance and instance != _AUTO
        allowed = instance in (name, crn) if named else crn in _usable_instances(service)
    if not allowed:
        raise ValueError(
            f"this backend would charge the job to the instance {name!r}, which you did not "
            f"name; pass instance={name!r} to spend there, or give the device by its name"
        )
    return crn


def _usable_instances(service: Any) -> list[str]:
    """The instance that the user named, or else the unpaid ones. The client would take any."""
    account = service.active_account()
    if account.get("instance"):
        return [account["instance"]]
    return [
        entry["crn"]
        for pricing in _UNPAID
        for entry in service.instances()
        if entry["pricing_type"] == pricing
        and account.get("region", "") in entry["crn"]
        and {tag.lower() for tag in account.get("tags", ())} <= set(entry["tags"] or ())
    ]


@contextlib.contextmanager
def asking(what: str, service: Any = None) -> Iterator[None]:
    """Around calls to the client: its errors become :class:`JobError`, and no token gets out."""
    from qiskit_ibm_runtime.accounts import AccountNotFoundError

    client_log = logging.getLogger("qiskit_ibm_runtime")

    def screen(entry: logging.LogRecord) -> bool:
        # Unless its log was asked for, the client's talk of choosing instances only misleads.
        if client_log.level == logging.NOTSET:
            return False
        entry.msg, entry.args = redacted(entry.getMessage(), service), ()
        return True

    report(f"waiting to {what}")
    with contextlib.ExitStack() as stack:
        caught = stack.enter_context(warnings.catch_warnings(record=True))
        for handler in client_log.handlers:
            handler.addFilter(screen)
            stack.callback(handler.removeFilter, screen)
        try:
            yield
        except AccountNotFoundError:
            raise JobError(_NO_ACCOUNT) from None
        except Exception as error:  # its own errors share no base, and it lets others through
            cause = str(getattr(error, "message", None) or error) or type(error).__name__
            if "Unable to retrieve instances" in cause:  # said of a dead network too
                cause = "IBM cannot be reached or refused the token; check the network and token"
            raise JobError(f"could not {what}: {redacted(cause, service)}") from None
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        _log.warning("IBM's client warns: %s", redacted(message, service))


def redacted(text: str, service: Any = None) -> str:
    """One line of ``text``, without the account's API key or an access token."""
    from qiskit_ibm_runtime import QiskitRuntimeService

    accounts = [{"token": os.environ.get("QISKIT_IBM_TOKEN")}]
    with contextlib.suppress(Exception):  # an unreadable account file may be the error at hand
        accounts += (
            [service.active_account()]
            if service is not None
            else QiskitRuntimeService.saved_accounts().values()
        )
    for account in accounts:
        if token := str(account.get("token") or "").strip():
            text = text.replace(token, "[token]")
    text = re.sub(r"\beyJ[\w-]+\.[\w-]+\.[\w-]*", "[token]", text)
    return " ".join(text.split()).rstrip(".")[:600]
