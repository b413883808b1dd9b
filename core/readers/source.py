"""A stream of bytes, taken as it arrives and in bounded memory."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from pathlib import PurePath
from typing import BinaryIO

from isal import isal_zlib

from latticetag.core.errors import InputError, LimitError

CHUNK_BYTES = 1 << 20
HEAD_BYTES = 1 << 14
MAX_RECORD_BYTES = 64 << 20
MAX_LINE_BYTES = 8 << 20
MAX_INFLATION = 250  # text and lattices inflate 3 to 20 times

_GZIP = b"\x1f\x8b"
_EXTENSIONS = re.compile(r"(?<=.)(\.[A-Za-z][A-Za-z0-9]{0,4}){1,3}$")
_STATEMENT = re.compile(rb"^[ \t]*([^\s#;].*)\n", re.MULTILINE)
_PREAMBLE = re.compile(rb"([!-~]+|name \S+|[0-9]+\s+[0-9]+\s+\S+(\s+\S+)?)\s*")


class Source:
    """One file or pipe, plain or gzipped. It can be read once, after any look at `head`."""

    def __init__(self, stream: BinaryIO, name: str, key: str | None = None) -> None:
        self.name = name
        self.key = key or key_of(name)
        """The id of an utterance that has no key of its own."""
        self._chunks = _inflated(_arriving(stream))

    @cached_property
    def head(self) -> bytes:
        """Enough of the start to recognise the format by."""
        return _unix_lines(self._opening[:HEAD_BYTES])

    @cached_property
    def _opening(self) -> bytes:
        taken = b""
        while not _is_telling(taken) and (chunk := next(self._chunks, b"")):
            taken = (taken + chunk).removeprefix(codecs.BOM_UTF8)
        return taken

    @property
    def is_utf16(self) -> bool:
        return self.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def check_head_is_utf8(self) -> None:
        """Refuse a file in another encoding once, not line by line. A stray bad line is no sign."""
        lines = [line for line in self.head.split(b"\n")[:-1] if not line.isascii()]
        spoilt = sum("\ufffd" in line.decode(errors="replace") for line in lines)
        if self.is_utf16:
            raise not_utf8("UTF-16")
        if spoilt > max(len(lines) / 2, 2):
            raise not_utf8()

    def chunks(self) -> Iterator[bytes]:
        return chain([self._opening], self._chunks)

    def blocks(self) -> Iterator[bytes]:
        """Text in runs of whole lines, each ended by a line feed whatever ended it before."""
        unfinished, after_return = b"", False
        for chunk in self.chunks():
            text = unfinished + _unix_lines(chunk.removeprefix(b"\n") if after_return else chunk)
            after_return = chunk.endswith(b"\r")
            cut = text.rfind(b"\n") + 1
            unfinished = text[cut:]
            check_length("a line", unfinished, MAX_LINE_BYTES)
            if cut:
                yield text[:cut]
        if unfinished:
            yield unfinished + b"\n"

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Each line that is not blank, stripped, with its number."""
        lines = (line for block in self.blocks() for line in block.splitlines())
        for number, line in enumerate(lines, 1):
            if stripped := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, stripped


def key_of(path: str) -> str:
    """A file's name without its extensions. A number after a dot, as in lat.1.gz, is none."""
    return _EXTENSIONS.sub("", PurePath(path).name).encode(errors="replace").decode()


def decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise not_utf8() from None


def check_utf8(text: str) -> str:
    """For text decoded with `surrogateescape`, so that a bad byte spoils one record only."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise not_utf8() from None
    return text


def not_utf8(encoding: str = "ENCODING") -> InputError:
    return InputError(f"the text is not UTF-8: save it so, or run `iconv -f {encoding} -t UTF-8`")


def check_length(what: str, data: bytes | bytearray | str, limit: int = MAX_RECORD_BYTES) -> None:
    if len(data) > limit:
        raise LimitError(f"{what} is over the limit of {limit >> 20} MiB")


def _unix_lines(text: bytes) -> bytes:
    if b"\r" not in text:
        return text
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _is_telling(head: bytes) -> bool:
    """Whether to stop waiting on a pipe. A key, a cue's number or a bare arc settles nothing."""
    if len(head) >= HEAD_BYTES or b"\0" in head[:-1] or re.match(rb'\s*\{\s*"[^}]*\}', head):
        return True
    statements = [line[1] for line in islice(_STATEMENT.finditer(_unix_lines(head)), 9)]
    return len(statements) > 8 or not all(map(_PREAMBLE.fullmatch, statements))


def _arriving(stream: BinaryIO) -> Iterator[bytes]:
    read = getattr(stream, "read1", stream.read)  # read1 does not wait to fill its buffer
    while chunk := read(CHUNK_BYTES):
        yield chunk


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    first = next(chunks, b"")
    if first == _GZIP[:1]:
        first += next(chunks, b"")
    chunks = chain([first], chunks)
    try:
        yield from filter(None, _gunzip(chunks) if first.startswith(_GZIP) else chunks)
    except isal_zlib.error as error:  # type: ignore[misc]  # its stub calls it an instance
        raise InputError(f"the gzip data is damaged ({error})") from None


def _gunzip(chunks: Iterator[bytes]) -> Iterator[bytes]:
    member = isal_zlib.decompressobj(wbits=31)
    taken = given = 0
    for chunk in chunks:
        taken += len(chunk)
        while chunk:
            if member.eof:
                member = isal_zlib.decompressobj(wbits=31)
            while data := member.decompress(chunk, CHUNK_BYTES):
                given += len(data)
                if given > max(MAX_RECORD_BYTES, MAX_INFLATION * (taken - len(chunk))):
                    raise LimitError(f"the gzip data inflates over {MAX_INFLATION} times")
                yield data
                if member.eof:
                    break
                chunk = member.unconsumed_tail
            chunk = member.unused_data
    if not member.eof:
        raise InputError("the gzip data is cut short")
