"""Kaldi's sausages, as `lattice-mbr-decode` writes them: text or binary, without times."""

import re
import struct
from collections.abc import Iterator
from functools import partial

from latticetag.core.errors import InputError
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, Unparsed, archive, expecting
from latticetag.core.readers.slots import merged
from latticetag.core.readers.source import Source, check_length, decode
from latticetag.core.speech import Network, Segment, limits

Bins = list[list[tuple[str, float]]]

_TEXT = re.compile(rb"^[ \t]*\S+[ \t]+\[[ \t]+\S+[ \t]+[\d.e-]+[ \t]", re.MULTILINE)
_BINARY = re.compile(rb"(\S{1,256}) \0B")
_COUNT, _ENTRY = struct.Struct("<xI"), struct.Struct("<xixf")  # each value follows its size


def recognises(head: bytes) -> bool:
    return bool(_BINARY.match(head) or (b"[" in head and _TEXT.search(head)))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    return archive((_binary if _BINARY.match(source.head) else _text)(source, options))


def _text(source: Source, options: ReadOptions) -> Iterator[Unparsed]:
    for number, line in source.lines():
        key = line.split(None, 1)[0].decode(errors="replace")
        yield Unparsed(key, partial(_parse_text, line, options), source.name, number)


def _parse_text(line: bytes, options: ReadOptions) -> Segment:
    key, *fields = decode(line).split()
    bins: Bins = []
    at = 0
    with expecting("`key [ word posterior ... ] [ ... ]`"):
        while at < len(fields):
            if fields[at] != "[":
                raise ValueError(f"got {fields[at]!r} where a bin should open")
            end = fields.index("]", at)
            words, posteriors = fields[at + 1 : end : 2], map(float, fields[at + 2 : end : 2])
            bins.append(list(zip(words, posteriors, strict=True)))
            at = end + 1
    return _segment(key.encode(), bins, options)


def _binary(source: Source, options: ReadOptions) -> Iterator[Unparsed]:
    data = b""
    for chunk in source.chunks():
        data, at = data + chunk, 0
        while (key := _BINARY.match(data, at)) and (found := _binary_bins(data, key.end())):
            bins, at = found
            parse = partial(_segment, key[1], bins, options)
            yield Unparsed(key[1].decode(errors="replace"), parse, source.name)
        data = data[at:]
        check_length("a sausage", data, 10 * limits.MAX_ARCS * _ENTRY.size)
    if data.strip():
        raise InputError("the binary archive of sausages is damaged or cut short")


def _binary_bins(data: bytes, at: int) -> tuple[Bins, int] | None:
    """The bins and where they end, or None if more is to come."""
    bins: Bins = []
    try:
        (count,), at = _COUNT.unpack_from(data, at), at + _COUNT.size
        for _ in range(count):
            first = at + _COUNT.size
            at = first + _COUNT.unpack_from(data, at)[0] * _ENTRY.size
            bins.append([(str(word), p) for word, p in _ENTRY.iter_unpack(data[first:at])])
    except struct.error:
        return None
    return (bins, at) if at <= len(data) else None


def _segment(key: bytes, bins: Bins, options: ReadOptions) -> Segment:
    tokens = sorted({token for entries in bins for token, _ in entries})
    words = dict(zip(tokens, options.spell(tokens), strict=True))
    with expecting("posteriors from 0 to 1"):
        slots = [merged((words[token], p) for token, p in entries) for entries in bins]
    return Segment(decode(key), Network.from_slots(slot for slot in slots if any(slot)))
