"""One channel's memory: it labels each segment at once, and settles it three segments later."""

import bisect
import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import msgpack
import numpy as np

from latticetag.core.arrays import Doubles
from latticetag.core.errors import InputError
from latticetag.core.results import Story
from latticetag.core.speech import Segment
from latticetag.core.stories import context
from latticetag.core.stories.story import LONGEST_GAP, Clip, OpenStory
from latticetag.core.stories.timeline import SILENCE, Arrival, Timeline
from latticetag.core.verdict import Verdict

__all__ = ["SILENCE", "Answer", "Channel"]

FORMAT_VERSION = 1
SETTLING_LAG = 3
NONE_LIKELIHOOD = 1.0  # at familiarity 1, beside the labels' probabilities
NONE_STEEPNESS = 1.8
OVERRULING_NONE = 0.75  # how sure the context must be to take a familiar segment's label away


class Answer(NamedTuple):
    label: str | None
    scores: dict[str, float]
    evidence: list[str]
    story: str | None
    closed: list[Story]

    @classmethod
    def alone(cls, verdict: Verdict) -> "Answer":
        label = verdict.choice()
        return cls(label, verdict.scores, verdict.evidence(label) if label else [], None, [])


@dataclass(slots=True)
class _Unsettled:
    clip: Clip
    likelihoods: list[float]
    """For each of the channel's labels, then for none of them."""
    label: str | None = None
    corrected: bool = False
    story: str | None = None
    evidence: dict[str, list[str]] | None = None


