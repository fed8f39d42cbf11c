"""From a backend's job to its counts."""

from collections import Counter
from typing import Any


class RunError(RuntimeError):
    """A backend took a circuit and did not return its counts."""


def checked(job: Any) -> Any:
    """The result of a job. Aer reports a failure, even a lack of memory, without raising."""
    result = job.result()
    if not result.success:
        status = " ".join(str(result.status).split())
        raise RunError(f"the run on {result.backend_name} failed: {status}")
    return result


def counts_of(result: Any) -> Counter[int]:
    """A result's counts, by label."""
    return Counter({int(word, 16): n for word, n in result.data(0)["counts"].items()})
