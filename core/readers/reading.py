"""From bytes to segments: the format is recognised, and its reader runs."""

import io
import json
from collections.abc import Iterator
from types import ModuleType
from typing import Any, BinaryIO

from latticetag.core.errors import InputError
from latticetag.core.readers import catalogue, formats
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, expecting, load
from latticetag.core.readers.source import Source, not_utf8
from latticetag.core.speech import Segment

DEFAULTS = ReadOptions()


def read(
    stream: BinaryIO, name: str, options: ReadOptions = DEFAULTS
) -> Iterator[Segment | InputError]:
    """Segments as they arrive. A bad utterance is yielded as an error, and the rest go on."""
    return map(load, find_records(Source(stream, name), options))


def read_result(result: Any, name: str, options: ReadOptions = DEFAULTS) -> list[Segment]:
    """The segments of a result in memory: bytes, a string, or a recogniser's dict or list.

    `name` is the id, unless the result has keys of its own. Raises the first InputError.
    """
    with expecting("bytes, a string, or a recogniser's dict or list"):
        if not isinstance(result, str | bytes):
            result = json.dumps(result, default=_plain)
        data = result.encode() if isinstance(result, str) else result
    segments = []
    for item in map(load, find_records(Source(io.BytesIO(data), name, key=name), options)):
        if isinstance(item, InputError):
            raise item
        segments.append(item)
    return segments


def find_records(source: Source, options: ReadOptions) -> Iterator[Record]:
    """A fault that ends the file comes last, as an error."""
    try:
        reader = catalogue.format_named(options.format) if options.format else recognise(source)
        yield from reader.read(source, options)
    except InputError as error:
        yield error.within(source.name)


def recognise(source: Source) -> ModuleType:
    if not source.head.strip():
        raise InputError("the input is empty")
    for reader in catalogue.modules(formats).values():
        if reader.recognises(source.head):
            return reader
    if source.is_utf16:
        raise not_utf8("UTF-16")
    raise InputError(
        "not a format that latticetag knows: convert it to SLF, CTM or a Kaldi sausage, give a "
        "table a header row, or say --format text if it is plain text"
    )


def _plain(value: Any) -> Any:
    """Recognisers' results hold NumPy numbers and dataclasses."""
    return value.tolist() if hasattr(value, "tolist") else vars(value)