class Channel:
    """Every decision rests on the segments' own order and times, so a replay gives the same."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._timeline = Timeline()
        self._labels: list[str] = []
        self._belief = context.opening_belief(1)  # about the first unsettled segment
        self._unsettled: list[_Unsettled] = []
        self._open: OpenStory | None = None

    @property
    def has_open_story(self) -> bool:
        return self._open is not None or any(each.label for each in self._unsettled)

    def has_heard(self, segment: Segment) -> bool:
        return self._timeline.has_heard(segment)

    def hear(self, segment: Segment, verdict: Verdict) -> Answer:
        """Label a segment in context. A partial result or a repeat changes nothing."""
        if not segment.final:
            preview = Channel.from_bytes(self.to_bytes())._follow(segment, verdict)
            return preview._replace(closed=[])
        return self._follow(segment, verdict)

    def close(self) -> list[Story]:
        """Settle everything, because the channel has stopped or paused."""
        closed = []
        while self._unsettled:
            closed += self._settle(*self._infer())
        self._belief = context.after_break(self._belief)
        return closed + self._end_story()

    def to_bytes(self) -> bytes:
        state = (self.name, self._timeline, self._labels, self._unsettled, self._open)
        packed: bytes = msgpack.packb(
            (FORMAT_VERSION, self._belief.tobytes(), *state), default=_fields
        )
        return packed

    @classmethod
    def from_bytes(cls, data: bytes) -> "Channel":
        version, *state = msgpack.unpackb(data)
        if version != FORMAT_VERSION:
            raise InputError(f"channel state has format {version}; upgrade latticetag to read it")
        belief, name, timeline, labels, unsettled, story = state
        channel = cls(name)
        channel._timeline, channel._labels = Timeline(*timeline), labels
        channel._belief = np.frombuffer(belief).reshape(context.STAGES, -1).copy()
        channel._unsettled = [_Unsettled(Clip(*clip), *rest) for clip, *rest in unsettled]
        if story:
            channel._open = OpenStory(*story)
            channel._open.first = Clip(*channel._open.first)
        return channel

    def _follow(self, segment: Segment, verdict: Verdict) -> Answer:
        arrival = self._timeline.place(segment)
        if arrival is Arrival.REPEAT:
            return Answer.alone(verdict)
        self._timeline.record(segment, arrival)
        if arrival is Arrival.LATE:  # its neighbours are settled, so it is a story by itself
            aside = Channel(self.name)
            return aside._follow(segment, verdict)._replace(closed=aside.close())
        closed = self.close() if arrival is Arrival.AFTER_BREAK else []
        if verdict.scores and (labels := list(verdict.scores)) != self._labels:
            closed += self._change_labels(labels)

        clip = Clip(segment.start, segment.end, segment.id, segment.aired_at)
        heard = _Unsettled(clip, self._likelihoods(verdict), corrected=verdict.corrected)
        place = bisect.bisect(self._unsettled, clip.start, key=lambda each: each.clip.start)
        self._unsettled.insert(place, heard)
        marginals, following = self._infer()
        scores = self._label(heard, verdict, marginals[place].tolist())
        if len(self._unsettled) > SETTLING_LAG:
            closed += self._settle(marginals, following)
        if heard.label is None or heard.evidence is None:
            return Answer(None, scores, [], None, closed)
        heard.story = heard.story or self._likely_story(heard)
        return Answer(heard.label, scores, heard.evidence[heard.label], heard.story, closed)

    def _likelihoods(self, verdict: Verdict) -> list[float]:
        if not verdict.scores:
            return [1.0] * self._belief.shape[1]
        none = 0.0 if verdict.corrected else _none_likelihood(verdict.familiarity)
        return [score + 2e-5 for score in verdict.scores.values()] + [none]

    def _label(self, heard: _Unsettled, verdict: Verdict, chances: list[float]) -> dict[str, float]:
        """Give the live label, and return the scores in context."""
        if not verdict.scores:
            return {}
        *chances, none = chances
        total = sum(chances)
        scores = {
            label: chance / total for label, chance in zip(self._labels, chances, strict=True)
        }
        scores = verdict.scores if verdict.corrected else scores
        if none < (0.5 if verdict.choice() is None else OVERRULING_NONE):
            heard.label = max(scores, key=scores.__getitem__)
            contenders = dict.fromkeys((heard.label, verdict.choice() or heard.label))
            heard.evidence = {label: verdict.evidence(label) for label in contenders}
        return scores

    def _infer(self) -> tuple[Doubles, Doubles]:
        return context.infer(self._belief, np.array([each.likelihoods for each in self._unsettled]))

    def _settle(self, marginals: Doubles, following: Doubles) -> list[Story]:
        oldest, self._belief = self._unsettled[0], following
        closed = []
        if oldest.label is None or oldest.evidence is None:
            if self._open:
                self._open.gap.append(oldest.clip.id)
                closed = self._end_story() if len(self._open.gap) > LONGEST_GAP else []
        else:
            chances = marginals[0, :-1].tolist()
            label = oldest.label if oldest.corrected else self._labels[chances.index(max(chances))]
            if self._open and not (
                self._open.label == label and self._open.has_room_for(oldest.clip)
            ):
                closed = self._end_story()
            self._open = self._open or self._begin_story(oldest.clip, label)
            confidence = 1.0 if oldest.corrected else max(chances) / sum(chances)
            self._open.add(oldest.clip, confidence, oldest.evidence.get(label, []))
            oldest.story = self._open.id
        del self._unsettled[0]
        return closed

    def _likely_story(self, heard: _Unsettled) -> str:
        if self._open and self._open.label == heard.label:
            return self._open.id
        return self._announced(heard.label) or self._story_id(heard.clip, "live")

    def _begin_story(self, clip: Clip, label: str) -> OpenStory:
        """It takes the id that live labels have already shown, if they have."""
        return OpenStory(
            self._announced(label) or self._story_id(clip, "settled"), label, clip, clip.end
        )

    def _end_story(self) -> list[Story]:
        story, self._open = self._open, None
        if story is None:
            return []
        for each in self._unsettled:
            each.story = None if each.story == story.id else each.story
        return [story.closed(self.name)]

    def _announced(self, label: str | None) -> str | None:
        return next((e.story for e in self._unsettled if e.label == label and e.story), None)

    def _story_id(self, clip: Clip, moment: str) -> str:
        """A segment can name two stories: one that it joins late, and one that it begins."""
        return hashlib.blake2b(msgpack.packb((self.name, moment, *clip)), digest_size=8).hexdigest()

    def _change_labels(self, labels: list[str]) -> list[Story]:
        """The model has gained or lost labels. Carry over what is known about those that stay."""
        closed = [] if set(self._labels) <= set(labels) else self.close()
        places = {label: place for place, label in enumerate(self._labels)}
        belief = context.opening_belief(len(labels)) * (1e-3 if places.keys() & labels else 1.0)
        for place, label in enumerate(labels):
            if label in places:
                belief[:, place] = self._belief[:, places[label]]
        for each in self._unsettled:
            old = dict(zip(self._labels, each.likelihoods, strict=False))
            known = [old.get(label, min(each.likelihoods[:-1])) for label in labels]
            each.likelihoods = [*known, each.likelihoods[-1]]
        self._labels, self._belief = labels, belief
        return closed


def _none_likelihood(familiarity: float) -> float:
    return NONE_LIKELIHOOD * float(max(familiarity, 0.01) ** -NONE_STEEPNESS)


def _fields(record: Timeline | OpenStory | _Unsettled) -> list[object]:
    return [getattr(record, name) for name in record.__slots__]
