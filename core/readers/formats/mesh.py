"""SRILM's word meshes. What a tool printed around them is skipped."""

import re
from collections.abc import Iterator
from functools import partial

from latticetag.core.errors import InputError
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import LineError, Record, Unparsed, expecting, part_id
from latticetag.core.readers.slots import Span, merged, span_of
from latticetag.core.readers.source import Source, decode
from latticetag.core.speech import Network, Segment, limits

Lines = list[tuple[int, list[bytes]]]

_SIZE = re.compile(rb"^[ \t]*numaligns[ \t]+\d+[ \t]*$", re.MULTILINE)
_USED = (b"name", b"numaligns", b"posterior", b"align", b"info")


def recognises(head: bytes) -> bool:
    return b"numaligns" in head and bool(_SIZE.search(head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    for count, lines in enumerate(_split(source), 1):
        number, (keyword, *values) = lines[0]
        named = keyword == b"name" and values
        key = values[0].decode(errors="replace") if named else part_id(source.key, count)
        yield Unparsed(key, partial(_parse, key, lines), source.name, number)


def _split(source: Source) -> Iterator[Lines]:
    lines: Lines = []
    for number, line in source.lines():
        if (fields := line.split())[0] not in _USED:
            continue
        follows_name = fields[0] == b"numaligns" and lines and lines[-1][1][0] == b"name"
        if lines and fields[0] in (b"name", b"numaligns") and not follows_name:
            yield lines
            lines = []
        lines.append((number, fields))
        limits.check_size("lines in a mesh", lines, 2 * limits.MAX_ARCS)
    if not lines:
        raise InputError("expected a mesh, which begins with `name` or `numaligns`")
    yield lines


def _parse(key: str, lines: Lines) -> Segment:
    size, total = -1, 1.0
    slots: dict[int, dict[str, float]] = {}
    spans: dict[int, Span] = {}
    for number, fields in lines:
        try:
            keyword, *values = map(decode, fields)
            with expecting(f"sound fields after `{keyword}`"):
                if keyword == "numaligns":
                    size = int(values[0])
                elif keyword == "posterior":
                    total = float(values[0])
                elif keyword == "align":
                    shares = (float(posterior) / total for posterior in values[2::2])
                    slots[int(values[0])] = merged(zip(values[1::2], shares, strict=True))
                elif keyword == "info" and (span := _span(*values[2:4])):
                    spans.setdefault(int(values[0]), span)  # the likeliest word comes first
        except InputError as error:
            raise LineError(str(error), number - lines[0][0]) from None
    if size != len(slots):
        raise InputError(f"numaligns is {size}, but there are {len(slots)} `align` lines")
    return _segment(key, [(slots[n], spans.get(n)) for n in sorted(slots) if any(slots[n])])


def _span(start: str, duration: str) -> Span | None:
    return span_of(start, float(start) + float(duration))


def _segment(key: str, slots: list[tuple[dict[str, float], Span | None]]) -> Segment:
    start = min((span[0] for _, span in slots if span), default=0.0)
    spans: list[Span] = []
    for _, span in slots:
        now = spans[-1][1] if spans else 0.0
        spans.append((span[0] - start, span[1] - start) if span else (now, now))
    end = round(start + max((last for _, last in spans), default=0.0), 3)
    network = Network.from_slots((slot for slot, _ in slots), spans)
    return Segment(key, network, start=start, end=max(start, end))
