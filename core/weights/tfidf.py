"""Posterior tf-idf under a snapshot's idf."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.compiled import compiled
from latticetag.core.sparse import TERM_SPACE, Rows
from latticetag.core.terms import CORE, Terms
from latticetag.core.weights.frequencies import DocumentFrequencies, inverse_frequency

LEAST_FREQUENCY = 0.25  # a rarer term was only ever a faint guess of the recogniser's
FINE_WEIGHT = 0.5
INDEXED_TERMS = 64


class Vectors(NamedTuple):
    """The same documents for the scorer and for the index, each row of length 1."""

    full: Rows
    """Every term, as a column of the vocabulary. Column 0 stands for all unknown terms."""
    core: Rows
    """The heaviest core terms, known or not, so that a new example's new words are found."""
    lengths: Floats
    """How much each row says: its length before scaling, in units of the rarest term's idf."""


@dataclass(frozen=True)
class TfIdf:
    """Equation 2 of the LSH paper. Scaling to length 1 takes the place of its denominator."""

    vocabulary: Ints
    idf: Floats
    """By column: one for unknown terms, then one for each term of the vocabulary."""
    damped: bool
    """A count c weighs c ** 0.75, which lifts doubtful words and curbs repeats."""

    @cached_property
    def column_of(self) -> Ints:
        columns = np.zeros(TERM_SPACE, np.int32)
        columns[self.vocabulary] = np.arange(1, len(self.idf))
        return columns

    @classmethod
    def fit(cls, frequencies: DocumentFrequencies, damped: bool) -> "TfIdf":
        vocabulary = np.flatnonzero(frequencies.holding >= LEAST_FREQUENCY).astype(np.int32)
        holding = np.concatenate(([0], frequencies.holding[vocabulary]))
        # One document more, so that a model of a single example still tells terms apart.
        idf = inverse_frequency(frequencies.documents + 1, holding)
        return cls(vocabulary, idf.astype(np.float32), damped)

    def weigh(self, counts: Rows) -> Vectors:
        columns, values, lengths = _weigh(*counts, self.column_of, self.idf, self.damped)
        core = Rows(*_heaviest_core(counts.offsets, counts.terms, values))
        return Vectors(Rows(counts.offsets, columns, values), core, lengths)

    def weigh_one(self, terms: Terms) -> Vectors:
        return self.weigh(Rows.one(terms.ids, terms.counts))


@compiled
def _weigh(
    offsets: Longs, terms: Ints, counts: Floats, column_of: Ints, idf: Floats, damped: bool
) -> tuple[Ints, Floats, Floats]:
    columns, values = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    lengths = np.empty(len(offsets) - 1, np.float32)
    for at in range(len(terms)):  # a loop of its own, so that the cache misses overlap
        columns[at] = column_of[terms[at]]
    for row in range(len(lengths)):
        squares = 1e-12
        for at in range(offsets[row], offsets[row + 1]):
            count = np.sqrt(counts[at] * np.sqrt(counts[at])) if damped else counts[at]
            values[at] = count * idf[columns[at]] * (1.0 if terms[at] & CORE else FINE_WEIGHT)
            squares += values[at] * values[at]
        length = np.float32(np.sqrt(squares))
        lengths[row] = length / idf[0]
        for at in range(offsets[row], offsets[row + 1]):
            values[at] /= length
    return columns, values, lengths


@compiled
def _heaviest_core(offsets: Longs, terms: Ints, values: Floats) -> tuple[Longs, Ints, Floats]:
    kept_offsets = np.zeros(len(offsets), np.int64)
    kept_terms, kept = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    for row in range(len(offsets) - 1):
        first = last = kept_offsets[row]
        for at in range(offsets[row], offsets[row + 1]):
            kept_terms[last], kept[last] = terms[at], values[at]
            last += terms[at] & CORE

        least = np.float32(0)  # bisected to where just enough terms stay
        for step in range(1, 11 if last - first > INDEXED_TERMS else 0):
            trial, heavier = least + np.float32(1 / (1 << step)), 0
            for at in range(first, last):
                heavier += kept[at] >= trial
            least = trial if heavier >= INDEXED_TERMS else least
        size, squares = first, 1e-12
        for at in range(first, last):
            if kept[at] >= least and size - first < 2 * INDEXED_TERMS:
                kept_terms[size], kept[size] = kept_terms[at], kept[at]
                squares += kept[at] * kept[at]
                size += 1
        for at in range(first, size):
            kept[at] /= np.sqrt(squares)
        kept_offsets[row + 1] = size
    return kept_offsets, kept_terms[: kept_offsets[-1]], kept[: kept_offsets[-1]]
