"""SRT, WebVTT, and the timed lines that Whisper and whisper.cpp print."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from latticetag.core.errors import InputError
from latticetag.core.readers.cutting import Cutter
from latticetag.core.readers.options import ReadOptions
from latticetag.core.readers.records import Record
from latticetag.core.readers.slots import Span, spread
from latticetag.core.readers.source import Source, decode
from latticetag.core.speech import Network, Segment, limits

ROLLING_GAP = 0.05  # seconds; a line that the next cue shows again within it was said once
MAX_CUE_LINES = 1_000

Line = tuple[int, bytes]

_TIME = r"(?:([0-9]{1,6}):)?([0-9]{1,2}):([0-9]{1,2}(?:[.,][0-9]{1,6})?)"
_TIMING = re.compile(rf"^[ \t]*(\[)?{_TIME}[ \t]*-->[ \t]*{_TIME}(?(1)\](.*)|(?:[ \t].*)?$)", re.M)
_NOT_SPEECH = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
_DESCRIPTION = re.compile(r"\([^()]*\):?|（[^（）]*）|\[[^\[\]]*\]:?|[♪♫]|>>+")
_SPEAKER = re.compile(r"^(?:-\s*)?(?:[A-Z][A-Z0-9 .'#-]{1,30}:(?!\S))?", re.MULTILINE)
_NOTE = re.compile(rb"(NOTE|STYLE|REGION|WEBVTT)(\s|$)")


def recognises(head: bytes) -> bool:
    has_timing = b"-->" in head and _TIMING.search(head.decode(errors="replace"))
    return bool(has_timing or head.startswith(b"WEBVTT"))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    source.check_head_is_utf8()
    cutter = Cutter(source.key)
    shown: list[str] = []
    shown_until = 0.0
    for cue in _cues(source):
        if isinstance(cue, InputError):
            yield cue
            continue
        span, lines = cue
        fresh = lines[_overlap(shown, lines) :] if span[0] - shown_until < ROLLING_GAP else lines
        shown, shown_until = lines, span[1]
        speech = _SPEAKER.sub("", _DESCRIPTION.sub(" ", "\n".join(fresh)))
        yield from map(_as_text, cutter.add(spread(speech, span)))
    yield from map(_as_text, cutter.flush())
    if not cutter.count:
        yield Segment(source.key, "")


def _cues(source: Source) -> Iterator[tuple[Span, list[str]] | InputError]:
    for (number, opening), *lines in _paragraphs(source):
        try:
            if timing := _TIMING.match(decode(opening)):
                start, end = _seconds(*timing.group(2, 3, 4)), _seconds(*timing.group(5, 6, 7))
                texts = [timing[8] or "", *(decode(line) for _, line in lines)]
                plain = (html.unescape(_NOT_SPEECH.sub("", text)).split() for text in texts)
                yield (start, max(start, end)), [" ".join(words) for words in plain if words]
            elif b"-->" in opening and not _NOTE.match(opening):
                raise InputError("expected times such as `00:01.000 --> 00:02.000`")
        except InputError as error:
            yield error.within(f"{source.name}:{number}")


def _paragraphs(source: Source) -> Iterator[list[Line]]:
    """Each begins with a cue's times or a note. Blank lines are no guide: YouTube's hold some."""
    lines: list[Line] = []
    for number, line in source.lines():
        if lines and b"-->" in line:
            yield lines[:-1] if _ends_with_name(lines, number) else lines
            lines = []
        elif lines and number > lines[-1][0] + 1 and _NOTE.match(line):
            yield lines
            lines = []
        lines.append((number, line))
        limits.check_size("lines in a cue", lines, MAX_CUE_LINES)
    if lines:
        yield lines


def _ends_with_name(lines: list[Line], next_cue: int) -> bool:
    """Of the next cue. Two of three signs will do: a gap above, none below, and being a number."""
    if len(lines) < 2:
        return False
    (before, _), (last, text) = lines[-2:]
    return (last > before + 1) + (next_cue == last + 1) + text.isdigit() >= 2


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return int(hours or 0) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))


def _overlap(shown: list[str], lines: list[str]) -> int:
    """How many of the first lines were the last of the cue before."""
    most = min(len(shown), len(lines))
    return next((count for count in range(most, 0, -1) if shown[-count:] == lines[:count]), 0)


def _as_text(segment: Segment) -> Segment:
    """Captions have no doubt to keep, and no true times for their words."""
    network = segment.content
    text = " ".join(network.consensus()) if isinstance(network, Network) else network
    return replace(segment, content=text)
