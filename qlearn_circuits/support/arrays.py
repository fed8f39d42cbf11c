"""Names for the array types that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Reals = NDArray[np.floating[Any]]
Numbers = NDArray[Any]
"""Real or complex floats."""


def read_only(array: Numbers) -> Numbers:
    """A copy that cannot be written to."""
    copy = np.array(array)
    copy.flags.writeable = False
    return copy
