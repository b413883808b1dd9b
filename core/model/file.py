"""The model file: a signature, the format version, a CRC-32, then one msgpack map.

Arrays and the snapshot's fitted parts are maps marked `$array` or `$part`. Only the dataclasses in
`FITTED_PARTS` can be made from a file, so opening one never runs its author's code.
"""

import dataclasses
import os
import secrets
import struct
import zlib
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

from latticetag.core.errors import ModelError
from latticetag.core.model.snapshot import Snapshot
from latticetag.core.model.stages import FITTED_PARTS
from latticetag.core.sparse import TERM_SPACE, Rows
from latticetag.core.terms.glossary import Glossary
from latticetag.core.vote.fused import Fused

FORMAT_VERSION = 1
_SIGNATURE = b"latticetag model"
_HEADER = struct.Struct("<16sII")
_PARTS = {part.__name__: part for part in (Snapshot, Glossary, *FITTED_PARTS)}
_DTYPES = ("<i4", "<i8", "<f4", "<f8")


def encode(contents: dict[str, Any]) -> bytes:
    body: bytes = msgpack.packb(contents, default=_flatten)
    return _HEADER.pack(_SIGNATURE, FORMAT_VERSION, zlib.crc32(body)) + body


def decode(data: bytes) -> dict[str, Any]:
    if len(data) < _HEADER.size or not data.startswith(_SIGNATURE):
        raise ModelError("not a latticetag model; make one with `latticetag train`")
    _, version, checksum = _HEADER.unpack_from(data)
    if version != FORMAT_VERSION:
        raise ModelError(f"the model has format {version}; upgrade latticetag to read it")
    body = memoryview(data)[_HEADER.size :]
    if zlib.crc32(body) != checksum:
        raise ModelError("the model is damaged or cut short")
    contents: dict[str, Any] = msgpack.unpackb(body, object_hook=_restore)
    return contents


def check_bounds(snapshot: Snapshot, heights: list[int], vectors: Rows) -> None:
    """The checksum shows only that the file is as written, and compiled code trusts its arrays."""
    offsets, terms, values = vectors
    lengths, columns = np.diff(offsets), len(snapshot.tfidf.idf)
    decider, labels = snapshot.decider, len(snapshot.labels)
    sound = (
        min(heights, default=1) > 0
        and len(lengths) == sum(heights)
        and (offsets[0], offsets[-1], len(values)) == (0, len(terms), len(terms))
        and lengths.min(initial=0) >= 0
        and 0 <= terms.min(initial=0) <= terms.max(initial=0) < TERM_SPACE
        and columns > 0
        and len(getattr(decider, "basis", snapshot.tfidf.idf)) == columns
        and (not isinstance(decider, Fused) or decider.weights.shape == (columns, labels))
        and 0 < decider.neighbours <= 1000
    )
    if not sound:
        raise ModelError("the model is malformed: its arrays do not fit each other")


def write_atomically(path: Path, data: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never a part of either."""
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _flatten(value: Any) -> dict[str, Any]:
    if isinstance(value, np.ndarray):
        return {"$array": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {"$part": type(value).__name__, **fields}


def _restore(fields: dict[str, Any]) -> Any:
    if fields.get("$array") in _DTYPES:
        return np.frombuffer(fields["data"], fields["$array"]).reshape(fields["shape"]).copy()
    if "$part" in fields:
        return _PARTS[fields.pop("$part")](**fields)
    return fields
