"""Kaldi's lattice archives, text or binary, compact or not."""

import re
from collections.abc import Iterator

from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record, archive
from latticetag.core.readers.source import Source

_BINARY = re.compile(rb"\S+ \xd6\xfd\xb2\x7e")
_WEIGHTED_ARC = re.compile(
    rb"^[ \t]*\d+[ \t]+\d+([ \t]+\S+){1,2}[ \t]+[-\d.e+]+,[-\d.e+]+(,[\d_]*)?[ \t]*$", re.MULTILINE
)
_BARE_ARC = re.compile(rb"\s*\S+[ \t]*\n[ \t]*0[ \t]+\d+([ \t]+\S+){1,2}[ \t]*\n[ \t]*\d+\s")


def recognises(head: bytes) -> bool:
    has_weights = b"," in head and _WEIGHTED_ARC.search(head)
    return bool(has_weights or _BINARY.match(head) or _BARE_ARC.match(head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    from latticetag.core.readers.lattices import kaldi_binary, kaldi_text

    parser = kaldi_binary if _BINARY.match(source.head) else kaldi_text
    return archive(parser.find_lattices(source, options))
