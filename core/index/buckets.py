"""The hash tables of fast LSH.

The paper keeps a table for each of the s(s-1)/2 pairs of half-keys. A row collides with the query
in one of those exactly when it matches at least two half-keys, so s tables and a counter give the
same candidates in far less memory.
"""

import numpy as np

from latticetag.core.arrays import Bytes, Ints, Longs, with_room
from latticetag.core.compiled import compiled, compiled_in_place

BUCKET_BITS = 13  # per table; keys that share a bucket only add a few candidates
_START, _SIZE, _CAPACITY, _WANTED = range(4)
_REMOVED = 128  # as a count of matches, from which no search can reach 2


class Buckets:
    """Rows are numbered as they come. Buckets share one pool; a full one moves to its end."""

    def __init__(self, tables: int, keep_keys: bool) -> None:
        self.rows = 0
        self.ranks = np.zeros(0, np.int32)
        """Breaks ties, so that no answer depends on the order in which rows came."""
        self._buckets = np.zeros((tables << BUCKET_BITS, 4), np.int32)
        self._pool = np.zeros(0, np.int32)
        self._used = 0
        self._added = 0
        self._matches = np.zeros(0, np.uint8)  # between searches, 0 or _REMOVED
        self._keys = np.zeros(0, np.int32) if keep_keys else None

    def add(self, keys: Ints, ranks: Ints) -> None:
        """A row for each row of keys. Ranks are spread evenly from 0 to 2**31."""
        first, self._added = self._added, self._added + len(keys)
        self.rows += len(keys)
        self.ranks = with_room(self.ranks, self._added)
        self.ranks[first : self._added] = ranks
        self._matches = with_room(self._matches, self._added)
        if self._keys is not None:
            self._keys = with_room(self._keys, self._added * keys.shape[1])
            self._keys[first * keys.shape[1] : self._added * keys.shape[1]] = keys.ravel()
        self._pool = with_room(self._pool, self._used + _reserve(self._buckets, keys))
        self._used = _append(self._buckets, self._pool, self._used, keys, first)

    def remove(self, rows: range) -> None:
        self.rows -= len(rows)
        self._matches[rows.start : rows.stop] = _REMOVED

    def live_rows(self) -> Ints:
        return np.flatnonzero(self._matches[: self._added] != _REMOVED).astype(np.int32)

    def most_matching(self, keys: Ints, limit: int) -> Ints:
        """About `limit` of the rows that match at least two keys, those that match most first."""
        return _most_matching(self._buckets, self._pool, self.ranks, self._matches, keys, limit)

    def first_matching(self, keys: Ints, needed: int, limit: int) -> Ints:
        """The first `limit` rows to match `needed` keys exactly, taking the tables in order."""
        assert self._keys is not None
        tables = (self._buckets, self._pool, self._keys)
        rows, earlier = _first_matching(*tables, self._matches, keys, needed, limit)
        rows[earlier:] = rows[earlier:][np.argsort(self.ranks[rows[earlier:]])]
        return rows[:limit]


@compiled_in_place
def _bucket(table: int, key: np.int32) -> int:
    scrambled = (np.int64(key) * (0x2545F491 + 0x9E376 * table)) >> 19
    return int(table << BUCKET_BITS | scrambled & ((1 << BUCKET_BITS) - 1))


@compiled_in_place
def _reserve(buckets: Ints, keys: Ints) -> int:
    """Note how large each bucket will be, and return the most pool that this can take."""
    room = 0
    for table in range(keys.shape[1]):
        for row in range(len(keys)):
            bucket = buckets[_bucket(table, keys[row, table])]
            if bucket[_WANTED] == bucket[_CAPACITY]:
                room += 2 * bucket[_CAPACITY]
            room += bucket[_WANTED] >= bucket[_CAPACITY]
            bucket[_WANTED] += 1
    return room


@compiled_in_place
def _append(buckets: Ints, pool: Ints, used: int, keys: Ints, first: int) -> int:
    for table in range(keys.shape[1]):
        for row in range(len(keys)):
            bucket = buckets[_bucket(table, keys[row, table])]
            if bucket[_WANTED] > bucket[_CAPACITY]:
                for at in range(bucket[_SIZE]):
                    pool[used + at] = pool[bucket[_START] + at]
                bucket[_START], bucket[_CAPACITY] = used, bucket[_WANTED] + bucket[_SIZE] // 2
                used += bucket[_CAPACITY]
            pool[bucket[_START] + bucket[_SIZE]] = first + row
            bucket[_SIZE] += 1
    return used


@compiled
def _most_matching(
    buckets: Ints, pool: Ints, ranks: Ints, matches: Bytes, keys: Ints, limit: int
) -> Ints:
    spans: Longs = np.empty((len(keys), 2), np.int64)
    total = 0
    for table in range(len(keys)):
        bucket = buckets[_bucket(table, keys[table])]
        spans[table, 0], spans[table, 1] = bucket[_START], bucket[_START] + bucket[_SIZE]
        total += bucket[_SIZE]
    seen, count = np.empty(total, np.uint8), 0  # how many matches each visit made
    for table in range(len(keys)):
        members, visits = pool[spans[table, 0] : spans[table, 1]], seen[count:]
        for at in range(len(members)):
            member = np.uint32(members[at])
            matches[member] += 1
            visits[at] = matches[member]
        count += len(members)

    # A row with n matches was seen once at each count up to n.
    level, above, reaching = 2, _equal(seen, 3), _equal(seen, 2)
    while above >= limit:
        level, above, reaching = level + 1, _equal(seen, level + 2), above
    last_rank = 2.0**31 * (limit - above) / max(reaching - above, 1)  # thins the lowest level
    chosen, size, count = np.empty(reaching, np.int32), 0, 0
    for table in range(len(keys)):
        members, visits = pool[spans[table, 0] : spans[table, 1]], seen[count:]
        for at in range(len(members)):
            if visits[at] == level:
                chosen[size] = row = members[at]
                size += matches[row] > level or ranks[row] < last_rank
        count += len(members)

    for row in range(len(matches)):  # far quicker than revisiting the scattered rows
        matches[row] &= _REMOVED
    return chosen[:size]


@compiled_in_place
def _equal(values: Bytes, wanted: int) -> int:
    count, byte = np.int32(0), np.uint8(wanted)
    for at in range(len(values)):
        count = np.int32(count + (values[at] == byte))
    return int(count)


@compiled
def _first_matching(
    buckets: Ints,
    pool: Ints,
    row_keys: Ints,
    matches: Bytes,
    keys: Ints,
    needed: int,
    limit: int,
) -> tuple[Ints, int]:
    """The rows up to the table that reaches the limit, and how many came before that table."""
    found, touched = np.empty(len(matches), np.int32), np.empty(len(matches), np.int32)
    count = earlier = touches = 0
    for table in range(len(keys)):
        if count >= limit:
            break
        earlier, bucket = count, buckets[_bucket(table, keys[table])]
        for row in pool[bucket[_START] : bucket[_START] + bucket[_SIZE]]:
            collides = row_keys[row * len(keys) + table] == keys[table]
            if collides and matches[row] < needed:
                matches[row] += 1
                if matches[row] == 1:
                    touched[touches] = row
                    touches += 1
                if matches[row] == needed:
                    found[count] = row
                    count += 1
    for row in touched[:touches]:
        matches[row] = 0
    return found[:count], earlier
