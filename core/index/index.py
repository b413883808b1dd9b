"""The index: examples' vectors by id, with hashing to find candidates and exact re-ranking."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from latticetag.core.arrays import Floats, Ints, with_room
from latticetag.core.index.buckets import Buckets
from latticetag.core.index.ranking import count_holders, nearest, shared_part
from latticetag.core.sparse import TERM_SPACE, Rows

SCANNED_ROWS = 256  # in an index this small, ranking every row is as quick as hashing


class HashFamily(Protocol):
    def buckets(self) -> Buckets:
        """Empty tables for this family."""

    def keys(self, vectors: Rows) -> Ints:
        """A key for each vector and table."""

    def candidates(self, buckets: Buckets, keys: Ints) -> Ints:
        """The rows worth ranking for a query with these keys."""


class Neighbours(NamedTuple):
    rows: Ints
    similarities: Floats
    """Cosines, falling."""
    candidates: int
    fell_back: bool
    """The buckets held nothing related, so every row was ranked."""


class Index:
    """Each id owns one or more rows of core terms, of length 1 and at most 255 terms.

    Answers depend only on what the index holds, not on the order of changes.
    """

    def __init__(self, family: HashFamily) -> None:
        self._family = family
        self._clear()

    def __len__(self) -> int:
        return self._buckets.rows

    def insert(self, heights: Mapping[str, int], vectors: Rows) -> None:
        """Add or replace ids. Each takes as many of the rows as `heights` says, in order."""
        for name in filter(self._rows_of.__contains__, heights):
            self.remove(name)
        first, ranks = len(self.owners), []
        for name, height in heights.items():
            self._rows_of[name] = range(len(self.owners), len(self.owners) + height)
            self.owners += [name] * height
            ranks += [zlib.crc32(name.encode(), part) >> 1 for part in range(height)]
        self._store(first, vectors)
        self._buckets.add(self._family.keys(vectors), np.array(ranks, np.int32))
        count_holders(self._holders, vectors.terms, 1)

    def remove(self, name: str) -> int:
        """Returns how many rows the id had."""
        rows = self._rows_of.pop(name)
        self._buckets.remove(rows)
        offsets, terms, _ = self._vectors
        count_holders(self._holders, terms[offsets[rows.start] : offsets[rows.stop]], -1)
        if len(self.owners) > 2 * len(self) + SCANNED_ROWS:
            contents = self.contents()
            self._clear()
            self.insert(*contents)
        return len(rows)

    def search(self, query: Rows, wanted: int) -> Neighbours:
        shared = Rows(*shared_part(query.terms, query.values, self._holders))
        hashed = len(self) > SCANNED_ROWS
        if hashed or not len(shared.terms):
            candidates = self._family.candidates(self._buckets, self._family.keys(shared)[0])
            rows, similarities = self._rank(shared, candidates, wanted)
            if len(rows) or not len(shared.terms):
                return Neighbours(rows, similarities, len(candidates), fell_back=False)
        return self.scan(shared, wanted)._replace(fell_back=hashed)

    def scan(self, query: Rows, wanted: int) -> Neighbours:
        """Exact search."""
        rows, similarities = self._rank(query, self._buckets.live_rows(), wanted)
        return Neighbours(rows, similarities, len(self), fell_back=False)

    def vector(self, row: int) -> Rows:
        return self._vectors.row(row)

    def contents(self) -> tuple[dict[str, int], Rows]:
        """What `insert` needs to make this index again."""
        heights = {name: len(rows) for name, rows in self._rows_of.items()}
        return heights, self._vectors.take(self._buckets.live_rows())

    def _clear(self) -> None:
        self.owners: list[str] = []
        """The id of each row."""
        self._rows_of: dict[str, range] = {}
        self._vectors = Rows.stack([])
        self._buckets = self._family.buckets()
        self._holders = np.zeros(TERM_SPACE // 2, np.int32)

    def _store(self, first: int, vectors: Rows) -> None:
        used = self._vectors.offsets[first]
        size = used + len(vectors.terms)
        offsets = with_room(self._vectors.offsets, len(self.owners) + 1)
        terms, values = with_room(self._vectors.terms, size), with_room(self._vectors.values, size)
        offsets[first : len(self.owners) + 1] = used + vectors.offsets
        terms[used:size], values[used:size] = vectors.terms, vectors.values
        self._vectors = Rows(offsets, terms, values)

    def _rank(self, query: Rows, candidates: Ints, wanted: int) -> tuple[Ints, Floats]:
        ranks = self._buckets.ranks
        return nearest(query.terms, query.values, candidates, wanted, *self._vectors, ranks)
