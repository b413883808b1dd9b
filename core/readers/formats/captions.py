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
    span: Span | None = None
    lines: list[str] = []
    previous, is_apart = 0, False
    for number, line in source.lines():
        follows_gap, previous = number > previous + 1, number
        timing = _TIMING.match(line.decode(errors="replace"))
        if timing or b"-->" in line or (follows_gap and _NOTE.match(line)):
            if b"-->" in line and lines and not follows_gap and (is_apart or lines[-1].isdigit()):
                lines.pop()  # it names the cue that begins here
            if span:
                yield span, lines
            span, lines = None, []
            if timing:
                span = _seconds(*timing.group(2, 3, 4)), _seconds(*timing.group(5, 6, 7))
                span = span[0], max(span)
            elif not _NOTE.match(line):
                yield InputError(f"{source.name}:{number}: expected `00:01.000 --> 00:02.000`")
        if span and (not timing or timing[8]):
            try:
                text = decode(line).partition("]")[2] if timing else decode(line)
            except InputError as error:
                yield error.within(f"{source.name}:{number}")
                continue
            lines.append(" ".join(html.unescape(_NOT_SPEECH.sub("", text)).split()))
            limits.check_size("lines in a cue", lines, 1_000)
            is_apart = follows_gap and not timing
    if span:
        yield span, lines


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
