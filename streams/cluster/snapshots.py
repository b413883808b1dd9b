"""Snapshots: model files in Kafka, each a run of chunks and then one record that points to them.

Every pointer has a key of its own and the greatest rank wins, so neither the order of writing nor
compaction can put an older model in force.
"""

import asyncio
import hashlib
import uuid
from dataclasses import asdict, dataclass, replace

from aiokafka import AIOKafkaProducer

from latticetag.core import Model
from latticetag.streams.cluster.stored import from_stored, to_stored
from latticetag.streams.kafka.errors import TopicError
from latticetag.streams.kafka.reading import Reader, Record
from latticetag.streams.kafka.settings import Settings
from latticetag.streams.kafka.topics import Topic

CHUNK_BYTES = 900_000  # fits even a topic that was made with the broker's defaults
UNTAUGHT = -(2**62)
"""The era of a cluster that has only ever had lessons."""


@dataclass(frozen=True, slots=True)
class Lineage:
    """Where a model stands among the cluster's other models and its lessons."""

    cluster: str
    """Random, and handed down, so that an export is recognised when it comes back."""
    era: int | None
    """Refits keep their parent's. A taught model has None, and opens the era of its own offset."""
    since: int
    """Lessons before this offset were replaced, and apply to no model any more."""
    through: int
    """The model includes the lessons before this offset."""
    founding: bool = False
    """Meant for an empty cluster only: it yields to every earlier founder and any taught model."""


@dataclass(frozen=True, slots=True)
class Snapshot:
    id: str
    lineage: Lineage
    era: int
    offset: int
    written_at: float
    first_chunk: int
    last_chunk: int
    sha256: str
    units: str
    preset: str

    @property
    def rank(self) -> tuple[int, int, int]:
        return self.era, self.lineage.through, self.offset

    @classmethod
    def from_record(cls, record: Record) -> "Snapshot":
        fields = from_stored(record.value, record.topic)
        lineage = Lineage(**fields.pop("lineage"))
        own_era = -1 - record.offset if lineage.founding else record.offset
        era = own_era if lineage.era is None else lineage.era
        place = (record.offset, record.timestamp / 1000)
        return cls(record.key.decode(), replace(lineage, era=era), era, *place, **fields)


def better(snapshot: Snapshot | None, record: Record) -> Snapshot | None:
    """Which is in force once this record of the snapshots topic has been read."""
    if record.value is None:
        return snapshot
    other = Snapshot.from_record(record)
    return other if snapshot is None or other.rank > snapshot.rank else snapshot


async def current_snapshot(reader: Reader) -> Snapshot | None:
    snapshot = None
    async for record in reader.read_all([Topic.SNAPSHOTS.partition(reader.settings)]):
        snapshot = better(snapshot, record)
    return snapshot


async def publish_snapshot(
    producer: AIOKafkaProducer, settings: Settings, model: Model, lineage: Lineage
) -> int:
    """Returns the pointer's offset. Until that is written, no worker sees any of the model."""
    data, key = model.to_bytes(), uuid.uuid4().hex.encode()
    offsets = []
    for at in range(0, len(data), CHUNK_BYTES):
        chunk = data[at : at + CHUNK_BYTES]
        written = await producer.send_and_wait(Topic.SNAPSHOT_CHUNKS.of(settings), chunk, key)
        offsets.append(written.offset)
    pointer = to_stored(
        lineage=asdict(lineage),
        first_chunk=offsets[0],
        last_chunk=offsets[-1],
        sha256=hashlib.sha256(data).hexdigest(),
        units=model.recipe.units,
        preset=model.recipe.preset,
    )
    return int((await producer.send_and_wait(Topic.SNAPSHOTS.of(settings), pointer, key)).offset)


async def load_snapshot(reader: Reader, snapshot: Snapshot, rest: float) -> Model:
    """Waits `rest` seconds after each chunk."""
    partition = Topic.SNAPSHOT_CHUNKS.partition(reader.settings)
    chunks = []
    if snapshot.last_chunk < (await reader.ends([partition]))[partition]:
        stretch = reader.read(
            {partition: snapshot.first_chunk}, {partition: snapshot.last_chunk + 1}
        )
        async for record in stretch:
            if record.key == snapshot.id.encode():
                chunks.append(record.value)
                await asyncio.sleep(rest)
    return await asyncio.to_thread(_assemble, chunks, snapshot, partition.topic)


def _assemble(chunks: list[bytes], snapshot: Snapshot, topic: str) -> Model:
    data = b"".join(chunks)
    chunks.clear()
    if hashlib.sha256(data).hexdigest() != snapshot.sha256:
        raise TopicError(
            f"{topic} has lost part of the model; run `latticetag teach --model` again"
        )
    return Model.from_bytes(data)
