"""Reading partitions outside the workers' group."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import TypeAlias

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition

from latticetag.streams.kafka.clients import new_consumer
from latticetag.streams.kafka.errors import BrokerError
from latticetag.streams.kafka.settings import Settings

Record: TypeAlias = ConsumerRecord
Offsets = dict[TopicPartition, int]

RECORDS_PER_TURN = 200  # after so many, the loop's other tasks get their turn


class Reader:
    """Reads given partitions from given offsets, one stretch at a time."""

    def __init__(self, settings: Settings, consumer: AIOKafkaConsumer) -> None:
        self.settings = settings
        self._consumer = consumer

    async def starts(self, partitions: Iterable[TopicPartition]) -> Offsets:
        return dict(await self._consumer.beginning_offsets(list(partitions)))

    async def ends(self, partitions: Iterable[TopicPartition]) -> Offsets:
        return dict(await self._consumer.end_offsets(list(partitions)))

    async def offsets_at(self, partitions: Iterable[TopicPartition], time: float) -> Offsets:
        """Of the first records written at or after that time, or else the ends."""
        ends = await self.ends(partitions)
        found = await self._consumer.offsets_for_times(
            dict.fromkeys(ends, max(0, int(time * 1000)))
        )
        return {tp: found[tp].offset if found.get(tp) else end for tp, end in ends.items()}

    async def read(
        self, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]
    ) -> AsyncIterator[Record]:
        """The records from `starts` up to, but without, `ends`."""
        unread = {tp for tp, start in starts.items() if start < ends[tp]}
        if unread:
            self.seek({tp: starts[tp] for tp in unread})
        clock = asyncio.get_running_loop().time
        last_news = clock()
        while unread:
            for record in await self.poll():
                last_news = clock()
                if record.offset < ends[record.topic, record.partition]:
                    yield record
            unread = {tp for tp in unread if await self.position(tp) < ends[tp]}
            if unread and clock() - last_news > self.settings.delivery_timeout:
                raise BrokerError(f"Kafka at {self.settings.broker} stopped answering")

    async def read_all(self, partitions: Iterable[TopicPartition]) -> AsyncIterator[Record]:
        """Everything that the partitions hold now."""
        ends = await self.ends(partitions)
        async for record in self.read(await self.starts(ends), ends):
            yield record

    async def read_tables(
        self, partitions: Iterable[TopicPartition]
    ) -> dict[TopicPartition, dict[bytes, bytes]]:
        """For each partition of a changelog, the last value of every key that is not deleted."""
        tables: dict[TopicPartition, dict[bytes, bytes]] = {tp: {} for tp in partitions}
        async for record in self.read_all(tables):
            table = tables[record.topic, record.partition]
            if record.value is None:
                table.pop(record.key, None)
            else:
                table[record.key] = record.value
        return tables

    def seek(self, starts: Mapping[TopicPartition, int]) -> None:
        """Choose where `poll` goes on."""
        self._consumer.assign(list(starts))
        for partition, offset in starts.items():
            self._consumer.seek(partition, offset)

    async def poll(self) -> list[Record]:
        """The next records, or none after a short wait."""
        await asyncio.sleep(0)
        found = await self._consumer.getmany(timeout_ms=200, max_records=RECORDS_PER_TURN)
        return [record for records in found.values() for record in records]

    async def position(self, partition: TopicPartition) -> int:
        """The next offset to poll. It also moves past transaction markers and compacted gaps."""
        return int(await self._consumer.position(partition))


@asynccontextmanager
async def open_reader(settings: Settings, *, wait_ms: int = 10) -> AsyncIterator[Reader]:
    """`wait_ms` is how long the broker holds a fetch that finds nothing.

    A long wait spares a reader that follows a quiet topic, but delays its next request.
    """
    options = {"fetch_max_wait_ms": wait_ms, "max_partition_fetch_bytes": 2 * 2**20}
    consumer = new_consumer(settings, **options)
    try:
        await consumer.start()
        yield Reader(settings, consumer)
    finally:
        await consumer.stop()
