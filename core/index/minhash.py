"""The default hash family: weighted min-hash, one hash to a half-key.

Each hash picks the term with the least E / weight², where E is an exponential variate fixed by
the term and the hash. Two sparse vectors pick the same term about as often as they share weight,
which random projections cannot show at the low cosines that related passages have.
"""

import math
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.compiled import compiled
from latticetag.core.index.buckets import Buckets
from latticetag.core.index.seeded import uniform
from latticetag.core.sparse import Rows

HALF_KEYS = 64
MOST_HALF_KEYS = 96
LARGE_INDEX = 50_000  # rows, from which more hashing costs less than more ranking
_WINDOWS = 1 << 14

# A term reads its variates from a window of this table.
_EXPONENTIAL = -np.log(uniform(b"latticetag", _WINDOWS + MOST_HALF_KEYS)).astype(np.float32)


@dataclass(frozen=True)
class MinHash:
    half_keys: int = HALF_KEYS

    def __post_init__(self) -> None:
        if not 2 <= self.half_keys <= MOST_HALF_KEYS:
            raise ValueError(f"expected 2 to {MOST_HALF_KEYS} half-keys")

    @classmethod
    def for_rows(cls, rows: int) -> "MinHash":
        return cls(HALF_KEYS if rows < LARGE_INDEX else MOST_HALF_KEYS)

    def buckets(self) -> Buckets:
        return Buckets(self.half_keys, keep_keys=False)

    def keys(self, vectors: Rows) -> Ints:
        return _keys(*vectors, _EXPONENTIAL, self.half_keys)

    def candidates(self, buckets: Buckets, keys: Ints) -> Ints:
        """Of the rows that match a pair of half-keys, those that match most."""
        return buckets.most_matching(keys, limit=max(100, int(0.55 * math.sqrt(buckets.rows))))


@compiled
def _keys(offsets: Longs, terms: Ints, values: Floats, exponential: Floats, tables: int) -> Ints:
    keys = np.zeros((len(offsets) - 1, tables), np.int32)
    least = np.empty(tables, np.float32)
    for row in range(len(keys)):
        picked = keys[row]
        for table in range(tables):
            least[table] = np.inf
        for at in range(offsets[row], offsets[row + 1]):
            term, scale = terms[at], np.float32(1) / (values[at] * values[at])
            window = exponential[(term >> 1) & (_WINDOWS - 1) :]
            for table in range(tables):
                draw = window[table] * scale
                picked[table] = term if draw < least[table] else picked[table]
                least[table] = draw if draw < least[table] else least[table]
    return keys
