"""Asks the broker where the topics end: for lag, for readiness, and to know when all is quiet."""

import asyncio
import time
from collections.abc import Callable

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from latticetag.streams.kafka.reading import Offsets, Reader
from latticetag.streams.kafka.topics import Topic

INTERVAL = 1.0
PATIENCE = 3.0


class Lookout:
    def __init__(self, reader: Reader, counts: dict[Topic, int]) -> None:
        self.ends: Offsets = {}
        self.asked_at = 0.0
        """Everything written before this time lies below `ends`."""
        self.reachable_since: float | None = None
        self._reader = reader
        self._counts = counts

    def end(self, topic: Topic) -> int:
        """Summed over its partitions."""
        return sum(self.ends.get(partition, 0) for partition in self._partitions(topic))

    async def run(self) -> None:
        watched = (Topic.LATTICES, Topic.EXAMPLES, Topic.SNAPSHOTS)
        while True:
            asked_at = time.time()
            try:
                async with asyncio.timeout(PATIENCE):
                    ends = await self._reader.ends(p for t in watched for p in self._partitions(t))
            except (TimeoutError, KafkaError):
                self.reachable_since = None
            else:
                self.ends, self.asked_at = ends, asked_at
                self.reachable_since = self.reachable_since or asked_at
            await asyncio.sleep(INTERVAL)

    async def when_caught_up(
        self, handled: Callable[[], Offsets], act: Callable[[float], None]
    ) -> None:
        """Keep calling `act` with a time before which every event has been handled.

        So a backlog, or a worker that was frozen, never takes a busy channel for a silent one.
        """
        while True:
            ends, asked_at, since = self.ends, self.asked_at, self.reachable_since
            await asyncio.sleep(INTERVAL)
            while any(offset < ends.get(tp, 0) for tp, offset in handled().items()):
                await asyncio.sleep(INTERVAL)
            # After an outage, producers need a moment to send what they have held back.
            if handled() and since and asked_at - since > PATIENCE:
                act(asked_at)

    def _partitions(self, topic: Topic) -> list[TopicPartition]:
        return [topic.partition(self._reader.settings, n) for n in range(self._counts[topic])]
