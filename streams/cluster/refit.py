"""Fit and publish a new snapshot, then delete what it makes needless.

One worker runs this module as a process of its own, so that its latency and memory stay flat.
Two at once would do no harm.
"""

import asyncio
import sys
import time

from aiokafka import AIOKafkaProducer
from aiokafka.admin import RecordsToDelete
from aiokafka.errors import KafkaError

from latticetag.core.errors import LatticetagError
from latticetag.streams.cluster.frequencies import read_traffic
from latticetag.streams.cluster.knowledge import KNOWLEDGE_TOPICS, Knowledge
from latticetag.streams.cluster.lessons import obsolete_lessons, offset_of
from latticetag.streams.cluster.snapshots import (
    Snapshot,
    current_snapshot,
    publish_snapshot,
)
from latticetag.streams.kafka.clients import new_producer, open_admin
from latticetag.streams.kafka.reading import Reader, open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics

GRACE = 900.0  # seconds for which anyone may still be reading or writing a record


async def refit(settings: Settings) -> None:
    counts = await prepare_topics(settings, [*KNOWLEDGE_TOPICS, Topic.FREQUENCIES])
    async with open_reader(settings) as reader, new_producer(settings) as producer:
        knowledge = await Knowledge.current(reader)
        traffic = await read_traffic(reader, counts[Topic.FREQUENCIES], knowledge.model.recipe)
        model = await asyncio.to_thread(knowledge.model.refit, traffic)
        await publish_snapshot(producer, settings, model, knowledge.lineage)
        await tidy(reader, producer, written_before=time.time() - GRACE)


async def tidy(reader: Reader, producer: AIOKafkaProducer, written_before: float) -> None:
    if snapshot := await current_snapshot(reader):
        await _delete_snapshots(reader, producer, snapshot)
        kept_through = await _delete_lessons(reader, producer, snapshot.lineage.since)
        await _trim(reader, Topic.EXAMPLES, kept_through, written_before)
        await _trim(reader, Topic.SNAPSHOT_CHUNKS, snapshot.first_chunk, written_before)


async def _delete_snapshots(reader: Reader, producer: AIOKafkaProducer, best: Snapshot) -> None:
    partition = Topic.SNAPSHOTS.partition(reader.settings)
    beaten = set()
    async for record in reader.read_all([partition]):
        if record.value is None:
            beaten.discard(record.key)
        elif Snapshot.from_record(record).rank < best.rank:
            beaten.add(record.key)
    for key in beaten:
        await producer.send_and_wait(partition.topic, None, key)


async def _delete_lessons(reader: Reader, producer: AIOKafkaProducer, since: int) -> int:
    """Returns the offset below which no event of the examples topic is needed."""
    partition = Topic.LESSONS.partition(reader.settings)
    keys = (await reader.read_tables([partition]))[partition]
    sent = [await producer.send(partition.topic, None, k) for k in obsolete_lessons(keys, since)]
    await asyncio.gather(*sent)
    return max(map(offset_of, keys), default=-1) + 1


async def _trim(reader: Reader, topic: Topic, needed_from: int, written_before: float) -> None:
    partition = topic.partition(reader.settings)
    recent = (await reader.offsets_at([partition], written_before))[partition]
    if (first := min(needed_from, recent)) > (await reader.starts([partition]))[partition]:
        async with open_admin(reader.settings) as admin:
            await admin.delete_records({partition: RecordsToDelete(first)})


if __name__ == "__main__":
    try:
        asyncio.run(refit(Settings.load()))
    except (LatticetagError, KafkaError) as error:
        sys.exit(str(error))
