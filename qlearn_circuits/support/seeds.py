"""One seed from the user, and unrelated ones from it for each use.

Without a seed, a call that takes shots draws a fresh one and reports it, and all others use 0.
"""

import secrets
import zlib

import numpy as np

from .checks import integer


def seed_for_shots(seed: int | None) -> int:
    """The user's seed, or a fresh one that can be reported and used again."""
    return secrets.randbits(31) if seed is None else integer("seed", seed, 0)


def seed_for_building(seed: int | None) -> int:
    """The user's seed, or the fixed one."""
    return 0 if seed is None else integer("seed", seed, 0)


def derived(seed: int, purpose: str, index: int = 0) -> int:
    """A seed for one use. Aer's streams overlap for neighbouring seeds, so these are hashed."""
    sequence = np.random.SeedSequence(seed, spawn_key=(zlib.crc32(purpose.encode()), index))
    return int(sequence.generate_state(1)[0] >> 1)
