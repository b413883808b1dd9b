"""Turning what cannot be used, or cannot be delivered, into dead letters."""

import logging
import time
from functools import partial

from faust.types import Message

from latticetag.core.errors import InputError, LimitError
from latticetag.core.wire.dead_letters import DeadLetter, Reason
from latticetag.streams.kafka.clients import MAX_RECORD_BYTES
from latticetag.streams.kafka.inflation import MAX_INFLATED_BYTES, Uninflated
from latticetag.streams.kafka.outbox import Output
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic
from latticetag.streams.worker.metrics import Metrics

log = logging.getLogger(__name__)

MAX_VALUE_BYTES = MAX_RECORD_BYTES - 100_000


class DeadLettering:
    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._partition = Topic.DEAD_LETTERS.partition(settings)
        self._metrics = metrics

    def unusable(self, message: Message, error: Exception) -> Output:
        if isinstance(message.value, Uninflated):
            problem = f"its batch does not inflate to {MAX_INFLATED_BYTES:,} bytes or fewer"
            return self._of_event(message, "limit", problem)
        if isinstance(error, InputError):
            reason: Reason = "limit" if isinstance(error, LimitError) else "invalid"
            return self._of_event(message, reason, str(error))
        place = (message.topic, message.partition, message.offset)
        log.error("could not handle %s/%d@%d", *place, exc_info=error)
        return self._of_event(message, "failed", f"{type(error).__name__}: {error}")

    def label_rejected(self, message: Message, why: str) -> Output:
        return self._of_event(message, "rejected", why)

    def story_rejected(self, story: Output, why: str) -> Output:
        """No one event makes a story, so the letter holds the story itself."""
        topic, partition = story.partition
        content = (story.key, story.value)
        return self._post(DeadLetter(topic, partition, -1, time.time(), "rejected", why, *content))

    def _of_event(self, message: Message, reason: Reason, error: str) -> Output:
        place = (message.topic, message.partition, message.offset, message.timestamp)
        return self._post(DeadLetter(*place, reason, error, message.key, message.value))

    def _post(self, letter: DeadLetter) -> Output:
        self._metrics.dead_letters[letter.reason] += 1
        log.info("dead letter %s: %.200s", letter.source, letter.error)
        return self._output(letter.within(MAX_VALUE_BYTES))

    def _output(self, letter: DeadLetter) -> Output:
        key = letter.source.encode()
        return Output(self._partition, key, letter.to_bytes(), partial(self._shorter, letter))

    def _shorter(self, letter: DeadLetter, why: str) -> Output | None:
        """The letter still says where the whole record is."""
        if not letter.value:
            return None
        return self._output(letter.within(len(letter.value) // 2))
