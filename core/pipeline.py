"""The one path from a segment to its label, for files, the demo and the Kafka agents alike."""

from typing import NamedTuple

from latticetag.core.errors import InputError
from latticetag.core.model import stages
from latticetag.core.model.facts import as_heard, as_text
from latticetag.core.model.model import Model
from latticetag.core.results import Label, Reason, Story
from latticetag.core.speech import Segment
from latticetag.core.stories import Answer, Channel
from latticetag.core.terms.spelling import has_words
from latticetag.core.verdict import Lap, Verdict, no_lap
from latticetag.core.weights.traffic import traffic_record


class Outcome(NamedTuple):
    label: Label
    stories: list[Story]
    """Those that this segment closed."""
    terms: bytes
    """For `Model.refit`. Empty for partial, repeated and wordless segments."""
    candidates: int
    fell_back: bool


class Pipeline:
    def __init__(self, model: Model) -> None:
        self.model = model

    def process(
        self, segment: Segment, channel: Channel | None = None, lap: Lap | None = None
    ) -> Outcome:
        """Label a segment: alone, or in the context of a channel, which then remembers it.

        On InputError the channel is as it was.
        """
        lap = lap or no_lap
        judge = self.model.judge
        try:
            content, onebest = stages.hear(self.model.recipe, segment.content, segment.onebest)
        except InputError as error:
            raise error.within(f"segment {segment.id!r}") from None
        text = as_text(content, onebest)
        lap("network")
        terms = judge.snapshot.counter.count(as_heard(content, onebest))
        spoken = has_words(text)
        verdict = judge.verdict(terms, lap) if spoken else Verdict({})

        counts = spoken and segment.final and not (channel and channel.has_heard(segment))
        answer = channel.hear(segment, verdict) if channel else Answer.alone(verdict)
        reason: Reason = "unfamiliar" if spoken else "filler" if text.strip() else "silence"
        # round(score, 4) goes through a decimal string, which is slow.
        scores = {name: int(score * 1e4 + 0.5) / 1e4 for name, score in answer.scores.items()}
        label = Label(
            id=segment.id,
            channel=channel.name if channel else segment.channel,
            revision=segment.revision,
            final=segment.final,
            start=segment.start,
            end=segment.end,
            aired_at=segment.aired_at,
            label=answer.label,
            reason=reason if answer.label is None else None,
            confidence=max(scores.values(), default=0.0),
            scores=scores,
            evidence=answer.evidence,
            text=text,
            model=self.model.version,
            story=answer.story,
        )
        record = traffic_record(terms) if counts else b""
        lap("story")
        return Outcome(label, answer.closed, record, verdict.candidates, verdict.fell_back)
