"""Compiled loops over the bytes of text lattices. The text always ends with a line feed."""

import numpy as np

from latticetag.core.arrays import Bytes, Doubles, Ints, Longs
from latticetag.core.compiled import compiled, compiled_in_place

LINE_FEED, SPACE, QUOTE, HASH, APOSTROPHE, PLUS, COMMA, MINUS, POINT = b"\n \"#'+,-."
ZERO, NINE, EQUALS, BACKSLASH, UNDERSCORE, LOWER_E, LOWER_I = b"09=\\_ei"
LOWER_CASE = 0x20
POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)

SOURCE, TARGET, WORD, GRAPH, ACOUSTIC, FRAMES = range(6)  # the columns of a Kaldi lattice


@compiled_in_place
def _at(text: Bytes, at: int) -> int:
    return int(text[np.uint64(at)])  # unsigned spares a wrap-around test


@compiled_in_place
def _skip_spaces(text: Bytes, at: int) -> int:
    while _at(text, at) <= SPACE and _at(text, at) != LINE_FEED:
        at += 1
    return at


@compiled_in_place
def _field_end(text: Bytes, at: int) -> int:
    while _at(text, at) > SPACE:
        at += 1
    return at


@compiled_in_place
def _line_end(text: Bytes, at: int) -> int:
    while _at(text, at) != LINE_FEED:
        at += 1
    return at


@compiled_in_place
def _digits(text: Bytes, at: int, value: float) -> tuple[float, int]:
    while ZERO <= _at(text, at) <= NINE:
        value = value * 10 + (_at(text, at) - ZERO)
        at += 1
    return value, at


@compiled_in_place
def _number(text: Bytes, at: int) -> tuple[float, int]:
    """The decimal number here, or else NaN, and where it ends."""
    sign = -1.0 if _at(text, at) == MINUS else 1.0
    first = at + (_at(text, at) == MINUS or _at(text, at) == PLUS)
    if _at(text, first) | LOWER_CASE == LOWER_I and _at(text, first + 1) | LOWER_CASE == ord("n"):
        while _at(text, first) > NINE:
            first += 1
        return sign * np.inf, first
    value, at = _digits(text, first, 0.0)
    digits, power = at - first, 0.0
    if _at(text, at) == POINT:
        value, end = _digits(text, at + 1, value)
        digits, power, at = digits + end - at - 1, at + 1 - end, end
    if _at(text, at) | LOWER_CASE == LOWER_E:
        first = at + 1 + (_at(text, at + 1) == MINUS or _at(text, at + 1) == PLUS)
        exponent, at = _digits(text, first, 0.0)
        power += -exponent if _at(text, first - 1) == MINUS else exponent
        digits *= at > first
    scale = POWERS_OF_TEN[int(min(max(power, -300.0), 300.0)) + 300]
    return sign * value * scale if digits else np.nan, at


@compiled_in_place
def _value_end(text: Bytes, at: int) -> int:
    """In SLF. A quote opens a string only if one closes it, as Sphinx writes 'em unescaped."""
    opener, end, first_space = _at(text, at), at, -1
    quoted = opener in (QUOTE, APOSTROPHE)
    while _at(text, end) != LINE_FEED:
        if _at(text, end) == BACKSLASH and _at(text, end + 1) != LINE_FEED:
            end += 1
        elif _at(text, end) <= SPACE and first_space < 0:
            first_space = end
            if not quoted:
                break
        elif quoted and end > at and _at(text, end) == opener and _at(text, end + 1) <= SPACE:
            return end + 1
        end += 1
    return end if first_space < 0 else first_space


@compiled
def number_words(text: Bytes, spans: Longs) -> tuple[Ints, Bytes]:
    """A number for the word in each span, and the distinct words, each ended by a line feed."""
    numbers = np.empty(len(spans), np.int32)
    distinct = np.empty(len(text) + len(spans), np.uint8)
    size = 16
    while size < 2 * len(spans):
        size *= 2
    owners = np.full(size, -1, np.int32)  # open addressing: the first span that held each word
    count = used = 0
    for span in range(len(spans)):
        first, length, code = spans[span, 0], spans[span, 1] - spans[span, 0], 0
        for at in range(first, first + length):
            code = (code ^ _at(text, at)) * 0x100000001B3
        place = (code ^ code >> 32) & (size - 1)
        owner = owners[place]
        while owner >= 0:
            same = spans[owner, 1] - spans[owner, 0] == length
            for step in range(length):
                same = same and _at(text, first + step) == _at(text, spans[owner, 0] + step)
            if same:
                break
            place = (place + 1) & (size - 1)
            owner = owners[place]
        if owner >= 0:
            numbers[span] = numbers[owner]
            continue
        owners[place], numbers[span] = span, count
        for step in range(length):
            distinct[used + step] = _at(text, first + step)
        distinct[used + length] = LINE_FEED
        count, used = count + 1, used + length + 1
    return numbers, distinct[:used]


