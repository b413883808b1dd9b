"""JSON values from a stream, each as soon as it closes, however they are spread over lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

from latticetag.core.errors import InputError, LimitError
from latticetag.core.readers.source import MAX_LINE_BYTES, Source, check_length

MAX_DEPTH = 64

_UP_TO_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|"(?:[^"\\\n]++|\\.)*+")*+')
_BETWEEN = re.compile(rb"(?:[\s,]|\xef\xbb\xbf|(?:#|//|```).*\n)*+")  # comments too
_NEW_LINE_OBJECT = re.compile(rb'\n\{ ?"')


def documents(source: Source) -> Iterator[tuple[int, Any]]:
    """Each value, or an InputError, with its line. An array gives its items.

    Keys lose their case and underscores, as one service's clients differ in both.
    """
    for line, text in _Splitter().split(source):
        try:
            value = json.loads(text.decode(errors="surrogateescape"), object_hook=_plain_keys)
        except json.JSONDecodeError as error:
            yield line + error.lineno - 1, InputError(f"not valid JSON ({error.msg})")
        except ValueError as error:
            yield line, InputError(f"not valid JSON ({error})")
        else:
            yield from ((line, item) for item in (value if type(value) is list else [value]))


def _plain_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("_", ""): value for key, value in fields.items()}


class _Splitter:
    """Finds where values end by counting brackets, and so looks at each byte once."""

    def __init__(self) -> None:
        self._data = bytearray()
        self._at = self._depth = 0
        self._line = 1

    def split(self, source: Source) -> Iterator[tuple[int, bytes]]:
        for chunk in source.chunks():
            self._data += chunk
            while end := self._end():
                yield self._line, self._take(end)
            check_length("a JSON value", self._data)
            check_length("a JSON string", self._data[self._at :], MAX_LINE_BYTES)
        if not _BETWEEN.fullmatch(self._data + b"\n"):
            yield self._line, bytes(self._data)

    def _take(self, end: int) -> bytes:
        taken = bytes(self._data[:end])
        del self._data[:end]
        self._at, self._depth, self._line = 0, 0, self._line + taken.count(b"\n")
        return taken

    def _end(self) -> int | None:
        """Of the first value, or of a line that is none. None if it is still to come."""
        data = self._data
        if not self._depth:
            self._take(_match_end(_BETWEEN, data, 0))
            if not data.startswith((b"{", b"[")):
                return data.find(b"\n") + 1
        while (at := _match_end(_UP_TO_BRACKET, data, self._at)) < len(data):
            self._at = at
            if data[at] == ord('"'):  # a string that is still arriving, or broken off
                if data.find(b"\n", at) < 0:
                    return None
            elif self._starts_afresh(at):
                return at - 1
            else:
                self._depth += 1 if data[at] in b"[{" else -1
            if self._depth > MAX_DEPTH:
                raise LimitError(f"JSON is nested over the limit of {MAX_DEPTH} levels")
            self._at = at + 1
            if not self._depth:
                return at + 1
        self._at = at
        return None

    def _starts_afresh(self, at: int) -> bool:
        """Whether a line of JSON Lines was cut short, and the next begins here."""
        data = self._data
        if not (at and data[0] == ord("{") and _NEW_LINE_OBJECT.match(data, at - 1)):
            return False
        return data.find(b"\n") == at - 1 and not data[:at].rstrip().endswith(b"[")


def _match_end(pattern: re.Pattern[bytes], data: bytearray, at: int) -> int:
    return found.end() if (found := pattern.match(data, at)) else at
