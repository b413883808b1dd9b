"""Kaldi's binary archives of lattices: each a key, a space and an OpenFst vector FST."""

import re
import struct
from collections.abc import Iterator
from functools import partial

import numpy as np

from latticetag.core.arrays import Doubles, Floats, Ints
from latticetag.core.compiled import compiled
from latticetag.core.errors import InputError
from latticetag.core.readers.lattices.kaldi import to_segment
from latticetag.core.readers.lattices.scanning import (
    ACOUSTIC,
    FRAMES,
    GRAPH,
    SOURCE,
    TARGET,
    WORD,
)
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Unparsed
from latticetag.core.readers.source import Source, check_length, decode
from latticetag.core.speech import Segment, limits

_MAGIC = b" \xd6\xfd\xb2\x7e\x06\0\0\0vector"
_COMPACT, _PLAIN = b"\x10\0\0\0compactlattice44", b"\x08\0\0\0lattice4"
_HEADER = struct.Struct("<iiQqqq")  # version, flags, properties, start, states, arcs
_KEY_BACKWARDS = re.compile(rb"[^\0- ]*")


def find_lattices(source: Source, options: ReadOptions) -> Iterator[Unparsed]:
    for entry in _split(source):
        key, _, fst = entry.partition(_MAGIC)
        parse = partial(_parse, key, fst, options)
        yield Unparsed(key[:300].decode(errors="replace"), parse, source.name)


def _split(source: Source) -> Iterator[bytes]:
    """Cut before each key, so that a damaged lattice does not hide those after it."""
    data = b""
    for chunk in source.chunks():
        data, at = data + chunk, 0
        magic = data.find(_MAGIC)
        while magic >= 0 and (following := data.find(_MAGIC, magic + 1)) >= 0:
            before = data[max(following - limits.MAX_NAME_LENGTH, magic + 1) : following]
            cut = following - len(_KEY_BACKWARDS.findall(before[::-1])[0])  # an FST ends in \0
            yield data[at:cut]
            at, magic = cut, following
        data = data[at:]
        check_length("a lattice", data)
        if _is_whole(data):
            yield data
            data = b""
    if data.strip():
        yield data


def _is_whole(entry: bytes) -> bool:
    """So that the last lattice on a pipe does not wait for the next."""
    try:
        _read_arcs(entry.partition(_MAGIC)[2])
    except InputError:
        return False
    return True


def _parse(key: bytes, fst: bytes, options: ReadOptions) -> Segment:
    arcs, start = _read_arcs(fst)
    symbols, token = np.unique(arcs[WORD].astype(np.int32), return_inverse=True)
    words = options.spell(list(map(str, symbols.tolist())))
    return to_segment(decode(key), arcs, token.astype(np.int32), words, start, options)


def _read_arcs(fst: bytes) -> tuple[Doubles, int]:
    kind = _COMPACT if fst.startswith(_COMPACT) else _PLAIN
    first = len(kind) + _HEADER.size
    if not fst.startswith(kind) or len(fst) < first:
        raise InputError("expected an FST with arcs of type compactlattice44 or lattice4")
    *_, start, states, _ = _HEADER.unpack_from(fst, len(kind))
    body = fst[first:]
    limits.check_size("states", range(states), limits.MAX_NODES)
    ints = np.frombuffer(body, np.int32, len(body) // 4)
    arcs = np.empty((6, min(len(ints) // 4, limits.MAX_ARCS + 1)))
    count, used = _walk(ints, ints.view(np.float32), states, kind is _COMPACT, arcs)
    limits.check_size("arcs", range(count), limits.MAX_ARCS)
    if used * 4 != len(body):
        raise InputError("the lattice is damaged or cut short")
    return arcs[:, :count].copy(), start


@compiled
def _walk(ints: Ints, floats: Floats, states: int, compact: bool, arcs: Doubles) -> tuple[int, int]:
    """Fill `arcs`. Returns how many there are and the values read, or -1 if they do not fit.

    A state is its final weight, a 64-bit count, then the arcs: two labels, a weight, a target.
    A weight is two costs and, if compact, a count of transition ids and the ids.
    """
    at = count = 0
    for state in range(states):
        arc, leaving = -1, 0  # arc -1 is the final weight
        while arc < leaving:
            weight = at if arc < 0 else at + 2
            if weight + 3 > len(ints):
                return count, -1
            frames = ints[weight + 2] if compact else 0
            after = weight + (3 + frames if compact else 2)
            if frames < 0 or after + (2 if arc < 0 else 1) > len(ints) or ints[after] < 0:
                return count, -1
            if arc < 0:
                leaving, target, word, at = ints[after], -1, 0, after + 2
            else:
                frames += not compact and ints[at] != 0
                target, word, at = ints[after], ints[at + 1], after + 1
            if target >= states or word < 0 or count == arcs.shape[1]:
                return count, -1
            if floats[weight] != np.inf:
                arcs[SOURCE, count], arcs[TARGET, count], arcs[WORD, count] = state, target, word
                arcs[GRAPH, count], arcs[ACOUSTIC, count] = floats[weight], floats[weight + 1]
                arcs[FRAMES, count] = frames
                count += 1
            arc += 1
    return count, at
