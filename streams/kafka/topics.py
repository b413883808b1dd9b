"""An app's topics: their names and settings, their creation, and the refusal of unsafe ones."""

import asyncio
from collections.abc import Collection
from enum import Enum

from aiokafka import TopicPartition, errors
from aiokafka.admin import AIOKafkaAdminClient, NewPartitions, NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from latticetag.core.wire.fields import MAX_EVENT_BYTES
from latticetag.streams.kafka.clients import MAX_RECORD_BYTES, check_access, open_admin
from latticetag.streams.kafka.errors import TopicError
from latticetag.streams.kafka.settings import Settings

DAY_MS = 86_400_000


class Topic(Enum):
    LATTICES = "lattices"
    LABELS = "labels"
    STORIES = "stories"
    DEAD_LETTERS = "dead-letters"
    EXAMPLES = "examples"
    LESSONS = "lessons"
    SNAPSHOTS = "snapshots"
    SNAPSHOT_CHUNKS = "snapshot-chunks"
    CHANNELS = "channels"
    FREQUENCIES = "frequencies"

    def of(self, settings: Settings) -> str:
        """The topic's name in Kafka."""
        return f"{settings.app}.{self.value}"

    def partition(self, settings: Settings, number: int = 0) -> TopicPartition:
        return TopicPartition(self.of(settings), number)


BESIDE_LATTICES = (Topic.CHANNELS, Topic.FREQUENCIES)
"""Partition n of these holds the state of partition n of the lattices."""
CHANGELOGS = (Topic.LESSONS, Topic.SNAPSHOTS, *BESIDE_LATTICES)
IN_ONE_ORDER = (Topic.EXAMPLES, Topic.LESSONS, Topic.SNAPSHOTS, Topic.SNAPSHOT_CHUNKS)

_INPUT = {"max.message.bytes": MAX_EVENT_BYTES + 100_000}
# A refit deletes these records once nothing needs them.
_KEPT = {"retention.ms": -1, "retention.bytes": -1, "message.timestamp.type": "LogAppendTime"}
_COMPACTED = {
    "cleanup.policy": "compact",
    "min.cleanable.dirty.ratio": 0.2,
    "delete.retention.ms": 600_000,
    "segment.ms": DAY_MS,
    "segment.bytes": 8 * 2**20,  # the open segment is never compacted, and each takeover reads it
}
CONFIGS: dict[Topic, dict[str, object]] = {
    Topic.LATTICES: {**_INPUT},
    Topic.LABELS: {},
    Topic.STORIES: {"retention.ms": 90 * DAY_MS},
    Topic.DEAD_LETTERS: {"retention.ms": 30 * DAY_MS},
    Topic.EXAMPLES: {**_INPUT, **_KEPT, "segment.ms": DAY_MS},
    Topic.SNAPSHOT_CHUNKS: {**_KEPT, "segment.bytes": 64 * 2**20},
    **{topic: {**_COMPACTED} for topic in CHANGELOGS},
}


async def prepare_topics(settings: Settings, needed: Collection[Topic]) -> dict[Topic, int]:
    """Check access, create every missing topic, and return the partition count of those needed.

    Only the needed topics must exist and be safe, so that a producer can do with few rights.
    """
    await check_access(settings)
    async with open_admin(settings) as admin:
        counts = await _partition_counts(admin, settings)
        if missing := [topic for topic in Topic if topic not in counts]:
            await _create(admin, settings, missing, counts.get(Topic.LATTICES), needed)
        counts = await _await_partitions(admin, settings, dict.fromkeys(needed, 1))
        wanted = counts.get(Topic.LATTICES, 0)
        if short := [t for t in BESIDE_LATTICES if t in needed and counts[t] < wanted]:
            await _grow(admin, settings, short, wanted)
            counts = await _await_partitions(admin, settings, dict.fromkeys(short, wanted))
        await _refuse_unsafe(admin, settings, {topic: counts[topic] for topic in needed})
    return {topic: counts[topic] for topic in needed}


async def _partition_counts(admin: AIOKafkaAdminClient, settings: Settings) -> dict[Topic, int]:
    # Asking for a topic by name could make the broker create it, with its own defaults.
    described = {topic["topic"]: topic["partitions"] for topic in await admin.describe_topics()}
    return {t: len(described[t.of(settings)]) for t in Topic if described.get(t.of(settings))}


async def _await_partitions(
    admin: AIOKafkaAdminClient, settings: Settings, least: dict[Topic, int]
) -> dict[Topic, int]:
    """News of a change takes a moment to reach every broker."""
    for _ in range(300):
        counts = await _partition_counts(admin, settings)
        late = [topic for topic, count in least.items() if counts.get(topic, 0) < count]
        if not late:
            return counts
        await asyncio.sleep(0.1)
    raise TopicError(f"{late[0].of(settings)} did not appear with {least[late[0]]} partitions")


async def _create(
    admin: AIOKafkaAdminClient,
    settings: Settings,
    topics: list[Topic],
    lattice_partitions: int | None,
    needed: Collection[Topic],
) -> None:
    copies = settings.replication or min(3, len((await admin.describe_cluster())["brokers"]))
    common = {
        "cleanup.policy": "delete",
        "max.message.bytes": MAX_RECORD_BYTES,
        "min.insync.replicas": 2 if copies > 2 else 1,
    }
    wide = (Topic.LATTICES, Topic.LABELS, *BESIDE_LATTICES)
    requests = [
        NewTopic(
            topic.of(settings),
            num_partitions=(lattice_partitions or settings.partitions) if topic in wide else 1,
            replication_factor=copies,
            topic_configs={key: str(value) for key, value in (common | CONFIGS[topic]).items()},
        )
        for topic in topics
    ]
    names = {topic.of(settings) for topic in needed}
    for name, code, *message in (await admin.create_topics(requests)).topic_errors:
        error = errors.for_code(code)
        if name in names and error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise TopicError(f"cannot create {name}: {error.message}: {message and message[0]}")


async def _grow(
    admin: AIOKafkaAdminClient, settings: Settings, topics: list[Topic], count: int
) -> None:
    for topic in topics:
        try:
            await admin.create_partitions({topic.of(settings): NewPartitions(count)})
        except errors.InvalidPartitionsError:
            continue  # another worker was quicker


async def _refuse_unsafe(
    admin: AIOKafkaAdminClient, settings: Settings, counts: dict[Topic, int]
) -> None:
    for topic in IN_ONE_ORDER:
        if counts.get(topic, 1) > 1:
            raise TopicError(
                f"{topic.of(settings)} has {counts[topic]} partitions, but its records need one"
                " order; delete it, and it will be created with one"
            )
    topics = {topic.of(settings): topic for topic in counts}
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in topics]
    for response in await admin.describe_configs(resources):
        for _, _, _, name, entries in response.resources:
            if faults := _faults(topics[name], {key: value for key, value, *_ in entries}):
                raise TopicError(
                    f"{name} would lose records as it is configured; run: kafka-configs.sh"
                    f" --bootstrap-server {settings.broker} --alter --entity-type topics"
                    f" --entity-name {name} --add-config {','.join(faults)}"
                )


def _faults(topic: Topic, actual: dict[str, str]) -> list[str]:
    """The settings that must change. `actual` is empty if we may not see them."""
    required = {"cleanup.policy": "compact" if topic in CHANGELOGS else "delete"}
    if topic is Topic.SNAPSHOT_CHUNKS:
        required |= {"retention.ms": "-1", "retention.bytes": "-1"}
    return [f"{key}={value}" for key, value in required.items() if actual.get(key, value) != value]
