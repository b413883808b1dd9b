"""One event in, its label and any closed stories out."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from aiokafka import TopicPartition
from faust.types import Message

from latticetag.core import Model
from latticetag.core.pipeline import Pipeline
from latticetag.core.results import Story
from latticetag.core.stories import Channel
from latticetag.core.wire.events import decode_segment
from latticetag.core.wire.results import encode_result
from latticetag.streams.cluster.channels import ChannelTable
from latticetag.streams.cluster.frequencies import FrequencyWindow
from latticetag.streams.kafka.outbox import Output
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.worker.dead_lettering import DeadLettering
from latticetag.streams.worker.metrics import Metrics


@dataclass(frozen=True, slots=True)
class Shard:
    """What goes with one partition of the lattices."""

    channels: ChannelTable
    frequencies: FrequencyWindow
    labels: TopicPartition

    @classmethod
    def empty(cls, settings: Settings) -> "Shard":
        return cls(
            ChannelTable(Topic.CHANNELS.partition(settings), 0, {}, settings.max_channels),
            FrequencyWindow(Topic.FREQUENCIES.partition(settings), {}, end=0),
            Topic.LABELS.partition(settings),
        )


class Tagger:
    def __init__(
        self,
        settings: Settings,
        model: Callable[[], Model],
        send: Callable[[Output], None],
        metrics: Metrics,
    ) -> None:
        self.shards: dict[int, Shard] = {}
        self._settings = settings
        self._model = model
        self._send = send
        self._metrics = metrics
        self._dead_letters = DeadLettering(settings, metrics)

    def handle(self, message: Message) -> None:
        try:
            self._tag(message, self.shards[message.partition])
        except Exception as error:  # even our own fault must not stop every other channel
            self._send(self._dead_letters.unusable(message, error))

    def retire_channels(self, now: float) -> None:
        """Only right if every event sent before `now` has been handled."""
        limits = (self._settings.close_after, self._settings.drop_after)
        for shard in self.shards.values():
            self._send_stories(shard.channels.retire(now, *limits))

    def _tag(self, message: Message, shard: Shard) -> None:
        lap = self._metrics.count_event()
        segment = decode_segment(message.value)
        name = segment.channel or ""
        state = shard.channels.state_of(name)
        if state.includes(message.offset, message.timestamp):
            return  # its outputs were durable before this state was
        context = state.context or Channel(name)
        if lap:
            lap("decode")
        outcome = Pipeline(self._model()).process(segment, context, lap)

        now = time.time()
        latency = max(0.0, now - message.timestamp) if message.timestamp > 0 else 0.0
        record = outcome.label.to_record() | {"latency_ms": round(latency * 1000, 2)}
        value = encode_result(record, self._settings.label_format)
        rejected = partial(self._dead_letters.label_rejected, message)
        self._send(Output(shard.labels, name.encode(), value, rejected))
        state.context = context
        pushed_out = shard.channels.hear(segment, state, message.offset, message.timestamp, now)
        shard.frequencies.add(message.offset, outcome.terms)
        self._send_stories(outcome.stories + pushed_out)
        if lap:
            lap("encode")
        self._metrics.count_outcome(outcome, latency)

    def _send_stories(self, stories: Iterable[Story]) -> None:
        for story in stories:
            value = encode_result(story.to_record(), self._settings.label_format)
            output = Output(Topic.STORIES.partition(self._settings), story.channel.encode(), value)
            self._send(output._replace(instead=partial(self._dead_letters.story_rejected, output)))
            self._metrics.stories += 1
