"""The event that carries one segment from a recogniser to the workers."""

from latticetag.core.errors import InputError
from latticetag.core.speech import Segment
from latticetag.core.wire.content import content_fields, read_content
from latticetag.core.wire.fields import optional, pack, required, unpack

VERSION = 1


def encode_segment(segment: Segment) -> bytes:
    if segment.channel is None:
        raise InputError(f"segment {segment.id!r}: channel: is missing")
    fields = {
        "channel": segment.channel,
        "id": segment.id,
        "revision": segment.revision,
        "final": segment.final,
        "start": float(segment.start),
        "end": float(segment.end),
        "aired_at": segment.aired_at,
        "onebest": segment.onebest,
    }
    return pack(fields | content_fields(segment.content), VERSION)


def decode_segment(data: bytes | None) -> Segment:
    """Raises InputError, and nothing else, whatever the bytes."""
    fields = unpack(data, VERSION)
    segment_id = required(fields, "id", str)
    try:
        start = optional(fields, "start", float) or 0.0
        end = optional(fields, "end", float)
        return Segment(
            id=segment_id,
            content=read_content(fields),
            onebest=optional(fields, "onebest", str),
            channel=required(fields, "channel", str),
            start=start,
            end=start if end is None else end,
            aired_at=optional(fields, "aired_at", float),
            revision=optional(fields, "revision", int) or 0,
            final=optional(fields, "final", bool) is not False,
        )
    except InputError as error:
        raise error.within(f"segment {segment_id[:80]!r}") from None
