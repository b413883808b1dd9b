"""Whisper's TSV and whisper.cpp's CSV: `start`, `end` in milliseconds, and `text`."""

import re
from collections.abc import Iterator
from itertools import islice

from latticetag.core.errors import InputError
from latticetag.core.readers.cutting import Cutter
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, expecting
from latticetag.core.readers.slots import span_of, spread
from latticetag.core.readers.source import Source, decode

MILLISECOND = 0.001

_HEADER = re.compile(rb"\s*start[\t,]end[\t,]text\s*\n\s*+(?![0-9]*\.)")


def recognises(head: bytes) -> bool:
    return bool(_HEADER.match(head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    cutter = Cutter(source.key)
    for number, line in islice(source.lines(), 1, None):
        try:
            with expecting("start and end in milliseconds, then text"):
                start, end, *text = re.split("[\t,]", decode(line), maxsplit=2)
                span = span_of(int(start), int(end), MILLISECOND)
            yield from cutter.add(spread("".join(text).strip('"'), span))
        except InputError as error:
            yield error.within(f"{source.name}:{number}")
    yield from cutter.flush()
