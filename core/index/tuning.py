"""Choosing a p-stable family's parameters from the data (the LSH paper's sections 3.3 and 4.1)."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np

from latticetag.core.arrays import Ints
from latticetag.core.index.buckets import Buckets
from latticetag.core.index.index import HashFamily, Index
from latticetag.core.index.minhash import MinHash
from latticetag.core.index.stable import (
    MOST_TABLES,
    Stable,
    collision_probability,
    half_keys_needed,
    tables_needed,
)
from latticetag.core.sparse import Rows

Clock = Callable[[], float]
SAMPLE_ROWS = 200
KEY_LENGTHS = range(2, 17, 2)


def sample_of(vectors: Rows) -> Rows:
    filled = np.flatnonzero(np.diff(vectors.offsets))
    return vectors.take(filled[:: max(1, len(filled) // SAMPLE_ROWS)])


def neighbour_distance(p: int, vectors: Rows) -> float:
    """The radius r1: the median distance, in the p-norm, from a row to the nearest other."""
    index, sample = _index(MinHash(), vectors), sample_of(vectors)
    distances = []
    for query in map(sample.row, range(sample.height)):
        for row in index.search(query, 2).rows[1:].tolist():
            other = index.vector(row)
            _, places = np.unique(np.concatenate((query.terms, other.terms)), return_inverse=True)
            difference = np.bincount(places, np.concatenate((query.values, -other.values)))
            distances.append(float(np.linalg.norm(difference, p)))
    return max(float(np.median(distances)), 0.1) if distances else 1.0


def stable_family(
    p: int, width: float, radius: float, key_length: int, miss_rate: float, paired: bool
) -> Stable:
    near = collision_probability(p, width, radius)
    tables = min(tables_needed(near, key_length, miss_rate), MOST_TABLES)
    if paired:
        half_keys = half_keys_needed(tables)
        tables = half_keys * (half_keys - 1) // 2
    return Stable(p, width, key_length, tables, paired)


def quickest(families: list[Stable], vectors: Rows, clock: Clock) -> Stable:
    """The family whose queries take least time, when every row that collides is ranked.

    Under the first-2L rule alone the shortest key would always win, by looking at the fewest rows.
    """
    sample = sample_of(vectors)

    def query_time(family: Stable) -> float:
        index = _index(_Unlimited(*astuple(family)), vectors)
        index.search(sample.row(0), 1)
        started = clock()
        for row in range(sample.height):
            index.search(sample.row(row), 1)
        return clock() - started

    return min(families, key=query_time)


class _Unlimited(Stable):
    def candidates(self, buckets: Buckets, keys: Ints) -> Ints:
        return buckets.first_matching(keys, 2 if self.paired else 1, buckets.rows)


def _index(family: HashFamily, vectors: Rows) -> Index:
    index = Index(family)
    index.insert(dict.fromkeys(map(str, range(vectors.height)), 1), vectors)
    return index
