"""Segments as bytes, to wait on disk or to pass between processes."""

import os
import tempfile
from dataclasses import replace
from typing import Self

from latticetag.core.errors import InputError
from latticetag.core.readers.records import Record, load
from latticetag.core.speech import Segment
from latticetag.core.wire.events import decode_segment, encode_segment


def pack_segment(segment: Segment) -> bytes:
    return encode_segment(replace(segment, channel="-"))  # an event must have one


def unpack_segment(data: bytes) -> Segment:
    return replace(decode_segment(data), channel=None)


class Waiting:
    """Records by number, kept in a temporary file so that an archive never fills the memory."""

    def __enter__(self) -> Self:
        self._file = tempfile.TemporaryFile()
        self._places: dict[int, tuple[int, int] | InputError] = {}
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, number: int, record: Record) -> None:
        if isinstance(segment := load(record), InputError):
            self._places[number] = segment
        else:
            offset = self._file.seek(0, os.SEEK_END)
            self._places[number] = offset, self._file.write(pack_segment(segment))

    def pop(self, number: int) -> Segment | InputError | None:
        if not isinstance(place := self._places.pop(number, None), tuple):
            return place
        self._file.seek(place[0])
        return unpack_segment(self._file.read(place[1]))
