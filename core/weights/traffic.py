"""Live traffic's part in the document frequencies.

Traffic shows which words are common on air though rare in the examples: a presenter's habits, a
recogniser's favourite mistakes. It must not show that a subject's own words are common, as they
are on the day of an election, or those of an advert that plays every minute.
"""

from collections.abc import Callable, Iterable

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints
from latticetag.core.compiled import compiled
from latticetag.core.sparse import TERM_SPACE, Rows
from latticetag.core.terms import CORE, Terms
from latticetag.core.weights.frequencies import DocumentFrequencies

KEPT_TERMS = 100
LEAST_SEGMENTS = 20  # about a label, before traffic has a say on it


def traffic_record(terms: Terms) -> bytes:
    """The core terms that were probably said, packed."""
    return _probable_core(terms.ids, terms.counts).tobytes()


def read_traffic(records: Iterable[bytes]) -> Rows:
    """A row for each distinct record, in an order that does not depend on theirs."""
    ids = (np.frombuffer(record, np.int32) & (TERM_SPACE - 1) for record in sorted(set(records)))
    return Rows.stack([(terms, np.ones(len(terms), np.float32)) for terms in ids if len(terms)])


def common_on_air(traffic: Rows, subject_of: Callable[[Rows], str | None]) -> Doubles:
    """The share of segments that hold each term, under the subject where it is second commonest.

    However often one subject or one advert is heard, it moves nothing by itself.
    """
    by_subject: dict[str, list[int]] = {}
    for row in range(traffic.height):
        if subject := subject_of(traffic.row(row)):
            by_subject.setdefault(subject, []).append(row)
    top, second = np.zeros(TERM_SPACE), np.zeros(TERM_SPACE)
    for rows in by_subject.values():
        if len(rows) >= LEAST_SEGMENTS:
            frequencies = DocumentFrequencies()
            frequencies.add(traffic.take(np.array(rows)))
            held = np.flatnonzero(frequencies.holding > 2)  # fewer may be chance
            share = frequencies.holding[held] / frequencies.documents
            second[held] = np.maximum(second[held], np.minimum(top[held], share))
            top[held] = np.maximum(top[held], share)
    return second


@compiled
def _probable_core(ids: Ints, counts: Floats) -> Ints:
    kept, size = np.empty(len(ids) + 1, np.int32), 0
    for at in range(len(ids)):
        kept[size] = ids[at]
        size += ids[at] & CORE & (counts[at] >= 0.5)
    return kept[: min(size, KEPT_TERMS)]
