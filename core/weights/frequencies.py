"""Document frequencies, from the examples and from live traffic."""

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints
from latticetag.core.compiled import compiled_in_place
from latticetag.core.sparse import TERM_SPACE, Rows

IDF_CONSTANT = 0.01  # the papers' m, or L


class DocumentFrequencies:
    """Grows a batch at a time, in fixed memory.

    A document that holds a term with probability 0.3 counts as 0.3 of a document.
    """

    def __init__(self) -> None:
        self.documents = 0.0
        self.holding: Doubles = np.zeros(TERM_SPACE)

    def add(self, counts: Rows) -> None:
        self.documents += counts.height
        _add(self.holding, counts.terms, counts.values)

    def blend(self, shares: Doubles) -> None:
        """Move halfway towards these shares of documents, for the terms where they are higher."""
        terms = np.flatnonzero(shares)
        gap = shares[terms] * self.documents - self.holding[terms]
        self.holding[terms] += np.maximum(gap, 0) / 2


def inverse_frequency(documents: float, holding: Doubles) -> Doubles:
    """log(N / n + 0.01), the second factor of equations 1 and 2 in the LSH paper."""
    return np.log(documents / np.maximum(holding, 1) + IDF_CONSTANT)


@compiled_in_place
def _add(holding: Doubles, terms: Ints, counts: Floats) -> None:
    for at in range(len(terms)):
        holding[terms[at]] += min(counts[at], 1)
