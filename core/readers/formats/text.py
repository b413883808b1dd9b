"""Plain text: an utterance a line."""

import re
from collections.abc import Iterator
from functools import partial

from latticetag.core.readers.markers import spoken_text
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, Unparsed, part_id
from latticetag.core.readers.source import Source, decode
from latticetag.core.speech import Segment

GENERIC = True

_NOT_TEXT = re.compile(rb"[\0-\x08\x0e-\x1a]|\A\s*<(\?xml|!DOCTYPE|html|tt\b)|\A%PDF|^J=\d", re.M)
_NUMBER = re.compile(rb"[-+]?[\d.,_]+(e[-+]?\d+)?")


def recognises(head: bytes) -> bool:
    """Not columns or binary data: an unknown format must not be labelled as if it were speech."""
    lines = [line for line in map(bytes.strip, head.splitlines()[:50]) if line]
    rows = [line.split()[:20] for line in lines]
    is_numeric = sum(5 * sum(map(bool, map(_NUMBER.fullmatch, r))) >= 2 * len(r) for r in rows)
    columns = max(is_numeric, sum(b"\t" in line for line in lines))
    return not _NOT_TEXT.search(head) and (columns < 2 or columns < 0.7 * len(lines))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    source.check_head_is_utf8()
    for count, (number, line) in enumerate(source.lines(), 1):
        key = part_id(source.key, count)
        yield Unparsed(key, partial(_parse, key, line), source.name, number)


def _parse(key: str, line: bytes) -> Segment:
    return Segment(key, spoken_text(decode(line)))
