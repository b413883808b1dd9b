"""Utterances from files, as one channel's broadcast."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from latticetag.core.readers.records import recording_of
from latticetag.core.speech import Seconds, Segment
from latticetag.streams.files.opening import STDIN

LEADING_SILENCE: Seconds = 5.0


def on_air(
    segments: Iterable[Segment], channel: str, aired_at: Seconds | None = None
) -> Iterator[Segment]:
    """Sets the channel, and lays utterances whose clocks start afresh end to end.

    `aired_at` is when time 0 was on air. It also enters the ids of utterances from standard
    input, which would otherwise be taken for repeats of an earlier run's.
    """
    offset: Seconds = 0.0
    last: Segment | None = None  # the latest final result, on its own clock
    for segment in segments:
        shift = offset + last.end if last and _starts_afresh(segment, last) else offset
        if segment.final:
            last, offset = segment, shift
        start, end = round(segment.start + shift, 3), round(segment.end + shift, 3)
        placed = replace(segment, channel=channel, start=start, end=end)
        if aired_at is not None:
            placed = replace(placed, id=_unique(segment.id, aired_at), aired_at=aired_at + start)
        yield placed


def _starts_afresh(segment: Segment, last: Segment) -> bool:
    """Two speakers may overlap on one clock, but a new clock jumps back to near 0."""
    if segment.start == 0:
        return True
    is_early = segment.start < min(last.end, max(last.end / 2, LEADING_SILENCE))
    return is_early and recording_of(segment.id) != recording_of(last.id)


def _unique(segment_id: str, aired_at: Seconds) -> str:
    if recording_of(segment_id) != STDIN:
        return segment_id
    return segment_id.replace(STDIN, f"{STDIN}-{aired_at * 1000:.0f}")
