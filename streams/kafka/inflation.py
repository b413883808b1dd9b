"""A limit on what a compressed batch may inflate to. aiokafka has none, and no hook for one.

A broker limits only the compressed size, so a few megabytes could take gigabytes of a worker's
memory, and then of each worker that took its place.
"""

import mmap
import zlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import cramjam
from aiokafka.consumer import fetcher
from aiokafka.record._crecords import default_records
from aiokafka.record.memory_records import MemoryRecords

MAX_INFLATED_BYTES = 32_000_000
COMPRESSED = 0b111  # among a batch's attributes


class Uninflated(bytes):
    """The compressed bytes of a refused batch. They arrive as the value of its last record."""


class _RefusedError(Exception):
    pass


@cache
def limit_inflation() -> None:
    """For every consumer of this process. Snappy needs no limit: it inflates 22 times at most."""
    default_records.gzip_decode = _gunzip
    default_records.lz4_decode = partial(_inflate, cramjam.lz4.decompress_into)
    default_records.zstd_decode = partial(_inflate, cramjam.zstd.decompress_into)
    fetcher.MemoryRecords = _Batches


def _gunzip(payload: memoryview) -> bytes:
    inflater = zlib.decompressobj(wbits=31)
    data = inflater.decompress(payload, MAX_INFLATED_BYTES)
    if not inflater.eof:
        raise _RefusedError(Uninflated(payload))
    return data


def _inflate(decompress_into: Callable[[Any, Any], int], payload: memoryview) -> bytes:
    with mmap.mmap(-1, MAX_INFLATED_BYTES) as room:  # only the pages written to are real
        try:
            return room[: decompress_into(payload, room)]
        except cramjam.DecompressionError:
            pass
    raise _RefusedError(Uninflated(payload))


class _Batches:
    """One partition's share of a fetch. It ends early, to be fetched again, once it has swollen."""

    def __init__(self, data: bytes) -> None:
        self._batches = MemoryRecords(data)
        self.size_in_bytes = self._batches.size_in_bytes
        self.inflated = 0

    def has_next(self) -> bool:
        return self.inflated < MAX_INFLATED_BYTES and self._batches.has_next()

    def next_batch(self) -> Any:
        batch = self._batches.next_batch()
        compressed = getattr(batch, "attributes", 0) & COMPRESSED
        return _CompressedBatch(batch, self) if compressed else batch


class _CompressedBatch:
    def __init__(self, batch: Any, fetch: _Batches) -> None:
        self._batch = batch
        self._fetch = fetch

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __iter__(self) -> Iterator[Any]:
        try:
            for record in self._batch:
                self._fetch.inflated += len(record.value or b"")
                yield record
        except _RefusedError as refusal:
            place = {"offset": self.next_offset - 1, "timestamp": self.max_timestamp}
            blanks = {"key": None, "headers": (), "checksum": None, "timestamp_type": 0}
            yield SimpleNamespace(value=refusal.args[0], **place, **blanks)
