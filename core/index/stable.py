"""The LSH paper's hash families: projections on p-stable random vectors (its section 3)."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from latticetag.core.arrays import Floats, Ints
from latticetag.core.index.buckets import Buckets
from latticetag.core.index.seeded import uniform
from latticetag.core.sparse import Rows

MOST_TABLES = 300
_WINDOWS = 1 << 19


def collision_probability(p: int, width: float, distance: float) -> float:
    """That one hash puts two points in one bucket (Datar, Immorlica, Indyk and Mirrokni, 2004)."""
    ratio = width / distance
    if p == 1:
        return (2 * math.atan(ratio) - math.log1p(ratio**2) / ratio) / math.pi
    tail = math.sqrt(2 / math.pi) * -math.expm1(-(ratio**2) / 2) / ratio
    return math.erf(ratio / math.sqrt(2)) - tail


def rho(p: int, width: float, c: float) -> float:
    """Equation 6, for near points at distance 1 and far ones at distance c. Smaller is better."""
    near, far = (collision_probability(p, width, distance) for distance in (1, c))
    return math.log(near) / math.log(far)


def tables_needed(near: float, key_length: int, miss_rate: float) -> int:
    """Equation 8: L, so that a point which collides with probability `near` is rarely missed."""
    return math.ceil(math.log(miss_rate) / math.log1p(-(near**key_length)))


def half_keys_needed(tables: int) -> int:
    """The least s whose s(s-1)/2 pairs make that many tables."""
    return math.ceil((1 + math.sqrt(1 + 8 * tables)) / 2)


def width_from_data(p: int, sample: Rows, parts: int) -> float:
    """Section 4.1: the range of the projections, from -hm to hm, cut into equal parts.

    Cauchy's tail has no useful maximum, so for p = 1 hm is where nine in ten projections end.
    """
    return 2 * float(np.quantile(np.abs(project(p, sample, 64)), 0.9 if p == 1 else 1)) / parts


def project(p: int, vectors: Rows, hashes: int) -> Floats:
    """a·v for each vector and hash. A term reads its coordinates from a window of one table."""
    windows = sliding_window_view(_variates(p), hashes)
    starts = (vectors.terms >> 1) % _WINDOWS
    projections = np.empty((vectors.height, hashes), np.float32)
    for row, (first, last) in enumerate(pairwise(vectors.offsets.tolist())):
        projections[row] = vectors.values[first:last] @ windows[starts[first:last]]
    return projections


@dataclass(frozen=True)
class Stable:
    p: int
    width: float
    key_length: int
    tables: int
    """L."""
    paired: bool
    """Fast LSH: the tables are all pairs of a few half-keys, and not independent."""

    def buckets(self) -> Buckets:
        return Buckets(self._shape[0], keep_keys=True)

    def keys(self, vectors: Rows) -> Ints:
        """Equations 4 and 5, with each key's hashes folded into one number."""
        shifts, multipliers = self._constants
        projections = project(self.p, vectors, len(shifts))
        hashes = np.floor(projections / np.float32(self.width) + shifts).astype(np.int32)
        keys: Ints = hashes.reshape(-1, *self._shape) @ multipliers
        return keys

    def candidates(self, buckets: Buckets, keys: Ints) -> Ints:
        """Section 3.5: the first 2L rows to collide."""
        return buckets.first_matching(keys, 2 if self.paired else 1, 2 * self.tables)

    @cached_property
    def _shape(self) -> tuple[int, int]:
        """How many keys are computed, and the hashes in each."""
        if self.paired:
            return half_keys_needed(self.tables), self.key_length // 2
        return self.tables, self.key_length

    @cached_property
    def _constants(self) -> tuple[Floats, Ints]:
        keys, length = self._shape
        multipliers = (uniform(b"fold", length) * 2**31).astype(np.int32) | 1
        return uniform(b"shift", keys * length).astype(np.float32), multipliers


@cache
def _variates(p: int) -> Floats:
    """Cauchy's distribution is 1-stable and Gauss's is 2-stable."""
    count = _WINDOWS + 32 * MOST_TABLES
    angle = math.pi * (uniform(b"angle", count) - 0.5)
    if p == 1:
        return np.asarray(np.tan(angle), np.float32)
    return np.asarray(np.sqrt(-2 * np.log(uniform(b"radius", count))) * np.sin(angle), np.float32)
