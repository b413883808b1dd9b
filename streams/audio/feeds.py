"""What to listen to: a channel's name and where its audio comes from."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from latticetag.core.errors import InputError
from latticetag.core.speech.limits import check_name

STDIN = "pipe:0"
SCHEMES = ("http", "https", "rtmp", "rtmps", "rtsp", "rtsps", "rtp", "srt", "tcp", "udp")

_URL = re.compile(r"([a-z][a-z0-9+]*)://", re.IGNORECASE)
_NAME_COLUMNS = {"channel", "name", "channel name", "station"}
_AUDIO_COLUMNS = {"url", "audio", "source", "stream", "stream url", "feed", "file", "path"}
_SEPARATOR = r"[\t,;|=]|:\s"
_AROUND_CELLS = " \t,;|=:\"'"


@dataclass(frozen=True, slots=True)
class Feed:
    channel: str
    source: str = field(repr=False)
    """As ffmpeg's input, always with its protocol. It may hold a password, so never show it."""

    @classmethod
    def of(cls, channel: str, audio: str, folder: Path = Path()) -> "Feed":
        """`audio` is a URL, "-" for standard input, or a file relative to `folder`."""
        check_name("channel", channel)
        if audio == "-":
            return cls(channel, STDIN)
        if url := _URL.match(audio):
            if (scheme := url[1].lower()) not in SCHEMES:
                raise InputError(f"{scheme}:// is not one of {', '.join(SCHEMES)}")
            if re.search(r"[\s\0]", audio):
                raise InputError("the URL has a space in it: write that as %20")
            return cls(channel, scheme + audio[len(scheme) :])
        path = folder / Path(audio).expanduser()
        if not path.exists():
            # A URL that was mistyped may still hold a password.
            shown = "the audio" if re.search("[@?]|:/", audio) else path
            raise InputError(f"{shown} is neither a file nor a URL such as https://host/stream")
        return cls(channel, f"file:{path.absolute()}")

    @property
    def is_remote(self) -> bool:
        return self.source.startswith(SCHEMES)


def read_feeds(path: Path) -> list[Feed]:
    """A line for each channel with its name and audio, or a table whose header names the two."""
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\xa0", " ")
    lines = [
        (number, line)
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip(_AROUND_CELLS) and not line.lstrip().startswith("#")
    ]
    feeds: dict[str, Feed] = {}
    for number, channel, audio in _rows(lines):
        try:
            if {"\0", "\ufffd"} & set(channel + audio):
                raise InputError("is not UTF-8: save the file as that")
            if not channel or audio in ("", "-"):
                raise InputError("expected a channel's name, then its URL or file")
            if channel in feeds:
                raise InputError(f"channel {channel!r} is listed twice")
            feeds[channel] = Feed.of(channel, audio, path.parent)
        except InputError as error:
            raise error.within(f"{path}:{number}") from None
    if not feeds:
        raise InputError(f"{path}: lists no channels")
    return list(feeds.values())


def _rows(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
    for at, (_, line) in enumerate(lines):
        for separator in "\t,;|":
            header = [_as_heading(cell) for cell in _cells(line, separator)]
            if _NAME_COLUMNS & set(header) and _AUDIO_COLUMNS & set(header):
                return _table_rows(header, separator, lines[at + 1 :])
    rows = ((number, *_pair(line)) for number, line in lines)
    return (row for row in rows if not _is_header(*row[1:]))


def _is_header(channel: str, audio: str) -> bool:
    return _as_heading(channel) in _NAME_COLUMNS and _as_heading(audio) in _AUDIO_COLUMNS


def _as_heading(cell: str) -> str:
    return cell.casefold().replace("_", " ")


def _table_rows(
    header: list[str], separator: str, lines: list[tuple[int, str]]
) -> Iterator[tuple[int, str, str]]:
    channel = next(at for at, column in enumerate(header) if column in _NAME_COLUMNS)
    audio = next(at for at, column in enumerate(header) if column in _AUDIO_COLUMNS)
    for number, line in lines:
        cells = _cells(line, separator)
        if any(cells[len(header) :]):
            raise InputError(f"line {number}: has more cells than the header: quote the URL")
        cells += [""] * len(header)
        if not _is_header(cells[channel], cells[audio]):
            yield number, cells[channel], cells[audio]


def _cells(line: str, separator: str) -> list[str]:
    [cells] = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in cells]


def _pair(line: str) -> tuple[str, str]:
    """A URL marks where the name ends, so a name may hold spaces and a URL separators."""
    line = line.strip(" \t")
    url = _URL.search(line)
    if url and line[: url.start()].strip("\"'"):
        channel, audio = line[: url.start()], line[url.start() :]
    elif url:
        audio, channel = _split(line, "\t" if "\t" in line else "[ ,;|]")
        if re.search("[,;|]", channel.strip(_AROUND_CELLS)):
            return "", ""  # where the URL ends cannot be told
    else:
        channel, audio = _split(line, _SEPARATOR if re.search(_SEPARATOR, line) else " ")
    return channel.strip(_AROUND_CELLS), audio.strip(" \t,;|\"'")


def _split(line: str, separator: str) -> tuple[str, str]:
    first, second, *_ = *re.split(separator, line, maxsplit=1), ""
    return first, second
