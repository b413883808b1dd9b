"""Random numbers that are the same on every machine and in every release."""

import hashlib

import numpy as np

from latticetag.core.arrays import Doubles


def uniform(seed: bytes, count: int) -> Doubles:
    """Strictly between 0 and 1."""
    words = np.frombuffer(hashlib.shake_128(seed).digest(4 * count), "<u4")
    return (words.astype(np.float64) + 0.5) / 2**32
