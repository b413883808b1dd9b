"""NIST's CTM: `recording channel start duration word [confidence]`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from latticetag.core.errors import InputError
from latticetag.core.readers.cutting import Cutter
from latticetag.core.readers.nbest import align
from latticetag.core.readers.options import OptionError, ReadOptions
from latticetag.core.readers.records import Record, expecting, part_id, recording_of
from latticetag.core.readers.slots import Slot, scored, span_of
from latticetag.core.readers.source import Source, decode
from latticetag.core.speech import Segment

_LINE = re.compile(
    rb"^[ \t]*\S+[ \t]+\S+(?:[ \t]+-?\d*\.\d+|[ \t]+\d+){2}[ \t]+(?![-\d.e]+,[-\d])(\S+)"
    rb"(?:[ \t]+(?:[-\d.e]+|NA)(?:[ \t]+\S+){0,2})?[ \t]*$",
    re.MULTILINE,
)
_STATEMENT = re.compile(rb"^[ \t]*[^\s;].*$", re.MULTILINE)


def recognises(head: bytes) -> bool:
    lines = [line[0] for line in islice(_STATEMENT.finditer(head), 10)]
    return 2 * sum(b"." in line and bool(_LINE.match(line)) for line in lines) >= max(len(lines), 1)


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    counts: Counter[str] = Counter()  # a recording may have two channels, or come back later
    for item in _segments(source, options):
        if isinstance(item, InputError):
            yield item
        else:
            counts[key := recording_of(item.id)] += 1
            yield replace(item, id=part_id(key, counts[key]))


def _segments(source: Source, options: ReadOptions) -> Iterator[Segment | InputError]:
    source.check_head_is_utf8()
    numbered = all(word.isdigit() for word in _LINE.findall(source.head) or [b""])
    current, channels = "", dict[str, _Channel]()
    for number, line in source.lines():
        if line.startswith(b";;"):
            continue
        try:
            with expecting("`recording channel start duration word [confidence]`"):
                recording, channel, start, duration, word, *rest = decode(line).split()
                word = options.spell([word])[0] if numbered else word
                if recording != current:
                    ended, channels, current = channels, {}, recording
                    yield from _flush(ended)
                if channel not in channels:
                    channels[channel] = _Channel(recording)
                yield from channels[channel].hear(word, start, duration, next(iter(rest), "NA"))
        except OptionError:
            raise
        except InputError as error:
            yield error.within(f"{source.name}:{number}")
    yield from _flush(channels)


def _flush(channels: dict[str, "_Channel"]) -> Iterator[Segment]:
    for channel in channels.values():
        yield from channel.cutter.flush()


class _Channel:
    """One channel of one recording. Alternatives come between <ALT_BEGIN> and <ALT_END>."""

    def __init__(self, recording: str) -> None:
        self.cutter = Cutter(recording)
        self._alternatives: list[list[Slot]] = []

    def hear(self, word: str, start: str, duration: str, confidence: str) -> Iterator[Segment]:
        if word in ("<ALT_BEGIN>", "<ALT>"):
            self._alternatives.append([])
        elif word == "<ALT_END>":
            alternatives, self._alternatives = self._alternatives, []
            yield from self.cutter.add(align(alternatives, [1.0] * len(alternatives)))
        elif word != "@":
            span = span_of(start, float(start) + float(duration))
            slot = scored(word, span, None if confidence == "NA" else confidence)
            if self._alternatives:
                self._alternatives[-1].append(slot)
            else:
                yield from self.cutter.add([slot])
