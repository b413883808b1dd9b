"""The versioned maps that workers keep in their changelogs."""

import msgpack

from latticetag.core.wire.fields import Fields
from latticetag.streams.kafka.errors import TopicError

VERSION = 1


def to_stored(**fields: object) -> bytes:
    data: bytes = msgpack.packb({"version": VERSION, **fields})
    return data


def from_stored(data: bytes, topic: str) -> Fields:
    try:
        fields = msgpack.unpackb(data)
    except (ValueError, msgpack.UnpackException):
        fields = None
    if type(fields) is not dict or fields.pop("version", None) != VERSION:
        raise TopicError(f"{topic} holds a record that is not of format version {VERSION}")
    return fields
