"""Finding a segment again in the lattices topic, from what its label shows."""

from aiokafka import TopicPartition
from aiokafka.partitioner import DefaultPartitioner

from latticetag.core.errors import InputError
from latticetag.core.speech import Segment
from latticetag.core.wire.events import decode_segment
from latticetag.streams.kafka.reading import Reader, Record
from latticetag.streams.kafka.topics import Topic

STRETCH = 2000  # records read at a time, going back from the end


async def find_heard(reader: Reader, partitions: int, name: str) -> Segment:
    """The latest final result called CHANNEL/ID. Either part may hold slashes."""
    keys = {name[:at].encode() for at, char in enumerate(name[:-1]) if char == "/" and at}
    if not keys:
        raise InputError(f"--heard: expected CHANNEL/ID, got {name!r}")
    numbers = list(range(partitions))
    likely = {DefaultPartitioner()(key, numbers, numbers) for key in keys}
    # Other clients hash keys differently, so the search goes on until it has met the channel.
    for number in sorted(numbers, key=lambda number: number not in likely):
        partition = Topic.LATTICES.partition(reader.settings, number)
        segment, met = await _search(reader, partition, name, keys)
        if segment:
            return segment
        likely.discard(number)
        if met and not likely:
            break
    topic = Topic.LATTICES.of(reader.settings)
    raise InputError(f"{topic} holds no segment {name!r}; it may have expired")


async def _search(
    reader: Reader, partition: TopicPartition, name: str, keys: set[bytes]
) -> tuple[Segment | None, bool]:
    first = (await reader.starts([partition]))[partition]
    met = False
    for end in range((await reader.ends([partition]))[partition], first, -STRETCH):
        found = None
        async for record in reader.read({partition: max(first, end - STRETCH)}, {partition: end}):
            met |= record.key in keys
            found = _match(record, name) or found
        if found:
            return found, True
    return None, met


def _match(record: Record, name: str) -> Segment | None:
    if name.rpartition("/")[2].encode() not in (record.value or b""):
        return None
    try:
        segment = decode_segment(record.value)
    except InputError:
        return None
    return segment if segment.final and f"{segment.channel}/{segment.id}" == name else None
