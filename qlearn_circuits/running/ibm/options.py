"""What a run on IBM hardware can be told, as one value."""

import math
import numbers
import os
from dataclasses import dataclass, fields
from typing import Any, Self

from ...support.checks import flag
from .announcing import Announce, to_stderr


@dataclass(frozen=True)
class IbmOptions:
    """The options that :func:`submit` lists. They are checked whatever the backend is."""

    timeout: float | None = None
    record: str | os.PathLike[str] | None = None
    instance: str | None = None
    insist: bool = False
    decoupling: bool = True
    twirling: bool = False
    fractional: bool | None = None
    """Whether a device given by name may use fractional gates. By default, unless twirled."""
    announce: Announce = to_stderr

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        """From a function's further keyword arguments."""
        known = [field.name for field in fields(cls)]
        for name in options.keys() - known:
            raise TypeError(f"there is no option {name!r}; those for IBM are {', '.join(known)}")
        return cls(**options)

    def __post_init__(self) -> None:
        patience(self.timeout)
        for name in ("insist", "decoupling", "twirling"):
            object.__setattr__(self, name, flag(name, getattr(self, name)))
        if self.fractional is not None and flag("fractional", self.fractional) and self.twirling:
            raise ValueError("IBM does not allow twirling with fractional gates; choose one")
        for name, fits, kind in (
            ("record", isinstance(self.record, str | os.PathLike | None), "a path"),
            ("instance", isinstance(self.instance, str | None), "a name or a CRN"),
            ("announce", callable(self.announce), "a function of one line of text"),
        ):
            if not fits:
                raise TypeError(f"{name} must be {kind}, not {getattr(self, name)!r:.40}")

    @property
    def allows_fractional(self) -> bool:
        return not self.twirling if self.fractional is None else bool(self.fractional)


def patience(timeout: float | None) -> float:
    """The seconds to wait for a job."""
    if timeout is None:
        return math.inf
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real):
        raise TypeError(f"timeout must be a number of seconds, not {timeout!r:.40}")
    if not timeout >= 0:
        raise ValueError(f"timeout must be at least 0 seconds, not {timeout}")
    return float(timeout)
