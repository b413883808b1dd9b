"""One HTK SLF lattice, in any of its dialects."""

import math
import re
from dataclasses import dataclass

import numpy as np

from latticetag.core.arrays import Doubles, Ints
from latticetag.core.errors import InputError
from latticetag.core.readers.lattices import scales, scanning
from latticetag.core.readers.lattices.columns import assemble, node_numbers
from latticetag.core.readers.markers import spoken
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import LineError, expecting
from latticetag.core.readers.source import decode
from latticetag.core.speech import Segment, limits

POCKETSPHINX_SCALE = 1 / 20
UNTIMED_WORD = 0.2  # seconds for a word on a terminal node, which has one time only

_FIELDS: tuple[str, ...] = ("W:WORD", "J", "S:START", "E:END", "a:acoustic", "l:language", "p")
_FIELDS += ("I", "t:time", "r", "n:ngram")
WORD, LINK, START, END, ACOUSTIC, LANGUAGE, POSTERIOR, NODE, TIME, PRONUNCIATION, NGRAM = range(11)
_NAMES = np.array(
    sorted(
        (int.from_bytes(name.encode()), column)
        for column, names in enumerate(_FIELDS)
        for name in names.split(":")
    ),
    np.int64,
)
_HEADER_FIELD = re.compile(r"""(?<!\S)(\w+)=["']?([^\s"']*)""")
_LONG_NAMES = {"NODES": "N", "LINKS": "L"}
_QUOTED = re.compile(rb"""\n(["'])(.*)\1(?=\n)""")
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)")


@dataclass(frozen=True, slots=True)
class _Rows:
    """A row for each node and link. A field that a line lacks is NaN."""

    header: dict[str, str]
    nodes: Doubles
    links: Doubles
    tokens: list[str]
    """What the word columns point into."""

    def number(self, field: str, default: float) -> float:
        with expecting(f"a number in {field}="):
            return float(self.header.get(field, default))


@np.errstate(all="ignore")  # what overflows is refused by Lattice
def parse(key: str, data: bytes, options: ReadOptions) -> Segment:
    rows = _scan(data)
    node = node_numbers(rows.nodes[:, NODE])
    source, target = node_numbers(rows.links[:, START]), node_numbers(rows.links[:, END])
    _check_counts(rows, node, max(source.max(), target.max()))
    times = np.zeros(node.max() + 1)
    times[node] = _or_zero(rows.nodes[:, TIME]) * rows.number("tscale", 1)
    start, end = _terminals(rows, source, target, times)

    has_posteriors = _has_linear_posteriors(rows, source)
    node_token = np.zeros(len(times), np.int32)
    node_token[node] = rows.nodes[:, WORD]
    timed_by_start = _is_sphinx(rows, data) or (has_posteriors and node_token[start] > 0)
    token = rows.links[:, WORD].astype(np.int32)
    token = np.where(token > 0, token, node_token[source if timed_by_start else target])
    if has_posteriors:
        score, acoustic = _scores_from_posteriors(rows, source)
    else:
        score, acoustic = _scores(rows, token, options.acoustic_scale)
        scales.doubt_slf(acoustic, times[target] - times[source])

    # No link carries the word of the last node, or in HTK's convention of the first.
    if spoken(rows.tokens[stranded := node_token[end if timed_by_start else start]]):
        if timed_by_start:
            arc, time, end = (end, len(times)), times[end] + UNTIMED_WORD, len(times)
        else:
            arc, time, start = (len(times), start), max(times[start] - UNTIMED_WORD, 0), len(times)
        source, target = np.append(source, arc[0]), np.append(target, arc[1])
        token, times = np.append(token, stranded), np.append(times, time)
        score, acoustic = np.append(score, 0), np.append(acoustic, 0)

    first, last = round(float(times.min()), 3), round(float(times.max()), 3)
    arcs = source, target, token
    lattice = assemble(rows.tokens, arcs, score, acoustic, times - first, (start, end))
    return Segment(key, lattice, start=first, end=last)


def _scan(data: bytes) -> _Rows:
    text = np.frombuffer(data, np.uint8)
    lines = np.count_nonzero(text == scanning.LINE_FEED)
    limits.check_size("lines", range(lines), 2 * (limits.MAX_ARCS + limits.MAX_NODES))
    table = np.full((lines, len(_FIELDS)), np.nan)
    spans, starts = np.zeros((lines + 1, 2), np.int64), np.zeros(lines, np.int64)
    if (bad := scanning.scan_slf(text, _NAMES, table, spans[1:], starts)) >= 0:
        found = data[starts[bad] : data.index(b"\n", starts[bad])][:80].decode(errors="replace")
        raise LineError(f"expected name=value fields with sound numbers, got {found!r}", bad)
    token, distinct = scanning.number_words(text, spans)  # the spare first span makes "" token 0
    table[:, WORD] = token[1:]
    is_node, is_link = ~np.isnan(table[:, NODE]), ~np.isnan(table[:, LINK])
    if not (is_node.any() and is_link.any()):
        raise InputError("expected nodes (I=) and links (J=)")
    if (loose := is_link & np.isnan(table[:, START] + table[:, END])).any():
        raise LineError("a link needs both S= and E=", int(loose.argmax()))
    others = starts[~(is_node | is_link) & (text[starts] > scanning.HASH)].tolist()
    opening = b"\n".join(data[at : data.index(b"\n", at)] for at in others)
    fields = _HEADER_FIELD.findall(opening.decode(errors="replace"))
    header = {_LONG_NAMES.get(name, name): value for name, value in fields}
    tokens = decode(_unescape(distinct.tobytes())).split("\n")[:-1]
    if len(tokens) != token.max() + 1:
        raise InputError("W=: a word holds an escaped line feed")
    return _Rows(header, table[is_node], table[is_link], tokens)