@compiled_in_place
def scan_slf(text: Bytes, names: Longs, table: Doubles, words: Longs, starts: Longs) -> int:
    """Fill a row of `table` per line, and return the first line that is malformed, or -1.

    `names` pairs each field's name, packed into a number, with its column. Column 0 is the word:
    it gets 1, and the word's span goes into `words`. `starts` gets where each line begins.
    """
    at = 0
    for line in range(len(table)):
        starts[line] = at = _skip_spaces(text, at)
        while _at(text, at) != LINE_FEED and _at(text, at) != HASH:
            name, column = 0, -1
            while _at(text, at) > SPACE and _at(text, at) != EQUALS:
                name, at = name << 8 | _at(text, at), at + 1
            if _at(text, at) != EQUALS:
                return line
            for known in range(len(names)):
                if names[known, 0] == name:
                    column = names[known, 1]
                    break
            if column > 0:
                table[line, column], end = _number(text, at + 1)
                if np.isnan(table[line, column]) or _at(text, end) > SPACE:
                    return line
            else:
                end = _value_end(text, at + 1)
            if column == 0:
                table[line, 0], words[line, 0], words[line, 1] = 1, at + 1, end
            at = _skip_spaces(text, end)
        at = _line_end(text, at) + 1
    return -1


@compiled_in_place
def kaldi_body_end(text: Bytes, at: int) -> tuple[int, int]:
    """Where the next blank line or key is, and how many lines come before it."""
    lines = 0
    while at < len(text):
        first = _skip_spaces(text, at)
        _, end = _digits(text, first, 0.0)
        if _at(text, end) > SPACE or end == first:
            second = _skip_spaces(text, _field_end(text, end))
            if _at(text, second) == LINE_FEED:
                break
        at, lines = _line_end(text, end) + 1, lines + 1
    return at, lines


@compiled_in_place
def _kaldi_weight(text: Bytes, at: int) -> tuple[float, float, int, int]:
    """Graph cost, acoustic cost (NaN if this is no weight), frames and the field's end."""
    graph, at = _number(text, at)
    if _at(text, at) != COMMA or np.isnan(graph):
        return 0.0, np.nan, 0, _field_end(text, at)
    acoustic, at = _number(text, at + 1)
    if _at(text, at) != COMMA:
        return graph, acoustic if _at(text, at) <= SPACE else np.nan, 0, _field_end(text, at)
    at += 1
    frames = 1 if _at(text, at) > SPACE else 0
    while _at(text, at) > SPACE:
        frames += _at(text, at) == UNDERSCORE
        at += 1
    return graph, acoustic, frames, at


@compiled_in_place
def scan_kaldi(text: Bytes, arcs: Doubles, words: Longs) -> int:
    """Fill a column of `arcs` per line, and return the first line that is malformed, or -1.

    A final state's target is -1. Each word's span goes into `words`.
    """
    at = 0
    for line in range(len(words)):
        source, at = _digits(text, _skip_spaces(text, at), 0.0)
        target, graph, acoustic, frames, labels, weighed = -1.0, 0.0, 0.0, 0, 0, False
        if _at(text, at) > SPACE:
            return line
        while True:
            first = _skip_spaces(text, at)
            if _at(text, first) == LINE_FEED:
                break
            if weighed:
                return line
            if labels != 1:  # a word never is a weight
                graph, acoustic, count, at = _kaldi_weight(text, first)
                weighed = not np.isnan(acoustic)
                if weighed:
                    frames += count
                    continue
            graph, acoustic, labels = 0.0, 0.0, labels + 1
            value, end = _digits(text, first, 0.0)
            at = _field_end(text, end)
            if labels > 3 or (labels == 1 and end != at):
                return line
            if labels == 1:
                target = value
                continue
            if labels == 3:  # so the label before was a transition id, or 0 for none
                frames = 1 if _at(text, words[line, 0]) != ZERO else 0
                if _has_comma(text, first, at):
                    return line
            words[line, 0], words[line, 1] = first, at
        if labels == 1:
            return line
        at = first + 1
        arcs[SOURCE, line], arcs[TARGET, line], arcs[FRAMES, line] = source, target, frames
        arcs[GRAPH, line], arcs[ACOUSTIC, line] = graph, acoustic
    return -1


@compiled_in_place
def _has_comma(text: Bytes, first: int, end: int) -> bool:
    while first < end and _at(text, first) != COMMA:
        first += 1
    return first < end
