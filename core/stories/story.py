"""Gathering settled segments into stories."""

from dataclasses import dataclass, field
from typing import NamedTuple

from latticetag.core.results import Story
from latticetag.core.speech import Seconds

LONGEST_STORY: Seconds = 900.0
MOST_SEGMENTS = 200
LONGEST_GAP = 2  # unlabelled segments that a story can bridge
EVIDENCE_WORDS = 8
TALLIED_WORDS = 24


class Clip(NamedTuple):
    """Where a segment lies. Clips sort by time."""

    start: Seconds
    end: Seconds
    id: str
    aired_at: Seconds | None


@dataclass(slots=True)
class OpenStory:
    id: str
    label: str
    first: Clip
    end: Seconds
    segments: list[str] = field(default_factory=list)
    labelled: int = 0
    confidence: float = 0.0
    """Summed over the labelled segments."""
    tally: dict[str, float] = field(default_factory=dict)
    gap: list[str] = field(default_factory=list)
    """Unlabelled segments since the last labelled one. They join only if the story goes on."""

    def has_room_for(self, clip: Clip) -> bool:
        short = clip.end - self.first.start <= LONGEST_STORY
        return short and len(self.segments) + len(self.gap) < MOST_SEGMENTS

    def add(self, clip: Clip, confidence: float, evidence: list[str]) -> None:
        self.segments += [*self.gap, clip.id]
        self.gap = []
        self.first = clip if clip.start < self.first.start else self.first
        self.end = max(self.end, clip.end)
        self.labelled += 1
        self.confidence += confidence
        for rank, word in enumerate(evidence, 1):
            self.tally[word] = self.tally.get(word, 0.0) + 1 / rank
        if len(self.tally) > 2 * TALLIED_WORDS:
            self.tally = {word: self.tally[word] for word in self._strongest(TALLIED_WORDS)}

    def closed(self, channel: str) -> Story:
        return Story(
            story=self.id,
            channel=channel,
            start=self.first.start,
            end=self.end,
            aired_at=self.first.aired_at,
            label=self.label,
            confidence=round(self.confidence / self.labelled, 4),
            evidence=self._strongest(EVIDENCE_WORDS),
            segments=self.segments,
        )

    def _strongest(self, count: int) -> list[str]:
        return sorted(self.tally, key=self.tally.__getitem__, reverse=True)[:count]
