"""Sparse vectors over terms, singly or as the rows of a matrix."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs

TERM_SPACE = 1 << 22
"""A term is a hash below this, so no vocabulary is kept and none can outgrow memory."""


class Rows(NamedTuple):
    """Row `r` holds the terms and values from `offsets[r]` up to `offsets[r + 1]`."""

    offsets: Longs
    terms: Ints
    values: Floats

    @classmethod
    def one(cls, terms: Ints, values: Floats) -> "Rows":
        return cls(np.array((0, len(terms)), np.int64), terms, values)

    @classmethod
    def stack(cls, vectors: Iterable[tuple[Ints, Floats]]) -> "Rows":
        """Keeps no vector longer than it takes to copy it."""
        offsets, all_terms, all_values = [0], bytearray(), bytearray()
        for terms, values in vectors:
            offsets.append(offsets[-1] + len(terms))
            all_terms += terms.data
            all_values += values.data
        columns = np.frombuffer(all_terms, np.int32), np.frombuffer(all_values, np.float32)
        return cls(np.array(offsets, np.int64), *columns)

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Ints | Longs) -> "Rows":
        lengths = self.offsets[rows + 1] - self.offsets[rows]
        offsets = np.concatenate(([0], np.cumsum(lengths)))
        places = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        return Rows(offsets, self.terms[places], self.values[places])

    def row(self, row: int) -> "Rows":
        span = slice(self.offsets[row], self.offsets[row + 1])
        return Rows.one(self.terms[span], self.values[span])