def _unescape(values: bytes) -> bytes:
    """Values, each between line feeds, without their quotes and backslashes."""
    values = _QUOTED.sub(rb"\n\2", values)
    return _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if m[1][1:] else m[1], values)


def _check_counts(rows: _Rows, node: Ints, highest: int) -> None:
    if "SUBLAT" in rows.header or "S" in rows.header:
        raise InputError("SUBLAT: this is a grammar with sub-lattices, not a decoder's output")
    for field, name, found in (("N", "nodes", len(node)), ("L", "links", len(rows.links))):
        if (stated := rows.number(field, found)) != found:
            raise InputError(f"{field}={stated:g}, but there are {found} {name}")
    if highest > node.max():
        raise InputError(f"a link touches node {highest}, which has no I= line")
    if np.bincount(node).max() > 1:
        raise InputError(f"node {np.bincount(node).argmax()} has two I= lines")


def _terminals(rows: _Rows, source: Ints, target: Ints, times: Doubles) -> tuple[int, int]:
    """As the header says, or else the earliest source and latest sink: others are dead ends."""
    leaves, enters = np.zeros((2, len(times)), bool)
    leaves[source] = enters[target] = True
    start = rows.number("start", int(np.where(leaves & ~enters, times, np.inf).argmin()))
    end = rows.number("end", int(np.where(enters & ~leaves, times, -np.inf).argmax()))
    if not (0 <= start < len(times) and 0 <= end < len(times)):
        raise InputError(f"start={start:g}, end={end:g}: expected numbers of nodes")
    return int(start), int(end)


def _is_sphinx(rows: _Rows, data: bytes) -> bool:
    """Sphinx times a node by its word's start, HTK by its end. Sphinx4 shows in its log base."""
    return b"by PocketSphinx" in data[:200] or 1 < rows.number("base", math.e) < 1.01


def _has_linear_posteriors(rows: _Rows, source: Ints) -> bool:
    """And no language scores, so that only the posteriors know of the language model."""
    posterior = rows.links[:, POSTERIOR]
    if not (posterior.min() >= 0 and posterior.max() > 0):
        return False
    has_language = _or_zero(rows.links[:, [LANGUAGE, NGRAM]]).any()
    return bool(not has_language and np.bincount(source, posterior).max() < 1.1)


def _scores_from_posteriors(rows: _Rows, source: Ints) -> tuple[Doubles, Doubles]:
    """Each link's share of what leaves its node, from which the posteriors follow again."""
    posterior = np.maximum(rows.links[:, POSTERIOR], 1e-30)
    score = np.log(posterior / np.bincount(source, posterior)[source])
    return score, _logs(rows, ACOUSTIC) * POCKETSPHINX_SCALE


def _scores(rows: _Rows, token: Ints, acoustic_scale: float | None) -> tuple[Doubles, Doubles]:
    """HTK's link score over the language scale, which a given acoustic scale replaces."""
    language_scale = rows.number("lmscale", 1) or (1 if acoustic_scale else 0)
    divisor = language_scale if language_scale > 0 else 1
    acoustic = _logs(rows, ACOUSTIC) * (acoustic_scale or rows.number("acscale", 1) / divisor)
    language = _logs(rows, NGRAM if np.isnan(rows.links[:, LANGUAGE]).all() else LANGUAGE)
    rest = language * language_scale + _logs(rows, PRONUNCIATION) * rows.number("prscale", 1)
    if penalty := rows.number("wdpenalty", 0):
        is_word = np.array([spelling not in ("", "!NULL") for spelling in rows.tokens])
        rest += is_word[token] * _natural(rows, np.array([penalty]))
    return acoustic + rest / divisor, acoustic


def _logs(rows: _Rows, column: int) -> Doubles:
    values = rows.links[:, column]
    return np.where(np.isnan(values), 0, _natural(rows, values))


def _natural(rows: _Rows, values: Doubles) -> Doubles:
    base = rows.number("base", math.e)
    if not base >= 0 or base == 1:
        raise InputError(f"base={base:g}: expected the base of a logarithm, or 0 for none")
    return values * math.log(base) if base else np.log(values)


def _or_zero(values: Doubles) -> Doubles:
    return np.where(np.isnan(values), 0, values)
