"""Labels and stories as the workers write them."""

import json
from typing import Literal

import msgpack

from latticetag.core.errors import InputError
from latticetag.core.wire.fields import Fields

VERSION = 1

Format = Literal["msgpack", "json"]


def encode_result(record: Fields, format: Format) -> bytes:
    versioned = {"version": VERSION, **record}
    if format == "json":
        return json.dumps(versioned, ensure_ascii=False, separators=(",", ":")).encode()
    data: bytes = msgpack.packb(versioned)
    return data


def decode_result(data: bytes | None) -> Fields:
    """Either format: no msgpack map begins with a brace."""
    try:
        record = json.loads(data) if data and data[:1] == b"{" else msgpack.unpackb(data or b"")
    except (ValueError, RecursionError, msgpack.UnpackException):
        record = None
    if type(record) is not dict or record.pop("version", None) != VERSION:
        raise InputError(f"not a label or story of version {VERSION}")
    return record
