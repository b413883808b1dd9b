"""A look at an app from outside: its topics, workers, lag and model."""

import asyncio
import time
from dataclasses import dataclass

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.coordinator.protocol import ConsumerProtocolMemberAssignment

from latticetag.core import Model
from latticetag.streams.cluster.knowledge import Knowledge
from latticetag.streams.kafka.clients import open_admin
from latticetag.streams.kafka.reading import Reader, open_reader
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic, prepare_topics


@dataclass(frozen=True, slots=True)
class TopicStatus:
    name: str
    partitions: int
    records: int
    """Offsets in use. A compacted topic may hold fewer records."""


@dataclass(frozen=True, slots=True)
class WorkerStatus:
    name: str
    host: str
    partitions: list[int]
    """Of the lattices. Empty during a rebalance."""


@dataclass(frozen=True, slots=True)
class Status:
    topics: list[TopicStatus]
    workers: list[WorkerStatus]
    lag: int
    """Events that no worker has committed yet."""
    model: Model | None
    snapshot_age: float | None
    lessons_since_snapshot: int


async def read_status(settings: Settings) -> Status:
    counts = await prepare_topics(settings, list(Topic))
    async with open_reader(settings) as reader:
        knowledge = await Knowledge.current(reader)
        return Status(
            topics=[await _topic_status(reader, topic, count) for topic, count in counts.items()],
            workers=await read_workers(settings),
            lag=await _lag(reader, counts[Topic.LATTICES]),
            model=None if knowledge.is_blank else knowledge.model,
            snapshot_age=time.time() - knowledge.snapshot.written_at
            if knowledge.snapshot
            else None,
            lessons_since_snapshot=knowledge.lessons,
        )


async def read_workers(settings: Settings) -> list[WorkerStatus]:
    async with open_admin(settings) as admin:
        coordinator = await _coordinator(admin, settings)
        (response,) = await admin.describe_consumer_groups([settings.app], coordinator)
    workers = [
        WorkerStatus(
            name=member["client_id"],
            host=member["client_host"].lstrip("/"),
            partitions=_lattice_partitions(settings, member["member_assignment"]),
        )
        for member in response.to_object()["groups"][0]["members"]
    ]
    return sorted(workers, key=lambda worker: worker.name)


def _lattice_partitions(settings: Settings, assignment: bytes) -> list[int]:
    owned = ConsumerProtocolMemberAssignment.decode(assignment).partitions() if assignment else []
    return sorted(number for topic, number in owned if topic == Topic.LATTICES.of(settings))


async def _topic_status(reader: Reader, topic: Topic, count: int) -> TopicStatus:
    ends = await reader.ends(topic.partition(reader.settings, n) for n in range(count))
    records = sum(ends.values()) - sum((await reader.starts(ends)).values())
    return TopicStatus(topic.of(reader.settings), count, records)


async def _lag(reader: Reader, count: int) -> int:
    settings = reader.settings
    async with open_admin(settings) as admin:
        coordinator = await _coordinator(admin, settings)
        committed = await admin.list_consumer_group_offsets(settings.app, coordinator)
    ends = await reader.ends(Topic.LATTICES.partition(settings, n) for n in range(count))
    done = await reader.starts(ends)
    done |= {tp: max(done[tp], committed[tp].offset) for tp in done if tp in committed}
    return sum(ends.values()) - sum(done.values())


async def _coordinator(admin: AIOKafkaAdminClient, settings: Settings) -> int:
    """A new broker makes its offsets topic only when first asked, which takes a moment."""
    for _ in range(100):
        try:
            return int(await admin.find_coordinator(settings.app))
        except errors.GroupCoordinatorNotAvailableError:
            await asyncio.sleep(0.1)
    return int(await admin.find_coordinator(settings.app))
