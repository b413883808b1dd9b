"""Kaldi's text archives of lattices."""

import codecs
import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from latticetag.core.readers.lattices import scanning
from latticetag.core.readers.lattices.kaldi import to_segment
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import LineError, Unparsed
from latticetag.core.readers.source import Source, check_length, decode
from latticetag.core.speech import Segment, limits

_ARC = re.compile(rb"[0-9]+\s+[0-9]+\s+\S")


def find_lattices(source: Source, options: ReadOptions) -> Iterator[Unparsed]:
    for line, key, body, lines in _split(source):
        parse = partial(_parse, key, body, lines, options)
        yield Unparsed(key.decode(errors="replace"), parse, source.name, line)


def _split(source: Source) -> Iterator[tuple[int, bytes, bytes, int]]:
    """Each lattice's line number, key, body and lines of body, as soon as it is whole."""
    key, body, line, lines = b"", b"", 0, 0
    for block in source.blocks():
        text, at = np.frombuffer(block, np.uint8), 0
        while at < len(block):
            if not key:
                end = block.index(b"\n", at) + 1
                key, at, line = block[at:end].removeprefix(codecs.BOM_UTF8).strip(), end, line + 1
                continue
            end, count = scanning.kaldi_body_end(text, at)
            body, at, lines = body + block[at:end], end, lines + count
            check_length(f"the lattice at line {line}", body)
            if at < len(block):
                yield line, key, body, lines
                key, body, line, lines = b"", b"", line + lines, 0
    if key:
        yield line, key, body, lines


def _parse(key: bytes, body: bytes, lines: int, options: ReadOptions) -> Segment:
    if _ARC.match(key):
        raise LineError("expected a key, got an arc: a blank line ends a lattice")
    limits.check_size("arcs", range(lines), limits.MAX_ARCS)
    text = np.frombuffer(body, np.uint8)
    arcs, spans = np.empty((6, lines)), np.zeros((lines, 2), np.int64)
    if (bad := scanning.scan_kaldi(text, arcs, spans)) >= 0:
        found = body.split(b"\n")[bad][:60].decode(errors="replace")
        raise LineError(f"expected `from to word graph,acoustic,ids`, got {found!r}", bad + 1)
    token, distinct = scanning.number_words(text, spans)
    words = options.spell(decode(distinct.tobytes()).split("\n")[:-1])
    start = int(min(arcs[scanning.SOURCE, 0], limits.MAX_NODES)) if lines else 0
    return to_segment(decode(key), arcs, token, words, start, options)
