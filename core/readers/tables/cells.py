"""Lines split into cells. Spreadsheets quote cells; other tools leave quotes as they are."""

import re
from collections import deque
from collections.abc import Iterator
from functools import cache

from latticetag.core.speech import limits

Line = tuple[int, str]

_LONE_QUOTE = re.compile(r'(?:[^"]++|"")*+"')
_OPENING = re.compile(r' *"')


def split(line: str, separator: str) -> list[str]:
    """A cell is quoted only if it is well formed as such. Any other quote is part of the text."""
    cells = _cell(separator).findall(separator + line)
    return [plain or quoted.replace('""', '"') for quoted, plain in cells]


def rows(lines: Iterator[Line], separator: str, width: int) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its first line. A quoted cell may run over several lines."""
    ahead: deque[Line] = deque()

    def peek(index: int) -> str | None:
        if index == len(ahead) and (line := next(lines, None)):
            ahead.append(line)
        return ahead[index][1] if index < len(ahead) else None

    while (text := peek(0)) is not None:
        if '"' not in text:
            yield ahead.popleft()[0], text.split(separator)
            continue
        whole, taken, seen = text, 1, 1
        is_open = _ends_open(text, separator)
        pending = [text]
        while is_open and seen < limits.MAX_TEXT_LENGTH // 100 and (more := peek(seen)) is not None:
            if separator == "\t" and min(text.count("\t"), more.count("\t")) >= width - 1 > 0:
                break  # two whole rows, so the quote was a stray one
            pending.append(more)
            seen += 1
            if closing := _LONE_QUOTE.match(more):
                if more[closing.end() :].lstrip(" ")[:1] not in ("", separator):
                    break
                whole, taken = "\n".join(pending), seen
                is_open = _ends_open(whole, separator)
        yield ahead[0][0], split(whole, separator)
        for _ in range(taken):
            ahead.popleft()


def _ends_open(text: str, separator: str) -> bool:
    """Whether a cell opens a quote that nothing on the rest of the line closes."""
    line = separator + text
    openings = (_OPENING.match(line, cell.start() + 1) for cell in _cell(separator).finditer(line))
    return any(opening and not _LONE_QUOTE.match(line, opening.end()) for opening in openings)


@cache
def _cell(separator: str) -> re.Pattern[str]:
    apart = re.escape(separator)
    return re.compile(rf'{apart}(?: *+"((?:[^"]++|"")*+)" *+(?={apart}|\Z)|([^{apart}]*))')
