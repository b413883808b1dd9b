"""A long recording, cut into segments at its pauses."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from latticetag.core.errors import InputError
from latticetag.core.readers.records import part_id
from latticetag.core.readers.slots import Slot, Span
from latticetag.core.readers.source import check_utf8
from latticetag.core.speech import Network, Segment

SHORTEST, LONGEST = 5.0, 15.0  # seconds
SILENCE = 2.0  # a pause so long that even a short segment may end at it
PHRASE_END = 0.3  # counts as a pause of so many seconds
MOST_SLOTS = 2_000  # for words without times

_SENTENCE_ENDS = tuple(".?!。？！")


class Cutter:
    """Takes one recording's slots as they come, and gives back each segment once it is whole."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._slots: list[Slot] = []
        self._spans: list[Span] = []
        self._now = 0.0
        self._revision = 0
        self.count = 0

    def add(self, slots: Iterable[Slot]) -> Iterator[Segment]:
        for slot in slots:
            if not any(slot.posteriors):
                continue
            self._slots.append(slot)
            self._spans.append(slot.span or (self._now, self._now))
            self._now = self._spans[-1][1]
            while len(self._slots) > 1 and self._is_too_long():
                yield self._take(max(range(1, len(self._slots)), key=self._merit))

    def flush(self) -> Iterator[Segment]:
        """The utterance has ended. Its partial results get a final one, even if that is empty."""
        if self._slots or self._revision:
            yield self._take(len(self._slots))

    def partial(self, slots: Sequence[Slot]) -> Segment:
        """A provisional result, under the id that its final one will have."""
        segment = self._segment(slots, [slot.span or (self._now, self._now) for slot in slots])
        self._revision += 1
        return replace(segment, final=False)

    def _is_too_long(self) -> bool:
        return abs(self._now - self._spans[0][0]) > LONGEST or len(self._slots) > MOST_SLOTS

    def _merit(self, cut: int) -> tuple[bool, float, float]:
        """Of cutting before this slot. Among equal pauses, a middling length wins."""
        last, (_, end), (start, _) = self._slots[cut - 1], self._spans[cut - 1], self._spans[cut]
        pause, length = abs(start - end), end - self._spans[0][0]
        bonus = PHRASE_END * (last.ends_phrase + last.best.endswith(_SENTENCE_ENDS))
        fits = length >= SHORTEST or pause >= SILENCE
        return fits, round(pause + bonus, 2), -abs(length - SHORTEST * 2) if length else cut

    def _take(self, count: int) -> Segment:
        slots, spans = self._slots[:count], self._spans[:count]
        del self._slots[:count], self._spans[:count]
        segment = self._segment(slots, spans)
        self.count, self._revision = self.count + 1, 0
        return segment

    def _segment(self, slots: Sequence[Slot], spans: Sequence[Span]) -> Segment:
        start = round(min((first for first, _ in spans), default=self._now), 3)
        end = round(max((last for _, last in spans), default=self._now), 3)
        posteriors = [slot.posteriors for slot in slots]
        if not any(slot.confidence for slot in slots):  # all zero means not measured
            posteriors = [{slot.best: 1.0} for slot in slots]
        network = Network.from_slots(posteriors, [(a - start, b - start) for a, b in spans])
        check_utf8("".join(network.words))
        has_rivals = any(len(slot) > 1 for slot in posteriors)
        onebest = " ".join(slot.best for slot in slots if slot.best) if has_rivals else None
        segment_id = part_id(self._key, self.count + 1)
        return Segment(segment_id, network, onebest, start=start, end=end, revision=self._revision)


def cut(key: str, slots: Iterable[Slot]) -> list[Segment]:
    """Silence is one empty segment."""
    cutter = Cutter(key)
    return [*cutter.add(slots), *cutter.flush()] or [Segment(key, "")]


def rejoin(parts: Sequence[Segment]) -> Segment:
    """The segments of one recording as one, for a table's row."""
    if len(parts) == 1:
        return parts[0]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    if texts := [part.content for part in parts if isinstance(part.content, str)]:
        return Segment(parts[0].id, " ".join(texts), start=start, end=end)
    spans: list[Span] = []
    slots, best = [], []
    for part in parts:
        if not isinstance(network := part.content, Network):
            raise InputError(f"expected one lattice, found {len(parts)}")
        shift = part.start - start
        slots += network.slots()
        spans += zip(network.starts + shift, network.ends + shift, strict=True)
        best.append(network.consensus() if part.onebest is None else [part.onebest])
    onebest = " ".join(chain(*best)) if any(part.onebest for part in parts) else None
    return Segment(parts[0].id, Network.from_slots(slots, spans), onebest, start=start, end=end)
