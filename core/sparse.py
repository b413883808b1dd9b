"""Sparse vectors over terms, singly or as the rows of a matrix."""

from collections.abc import Sequence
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
    def stack(cls, vectors: Sequence[tuple[Ints, Floats]]) -> "Rows":
        return cls(
            np.cumsum([0, *(len(terms) for terms, _ in vectors)], dtype=np.int64),
            np.concatenate([np.empty(0, np.int32), *(terms for terms, _ in vectors)]),
            np.concatenate([np.empty(0, np.float32), *(values for _, values in vectors)]),
        )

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
