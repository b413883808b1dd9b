"""HTK's Standard Lattice Format: one lattice, or several joined end to end."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, Unparsed, part_id
from latticetag.core.readers.source import Source, check_length

_OPENING = re.compile(
    rb"\s*+(#.*\s+)*+(V|VERSION|U|UTTERANCE|N|NODES|I|base|start|\w+scale|lmname|wdpenalty)=\S"
)
_HEADER_LINES = (b"\nVERSION=", b"\nUTTERANCE=", b"\n# Lattice generated")
_LINKS = re.compile(rb"\s(?:L|LINKS)=([0-9]{1,9})\s")
_UTTERANCE = re.compile(rb'^[ \t]*U(?:TTERANCE)?=(?:"([^"\n]+)"|(\S+))', re.MULTILINE)
_HEADER_BYTES = 4096


def recognises(head: bytes) -> bool:
    return bool(_OPENING.match(head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    from latticetag.core.readers.lattices import slf

    for number, (line, data) in enumerate(_split(source), 1):
        key = _key(data) or part_id(source.key, number)
        yield Unparsed(key, partial(slf.parse, key, data, options), source.name, line)


def _key(data: bytes) -> str | None:
    """HTK names the file of features that it decoded, perhaps with its folders."""
    if not (found := _UTTERANCE.search(data, 0, _HEADER_BYTES)):
        return None
    key = (found[1] or found[2]).decode(errors="replace")
    return PurePosixPath(key).stem if "/" in key else key


def _split(source: Source) -> Iterator[tuple[int, bytes]]:
    """Each lattice with the number of its first line, as soon as it is whole."""
    data, line = b"", 1
    for block in source.blocks():
        data, at = data + block, 0
        while (link := data.find(b"J=", at)) >= 0 and (end := _end(data, at, link)):
            yield line, data[at:end]
            at, line = end, line + data.count(b"\n", at, end)
        data = data[at:]
        check_length(f"the lattice at line {line}", data)
    if re.search(rb"^[ \t]*[^\s#.]", data, re.MULTILINE) or line == 1:
        yield line, data or b"\n"


def _end(data: bytes, at: int, first_link: int) -> int | None:
    """At the next header, or with the last link that its own header promised."""
    end = len(data)
    for opening in _HEADER_LINES:
        end = data.find(opening, first_link, end) + 1 or end
    if end < len(data):
        return end
    links = _LINKS.search(data, at, first_link)
    is_whole = links and data.count(b"\nJ=", at) == int(links[1])
    return len(data) if is_whole and data.find(b"I=", at, first_link) >= 0 else None
