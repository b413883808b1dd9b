"""A worker's way out to Kafka: batched, in order, and never giving up on a record."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from aiokafka import AIOKafkaProducer, TopicPartition, errors

log = logging.getLogger(__name__)

MAX_WAITING_BYTES = 8 * 2**20
MAX_WAITING_RECORDS = 1000  # each keeps its source event alive, in case it is rejected
REJECTIONS = (
    errors.MessageSizeTooLargeError,
    errors.RecordListTooLargeError,
    errors.CorruptRecordException,
)
"""Refusals of the record itself. Any other failure may pass, so it is tried again."""


class Output(NamedTuple):
    partition: TopicPartition
    key: bytes
    value: bytes | None
    instead: Callable[[str], "Output | None"] | None = None
    """Given why the broker rejects this record, what to send in its place."""


class Outbox:
    """Each partition gets its records in order and without holes. A retry may repeat some."""

    def __init__(self, producer: AIOKafkaProducer) -> None:
        self.problem: str | None = None
        """Why nothing is getting through, if that is so."""
        self._producer = producer
        self._waiting: list[Output] = []
        self._waiting_bytes = 0
        self._sending = asyncio.Lock()
        self._due = asyncio.Event()
        self._taken = asyncio.Event()

    def send(self, output: Output) -> None:
        self._waiting.append(output)
        self._waiting_bytes += len(output.value or b"")

    async def hurry(self) -> None:
        """Start sending what is waiting. Blocks only while too much has piled up."""
        if self._waiting:
            self._due.set()
        if len(self._waiting) > MAX_WAITING_RECORDS or self._waiting_bytes > MAX_WAITING_BYTES:
            self._taken.clear()
            await self._taken.wait()

    async def run(self) -> None:
        while True:
            await self._due.wait()
            await self.flush()

    async def flush(self) -> None:
        """Return once the broker has everything that was sent before this call."""
        async with self._sending:
            queues: dict[TopicPartition, list[Output]] = defaultdict(list)
            for output in self._waiting:
                queues[output.partition].append(output)
            self._waiting, self._waiting_bytes = [], 0
            self._due.clear()
            self._taken.set()
            try:
                await self._deliver(queues)
            finally:  # if cancelled, leave the rest for the next flush, which must not skip them
                self._waiting[:0] = [output for queue in queues.values() for output in queue]

    async def _deliver(self, queues: dict[TopicPartition, list[Output]]) -> None:
        most: dict[TopicPartition, int] = {}  # halved until a rejected record stands alone
        while busy := [partition for partition, queue in queues.items() if queue]:
            batches = [await self._start(queues[p][: most.get(p)]) for p in busy]
            problem = None
            for partition, (count, delivery) in zip(busy, batches, strict=True):
                queue = queues[partition]
                try:
                    await delivery
                except errors.KafkaError as error:
                    rejected = isinstance(error, REJECTIONS)
                    why = f"{partition.topic} did not take a record: {error}"
                    if rejected and count > 1:
                        most[partition] = count // 2
                    elif rejected and queue[0].instead and (other := queue[0].instead(why)):
                        del queue[0]
                        queues[other.partition].append(other)
                    else:
                        problem = why
                else:
                    del queue[:count]
            await self._note(problem)

    async def _start(self, outputs: list[Output]) -> tuple[int, Awaitable[object]]:
        """Hand over as many as fit one batch."""
        batch = self._producer.create_batch()
        for _, key, value, _ in outputs:
            if batch.append(key=key, value=value, timestamp=None) is None:
                break
        topic, partition = outputs[0].partition
        try:
            delivery = await self._producer.send_batch(batch, topic, partition=partition)
        except errors.KafkaError as error:
            delivery = asyncio.get_running_loop().create_future()
            delivery.set_exception(error)
        return batch.record_count(), delivery

    async def _note(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.error("%s; tagging waits until it does", problem)
        self.problem = problem
        if problem:
            await asyncio.sleep(1)
