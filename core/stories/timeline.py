"""Telling from a channel's own times whether a segment follows on, repeats or comes late."""

import struct
import zlib
from dataclasses import dataclass
from enum import Enum, auto

from latticetag.core.speech import Seconds, Segment

SILENCE: Seconds = 30.0
"""A pause that ends a story; also how far out of order a segment can find its place."""
RESTART: Seconds = 5.0  # a clock that jumps back to below this has started again
REMEMBERED_SEGMENTS = 64
_KEY_SIZE = 8


class Arrival(Enum):
    IN_STREAM = auto()
    AFTER_BREAK = auto()
    """After a silence, or on a clock that has started again."""
    LATE = auto()
    REPEAT = auto()


@dataclass(slots=True)
class Timeline:
    latest_start: Seconds | None = None
    latest_end: Seconds = 0.0
    late_start: Seconds | None = None
    """Of the last segment, if that one was late."""
    recent: bytes = b""

    def has_heard(self, segment: Segment) -> bool:
        return _key(segment) in self.recent

    def place(self, segment: Segment) -> Arrival:
        if self.has_heard(segment):
            return Arrival.REPEAT
        if self.latest_start is None or segment.start > self.latest_end + SILENCE:
            return Arrival.AFTER_BREAK
        if segment.start >= self.latest_start:
            return Arrival.IN_STREAM
        if segment.start < RESTART <= self.latest_start - segment.start:
            return Arrival.AFTER_BREAK
        if segment.start >= self.latest_start - SILENCE:
            return Arrival.IN_STREAM
        # Two late segments running are not late: the clock was set back.
        follows_late = self.late_start is not None and segment.start > self.late_start
        return Arrival.AFTER_BREAK if follows_late else Arrival.LATE

    def record(self, segment: Segment, arrival: Arrival) -> None:
        self.recent = self.recent[-_KEY_SIZE * (REMEMBERED_SEGMENTS - 1) :] + _key(segment)
        self.late_start = segment.start if arrival is Arrival.LATE else None
        if arrival is Arrival.AFTER_BREAK or self.latest_start is None:
            self.latest_start, self.latest_end = segment.start, segment.end
        else:
            self.latest_start = max(self.latest_start, segment.start)
            self.latest_end = max(self.latest_end, segment.end)


def _key(segment: Segment) -> bytes:
    times = struct.pack("<dd", segment.start, segment.end)
    return struct.pack("<II", zlib.crc32(segment.id.encode()), zlib.crc32(times))
