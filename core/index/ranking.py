"""Exact cosines between a query and some of the stored rows."""

import numpy as np

from latticetag.core.arrays import Floats, Ints, Longs
from latticetag.core.compiled import compiled, compiled_in_place

_CELLS = 4096  # many times a query's terms, so that few of them share a cell


@compiled_in_place
def count_holders(holders: Ints, terms: Ints, step: int) -> None:
    """`np.add.at` would keep the GIL, and so the agents, while a whole model loads."""
    for term in terms:
        holders[term >> 1] += step


@compiled
def shared_part(terms: Ints, values: Floats, holders: Ints) -> tuple[Longs, Ints, Floats]:
    """The query without the terms that no row holds, on which its hashes would be wasted."""
    offsets = np.zeros(2, np.int64)
    shared_terms, shared = np.empty(len(terms), np.int32), np.empty(len(terms), np.float32)
    for at in range(len(terms)):
        shared_terms[offsets[1]], shared[offsets[1]] = terms[at], values[at]
        offsets[1] += holders[terms[at] >> 1] > 0
    return offsets, shared_terms[: offsets[1]], shared[: offsets[1]]


@compiled
def nearest(
    query_terms: Ints,
    query_values: Floats,
    candidates: Ints,
    wanted: int,
    offsets: Longs,
    terms: Ints,
    values: Floats,
    ranks: Ints,
) -> tuple[Ints, Floats]:
    """The nearest candidates that share a term with the query, nearest first, and their cosines."""
    # A chained hash table. Place 0 matches nothing, so that a miss takes no branch of its own.
    places = len(query_terms) + 1
    table, following = np.zeros(_CELLS, np.uint8), np.zeros(places, np.uint8)
    held, weights = np.zeros(places, np.int32), np.zeros(places, np.float32)
    for at in range(len(query_terms)):
        cell = (query_terms[at] >> 1) & (_CELLS - 1)
        following[at + 1], table[cell] = table[cell], at + 1
        held[at + 1], weights[at + 1] = query_terms[at], query_values[at]

    rows, cosines = np.empty(wanted + 1, np.int32), np.zeros(wanted + 1, np.float32)
    found = 0
    for row in candidates:  # touching the rows first lets their cache misses overlap
        for at in range(offsets[row], offsets[row + 1], 16):
            cosines[wanted] += terms[at] + values[at]
    for row in candidates:
        cosine = np.float32(0)
        for at in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            link = table[(terms[at] >> 1) & (_CELLS - 1)]
            while following[link] and held[link] != terms[at]:
                link = following[link]
            cosine += weights[link] * values[at] * np.float32(held[link] == terms[at])
        if cosine <= 0:
            continue
        place = found
        while place and (
            cosines[place - 1] < cosine
            or (cosines[place - 1] == cosine and ranks[rows[place - 1]] > ranks[row])
        ):
            rows[place], cosines[place] = rows[place - 1], cosines[place - 1]
            place -= 1
        rows[place], cosines[place] = row, cosine
        found = min(found + 1, wanted)
    return rows[:found], cosines[:found]
